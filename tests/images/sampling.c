// Every addressing and filter mode on every type of image, against the specification's formulas.
#include "images.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    POINTS = 203,
    WILD_POINTS = 40
};

typedef struct sampling {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
} sampling;

// An image of one float a texel, whose first byte or last follows or precedes an unmapped page.
typedef struct guarded_image {
    const image_type *type;
    size_t pitches[3];
    char *pages, *texels;
    cl_mem image;
} guarded_image;

static bool is_inside(const guarded_image *self, const long at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < 0 || at[axis] >= (long)self->type->extent[axis])
            return false;
    return true;
}

static float *texel_at(const guarded_image *self, const long at[3])
{
    return (float *)(self->texels + at[0] * self->pitches[0] + at[1] * self->pitches[1] +
                     at[2] * self->pitches[2]);
}

// Whatever is not a texel is a NaN, so that reading it shows.
static guarded_image guarded_open(const image_type *type, bool at_end)
{
    guarded_image self = {.type = type};
    cl_image_desc description = padded(type, sizeof(float), self.pitches);
    size_t page = sysconf(_SC_PAGESIZE), bytes = sizeof(float);
    for (int axis = 0; axis < 3; axis++)
        bytes += (type->extent[axis] - 1) * self.pitches[axis];
    self.pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self.pages == MAP_FAILED || mprotect(self.pages + page, page, PROT_READ | PROT_WRITE))
        abort();
    memset(self.pages + page, 0xff, page);
    self.texels = self.pages + (at_end ? 2 * page - bytes : page);
    for (long i = 0; i < 8 * 8 * 8; i++) {
        const long at[] = {i % 8, i / 8 % 8, i / 64};
        if (is_inside(&self, at))
            *texel_at(&self, at) = 1 + random_bits() % 1000;
    }
    self.image = make_image(CL_MEM_USE_HOST_PTR, (cl_image_format){CL_R, CL_FLOAT}, description,
                            self.texels);
    return self;
}

static void guarded_close(guarded_image *self)
{
    release_all(&self->image, 1);
    munmap(self->pages, 3 * sysconf(_SC_PAGESIZE));
}

static long address(cl_addressing_mode mode, long index, long size)
{
    if (mode == CL_ADDRESS_REPEAT)
        return (index + size) % size;
    if (mode == CL_ADDRESS_CLAMP)
        return index;
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

static double reference(const guarded_image *self, sampling sampler, const float point[4])
{
    double sum = 0;
    for (int corner = 0; corner < 1 << self->type->dimensions; corner++) {
        long at[3] = {0};
        double weight = 1;
        for (int axis = 0; axis < self->type->dimensions; axis++) {
            long size = self->type->extent[axis], second = corner >> axis & 1;
            double place = point[axis];
            if (sampler.addressing == CL_ADDRESS_REPEAT)
                place -= floor(place);
            if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT)
                place = fabs(place - 2 * rint(place / 2));
            place *= sampler.normalized ? size : 1;
            place = sampler.filter == CL_FILTER_LINEAR ? place - 0.5 : floor(place);
            weight *= second ? place - floor(place) : 1 - (place - floor(place));
            at[axis] = address(sampler.addressing, (long)floor(place) + second, size);
        }
        int last = self->type->dimensions;
        if (self->type->layered)
            at[last] =
                address(CL_ADDRESS_CLAMP_TO_EDGE, lrintf(point[last]), self->type->extent[last]);
        sum += is_inside(self, at) ? weight * *texel_at(self, at) : 0;
    }
    return sum;
}

// Multiples of a small power of two, so that no rounding moves a point to another texel. The first
// few are wild: they may read any texel, but no other memory.
static void make_points(const image_type *type, sampling sampler, float points[POINTS][4])
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e9f, -3e9f, 1e30f, 2147483520.0f, 0};
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 4; axis++) {
            bool scaled = sampler.normalized && axis < type->dimensions;
            points[i][axis] = i < WILD_POINTS ? wild[random_bits() % COUNT_OF(wild)]
                              : scaled        ? (int)(random_bits() % 256 - 96) / 64.0f
                                              : (int)(random_bits() % 48 - 10) / 4.0f;
        }
}

static cl_kernel make_kernel(const image_type *type, const char *body)
{
    static const char *const lanes[] = {"x", "xy", "xyzw"};
    char text[1024];
    snprintf(text, sizeof text,
             "#define IMAGE %s\n#define AT(point) (point).%s\n"
             "#define ITEM size_t i = get_global_id(0)\n%s",
             type->name, lanes[type->dimensions + type->layered - 1], body);
    return fixture_kernel(text, "-cl-std=CL3.0", "run");
}

// The image, the points, the results and a sampler are a kernel's last arguments.
static void set_argument(cl_kernel kernel, cl_uint index, const void *handle)
{
    cl_uint count;
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    assert_cl(clSetKernelArg(kernel, (count > 4 ? count - 4 : 0) + index, sizeof handle, &handle));
}

// Returns, for each point, the red that the kernel read.
static void run(cl_kernel kernel, cl_mem image, float points[POINTS][4], float seen[POINTS])
{
    cl_mem objects[] = {image, fixture_buffer(POINTS * sizeof *points, points),
                        fixture_buffer(POINTS * sizeof *seen, NULL)};
    for (cl_uint i = 0; i < COUNT_OF(objects); i++)
        set_argument(kernel, i, objects[i]);
    fixture_run(kernel, POINTS, 0);
    fixture_read(objects[2], POINTS * sizeof *seen, seen);
    release_all(objects + 1, 2);
}

static void check_sampler(cl_kernel kernel, const image_type *type, sampling sampler, bool whole)
{
    cl_sampler handle = clCreateSampler(fixture.context, sampler.normalized, sampler.addressing,
                                        sampler.filter, NULL);
    set_argument(kernel, 3, handle);
    for (int at_end = 0; at_end < 2; at_end++) {
        guarded_image self = guarded_open(type, at_end);
        float points[POINTS][4], seen[POINTS];
        make_points(type, sampler, points);
        run(kernel, self.image, points, seen);
        for (int i = 0; i < POINTS; i++) {
            for (int axis = 0; axis < 4 && whole; axis++)
                points[i][axis] = truncf(points[i][axis]);
            // Without addressing, only points inside the image have a meaning. Weft clamps floats
            // to the edge, and gives integers the border.
            sampling meant = sampler;
            if (whole && sampler.addressing == CL_ADDRESS_NONE)
                meant.addressing = CL_ADDRESS_CLAMP;
            double expected = i < WILD_POINTS ? seen[i] : reference(&self, meant, points[i]);
            if (!(fabs(seen[i] - expected) < 1e-3))
                fail_msg("%s, sampler %d/%x/%x: (%g, %g, %g) reads %g, not %g", type->name,
                         sampler.normalized, sampler.addressing, sampler.filter, points[i][0],
                         points[i][1], points[i][2], seen[i], expected);
        }
        guarded_close(&self);
    }
    assert_cl(clReleaseSampler(handle));
}

#define PARAMETERS "read_only IMAGE image, global float4 *points, global float *seen, sampler_t s"

static void check_all_samplers(cl_kernel kernel, const image_type *type)
{
    for (cl_uint mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++)
        for (cl_uint filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++)
            for (cl_bool normalized = mode >= CL_ADDRESS_REPEAT; normalized < 2; normalized++)
                check_sampler(kernel, type, (sampling){normalized, mode, filter}, false);
    assert_cl(clReleaseKernel(kernel));
}

#define SAMPLE_FLOATS "{ ITEM; seen[i] = read_imagef(image, s, AT(points[i])).x; }"

TEST(float_coordinates)
{
    for (const image_type *type = image_types; type < image_types + COUNT_OF(image_types); type++)
        check_all_samplers(make_kernel(type, "kernel void run(" PARAMETERS ")" SAMPLE_FLOATS),
                           type);
}

// Thirty samplers fill a variant's known words, which leaves none for the image and its sampler.
TEST(code_that_knows_no_format_or_sampler)
{
    enum {
        FILLERS = 30
    };
    char text[768], *end = stpcpy(text, "kernel void run(");
    for (int i = 0; i < FILLERS; i++)
        end += sprintf(end, "sampler_t s%d, ", i);
    stpcpy(end, PARAMETERS ")" SAMPLE_FLOATS);
    const image_type *solid = &image_types[COUNT_OF(image_types) - 1];
    cl_kernel kernel = make_kernel(solid, text);
    cl_sampler filler = clCreateSamplerWithProperties(fixture.context, NULL, NULL);
    for (int i = 0; i < FILLERS; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof filler, &filler));
    check_all_samplers(kernel, solid);
    assert_cl(clReleaseSampler(filler));
}

TEST(integer_coordinates)
{
    for (const image_type *type = image_types; type < image_types + COUNT_OF(image_types); type++) {
        cl_kernel kernel = make_kernel(
            type, "kernel void run(" PARAMETERS ") { ITEM;"
                  "seen[i] = read_imagef(image, s, AT(convert_int4_sat(points[i]))).x; }");
        for (cl_uint mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_CLAMP; mode++)
            check_sampler(kernel, type, (sampling){CL_FALSE, mode, CL_FILTER_NEAREST}, true);
        assert_cl(clReleaseKernel(kernel));
    }
}

TEST(writes_outside_the_image_are_dropped)
{
    for (const image_type *type = image_types; type < image_types + COUNT_OF(image_types); type++) {
        cl_kernel kernel = make_kernel(
            type, "kernel void run(read_write IMAGE image, global float4 *points, global float *s)"
                  "{ ITEM; write_imagef(image, AT(convert_int4_sat(points[i])), -1); }");
        guarded_image self = guarded_open(type, true);
        float points[POINTS][4], unused[POINTS];
        make_points(type, (sampling){0}, points);
        size_t page = sysconf(_SC_PAGESIZE);
        guarded_image expected = self;
        char *copy = malloc(page);
        if (!copy)
            abort();
        memcpy(copy, self.pages + page, page);
        expected.texels = copy + (self.texels - self.pages - page);
        for (int i = 0; i < POINTS; i++) {
            long at[3] = {0};
            for (int axis = 0; axis < type->dimensions + type->layered; axis++)
                at[axis] = isnan(points[i][axis]) ? 0 : fminf(fmaxf(points[i][axis], -9), 99);
            if (is_inside(&expected, at))
                *texel_at(&expected, at) = -1;
        }
        run(kernel, self.image, points, unused);
        assert_memory_equal(self.pages + page, copy, page);
        free(copy);
        guarded_close(&self);
        assert_cl(clReleaseKernel(kernel));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_coordinates),
        cmocka_unit_test(code_that_knows_no_format_or_sampler),
        cmocka_unit_test(integer_coordinates),
        cmocka_unit_test(writes_outside_the_image_are_dropped),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
