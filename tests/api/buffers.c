// What buffers hold after each kind of transfer, at sizes that take each path.
#include "support/commands.h"
#include "support/errors.h"

#include <stdlib.h>
#include <string.h>

// Tiny, on one thread, on several, and (see set_up) too large for the cache.
static size_t sizes[] = {1024, 140000, 3000001, 0};

static unsigned char *make_pattern(size_t size)
{
    unsigned char *bytes = malloc(size);
    for (size_t i = 0; i < size && i < 251; i++)
        bytes[i] = i + 1;
    for (size_t done = 251; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
    return bytes;
}

static void expect_and_release(cl_mem buffer, unsigned char *expected, size_t size)
{
    unsigned char *found = malloc(size);
    fixture_read(buffer, size, found);
    assert_int_equal(memcmp(found, expected, size), 0);
    free(found);
    free(expected);
    assert_cl(clReleaseMemObject(buffer));
}

// Weft keeps the memory of a few such buffers for the next ones.
TEST(buffers_are_zero_whatever_their_memory_held)
{
    enum {
        BYTES = 3 << 20,
        ALIVE = 6
    };
    static char seen[BYTES], zeros[BYTES];
    for (size_t round = 0; round < 6; round++) {
        cl_mem buffers[ALIVE];
        size_t bytes =
            (BYTES - round % 3 * 100000) / (round < 3 ? 1 : 8); // mapped, then on the heap
        for (int i = 0; i < ALIVE; i++) {
            buffers[i] = fixture_buffer(bytes, NULL);
            fixture_read(buffers[i], bytes, seen);
            assert_int_equal(memcmp(seen, zeros, bytes), 0);
            assert_cl(
                clEnqueueFillBuffer(fixture.queue, buffers[i], "x", 1, 0, bytes, 0, NULL, NULL));
            assert_cl(clFinish(fixture.queue));
        }
        for (int i = 0; i < ALIVE; i++)
            assert_cl(clReleaseMemObject(buffers[i]));
    }
}

TEST(copies_leave_the_rest_zero)
{
    for (const size_t *size = sizes; size < sizes + 4; size++) {
        unsigned char *expected = make_pattern(*size);
        cl_mem source = fixture_buffer(*size, expected), target = fixture_buffer(*size, NULL);
        assert_cl(clEnqueueCopyBuffer(fixture.queue, source, target, 3, 1, *size - 9, NO_EVENTS));
        assert_cl(clReleaseMemObject(source));
        memmove(expected + 1, expected + 3, *size - 9);
        memset(expected + *size - 8, expected[0] = 0, 8);
        expect_and_release(target, expected, *size);
    }
}

static void check_fill(size_t size, size_t width)
{
    unsigned char *pattern = make_pattern(width), *expected = calloc(size, 1);
    size_t filled = (size / width - 2) * width;
    for (size_t at = width; at <= filled; at += width)
        memcpy(expected + at, pattern, width);
    cl_mem buffer = fixture_buffer(size, NULL);
    assert_cl(clEnqueueFillBuffer(fixture.queue, buffer, pattern, width, width, filled, NO_EVENTS));
    free(pattern);
    expect_and_release(buffer, expected, size);
}

TEST(fills_repeat_their_pattern)
{
    for (size_t width = 1; width <= 128; width *= 2)
        check_fill(sizes[1], width);
    for (const size_t *size = sizes; size < sizes + 4; size++)
        check_fill(*size, 128);
}

TEST(rectangles_follow_their_pitches)
{
    // Width, rows and slices, and then the row pitch and the rows of a slice in the buffer.
    static const size_t shapes[][5] = {{5, 3, 2, 8, 4},
                                       {16, 4, 3, 16, 4},
                                       {16, 4, 3, 16, 6},
                                       {9, 1, 7, 9, 2},
                                       {5000, 40, 3, 5003, 41}};
    for (size_t n = 0; n < sizeof shapes / sizeof *shapes; n++) {
        const size_t *region = shapes[n], row = region[3], slice = row * region[4];
        size_t size = slice * (region[2] + 2), rows = region[1] * region[2];
        unsigned char *packed = make_pattern(region[0] * rows), *expected = calloc(size, 1);
        for (size_t i = 0; i < rows; i++)
            memcpy(expected + 2 + (i / region[1] + 1) * slice + i % region[1] * row,
                   packed + i * region[0], region[0]);
        cl_mem buffer = fixture_buffer(size, NULL);
        assert_cl(clEnqueueWriteBufferRect(fixture.queue, buffer, CL_TRUE, (size_t[]){2, 0, 1},
                                           (size_t[3]){0}, region, row, slice, 0, 0, packed,
                                           NO_EVENTS));
        free(packed);
        expect_and_release(buffer, expected, size);
    }
}

static cl_ulong query(cl_mem buffer, cl_mem_info name)
{
    cl_ulong value = 0;
    assert_cl(clGetMemObjectInfo(buffer, name, sizeof value, &value, NULL));
    return value;
}

TEST(a_sub_buffer_maps_its_parents_host_memory)
{
    char host[512];
    cl_mem_flags flags = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY;
    cl_mem parent = clCreateBuffer(fixture.context, flags, sizeof host, host, NULL);
    cl_mem part = clCreateSubBuffer(parent, CL_MEM_HOST_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){256, 100}, NULL);
    assert_cl(clReleaseMemObject(parent));
    assert_int_equal(query(part, CL_MEM_FLAGS), flags | CL_MEM_HOST_READ_ONLY);
    assert_int_equal(query(part, CL_MEM_HOST_PTR), host + 256);

    for (int count = 1; count <= 5; count++) {
        void *mapped = clEnqueueMapBuffer(fixture.queue, part, CL_TRUE, CL_MAP_READ, count, 1,
                                          NO_EVENTS, NULL);
        assert_ptr_equal(mapped, host + 256 + count);
        assert_int_equal(query(part, CL_MEM_MAP_COUNT), count);
    }
    for (int count = 1; count <= 5; count++)
        assert_cl(clEnqueueUnmapMemObject(fixture.queue, part, host + 256 + count, NO_EVENTS));
    assert_int_equal(query(part, CL_MEM_MAP_COUNT), 0);
    assert_cl(clReleaseMemObject(part));
}

static void CL_CALLBACK store_answer(void *arguments)
{
    **(int **)arguments = 42;
}

TEST(a_native_kernel_gets_addresses_for_its_buffers)
{
    int answer;
    cl_mem buffer = fixture_buffer(sizeof answer, NULL), argument = buffer;
    assert_cl(clEnqueueNativeKernel(fixture.queue, store_answer, &argument, sizeof argument, 1,
                                    &buffer, (const void *[]){&argument}, NO_EVENTS));
    fixture_read(buffer, sizeof answer, &answer);
    assert_int_equal(answer, 42);
    assert_cl(clReleaseMemObject(buffer));
}

static int set_up(void **state)
{
    setenv("WEFT_THREADS", "4", 1); // a whole server has hundreds of megabytes of cache
    fixture_open(state);
    cl_ulong cache;
    clGetDeviceInfo(fixture.device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache, &cache, NULL);
    sizes[3] = cache + 12345;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_zero_whatever_their_memory_held),
        cmocka_unit_test(copies_leave_the_rest_zero),
        cmocka_unit_test(fills_repeat_their_pattern),
        cmocka_unit_test(rectangles_follow_their_pitches),
        cmocka_unit_test(a_sub_buffer_maps_its_parents_host_memory),
        cmocka_unit_test(a_native_kernel_gets_addresses_for_its_buffers),
    };
    return cmocka_run_group_tests(tests, set_up, fixture_close);
}
