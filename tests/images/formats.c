// Reads, writes and fills of every supported format agree with the specification's conversions.
#include "images.h"

#include <CL/cl_half.h>

// Debian 12's cl_half_to_float shifts into the sign bit, which UBSan refuses.
typedef union half_bits {
    uint16_t bits;
    _Float16 value;
} half_bits;

enum {
    TEXELS = 67,
    MAX_FORMATS = 200
};

typedef union colour {
    float real[4];
    int32_t integer[4];
    uint32_t natural[4];
} colour;

static const struct data_type {
    cl_channel_type type;
    char kind; // unorm, snorm, half, float, integer, natural
    int bits[4];
    const char *packed; // the components from the lowest bits up
} data_types[] = {
    {CL_UNORM_INT8, 'u', {8}, NULL},
    {CL_UNORM_INT16, 'u', {16}, NULL},
    {CL_SNORM_INT8, 's', {8}, NULL},
    {CL_SNORM_INT16, 's', {16}, NULL},
    {CL_HALF_FLOAT, 'h', {16}, NULL},
    {CL_FLOAT, 'f', {32}, NULL},
    {CL_SIGNED_INT8, 'i', {8}, NULL},
    {CL_SIGNED_INT16, 'i', {16}, NULL},
    {CL_SIGNED_INT32, 'i', {32}, NULL},
    {CL_UNSIGNED_INT8, 'n', {8}, NULL},
    {CL_UNSIGNED_INT16, 'n', {16}, NULL},
    {CL_UNSIGNED_INT32, 'n', {32}, NULL},
    {CL_UNORM_SHORT_565, 'u', {5, 6, 5}, "bgr"},
    {CL_UNORM_SHORT_555, 'u', {5, 5, 5}, "bgr"},
    {CL_UNORM_INT_101010, 'u', {10, 10, 10}, "bgr"},
    {CL_UNORM_INT_101010_2, 'u', {2, 10, 10, 10}, "abgr"},
};

static const char *const order_components[] = {
    [0] = "r",
    [CL_A - CL_R] = "a",
    [CL_RG - CL_R] = "rg",
    [CL_RA - CL_R] = "ra",
    [CL_RGBA - CL_R] = "rgba",
    [CL_BGRA - CL_R] = "bgra",
    [CL_ARGB - CL_R] = "argb",
    [CL_ABGR - CL_R] = "abgr",
    [CL_INTENSITY - CL_R] = "r",
    [CL_LUMINANCE - CL_R] = "r",
    [CL_DEPTH - CL_R] = "r",
    [CL_sRGBA - CL_R] = "rgba",
    [CL_sBGRA - CL_R] = "bgra",
};

typedef struct channel {
    char kind; // as above, or 'g' for sRGB's gamma
    int component, start, bits;
} channel;

typedef struct model {
    cl_image_format format;
    channel channels[4];
    int count;
    size_t bytes;
} model;

static model model_of(cl_image_format format)
{
    const struct data_type *type = data_types;
    while (type->type != format.image_channel_data_type)
        type++;
    cl_channel_order order = format.image_channel_order;
    const char *names = type->packed ? type->packed : order_components[order - CL_R];
    model result = {.format = format};
    int start = 0;
    for (; names[result.count]; result.count++) {
        const char *all = "rgba";
        int component = strchr(all, names[result.count]) - all;
        int bits = type->bits[type->packed ? result.count : 0];
        bool gamma = (order == CL_sRGBA || order == CL_sBGRA) && component < 3;
        result.channels[result.count] = (channel){gamma ? 'g' : type->kind, component, start, bits};
        start += bits;
    }
    result.bytes = (start + 7) / 8;
    return result;
}

static int64_t stored_value(channel field, const uint8_t *texel)
{
    int64_t value = 0;
    for (int bit = 0; bit < field.bits; bit++)
        value |= (int64_t)(texel[(field.start + bit) / 8] >> (field.start + bit) % 8 & 1) << bit;
    bool is_signed = field.kind == 's' || field.kind == 'i';
    int64_t range = 1LL << field.bits;
    return is_signed && 2 * value >= range ? value - range : value;
}

static double greatest(channel field)
{
    return ldexp(1, field.bits - (field.kind == 's' || field.kind == 'i')) - 1;
}

static double decode(channel field, int64_t stored)
{
    double scaled = stored / greatest(field);
    switch (field.kind) {
    case 'u':
    case 's':
        return fmax(scaled, -1);
    case 'g':
        return scaled <= 0.04045 ? scaled / 12.92 : pow((scaled + 0.055) / 1.055, 2.4);
    case 'h':
        return (half_bits){.bits = (uint16_t)stored}.value;
    case 'f':
        return (colour){.natural = {stored}}.real[0];
    default:
        return stored;
    }
}

static int64_t encode(channel field, const colour *value)
{
    float real = value->real[field.component];
    float unit = isnan(real) ? 0 : fminf(fmaxf(real, field.kind == 's' ? -1 : 0), 1);
    switch (field.kind) {
    case 'u':
    case 's':
        return lrintf(unit * (float)greatest(field));
    case 'g':
        return lround(255 * (unit < 0.0031308 ? 12.92 * unit : 1.055 * pow(unit, 1 / 2.4) - 0.055));
    case 'h':
        return cl_half_from_float(real, CL_HALF_RTE);
    case 'i':
        return fmin(fmax(value->integer[field.component], -greatest(field) - 1), greatest(field));
    default:
        return fmin(value->natural[field.component], greatest(field));
    }
}

static void check_read(const model *format, const uint8_t *texel, const colour *seen)
{
    double expected[4] = {0, 0, 0, 1};
    for (int i = 0; i < format->count; i++) {
        channel field = format->channels[i];
        expected[field.component] = decode(field, stored_value(field, texel));
    }
    cl_channel_order order = format->format.image_channel_order;
    if (order == CL_INTENSITY || order == CL_LUMINANCE)
        expected[1] = expected[2] = expected[0];
    if (order == CL_INTENSITY)
        expected[3] = expected[0];

    char kind = format->channels[0].kind;
    for (int i = 0; i < (order == CL_DEPTH ? 1 : 4); i++) {
        double value = kind == 'i'   ? (double)seen->integer[i]
                       : kind == 'n' ? (double)seen->natural[i]
                                     : (double)seen->real[i];
        bool rounded = strchr("usg", kind) && fabs(expected[i]) != 1;
        if (value != expected[i] && !(isnan(value) && isnan(expected[i])) &&
            !(rounded && fabs(value - expected[i]) <= 1.5 * 0x1p-23 * fabs(expected[i])))
            fail_msg("format %x/%x: component %d reads %a, not %a", order,
                     format->format.image_channel_data_type, i, value, expected[i]);
    }
}

static void check_written(const model *format, const uint8_t *texel, const colour *given)
{
    for (int i = 0; i < format->count; i++) {
        channel field = format->channels[i];
        int64_t stored = stored_value(field, texel), expected = encode(field, given);
        if (stored != expected && !(isnan(decode(field, stored)) && isnan(decode(field, expected))))
            fail_msg("format %x/%x: channel %d of %08x is stored as %lld, not %lld",
                     format->format.image_channel_order, format->format.image_channel_data_type, i,
                     given->natural[field.component], (long long)stored, (long long)expected);
    }
}

// Edge cases first, then values in and a little beyond the range of the channels.
static void make_colours(const model *format, colour colours[TEXELS])
{
    static const colour edges[] = {{.real = {0, 1, -1, 0.5f}},
                                   {.real = {NAN, INFINITY, -INFINITY, -0.0f}},
                                   {.real = {1e30f, -1e30f, 1e-7f, 65520}},
                                   {.integer = {INT32_MIN, INT32_MAX, 127, 128}}};
    channel first = format->channels[0];
    for (size_t i = 0; i < TEXELS; i++)
        for (size_t c = 0; c < 4; c++)
            if (i < 4 * COUNT_OF(edges))
                colours[i].natural[c] = edges[i / 4].natural[(i + c) % 4];
            else if (first.kind == 'i' || first.kind == 'n')
                colours[i].integer[c] = (int32_t)random_bits() >> (31 - first.bits % 32) % 31;
            else
                colours[i].real[c] = (int32_t)random_bits() * 0x1.2p-31f;
}

static cl_uint list_formats(cl_mem_flags flags, cl_image_format formats[MAX_FORMATS])
{
    cl_uint count;
    assert_cl(clGetSupportedImageFormats(fixture.context, flags, CL_MEM_OBJECT_IMAGE2D, MAX_FORMATS,
                                         formats, &count));
    assert_in_range(count, 86, MAX_FORMATS);
    return count;
}

static const char source[] =
    "#define DEFINE(name, image, T, suffix)                                                \\\n"
    "kernel void name(read_only image from, global uint4 *seen, write_only image to,       \\\n"
    "                 global const uint4 *given) {                                         \\\n"
    "    int2 at = (int2)(get_global_id(0), 0);                                            \\\n"
    "    *(global T *)&seen[at.x] = read_image##suffix(from, at);                          \\\n"
    "    write_image##suffix(to, at, *(global const T *)&given[at.x]);                     \\\n"
    "}\n"
    "DEFINE(reals, image2d_t, float4, f)\n"
    "DEFINE(integers, image2d_t, int4, i)\n"
    "DEFINE(naturals, image2d_t, uint4, ui)\n"
    "DEFINE(depths, image2d_depth_t, float, f)\n";

static void check_kernel(cl_program program, const model *format)
{
    char kind = format->channels[0].kind;
    const char *name = format->format.image_channel_order == CL_DEPTH ? "depths"
                       : kind == 'i'                                  ? "integers"
                       : kind == 'n'                                  ? "naturals"
                                                                      : "reals";
    uint8_t texels[TEXELS * 16], written[TEXELS * 16];
    random_bytes(texels, sizeof texels);
    memset(texels, 0xff, format->bytes);
    memset(texels + format->bytes, 0x80, format->bytes);
    colour given[TEXELS], seen[TEXELS];
    make_colours(format, given);

    cl_image_desc row = planar(TEXELS, 1);
    cl_mem objects[] = {
        make_image(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format->format, row, texels),
        fixture_buffer(sizeof seen, NULL),
        make_image(CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, format->format, row, written),
        fixture_buffer(sizeof given, given),
    };
    assert_int_equal(image_size_info(objects[0], CL_IMAGE_ELEMENT_SIZE), format->bytes);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    fixture_set_buffers(kernel, COUNT_OF(objects), objects);
    fixture_run(kernel, TEXELS, 0);
    fixture_read(objects[1], sizeof seen, seen);
    for (size_t i = 0; i < TEXELS; i++) {
        check_read(format, texels + i * format->bytes, &seen[i]);
        check_written(format, written + i * format->bytes, &given[i]);
    }
    assert_cl(clReleaseKernel(kernel));
    release_all(objects, COUNT_OF(objects));
}

// A program compiles formats into only so many variants, so each format gets a program.
TEST(kernels_read_and_write_every_format)
{
    cl_image_format formats[MAX_FORMATS];
    for (cl_uint i = list_formats(CL_MEM_READ_ONLY, formats); i-- > 0;) {
        cl_program program = fixture_program(source, "-cl-std=CL3.0");
        model format = model_of(formats[i]);
        check_kernel(program, &format);
        assert_cl(clReleaseProgram(program));
    }
}

// After those, one piece of code serves all.
TEST(one_kernel_takes_every_format)
{
    cl_program program = fixture_program(source, "-cl-std=CL3.0");
    cl_image_format formats[MAX_FORMATS];
    for (cl_uint i = list_formats(CL_MEM_READ_ONLY, formats); i-- > 0;) {
        model format = model_of(formats[i]);
        check_kernel(program, &format);
    }
    assert_cl(clReleaseProgram(program));
}

TEST(fills_convert_to_every_format)
{
    cl_image_format formats[MAX_FORMATS];
    for (cl_uint i = list_formats(CL_MEM_READ_ONLY, formats); i-- > 0;) {
        model format = model_of(formats[i]);
        uint8_t texels[TEXELS * 16];
        colour given[TEXELS];
        make_colours(&format, given);
        cl_mem image = make_image(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, formats[i],
                                  planar(TEXELS, 1), texels);
        for (size_t x = 0; x < TEXELS; x++)
            assert_cl(clEnqueueFillImage(fixture.queue, image, &given[x], (size_t[]){x, 0, 0},
                                         (size_t[]){1, 1, 1}, 0, NULL, NULL));
        assert_cl(clFinish(fixture.queue));
        for (size_t x = 0; x < TEXELS; x++)
            check_written(&format, texels + x * format.bytes, &given[x]);
        release_all(&image, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_read_and_write_every_format),
        cmocka_unit_test(fills_convert_to_every_format),
        cmocka_unit_test(one_kernel_takes_every_format),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
