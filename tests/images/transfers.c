// Reads, writes, copies, fills and maps of every type of image move just the texels they name.
#include "images.h"

enum {
    TEXEL = 4,
    BYTES = 1024
};

// An image over `texels`, what they should be, and a box inside it.
typedef struct subject {
    const image_type *type;
    cl_image_desc description;
    size_t pitches[3], origin[3], region[3];
    uint8_t texels[BYTES], expected[BYTES];
    cl_mem image;
} subject;

static const size_t zero[3];

static uint8_t *box_start(subject *self, uint8_t *bytes)
{
    for (int axis = 0; axis < 3; axis++)
        bytes += self->origin[axis] * self->pitches[axis];
    return bytes;
}

static void copy_box(uint8_t *to, const size_t to_pitches[3], const uint8_t *from,
                     const size_t from_pitches[3], const size_t region[3])
{
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++)
            for (size_t x = 0; x < region[0]; x++)
                memcpy(to + x * to_pitches[0] + y * to_pitches[1] + z * to_pitches[2],
                       from + x * from_pitches[0] + y * from_pitches[1] + z * from_pitches[2],
                       TEXEL);
}

static void for_each_type(void (*check)(subject *))
{
    for (size_t i = 0; i < COUNT_OF(image_types); i++) {
        subject self = {.type = &image_types[i]};
        self.description = padded(self.type, TEXEL, self.pitches);
        for (int axis = 0; axis < 3; axis++) {
            self.origin[axis] = self.type->extent[axis] / 3;
            self.region[axis] = (self.type->extent[axis] + 1) / 2;
        }
        random_bytes(self.texels, BYTES);
        memcpy(self.expected, self.texels, BYTES);
        self.image = make_image(CL_MEM_USE_HOST_PTR, rgba8, self.description, self.texels);
        check(&self);
        assert_cl(clFinish(fixture.queue));
        assert_memory_equal(self.texels, self.expected, BYTES);
        release_all(&self.image, 1);
    }
}

static void check_read_and_write(subject *self)
{
    bool has_slices = self->description.image_slice_pitch != 0;
    size_t row = 7 * TEXEL + 1, slice = has_slices ? 4 * row + 2 : 0;
    size_t pitches[3] = {TEXEL, self->type->dimensions == 1 ? slice : row, slice};
    uint8_t host[BYTES] = {0}, expected[BYTES] = {0};
    copy_box(expected, pitches, box_start(self, self->texels), self->pitches, self->region);
    assert_cl(clEnqueueReadImage(fixture.queue, self->image, CL_TRUE, self->origin, self->region,
                                 row, slice, host, 0, NULL, NULL));
    assert_memory_equal(host, expected, BYTES);

    random_bytes(host, BYTES);
    copy_box(box_start(self, self->expected), self->pitches, host, pitches, self->region);
    assert_cl(clEnqueueWriteImage(fixture.queue, self->image, CL_TRUE, self->origin, self->region,
                                  row, slice, host, 0, NULL, NULL));
}

// The box goes to a buffer, to a second image, and back to the corner of the first.
static void check_copies(subject *self)
{
    const size_t *region = self->region;
    size_t dense[3] = {TEXEL, TEXEL * region[0], TEXEL * region[0] * region[1]};
    uint8_t seen[BYTES], expected[BYTES] = {0};
    copy_box(expected + 12, dense, box_start(self, self->texels), self->pitches, region);
    copy_box(self->expected, self->pitches, expected + 12, dense, region);

    cl_image_desc solid = {.image_type = CL_MEM_OBJECT_IMAGE3D, 9, 9, 9};
    cl_mem others[] = {fixture_buffer(BYTES, NULL), make_image(0, rgba8, solid, NULL)};
    const size_t middle[3] = {3, 2, 1};
    assert_cl(clEnqueueCopyImageToBuffer(fixture.queue, self->image, others[0], self->origin,
                                         region, 12, 0, NULL, NULL));
    assert_cl(clEnqueueCopyBufferToImage(fixture.queue, others[0], others[1], 12, middle, region, 0,
                                         NULL, NULL));
    assert_cl(clEnqueueCopyImage(fixture.queue, others[1], self->image, middle, zero, region, 0,
                                 NULL, NULL));
    fixture_read(others[0], BYTES, seen);
    assert_memory_equal(seen, expected, BYTES);
    release_all(others, COUNT_OF(others));
}

static void check_fill(subject *self)
{
    copy_box(box_start(self, self->expected), self->pitches, (uint8_t[]){0, 51, 255, 255}, zero,
             self->region);
    assert_cl(clEnqueueFillImage(fixture.queue, self->image, (float[]){0, 0.2f, 1, 7}, self->origin,
                                 self->region, 0, NULL, NULL));
}

// A copy of the host's bytes keeps their pitches.
static void check_map(subject *self)
{
    cl_mem copy = make_image(CL_MEM_COPY_HOST_PTR, rgba8, self->description, self->texels);
    size_t row, slice;
    cl_int error;
    uint8_t *mapped = clEnqueueMapImage(fixture.queue, copy, CL_TRUE, CL_MAP_READ, self->origin,
                                        self->region, &row, &slice, 0, NULL, NULL, &error);
    assert_cl(error);
    assert_int_equal(row, self->description.image_row_pitch);
    assert_int_equal(slice, self->description.image_slice_pitch);
    assert_int_equal(image_size_info(copy, CL_IMAGE_ROW_PITCH), row);
    assert_int_equal(image_size_info(copy, CL_IMAGE_SLICE_PITCH), slice);
    copy_box(box_start(self, self->expected), self->pitches, mapped, self->pitches, self->region);
    assert_cl(clEnqueueUnmapMemObject(fixture.queue, copy, mapped, 0, NULL, NULL));
    release_all(&copy, 1);
}

static void check_sizes(subject *self)
{
    const image_type *type = self->type;
    assert_int_equal(image_size_info(self->image, CL_IMAGE_WIDTH), type->extent[0]);
    assert_int_equal(image_size_info(self->image, CL_IMAGE_HEIGHT), type->dimensions > 1 ? 5 : 0);
    assert_int_equal(image_size_info(self->image, CL_IMAGE_DEPTH), type->dimensions > 2 ? 3 : 0);
    assert_int_equal(image_size_info(self->image, CL_IMAGE_ARRAY_SIZE), type->layered ? 3 : 0);
}

TEST(reads_and_writes)
{
    for_each_type(check_read_and_write);
}

TEST(copies)
{
    for_each_type(check_copies);
}

TEST(fills)
{
    for_each_type(check_fill);
}

TEST(maps)
{
    for_each_type(check_map);
}

TEST(sizes)
{
    for_each_type(check_sizes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_and_writes),
        cmocka_unit_test(copies),
        cmocka_unit_test(fills),
        cmocka_unit_test(maps),
        cmocka_unit_test(sizes),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
