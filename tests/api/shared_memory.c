// Shared virtual memory, cl_intel_unified_shared_memory and cl_ext_buffer_device_address.
#include "support/commands.h"
#include "support/errors.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    COUNT = 40000,
    BYTES = COUNT * sizeof(int)
};

static cl_context context;
static cl_command_queue queue;
static cl_kernel next_up, chase;

#define WRONG ((void *)fixture.device)

static int set_up(void **state)
{
    static const char source[] = "kernel void next_up(global int *to, global int *from, int by) {\n"
                                 "    int i = get_global_id(0);\n"
                                 "    to[i] = by;\n"
                                 "    to[i] += from[i];\n"
                                 "}\n"
                                 "kernel void chase(constant ulong *addresses) {\n"
                                 "    ((global int *)addresses[0])[get_global_id(0)] += 5;\n"
                                 "}\n";
    fixture_open(state);
    context = fixture.context;
    queue = fixture.queue;
    next_up = fixture_kernel(source, NULL, "next_up");
    chase = fixture_kernel(source, NULL, "chase");
    assert_cl(clSetKernelArg(next_up, 2, sizeof(int), &(int){1}));
    return 0;
}

static int tear_down(void **state)
{
    clReleaseKernel(next_up);
    clReleaseKernel(chase);
    return fixture_close(state);
}

static void expect_all(const int *values, int expected)
{
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(values[i], expected);
}

TEST(kernels_reach_svm_and_system_memory)
{
    int *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 4096);
    int *system = malloc(BYTES);
    assert_int_equal((uintptr_t)shared % 4096, 0);
    assert_cl(clEnqueueSVMMemFill(queue, shared, &(int){7}, sizeof(int), BYTES, NO_EVENTS));
    assert_cl(clSetKernelArgSVMPointer(next_up, 0, system));
    assert_cl(clSetKernelArgSVMPointer(next_up, 1, shared));
    fixture_run(next_up, COUNT, 0);
    expect_all(system, 8);

    // The code of the first launch must not have assumed that the pointers differ.
    assert_cl(clSetKernelArgSVMPointer(next_up, 1, system));
    fixture_run(next_up, COUNT, 0);
    assert_cl(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, system, BYTES, NO_EVENTS));
    assert_cl(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, BYTES, NO_EVENTS));
    expect_all(shared, 2);
    assert_cl(clEnqueueSVMUnmap(queue, shared, NO_EVENTS));
    assert_cl(clEnqueueSVMFree(queue, 1, (void *[]){shared}, NULL, NULL, NO_EVENTS));
    assert_cl(clFinish(queue));
    free(system);
}

TEST(svm_errors)
{
    char *shared = clSVMAlloc(context, 0, 64, 0);
    const void *list[] = {shared + 1};
    assert_null(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 64, 0));
    assert_null(clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 64, 0));
    assert_null(clSVMAlloc(context, 0, 0, 0));
    assert_null(clSVMAlloc(context, 0, 64, 3));
    EXPECT_ERRORS(
        ROW(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, shared + 4, 8, NO_EVENTS),
            CL_MEM_COPY_OVERLAP),
        ROW(clEnqueueSVMMemFill(queue, shared + 1, shared, 2, 2, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 0, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueSVMUnmap(queue, NULL, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clEnqueueSVMMigrateMem(queue, 1, list, &(size_t){63}, 0, NO_EVENTS), CL_SUCCESS),
        ROW(clEnqueueSVMMigrateMem(queue, 1, list, &(size_t){64}, 0, NO_EVENTS), CL_INVALID_VALUE),
        ROW(clSetKernelArgSVMPointer(next_up, 3, shared), CL_INVALID_ARG_INDEX),
        ROW(clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, list), CL_INVALID_VALUE),
        MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 65, shared, ERRCODE),
             CL_INVALID_BUFFER_SIZE));
    // The rest is left for the context to free.
}

TEST(device_addresses_reach_their_buffer)
{
    static int values[COUNT];
    cl_mem_properties fixed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    cl_mem buffer = clCreateBufferWithProperties(context, fixed, 0, BYTES, NULL, NULL);
    cl_mem_device_address_ext address;
    assert_cl(
        clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, sizeof address, &address, NULL));
    cl_mem table = fixture_buffer(sizeof address, &address);
    fixture_set_buffers(chase, 1, &table);
    assert_cl(
        clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof address, &address));
    fixture_run(chase, COUNT, 0);
    fixture_read(buffer, BYTES, values);
    expect_all(values, 5);
    EXPECT_ERRORS(
        ROW(clGetMemObjectInfo(table, CL_MEM_DEVICE_ADDRESS_EXT, 0, NULL, NULL),
            CL_INVALID_OPERATION),
        ROW(EXTENSION(clSetKernelArgDevicePointerEXT)(next_up, 2, address), CL_INVALID_ARG_INDEX),
        ROW(EXTENSION(clSetKernelArgDevicePointerEXT)(chase, 0, address), CL_INVALID_ARG_INDEX),
        ROW(EXTENSION(clSetKernelArgDevicePointerEXT)(next_up, 0, address), CL_SUCCESS));
    assert_cl(clReleaseMemObject(table));
    assert_cl(clReleaseMemObject(buffer));
}

#define host_alloc EXTENSION(clHostMemAllocINTEL)
#define device_alloc EXTENSION(clDeviceMemAllocINTEL)
#define shared_alloc EXTENSION(clSharedMemAllocINTEL)
#define usm_free EXTENSION(clMemFreeINTEL)
#define usm_blocking_free EXTENSION(clMemBlockingFreeINTEL)
#define usm_info EXTENSION(clGetMemAllocInfoINTEL)
#define usm_set_argument EXTENSION(clSetKernelArgMemPointerINTEL)
#define usm_fill EXTENSION(clEnqueueMemFillINTEL)
#define usm_copy EXTENSION(clEnqueueMemcpyINTEL)
#define usm_migrate EXTENSION(clEnqueueMigrateMemINTEL)
#define usm_advise EXTENSION(clEnqueueMemAdviseINTEL)
#define FLAGS(bits) ((cl_mem_properties_intel[]){CL_MEM_ALLOC_FLAGS_INTEL, bits, 0})

enum {
    ON_HOST = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL,
    ON_DEVICE = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL,
};

static cl_ulong ask(const void *pointer, cl_mem_info_intel name)
{
    cl_ulong value = 0;
    assert_cl(usm_info(context, pointer, name, sizeof value, &value, NULL));
    return value;
}

static void expect_command(cl_event event, cl_command_type expected)
{
    cl_command_type type;
    assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, expected);
    finish_event(event);
}

TEST(unified_allocations_describe_themselves)
{
    char *host = host_alloc(context, NULL, 100, 0, NULL);
    char *device = device_alloc(context, fixture.device, NULL, 200, 128, NULL);
    char *shared = shared_alloc(context, NULL, FLAGS(ON_HOST), 300, 0, NULL);
    assert_int_equal(ask(host, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_HOST_INTEL);
    assert_int_equal(ask(device + 199, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
    assert_int_equal(ask(device + 200, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_int_equal(ask(shared, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
    assert_int_equal(ask(device + 50, CL_MEM_ALLOC_BASE_PTR_INTEL), device);
    assert_int_equal(ask(device + 50, CL_MEM_ALLOC_SIZE_INTEL), 200);
    assert_int_equal(ask(device, CL_MEM_ALLOC_DEVICE_INTEL), fixture.device);
    assert_int_equal(ask(shared, CL_MEM_ALLOC_DEVICE_INTEL), NULL);
    assert_int_equal(ask(shared, CL_MEM_ALLOC_FLAGS_INTEL), ON_HOST);
    assert_cl(usm_free(context, host));
    assert_int_equal(ask(host, CL_MEM_ALLOC_SIZE_INTEL), 0);
}

TEST(unified_memory_is_filled_used_and_copied)
{
    static int values[COUNT];
    int *device = device_alloc(context, fixture.device, NULL, BYTES, 0, NULL);
    int *shared = shared_alloc(context, fixture.device, NULL, BYTES, 0, NULL);
    cl_event event;
    assert_cl(usm_fill(queue, device, &(int){3}, sizeof(int), BYTES, 0, NULL, &event));
    expect_command(event, CL_COMMAND_MEMFILL_INTEL);
    assert_cl(usm_migrate(queue, shared, BYTES, 0, 0, NULL, &event));
    expect_command(event, CL_COMMAND_MIGRATEMEM_INTEL);
    assert_cl(usm_advise(queue, shared, BYTES, 0, 0, NULL, &event));
    expect_command(event, CL_COMMAND_MEMADVISE_INTEL);
    assert_cl(usm_set_argument(next_up, 0, shared));
    assert_cl(usm_set_argument(next_up, 1, device));
    fixture_run(next_up, COUNT, 0);

    assert_cl(usm_set_argument(chase, 0, &shared));
    assert_cl(clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                                  sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    assert_cl(
        clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof shared, &shared));
    fixture_run(chase, COUNT, 0);
    assert_cl(usm_copy(queue, CL_TRUE, values, shared, BYTES, 0, NULL, &event));
    expect_all(values, 9);
    expect_command(event, CL_COMMAND_MEMCPY_INTEL);

    assert_cl(EXTENSION(clEnqueueMemsetINTEL)(queue, shared, 0x102, BYTES, NO_EVENTS));
    assert_cl(clFinish(queue));
    expect_all(shared, 0x02020202);
}

static void dawdle(void *calls)
{
    usleep(20000);
    count_up(calls);
}

TEST(a_blocking_free_waits_for_every_queue)
{
    atomic_int calls = 0;
    cl_command_queue other = fixture_queue(0);
    cl_event slow[] = {enqueue_call(other, dawdle, &calls, NULL),
                       enqueue_call(queue, dawdle, &calls, NULL)};
    release_events(2, slow);
    assert_cl(clReleaseCommandQueue(other));
    assert_cl(usm_blocking_free(context, host_alloc(context, NULL, 1, 0, NULL)));
    assert_int_equal(calls, 2);
}

static cl_unified_shared_memory_type_intel tested_type;

static void *allocate(cl_context owner, const cl_mem_properties_intel *properties, size_t size,
                      cl_uint alignment)
{
    if (tested_type == CL_MEM_TYPE_HOST_INTEL)
        return host_alloc(owner, properties, size, alignment, ERRCODE);
    return (tested_type == CL_MEM_TYPE_DEVICE_INTEL ? device_alloc : shared_alloc)(
        owner, fixture.device, properties, size, alignment, ERRCODE);
}

TEST(each_type_of_allocation_is_checked)
{
    cl_mem_properties_intel unknown[] = {0x7777, 0, 0};
    cl_mem_properties_intel twice[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0, CL_MEM_ALLOC_FLAGS_INTEL, 0, 0};
    cl_ulong most;
    assert_cl(
        clGetDeviceInfo(fixture.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL));
    for (tested_type = CL_MEM_TYPE_HOST_INTEL; tested_type <= CL_MEM_TYPE_SHARED_INTEL;
         tested_type++) {
        cl_int placed = tested_type == CL_MEM_TYPE_SHARED_INTEL ? CL_SUCCESS : CL_INVALID_PROPERTY;
        EXPECT_ERRORS(
            MADE(allocate(WRONG, NULL, 1, 0), CL_INVALID_CONTEXT),
            MADE(allocate(context, NULL, 0, 0), CL_INVALID_BUFFER_SIZE),
            MADE(allocate(context, NULL, most + 1, 0), CL_INVALID_BUFFER_SIZE),
            MADE(allocate(context, NULL, 1, 3), CL_INVALID_VALUE),
            MADE(allocate(context, NULL, 1, 2 * sizeof(cl_long16)), CL_INVALID_VALUE),
            MADE(allocate(context, unknown, 1, 0), CL_INVALID_PROPERTY),
            MADE(allocate(context, twice, 1, 0), CL_INVALID_PROPERTY),
            MADE(allocate(context, FLAGS(1 << 20), 1, 0), CL_INVALID_PROPERTY),
            MADE(allocate(context, FLAGS(ON_HOST | ON_DEVICE), 1, 0), CL_INVALID_PROPERTY),
            MADE(allocate(context, FLAGS(ON_HOST), 1, 0), placed),
            MADE(allocate(context, FLAGS(ON_DEVICE), 1, 0), placed));
        void *block = allocate(context, FLAGS(CL_MEM_ALLOC_WRITE_COMBINED_INTEL), 1, 0);
        assert_int_equal((uintptr_t)block % sizeof(cl_long16), 0);
        assert_int_equal(ask(block, CL_MEM_ALLOC_FLAGS_INTEL), CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
        assert_cl(usm_free(context, block));
    }
    EXPECT_ERRORS(
        MADE(device_alloc(context, NULL, NULL, 1, 0, ERRCODE), CL_INVALID_DEVICE),
        MADE(device_alloc(context, (void *)queue, NULL, 1, 0, ERRCODE), CL_INVALID_DEVICE),
        MADE(shared_alloc(context, (void *)queue, NULL, 1, 0, ERRCODE), CL_INVALID_DEVICE));
}

TEST(unified_free_and_query_errors)
{
    char *block = host_alloc(context, NULL, 64, 0, NULL), *svm = clSVMAlloc(context, 0, 64, 0);
    __typeof__(clMemFreeINTEL) *const frees[] = {usm_free, usm_blocking_free};
    for (int i = 0; i < 2; i++)
        EXPECT_ERRORS(ROW(frees[i](context, NULL), CL_SUCCESS),
                      ROW(frees[i](WRONG, block), CL_INVALID_CONTEXT),
                      ROW(frees[i](context, block + 1), CL_INVALID_VALUE),
                      ROW(frees[i](context, &block), CL_INVALID_VALUE),
                      ROW(frees[i](context, svm), CL_INVALID_VALUE));
    EXPECT_ERRORS(
        ROW(usm_info(WRONG, block, CL_MEM_ALLOC_SIZE_INTEL, 0, NULL, NULL), CL_INVALID_CONTEXT),
        ROW(usm_info(context, block, 0, 0, NULL, NULL), CL_INVALID_VALUE),
        ROW(usm_info(context, block, CL_MEM_ALLOC_SIZE_INTEL, 1, block, NULL), CL_INVALID_VALUE));
    assert_int_equal(ask(svm, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    for (cl_mem_info_intel name = CL_MEM_ALLOC_BASE_PTR_INTEL; name <= CL_MEM_ALLOC_DEVICE_INTEL;
         name++)
        assert_int_equal(ask(svm, name), 0);
    assert_int_equal(ask(svm, CL_MEM_ALLOC_FLAGS_INTEL), 0);
}

TEST(every_kind_of_unified_memory_has_every_capability)
{
    for (cl_device_info query = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
         query <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL; query++) {
        cl_device_unified_shared_memory_capabilities_intel bits;
        assert_cl(clGetDeviceInfo(fixture.device, query, sizeof bits, &bits, NULL));
        assert_int_equal(bits, 2 * CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL - 1);
    }
}

TEST(unified_argument_errors)
{
    for (cl_kernel_exec_info name = CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL;
         name <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL; name++)
        EXPECT_ERRORS(
            ROW(clSetKernelExecInfo(chase, name, sizeof(cl_bool), &(cl_bool){CL_TRUE}), CL_SUCCESS),
            ROW(clSetKernelExecInfo(chase, name, sizeof(cl_bool), NULL), CL_INVALID_VALUE),
            ROW(clSetKernelExecInfo(chase, name, 1, &name), CL_INVALID_VALUE));
    EXPECT_ERRORS(
        ROW(clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 0, NULL), CL_SUCCESS),
        ROW(clSetKernelExecInfo(chase, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 8, NULL),
            CL_INVALID_VALUE),
        ROW(usm_set_argument(next_up, 0, NULL), CL_SUCCESS),
        ROW(usm_set_argument(WRONG, 0, NULL), CL_INVALID_KERNEL),
        ROW(usm_set_argument(next_up, 3, NULL), CL_INVALID_ARG_INDEX),
        ROW(usm_set_argument(next_up, 2, NULL), CL_INVALID_ARG_VALUE));
}

static void expect_of_each_command(cl_command_queue target, cl_uint count, const cl_event *events,
                                   cl_int error)
{
    static char bytes[2];
    EXPECT_ERRORS(ROW(usm_fill(target, bytes, bytes, 1, 1, count, events, NULL), error),
                  ROW(usm_copy(target, CL_FALSE, bytes, bytes + 1, 1, count, events, NULL), error),
                  ROW(usm_migrate(target, bytes, 1, 0, count, events, NULL), error),
                  ROW(usm_advise(target, bytes, 1, 0, count, events, NULL), error));
}

TEST(unified_commands_check_their_queue_and_events)
{
    cl_context other = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, NULL);
    cl_event foreign = clCreateUserEvent(other, NULL), wrong = WRONG;
    expect_of_each_command(WRONG, 0, NULL, CL_INVALID_COMMAND_QUEUE);
    expect_of_each_command(queue, 1, &foreign, CL_INVALID_CONTEXT);
    expect_of_each_command(queue, 1, NULL, CL_INVALID_EVENT_WAIT_LIST);
    expect_of_each_command(queue, 0, &foreign, CL_INVALID_EVENT_WAIT_LIST);
    expect_of_each_command(queue, 1, &wrong, CL_INVALID_EVENT_WAIT_LIST);
    assert_cl(clReleaseEvent(foreign));
    assert_cl(clReleaseContext(other));
}

TEST(unified_command_errors)
{
    char *block = host_alloc(context, NULL, 512, 0, NULL);
    cl_event failed = fixture_user_event();
    assert_cl(clSetUserEventStatus(failed, -1));
    EXPECT_ERRORS(
        ROW(usm_fill(queue, NULL, block, 4, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_fill(queue, block + 2, block, 4, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_fill(queue, block, NULL, 4, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_fill(queue, block, block, 3, 6, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_fill(queue, block, block, 256, 256, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_fill(queue, block, block, 4, 6, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_copy(queue, CL_TRUE, NULL, block, 1, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_copy(queue, CL_TRUE, block, NULL, 1, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_copy(queue, CL_TRUE, block, block + 1, 2, NO_EVENTS), CL_MEM_COPY_OVERLAP),
        ROW(usm_copy(queue, CL_TRUE, block, block + 1, 1, 1, &failed, NULL),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        ROW(usm_migrate(queue, block, 1, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS), CL_SUCCESS),
        ROW(usm_migrate(queue, block, 1, 8, NO_EVENTS), CL_INVALID_VALUE),
        ROW(usm_advise(queue, block, 1, 1, NO_EVENTS), CL_INVALID_VALUE));
    assert_cl(clReleaseEvent(failed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_reach_svm_and_system_memory),
        cmocka_unit_test(svm_errors),
        cmocka_unit_test(device_addresses_reach_their_buffer),
        cmocka_unit_test(unified_allocations_describe_themselves),
        cmocka_unit_test(unified_memory_is_filled_used_and_copied),
        cmocka_unit_test(a_blocking_free_waits_for_every_queue),
        cmocka_unit_test(each_type_of_allocation_is_checked),
        cmocka_unit_test(unified_free_and_query_errors),
        cmocka_unit_test(every_kind_of_unified_memory_has_every_capability),
        cmocka_unit_test(unified_argument_errors),
        cmocka_unit_test(unified_commands_check_their_queue_and_events),
        cmocka_unit_test(unified_command_errors),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
