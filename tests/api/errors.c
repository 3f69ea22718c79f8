// The error codes of platforms, contexts, queues, buffers and events.
#include "support/errors.h"

#include "support/commands.h"

#include <string.h>

enum {
    SIZE = 1024
};

static cl_context context, other_context;
static cl_command_queue queue;
static cl_mem buffer, sealed, foreign_buffer;
static cl_event foreign_event;
static char bytes[SIZE];

// One of the driver's objects, but never of the type that a call wants.
#define WRONG ((void *)fixture.device)

static int set_up(void **state)
{
    fixture_open(state);
    context = fixture.context;
    queue = fixture.queue;
    other_context = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, NULL);
    buffer = fixture_buffer(SIZE, NULL);
    sealed = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY, SIZE, NULL, NULL);
    foreign_buffer = clCreateBuffer(other_context, 0, SIZE, NULL, NULL);
    foreign_event = clCreateUserEvent(other_context, NULL);
    return 0;
}

static int tear_down(void **state)
{
    clReleaseMemObject(buffer);
    clReleaseMemObject(sealed);
    clReleaseMemObject(foreign_buffer);
    clReleaseEvent(foreign_event);
    clReleaseContext(other_context);
    return fixture_close(state);
}

static void CL_CALLBACK never_called(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
    fail();
}

TEST(platform_and_device)
{
    cl_platform_id platform = fixture.platform;
    cl_device_id device = fixture.device, found;
    cl_ulong time;
    EXPECT_ERRORS(
        ROW(clGetPlatformInfo(platform, 0, SIZE, bytes, NULL), CL_INVALID_VALUE),
        ROW(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 2, bytes, NULL), CL_INVALID_VALUE),
        ROW(clGetDeviceIDs(platform, 0, 1, &found, NULL), CL_INVALID_DEVICE_TYPE),
        ROW(clGetDeviceIDs(platform, 1 << 20, 1, &found, NULL), CL_INVALID_DEVICE_TYPE),
        ROW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &found, NULL), CL_DEVICE_NOT_FOUND),
        ROW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, &found, NULL), CL_INVALID_VALUE),
        ROW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, NULL, NULL), CL_INVALID_VALUE),
        ROW(clGetDeviceInfo((void *)context, CL_DEVICE_NAME, 0, NULL, NULL), CL_INVALID_DEVICE),
        ROW(clGetDeviceInfo(device, 0, SIZE, bytes, NULL), CL_INVALID_VALUE),
        ROW(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 8, bytes, NULL), CL_INVALID_VALUE),
        ROW(clRetainDevice((void *)context), CL_INVALID_DEVICE),
        ROW(clGetHostTimer(device, NULL), CL_INVALID_VALUE),
        ROW(clGetDeviceAndHostTimer(device, &time, NULL), CL_INVALID_VALUE));
}

static cl_context create_context(cl_context_properties name, cl_context_properties value)
{
    cl_context_properties list[] = {CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, name, value, 0};
    return clCreateContext(list, 1, &fixture.device, NULL, NULL, ERRCODE);
}

TEST(contexts)
{
    cl_device_id devices[] = {fixture.device, (void *)queue};
    EXPECT_ERRORS(
        MADE(create_context(0x7777, 0), CL_INVALID_PROPERTY),
        MADE(create_context(CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE), CL_INVALID_PROPERTY),
        MADE(clCreateContext(NULL, 2, devices, NULL, NULL, ERRCODE), CL_INVALID_DEVICE),
        MADE(clCreateContext(NULL, 1, devices, NULL, bytes, ERRCODE), CL_INVALID_VALUE),
        MADE(clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, ERRCODE),
             CL_DEVICE_NOT_FOUND),
        MADE(clCreateContextFromType(NULL, 0, NULL, NULL, ERRCODE), CL_INVALID_DEVICE_TYPE),
        ROW(clRetainContext(WRONG), CL_INVALID_CONTEXT),
        ROW(clReleaseContext(WRONG), CL_INVALID_CONTEXT),
        ROW(clGetContextInfo(context, 0, 0, NULL, NULL), CL_INVALID_VALUE),
        ROW(clSetContextDestructorCallback(context, NULL, NULL), CL_INVALID_VALUE));
}

static cl_command_queue create_queue(cl_queue_properties name, cl_queue_properties value)
{
    cl_queue_properties list[] = {name, value, 0};
    return clCreateCommandQueueWithProperties(context, fixture.device, list, ERRCODE);
}

TEST(queues)
{
    cl_event wrong = WRONG;
    EXPECT_ERRORS(
        MADE(clCreateCommandQueue(WRONG, fixture.device, 0, ERRCODE), CL_INVALID_CONTEXT),
        MADE(clCreateCommandQueue(context, NULL, 0, ERRCODE), CL_INVALID_DEVICE),
        MADE(clCreateCommandQueue(context, fixture.device, 1 << 9, ERRCODE), CL_INVALID_VALUE),
        MADE(create_queue(0x7777, 0), CL_INVALID_VALUE),
        MADE(create_queue(CL_QUEUE_SIZE, 64), CL_INVALID_VALUE),
        MADE(create_queue(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE),
        ROW(clFlush(WRONG), CL_INVALID_COMMAND_QUEUE),
        ROW(clFinish(WRONG), CL_INVALID_COMMAND_QUEUE),
        ROW(clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE),
        ROW(clSetDefaultDeviceCommandQueue(context, fixture.device, queue),
            CL_INVALID_COMMAND_QUEUE),
        ROW(clEnqueueMarker(queue, NULL), CL_INVALID_VALUE),
        ROW(clEnqueueBarrier(WRONG), CL_INVALID_COMMAND_QUEUE),
        ROW(clEnqueueWaitForEvents(queue, 0, NULL), CL_INVALID_VALUE),
        ROW(clEnqueueWaitForEvents(queue, 1, &wrong), CL_INVALID_EVENT),
        ROW(clEnqueueWaitForEvents(queue, 1, &foreign_event), CL_INVALID_CONTEXT),
        ROW(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST),
        ROW(clEnqueueMarkerWithWaitList(queue, 0, &wrong, NULL), CL_INVALID_EVENT_WAIT_LIST),
        ROW(clEnqueueMarkerWithWaitList(queue, 1, &wrong, NULL), CL_INVALID_EVENT_WAIT_LIST),
        ROW(clEnqueueBarrierWithWaitList(queue, 1, &foreign_event, NULL), CL_INVALID_CONTEXT));
}

static cl_mem create_buffer(cl_mem_flags flags, size_t size, void *host_ptr)
{
    return clCreateBuffer(context, flags, size, host_ptr, ERRCODE);
}

static cl_mem create_part(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, size}, ERRCODE);
}

TEST(buffers)
{
    cl_mem part = create_part(buffer, 0, 128, 128);
    cl_mem_properties unknown[] = {0x7777, 0, 0};
    EXPECT_ERRORS(
        MADE(clCreateBuffer(WRONG, 0, 1, NULL, ERRCODE), CL_INVALID_CONTEXT),
        MADE(create_buffer(0, 0, NULL), CL_INVALID_BUFFER_SIZE),
        MADE(create_buffer(0, SIZE_MAX, NULL), CL_INVALID_BUFFER_SIZE),
        MADE(create_buffer(1 << 20, 1, NULL), CL_INVALID_VALUE),
        MADE(create_buffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 1, NULL), CL_INVALID_VALUE),
        MADE(create_buffer(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 1, NULL),
             CL_INVALID_VALUE),
        MADE(create_buffer(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 1, bytes), CL_INVALID_VALUE),
        MADE(create_buffer(CL_MEM_COPY_HOST_PTR, 1, NULL), CL_INVALID_HOST_PTR),
        MADE(create_buffer(0, 1, bytes), CL_INVALID_HOST_PTR),
        MADE(clCreateBufferWithProperties(context, unknown, 0, 1, NULL, ERRCODE),
             CL_INVALID_PROPERTY),
        MADE(create_part(part, 0, 0, 1), CL_INVALID_MEM_OBJECT),
        MADE(create_part(buffer, 0, 0, 0), CL_INVALID_BUFFER_SIZE),
        MADE(create_part(buffer, 0, 128, SIZE), CL_INVALID_VALUE),
        MADE(create_part(buffer, 0, 128, SIZE_MAX - 64), CL_INVALID_VALUE),
        MADE(create_part(buffer, 0, 64, 64), CL_MISALIGNED_SUB_BUFFER_OFFSET),
        MADE(create_part(buffer, CL_MEM_ALLOC_HOST_PTR, 0, 1), CL_INVALID_VALUE),
        MADE(create_part(sealed, CL_MEM_READ_WRITE, 0, 1), CL_INVALID_VALUE),
        MADE(create_part(sealed, CL_MEM_HOST_READ_ONLY, 0, 1), CL_INVALID_VALUE),
        MADE(clCreateSubBuffer(buffer, 0, 0, bytes, ERRCODE), CL_INVALID_VALUE),
        MADE(clCreatePipe(context, CL_MEM_READ_ONLY, 4, 4, NULL, ERRCODE), CL_INVALID_VALUE),
        MADE(clCreatePipe(context, 0, 4, 0, NULL, ERRCODE), CL_INVALID_PIPE_SIZE),
        MADE(clCreatePipe(context, 0, 1 << 20, 4, NULL, ERRCODE), CL_INVALID_PIPE_SIZE),
        ROW(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL), CL_INVALID_MEM_OBJECT),
        ROW(clReleaseMemObject(WRONG), CL_INVALID_MEM_OBJECT),
        ROW(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 1, bytes, NULL), CL_INVALID_VALUE),
        ROW(clSetMemObjectDestructorCallback(buffer, NULL, NULL), CL_INVALID_VALUE));
    assert_cl(clReleaseMemObject(part));
}

static cl_int read_from(cl_mem source, size_t offset, size_t size, void *ptr)
{
    return clEnqueueReadBuffer(queue, source, CL_TRUE, offset, size, ptr, NO_EVENTS);
}

static void *map(cl_mem source, cl_map_flags flags, size_t offset, size_t size)
{
    return clEnqueueMapBuffer(queue, source, CL_TRUE, flags, offset, size, NO_EVENTS, ERRCODE);
}

TEST(transfers)
{
    cl_mem part = create_part(buffer, 0, 128, 128);
    EXPECT_ERRORS(
        ROW(read_from(WRONG, 0, 1, bytes), CL_INVALID_MEM_OBJECT),
        ROW(read_from(foreign_buffer, 0, 1, bytes), CL_INVALID_CONTEXT),
        ROW(read_from(buffer, 1, SIZE, bytes), CL_INVALID_VALUE),
        ROW(read_from(buffer, SIZE_MAX, 2, bytes), CL_INVALID_VALUE),
        ROW(read_from(buffer, 0, 1, NULL), CL_INVALID_VALUE),
        ROW(read_from(sealed, 0, 1, bytes), CL_INVALID_OPERATION),
        ROW(clEnqueueWriteBuffer(queue, sealed, CL_TRUE, 0, 1, bytes, NO_EVENTS),
            CL_INVALID_OPERATION),
        ROW(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 7, 8, NO_EVENTS), CL_MEM_COPY_OVERLAP),
        ROW(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 8, 8, NO_EVENTS), CL_SUCCESS),
        ROW(clEnqueueCopyBuffer(queue, buffer, part, 130, 0, 8, NO_EVENTS), CL_MEM_COPY_OVERLAP),
        ROW(clEnqueueCopyBuffer(queue, buffer, part, 0, 124, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueFillBuffer(queue, buffer, NULL, 4, 0, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueFillBuffer(queue, buffer, bytes, 3, 0, 9, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueFillBuffer(queue, buffer, bytes, 256, 0, 256, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueFillBuffer(queue, buffer, bytes, 4, 2, 8, NO_EVENTS), CL_INVALID_VALUE),
        MADE(map(buffer, CL_MAP_READ, 0, 0), CL_INVALID_VALUE),
        MADE(map(buffer, CL_MAP_READ, SIZE, 1), CL_INVALID_VALUE),
        MADE(map(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 1), CL_INVALID_VALUE),
        MADE(map(sealed, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1), CL_INVALID_OPERATION),
        ROW(clEnqueueUnmapMemObject(queue, buffer, bytes, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueMigrateMemObjects(queue, 0, &buffer, 0, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueMigrateMemObjects(queue, 1, &buffer, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueMigrateMemObjects(queue, 1, &foreign_buffer, 0, NO_EVENTS),
            CL_INVALID_CONTEXT));
    assert_cl(clReleaseMemObject(part));
}

#define XYZ(x, y, z) ((const size_t[]){x, y, z})

static cl_int read_rect(const size_t *origin, const size_t *region, size_t row, size_t slice)
{
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, XYZ(0, 0, 0), region, row, slice,
                                   0, 0, bytes, NO_EVENTS);
}

// Copies 8 by 4 bytes within the buffer, from its start, where rows are 32 bytes apart.
static cl_int copy_rect(const size_t *to, size_t row)
{
    return clEnqueueCopyBufferRect(queue, buffer, buffer, XYZ(0, 0, 0), to, XYZ(8, 4, 1), 32, 0,
                                   row, 0, NO_EVENTS);
}

TEST(rectangles)
{
    const size_t *zero = XYZ(0, 0, 0), half = SIZE_MAX / 2 + 1;
    EXPECT_ERRORS(ROW(read_rect(NULL, XYZ(1, 1, 1), 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, NULL, 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(4, 0, 1), 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(4, 4, 1), 3, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(4, 4, 2), 4, 12), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(4, 4, 2), 4, 18), CL_INVALID_VALUE),
                  ROW(read_rect(XYZ(0, 0, 0), XYZ(32, 32, 1), 0, 0), CL_SUCCESS),
                  ROW(read_rect(XYZ(1, 0, 0), XYZ(32, 32, 1), 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(XYZ(0, half, 0), XYZ(2, 1, 1), 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(XYZ(SIZE_MAX, 0, 0), XYZ(2, 1, 1), 0, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(1, 3, 1), half, 0), CL_INVALID_VALUE),
                  ROW(read_rect(zero, XYZ(1, 1, 3), 1, half), CL_INVALID_VALUE),
                  ROW(copy_rect(XYZ(8, 0, 0), 32), CL_SUCCESS),
                  ROW(copy_rect(XYZ(7, 3, 0), 32), CL_MEM_COPY_OVERLAP),
                  ROW(copy_rect(XYZ(25, 0, 0), 32), CL_MEM_COPY_OVERLAP),
                  ROW(copy_rect(XYZ(0, 16, 0), 16), CL_INVALID_VALUE));
}

static cl_int call_native(void *args, size_t size, cl_uint count, const cl_mem *list,
                          const void *at)
{
    return clEnqueueNativeKernel(queue, count_up, args, size, count, list, at ? &at : NULL,
                                 NO_EVENTS);
}

TEST(native_kernels)
{
    cl_mem wrong = WRONG;
    EXPECT_ERRORS(ROW(clEnqueueNativeKernel(queue, NULL, NULL, 0, 0, NULL, NULL, NO_EVENTS),
                      CL_INVALID_VALUE),
                  ROW(call_native(NULL, 8, 0, NULL, NULL), CL_INVALID_VALUE),
                  ROW(call_native(bytes, 0, 0, NULL, NULL), CL_INVALID_VALUE),
                  ROW(call_native(bytes, 8, 1, &buffer, NULL), CL_INVALID_VALUE),
                  ROW(call_native(bytes, 8, 0, &buffer, bytes), CL_INVALID_VALUE),
                  ROW(call_native(bytes, 8, 1, &buffer, bytes + 4), CL_INVALID_VALUE),
                  ROW(call_native(bytes, 8, 1, &wrong, bytes), CL_INVALID_MEM_OBJECT));
}

TEST(events)
{
    cl_event marker = enqueue_marker(queue, NULL), user = fixture_user_event();
    assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
    EXPECT_ERRORS(ROW(clWaitForEvents(2, (cl_event[]){marker, WRONG}), CL_INVALID_EVENT),
                  ROW(clWaitForEvents(2, (cl_event[]){marker, foreign_event}), CL_INVALID_CONTEXT),
                  MADE(clCreateUserEvent(WRONG, ERRCODE), CL_INVALID_CONTEXT),
                  ROW(clSetUserEventStatus(marker, CL_COMPLETE), CL_INVALID_EVENT),
                  ROW(clSetUserEventStatus(foreign_event, CL_RUNNING), CL_INVALID_VALUE),
                  ROW(clSetUserEventStatus(user, CL_COMPLETE), CL_INVALID_OPERATION),
                  ROW(clSetEventCallback(marker, CL_COMPLETE, NULL, NULL), CL_INVALID_VALUE),
                  ROW(clSetEventCallback(marker, CL_QUEUED, never_called, NULL), CL_INVALID_VALUE),
                  ROW(clGetEventInfo(marker, 0, 0, NULL, NULL), CL_INVALID_VALUE),
                  ROW(clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                      CL_PROFILING_INFO_NOT_AVAILABLE),
                  ROW(clGetEventProfilingInfo(user, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                      CL_PROFILING_INFO_NOT_AVAILABLE));
    release_events(2, (cl_event[]){marker, user});
}

TEST(messages_name_the_call_the_argument_and_the_rule)
{
    read_from((void *)queue, 0, 1, bytes);
    assert_string_equal(fixture_last_error(), "clEnqueueReadBuffer: buffer is a command queue, not "
                                              "a memory object (CL_INVALID_MEM_OBJECT)");
    read_from(buffer, 1000, 100, bytes);
    assert_non_null(strstr(fixture_last_error(), "100 bytes at offset 1000"));
}

#define create_queue EXTENSION(clCreateCommandQueueWithPropertiesKHR)
#define QUEUE_FLAGS(bits) ((cl_queue_properties_khr[]){CL_QUEUE_PROPERTIES, bits, 0})

TEST(queues_of_cl_khr_create_command_queue)
{
    cl_device_id device = fixture.device;
    cl_queue_properties_khr twice[] = {CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0};
    EXPECT_ERRORS(
        MADE(create_queue(WRONG, device, NULL, ERRCODE), CL_INVALID_CONTEXT),
        MADE(create_queue(context, NULL, NULL, ERRCODE), CL_INVALID_DEVICE),
        MADE(create_queue(context, device, twice, ERRCODE), CL_INVALID_VALUE),
        MADE(create_queue(context, device, QUEUE_FLAGS(1 << 20), ERRCODE), CL_INVALID_VALUE));
    cl_command_queue made =
        create_queue(context, device, QUEUE_FLAGS(CL_QUEUE_PROFILING_ENABLE), NULL);
    cl_command_queue_properties flags;
    assert_cl(clGetCommandQueueInfo(made, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    assert_int_equal(flags, CL_QUEUE_PROFILING_ENABLE);
    assert_cl(clReleaseCommandQueue(made));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(platform_and_device),
        cmocka_unit_test(contexts),
        cmocka_unit_test(queues),
        cmocka_unit_test(buffers),
        cmocka_unit_test(transfers),
        cmocka_unit_test(rectangles),
        cmocka_unit_test(native_kernels),
        cmocka_unit_test(events),
        cmocka_unit_test(messages_name_the_call_the_argument_and_the_rule),
        cmocka_unit_test(queues_of_cl_khr_create_command_queue),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
