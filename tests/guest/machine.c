// The device follows the machine that it is given. Machines that do not exist here are pretended,
// by standing in for the C library's `open` and `sched_getaffinity`.
#include "support/child.h"
#include "support/commands.h"
#include "support/errors.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))

enum {
    MANY_CPUS = 130
};

typedef struct pretended_file {
    const char *path, *text;
} pretended_file;

static const pretended_file *pretended_files;
static unsigned pretended_cpus, first_pretended_cpu;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
INTERPOSED int open(const char *path, int flags, ...)
{
    for (const pretended_file *file = pretended_files; file && file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            int descriptor = memfd_create("pretended", 0);
            return pwrite(descriptor, file->text, strlen(file->text), 0) < 0 ? -1 : descriptor;
        }
    }
    if (pretended_files && strncmp(path, "/sys/", 5) == 0)
        return -1;
    return openat(AT_FDCWD, path, flags, 0600);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
INTERPOSED int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus)
{
    if (size * CHAR_BIT < first_pretended_cpu + pretended_cpus)
        return -1;
    CPU_ZERO_S(size, cpus);
    for (unsigned cpu = 0; cpu < pretended_cpus; cpu++)
        CPU_SET_S(first_pretended_cpu + cpu, size, cpus);
    return pretended_cpus || syscall(SYS_sched_getaffinity, thread, size, cpus) > 0 ? 0 : -1;
}

static _Atomic int lowest_applied_cpu;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
INTERPOSED int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus)
{
    int lowest = 0;
    while (!CPU_ISSET_S(lowest, size, cpus))
        lowest++;
    lowest_applied_cpu = lowest;
    return (int)syscall(SYS_sched_setaffinity, thread, size, cpus);
}

static cl_ulong ask(cl_device_id device, cl_device_info name)
{
    cl_ulong value = 0;
    assert_cl(clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

static cl_uint open_pretended(unsigned cpus, const pretended_file *files)
{
    pretended_cpus = cpus;
    pretended_files = files;
    fixture_open(NULL);
    return ask(fixture.device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

static const pretended_file two_nodes[] = {
    {"/sys/devices/system/node/online", "0-1\n"},
    {"/sys/devices/system/node/node0/cpulist", "0-31,64-95\n"},
    {"/sys/devices/system/node/node1/cpulist", "32-63,96-129\n"},
    {0},
};

static void with_an_ancestors_quota(void)
{
    static const pretended_file files[] = {
        {"/proc/self/cgroup", "0::/outer/inner\n"},
        {"/sys/fs/cgroup//outer/inner/cpu.max", "max 100000\n"},
        {"/sys/fs/cgroup//outer/cpu.max", "250000 100000\n"},
        {"/sys/fs/cgroup//outer/inner/memory.max", "1073741824\n"},
        {"/sys/devices/system/cpu/cpu0/cache/index3/size", "1024K\n"},
        {"/sys/devices/system/cpu/cpu0/cache/index3/shared_cpu_list", "0-1\n"},
        {0},
    };
    assert_int_equal(open_pretended(8, files), 3);
    assert_in_range(ask(fixture.device, CL_DEVICE_GLOBAL_MEM_SIZE), 1 << 29, 1 << 30);
    assert_int_equal(ask(fixture.device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 2 << 20);
}

static void with_a_soft_memory_limit(void)
{
    static const pretended_file files[] = {
        {"/proc/self/cgroup", "0::/service\n"},
        {"/sys/fs/cgroup//service/memory.max", "4294967296\n"},
        {"/sys/fs/cgroup//service/memory.high", "536870912\n"},
        {0},
    };
    open_pretended(2, files);
    assert_in_range(ask(fixture.device, CL_DEVICE_GLOBAL_MEM_SIZE), 1 << 28, 1 << 29);
}

static void with_a_version_1_quota(void)
{
    static const pretended_file files[] = {
        {"/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/container\n"},
        {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n"},
        {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
        {0},
    };
    assert_int_equal(open_pretended(8, files), 4);
}

static void with_settings(void)
{
    setenv("WEFT_THREADS", "5", 1);
    setenv("WEFT_DEVICE_TYPE", "gpu", 1);
    assert_int_equal(open_pretended(MANY_CPUS, two_nodes), 5);
    assert_int_equal(ask(fixture.device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    cl_uint count;
    EXPECT_ERRORS(
        ROW(clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count), CL_SUCCESS),
        ROW(clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count),
            CL_DEVICE_NOT_FOUND));
}

static void as_an_accelerator(void)
{
    setenv("WEFT_DEVICE_TYPE", "accelerator", 1);
    fixture_open(NULL);
    assert_int_equal(ask(fixture.device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_ACCELERATOR);
    cl_context context =
        clCreateContextFromType(NULL, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, ERRCODE);
    assert_cl(error_code);
    assert_cl(clReleaseContext(context));
    cl_uint count;
    assert_cl_error(
        clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, 0, NULL, &count),
        CL_DEVICE_NOT_FOUND);
}

static void note_cpus(void *cpus)
{
    sched_getaffinity(0, sizeof(cpu_set_t), cpus);
}

// Where a command of the device may run.
static cpu_set_t cpus_of(cl_device_id device)
{
    cpu_set_t cpus;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    finish_event(enqueue_call(queue, note_cpus, &cpus, NULL));
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return cpus;
}

static void on_one_cpu(void)
{
    cpu_set_t one, found;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(open_pretended(0, NULL), 1);
    cl_event event = enqueue_call(fixture.queue, note_cpus, &found, NULL);
    assert_int_equal(poll_event(event), CL_COMPLETE);
    assert_true(CPU_EQUAL(&found, &one));
    finish_event(event);
}

static void on_cpus_with_high_numbers(void)
{
    first_pretended_cpu = 1500;
    assert_int_equal(open_pretended(3, NULL), 3);
    cpu_set_t unused;
    cl_event event = enqueue_call(fixture.queue, note_cpus, &unused, NULL);
    assert_int_equal(poll_event(event), CL_COMPLETE);
    assert_int_equal(lowest_applied_cpu, 1500);
    finish_event(event);
}

static void on_more_cpus_than_are_used(void)
{
    assert_int_equal(open_pretended(2000, NULL), 1024);
}

TEST(compute_units_follow_affinity_quota_and_settings)
{
    child_run(on_one_cpu);
    child_run(on_cpus_with_high_numbers);
    child_run(on_more_cpus_than_are_used);
    child_run(with_an_ancestors_quota);
    child_run(with_a_soft_memory_limit);
    child_run(with_a_version_1_quota);
    child_run(with_settings);
    child_run(as_an_accelerator);
}

static cl_device_id parts[MANY_CPUS];

#define PARTITION(device, count, ...)                                                              \
    clCreateSubDevices(device, (cl_device_partition_property[]){__VA_ARGS__, 0}, MANY_CPUS, parts, \
                       count)

static void on_real_sub_devices(void)
{
    cl_uint count = 0;
    if (open_pretended(0, NULL) > 1)
        assert_cl(PARTITION(fixture.device, &count, CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0));
    cpu_set_t used;
    CPU_ZERO(&used);
    for (cl_uint i = 0; i < count; i++) {
        cpu_set_t own = cpus_of(parts[i]);
        assert_int_equal(CPU_COUNT(&own), 1);
        CPU_OR(&used, &used, &own);
    }
    assert_int_equal(CPU_COUNT(&used), count);
}

static void on_pretended_sub_devices(void)
{
    assert_int_equal(open_pretended(MANY_CPUS, two_nodes), MANY_CPUS);
    cl_device_id root = fixture.device;
    cl_uint count;
    assert_cl(PARTITION(root, &count, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE));
    assert_int_equal(count, 2);
    cl_device_id node = parts[1];
    cl_device_partition_property type[3];
    assert_cl(clGetDeviceInfo(node, CL_DEVICE_PARTITION_TYPE, sizeof type, type, NULL));
    assert_int_equal(type[1], CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    assert_int_equal(ask(node, CL_DEVICE_MAX_COMPUTE_UNITS), 66);
    assert_cl(clReleaseDevice(parts[0]));

    EXPECT_ERRORS(
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_EQUALLY, 0), CL_INVALID_VALUE),
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_EQUALLY, 66), CL_DEVICE_PARTITION_FAILED),
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_EQUALLY, 67),
            CL_INVALID_DEVICE_PARTITION_COUNT),
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_BY_COUNTS, 60, 7, 0),
            CL_INVALID_DEVICE_PARTITION_COUNT),
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_BY_COUNTS, -1, 0),
            CL_INVALID_DEVICE_PARTITION_COUNT),
        ROW(PARTITION(node, NULL, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, type[1]),
            CL_INVALID_VALUE),
        ROW(PARTITION(node, NULL, 0x7777, 1), CL_INVALID_VALUE),
        ROW(clCreateSubDevices(root, type, 1, parts, NULL), CL_INVALID_VALUE));

    assert_cl(PARTITION(node, &count, CL_DEVICE_PARTITION_EQUALLY, 20));
    assert_cl(clReleaseDevice(node));
    assert_int_equal(count, 3);
    assert_int_equal(ask(parts[2], CL_DEVICE_MAX_COMPUTE_UNITS), 20);
    assert_int_equal(ask(parts[2], CL_DEVICE_PARENT_DEVICE), node);
}

static void with_a_program_of_the_parent(void)
{
    open_pretended(MANY_CPUS, two_nodes);
    assert_cl(PARTITION(fixture.device, NULL, CL_DEVICE_PARTITION_EQUALLY, 60));
    cl_device_id devices[] = {parts[1], fixture.device};
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    const char *source = "kernel void nothing(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_cl(clBuildProgram(program, 1, &fixture.device, NULL, NULL, NULL));
    cl_build_status status;
    assert_cl(clGetProgramBuildInfo(program, parts[1], CL_PROGRAM_BUILD_STATUS, sizeof status,
                                    &status, NULL));
    assert_int_equal(status, CL_BUILD_SUCCESS);
    clReleaseProgram(program);
    clReleaseContext(context);
}

TEST(sub_devices_divide_the_machine)
{
    child_run(on_real_sub_devices);
    child_run(on_pretended_sub_devices);
    child_run(with_a_program_of_the_parent);
}

enum {
    CLIENTS = 4,
    ROUNDS = 30,
    WORDS = 1 << 19
};

// Every round fills a buffer and copies it, each on many workers.
static void *be_a_client(void *device)
{
    cl_context context = clCreateContext(NULL, 1, (cl_device_id *)&device, NULL, NULL, NULL);
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    int *values = malloc(WORDS * sizeof(int));
    cl_mem buffer = clCreateBuffer(context, 0, WORDS * sizeof(int), NULL, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        cl_event filled, read;
        size_t bytes = WORDS * sizeof(int) / (1 + round % 7) & ~3;
        assert_cl(
            clEnqueueFillBuffer(queue, buffer, &round, sizeof round, 0, bytes, 0, NULL, &filled));
        assert_cl(clEnqueueReadBuffer(queue, buffer, round % 3 == 0, 0, bytes, values, 1, &filled,
                                      &read));
        assert_cl(round % 2 ? clFinish(queue) : poll_event(read));
        for (size_t i = 0; i < bytes / sizeof(int); i += 509)
            assert_int_equal(values[i], round);
        release_events(2, (cl_event[]){filled, read});
    }
    free(values);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return NULL;
}

// A launch that was short last time starts on one thread, and is then shared from where it stands.
static void surprise_the_pool(void)
{
    enum {
        ITEMS = 1000
    };
    cl_kernel kernel =
        fixture_kernel("kernel void spin(volatile global int *sums, global int *turns) {\n"
                       "    for (int i = 0; i < *turns; i++)\n"
                       "        sums[get_global_id(0)] += 1 + get_group_id(0) % 2;\n"
                       "}",
                       NULL, "spin");
    int sums[ITEMS], total = 0;
    cl_mem buffers[] = {fixture_buffer(sizeof sums, NULL), fixture_buffer(sizeof(int), NULL)};
    fixture_set_buffers(kernel, 2, buffers);
    for (int round = 0; round < ROUNDS; round++) {
        int turns = round % 5 == 4 ? 3000 : round % 2;
        assert_cl(clEnqueueWriteBuffer(fixture.queue, buffers[1], CL_TRUE, 0, sizeof turns, &turns,
                                       NO_EVENTS));
        fixture_run(kernel, ITEMS, 50);
        total += turns;
    }
    fixture_read(buffers[0], sizeof sums, sums);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(sums[i], total * (1 + i / 50 % 2));
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
}

static void meet(void *barrier)
{
    pthread_barrier_wait(barrier);
}

static void with_many_workers(void)
{
    open_pretended(MANY_CPUS, two_nodes);
    assert_cl(PARTITION(fixture.device, NULL, CL_DEVICE_PARTITION_BY_COUNTS, 3, 127, 0));
    pthread_t clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        pthread_create(&clients[i], NULL, be_a_client, i < 2 ? parts[i] : fixture.device);
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);

    surprise_the_pool();

    // These finish only if every worker is woken for one of them.
    pthread_barrier_t everyone;
    pthread_barrier_init(&everyone, NULL, MANY_CPUS);
    cl_command_queue queue = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event meetings[MANY_CPUS];
    for (int i = 0; i < MANY_CPUS; i++)
        meetings[i] = enqueue_call(queue, meet, &everyone, NULL);
    for (int i = 0; i < MANY_CPUS; i++)
        assert_int_equal(poll_event(meetings[i]), CL_COMPLETE);
    release_events(MANY_CPUS, meetings);
    clReleaseCommandQueue(queue);
}

TEST(many_oversubscribed_workers_lose_no_work)
{
    child_run(with_many_workers);
}

enum {
    RECYCLED_BYTES = 5 << 20
};

// Makes a buffer, checks that it is all zero, and dirties it. Returns whether it was in memory.
static bool use_a_new_buffer(void)
{
    cl_mem buffer = fixture_buffer(RECYCLED_BYTES, NULL);
    char *bytes = clEnqueueMapBuffer(fixture.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     RECYCLED_BYTES, NO_EVENTS, NULL);
    char *middle = bytes + RECYCLED_BYTES / 2;
    unsigned char is_resident = 0;
    assert_int_equal(mincore(middle - (uintptr_t)middle % getpagesize(), 1, &is_resident), 0);
    assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, RECYCLED_BYTES - 1) == 0);
    memset(bytes, 1, RECYCLED_BYTES);
    assert_cl(clEnqueueUnmapMemObject(fixture.queue, buffer, bytes, NO_EVENTS));
    assert_cl(clFinish(fixture.queue));
    assert_cl(clReleaseMemObject(buffer));
    return is_resident & 1;
}

static const pretended_file *recycling_machine;

static void use_buffers_in_turn(void)
{
    open_pretended(MANY_CPUS, recycling_machine);
    int recycled = 0;
    for (int i = 0; i < 8; i++)
        recycled += use_a_new_buffer();
    assert_int_equal(recycled > 0, recycling_machine != two_nodes);
}

TEST(buffers_are_recycled_clean_and_only_within_a_node)
{
    recycling_machine = (pretended_file[]){{0}};
    child_run(use_buffers_in_turn);
    recycling_machine = two_nodes;
    child_run(use_buffers_in_turn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compute_units_follow_affinity_quota_and_settings),
        cmocka_unit_test(sub_devices_divide_the_machine),
        cmocka_unit_test(many_oversubscribed_workers_lose_no_work),
        cmocka_unit_test(buffers_are_recycled_clean_and_only_within_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
