// Which code a launch gets, as WEFT_LOG reports it, and that code is never used beyond its facts.
// Each case has a process of its own, and starts with an empty cache.
#include "support/child.h"
#include "support/commands.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE = 1 << 16
};

static cl_uint compute_units(void)
{
    cl_uint units;
    assert_cl(
        clGetDeviceInfo(fixture.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

static char cache[64];
static int log_file;
static cl_mem out;

// The log

static void capture_log(void)
{
    log_file = memfd_create("log", 0);
    fcntl(log_file, F_SETFL, O_APPEND);
    dup2(log_file, STDERR_FILENO);
}

static const char *log_text(void)
{
    static char *text;
    size_t size = (size_t)lseek(log_file, 0, SEEK_END);
    free(text);
    text = calloc(1, size + 1);
    assert_int_equal(pread(log_file, text, size, 0), size);
    return text;
}

static unsigned logged(const char *words)
{
    unsigned count = 0;
    for (const char *at = log_text(); (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void clear_log(void)
{
    assert_int_equal(ftruncate(log_file, 0), 0);
}

static void await(const char *words, unsigned count)
{
    while (logged(words) < count)
        usleep(1000);
}

static pid_t compiler(void)
{
    static const char words[] = "started the compiler, process ";
    const char *line = strstr(log_text(), words);
    assert_non_null(line);
    return (pid_t)strtol(line + strlen(words), NULL, 10);
}

// Launches

static void open_driver(void)
{
    capture_log();
    assert_int_equal(fixture_open(NULL), 0);
    out = fixture_buffer(2 * LARGE * sizeof(cl_int), NULL);
}

static cl_kernel open_new_kernel(const char *source)
{
    open_driver();
    static volatile cl_kernel kernel; // the process ends with it in use, which is no leak
    kernel = fixture_kernel(source, NULL, "k");
    fixture_set_buffers(kernel, 1, &out);
    return kernel;
}

static const char *source_to_cache;

static void cache_program(void)
{
    open_driver();
    assert_cl(clReleaseProgram(fixture_program(source_to_cache, NULL)));
}

// Its program comes from the cache, so that nothing is compiled ahead however late the launch is.
static cl_kernel open_kernel(const char *source)
{
    source_to_cache = source;
    child_run(cache_program);
    return open_new_kernel(source);
}

static void launch(cl_kernel kernel, size_t offset, size_t global, size_t local)
{
    assert_cl(
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
    assert_cl(clFinish(fixture.queue));
}

static cl_int element(size_t index)
{
    cl_int value;
    assert_cl(clEnqueueReadBuffer(fixture.queue, out, CL_TRUE, index * sizeof value, sizeof value,
                                  &value, 0, NULL, NULL));
    return value;
}

static void set_int(cl_kernel kernel, cl_uint index, cl_int value)
{
    assert_cl(clSetKernelArg(kernel, index, sizeof value, &value));
}

static const char local_sizes[] =
    "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";

static const char quotients[] = "kernel void k(global int *out, int divisor, int rounds) {"
                                "  int i = get_global_id(0), sum = 0;"
                                "  for (int r = 0; r < rounds; r++) sum += (i + r) / divisor;"
                                "  out[i] = sum;"
                                "}";

static cl_kernel open_quotients(cl_int divisor, cl_int rounds)
{
    cl_kernel kernel = open_kernel(quotients);
    set_int(kernel, 1, divisor);
    set_int(kernel, 2, rounds);
    return kernel;
}

static void check_quotients(cl_int divisor, cl_int rounds, cl_int items)
{
    for (cl_int i = 0; i < items; i += items / 16 + 1) {
        cl_int sum = 0;
        for (cl_int r = 0; r < rounds; r++)
            sum += (i + r) / divisor;
        assert_int_equal(element(i), sum);
    }
}

// The cases

static void small_launches_earn_full_code_by_use(void)
{
    cl_kernel kernel = open_kernel(local_sizes);
    launch(kernel, 0, 64, 8);
    launch(kernel, 3, 64, 16);
    assert_int_equal(logged("(quick code)"), 2);
    while (!logged("of k: full, local size known"))
        launch(kernel, 0, LARGE / 4, 32);
    launch(kernel, 0, LARGE / 4, 32);
    clear_log();
    launch(kernel, 0, LARGE / 4, 32);
    assert_int_equal(logged("(quick code)"), 0);
    assert_int_equal(element(100), 32);
}

static void a_short_loop_gets_quick_code(void)
{
    launch(open_quotients(7, 20), 0, 64, 64);
    assert_int_equal(logged("(quick code)"), 1);
    check_quotients(7, 20, 64);
}

static void a_long_loop_gets_full_code_at_once(void)
{
    launch(open_quotients(7, 20000), 0, 64, 64);
    assert_int_equal(logged("launch k:"), 1);
    assert_int_equal(logged("quick"), 0);
    check_quotients(7, 20000, 64);
}

static void ever_new_local_sizes_end_in_general_code(void)
{
    cl_kernel kernel = open_kernel(local_sizes);
    for (size_t local = 1; local <= 40; local++) {
        launch(kernel, local % 2, LARGE / local * local, local);
        assert_int_equal(element(1000), local);
    }
    assert_in_range(logged(" of k: full"), 1, 8);
}

static void one_variant_serves_a_kernel_that_ignores_groups(void)
{
    cl_kernel kernel = open_kernel("kernel void k(global int *out) { out[get_global_id(0)]++; }");
    launch(kernel, 0, LARGE, 1);
    launch(kernel, 0, LARGE, 256);
    assert_int_equal(logged(" of k: full"), 1);
    launch(kernel, LARGE - 1, LARGE, 64);
    assert_int_equal(element(0), 2);
    assert_int_equal(element(LARGE - 1), 3);
    assert_int_equal(element(2 * LARGE - 2), 1);
}

static void a_steady_argument_is_compiled_in_until_it_changes(void)
{
    cl_kernel kernel = open_quotients(100, 3);
    for (int i = 0; !logged(" 1 known words"); i++) {
        set_int(kernel, 2, 2 + i % 2);
        launch(kernel, 0, LARGE, 64);
    }
    set_int(kernel, 2, 2);
    launch(kernel, 0, LARGE, 64);
    check_quotients(100, 2, LARGE);
    set_int(kernel, 1, 10);
    launch(kernel, 0, LARGE, 64);
    check_quotients(10, 2, LARGE);
}

static void a_steady_member_of_a_struct_is_compiled_in_until_it_changes(void)
{
    cl_kernel kernel =
        open_kernel("typedef struct { long seed, divisor, unused; } captures;"
                    "kernel void k(global int *out, captures c) {"
                    "  out[get_global_id(0)] = get_global_id(0) / c.divisor + c.seed;"
                    "}");
    cl_long captures[3] = {0, 100};
    for (; !logged(" 2 known words"); captures[0]++, captures[2]--) {
        assert_cl(clSetKernelArg(kernel, 1, sizeof captures, captures));
        launch(kernel, 0, LARGE, 64);
    }
    const cl_long divisors[] = {100, 10, (1LL << 32) + 100};
    for (size_t i = 0; i < sizeof divisors / sizeof *divisors; i++) {
        assert_cl(clSetKernelArg(kernel, 1, sizeof captures, (cl_long[3]){5, divisors[i]}));
        launch(kernel, 0, LARGE, 64);
        assert_int_equal(element(LARGE - 1), (LARGE - 1) / divisors[i] + 5);
    }
}

static void code_for_a_rounded_range_serves_no_smaller_launch(void)
{
    open_driver();
    cl_kernel kernel =
        fixture_kernel("kernel void k(ulong n, global int *out) {"
                       "  for (ulong i = get_global_id(0); i < n; i += get_global_size(0))"
                       "    out[i]++;"
                       "}",
                       NULL, "k");
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    const cl_ulong counts[] = {LARGE - 3, LARGE + 3, LARGE - 3};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        assert_cl(clSetKernelArg(kernel, 0, sizeof counts[i], &counts[i]));
        launch(kernel, 0, LARGE, 64);
    }
    assert_int_equal(element(LARGE - 4), 3);
    assert_int_equal(element(LARGE - 3), 1);
    assert_int_equal(element(LARGE + 2), 1);
    assert_int_equal(element(LARGE + 3), 0);
    assert_cl(clReleaseKernel(kernel));
}

static void overlap_is_decided_on_addresses(void)
{
    cl_kernel kernel = open_kernel("kernel void k(global int *out, global int *other) {"
                                   "  int i = get_global_id(0);"
                                   "  out[i] = 1; other[i] = 2; out[i] *= 10;"
                                   "}");
    cl_mem apart = fixture_buffer(LARGE * sizeof(cl_int), NULL);
    cl_buffer_region region = {0, LARGE * sizeof(cl_int)};
    cl_mem view = clCreateSubBuffer(out, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    fixture_set_buffers(kernel, 2, (cl_mem[]){out, apart});
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(element(7), 10);
    fixture_set_buffers(kernel, 2, (cl_mem[]){out, view});
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(element(7), 20);
    assert_cl(clReleaseMemObject(apart));
    assert_cl(clReleaseMemObject(view));
}

static void a_running_launch_changes_to_better_code(void)
{
    cl_kernel kernel = open_quotients(5, 2);
    launch(kernel, 0, 64, 64);
    set_int(kernel, 2, 60000);
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(logged("(quick code)"), 2);
    assert_in_range(logged("goes on with better code"), 1, 2);
    check_quotients(5, 60000, LARGE);
}

// Full code folds this range into rows, so it cannot go on with the tiles of quick code.
static void a_running_launch_leaves_quick_code_whatever_its_ids(void)
{
    cl_kernel kernel = open_kernel("kernel void k(global int *out, int rounds) {"
                                   "  uint i = get_global_id(0), row = i / 256, sum = 0;"
                                   "  for (int r = 0; r < rounds; r++) sum += (row + r) / 5;"
                                   "  out[i] = sum + i % 256;"
                                   "}");
    set_int(kernel, 1, 2);
    launch(kernel, 0, 64, 64);
    const cl_int rounds = 150000;
    set_int(kernel, 1, rounds);
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(logged("(quick code)"), 2);
    assert_in_range(logged("goes on with better code"), 1, 2);
    for (cl_int i = 0; i < LARGE; i += 997) {
        cl_uint sum = i % 256;
        for (cl_int r = 0; r < rounds; r++)
            sum += (i / 256 + r) / 5;
        assert_int_equal((cl_uint)element(i), sum);
    }
}

// Leaves a kernel with quick code, and its full code on order from a compiler that is stopped.
static cl_kernel stall_better_code(pid_t *stopped)
{
    cl_kernel kernel = open_quotients(3, 4);
    launch(kernel, 0, 64, 64);
    *stopped = compiler();
    assert_int_equal(kill(*stopped, SIGSTOP), 0);
    for (int i = 0; i < 20; i++)
        launch(kernel, 0, LARGE, 64);
    check_quotients(3, 4, LARGE);
    return kernel;
}

static void no_launch_waits_for_better_code(void)
{
    pid_t stopped;
    cl_kernel kernel = stall_better_code(&stopped);
    assert_int_equal(logged("launch k:"), 21);
    assert_cl(clReleaseKernel(kernel));
    kill(stopped, SIGCONT);
    await(" of k: full", 1);
}

static cl_kernel inherited;
static pid_t parents_compiler;

static void earn_code_in_a_child(void)
{
    fixture.queue = fixture_queue(0);
    close(log_file);
    capture_log();
    kill(parents_compiler, SIGCONT);
    while (!logged(" of k: full"))
        launch(inherited, 0, LARGE, 64);
    check_quotients(3, 4, LARGE);
    _exit(EXIT_SUCCESS); // what the parent's other threads held would count as leaked
}

static void a_forked_child_makes_its_own_code(void)
{
    inherited = stall_better_code(&parents_compiler);
    child_run(earn_code_in_a_child);
}

static bool cache_has_claims(void)
{
    char path[sizeof cache + 32];
    snprintf(path, sizeof path, "%s/ledger", cache);
    int ledger = open(path, O_RDWR);
    struct flock whole = {.l_type = F_WRLCK};
    assert_int_equal(fcntl(ledger, F_OFD_GETLK, &whole), 0);
    close(ledger);
    return whole.l_type != F_UNLCK;
}

static int daemon_lifeline[2];

static void become_a_daemon_while_code_is_made(void)
{
    pid_t stopped;
    stall_better_code(&stopped);
    while (!cache_has_claims())
        usleep(1000);
    int started[2];
    assert_int_equal(pipe(started), 0);
    bool is_daemon = fork() == 0;
    close(started[1]);
    close(daemon_lifeline[1]);
    assert_int_equal(read(is_daemon ? daemon_lifeline[0] : started[0], &(char){0}, 1), 0);
    if (is_daemon)
        kill(stopped, SIGKILL);
}

// Whoever needed that code would wait for a process that has ended.
static void a_daemon_does_not_keep_its_parents_claims(void)
{
    assert_int_equal(pipe(daemon_lifeline), 0);
    child_run(become_a_daemon_while_code_is_made);
    assert_false(cache_has_claims());
}

// It must outlive its client, which would otherwise record the code as failed.
static pid_t *abandoned_compiler;

static void end_before_better_code(void)
{
    stall_better_code(abandoned_compiler);
    while (!cache_has_claims())
        usleep(1000);
}

static void start_on_full_code(void)
{
    launch(open_quotients(3, 4), 0, 64, 64);
    assert_int_equal(logged("quick"), 0);
    check_quotients(3, 4, 64);
}

static void a_later_process_finishes_what_was_earned(void)
{
    abandoned_compiler =
        mmap(NULL, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child_run(end_before_better_code);
    kill(*abandoned_compiler, SIGKILL);
    child_run(start_on_full_code);
}

static void give_up_on_better_code(void)
{
    setenv("WEFT_BUILD_SECONDS", "5", true);
    pid_t stopped;
    stall_better_code(&stopped);
    await("keeps its slower code", 1);
    kill(stopped, SIGKILL);
}

static void start_on_quick_code(void)
{
    launch(open_quotients(3, 4), 0, 64, 64);
    assert_int_equal(logged("(quick code)"), 1);
    check_quotients(3, 4, 64);
}

static void a_later_process_does_not_wait_for_what_has_failed(void)
{
    child_run(give_up_on_better_code);
    child_run(start_on_quick_code);
}

static void earn_steady_code(void)
{
    cl_kernel kernel = open_quotients(3, 4);
    while (!logged(" 2 known words"))
        launch(kernel, 0, 4096, 64);
}

static void start_on_steady_code(void)
{
    cl_kernel kernel = open_quotients(3, 4);
    launch(kernel, 0, 4096, 64);
    assert_int_equal(logged("variant 1 of k: full"), 1);
    assert_int_equal(logged(" 2 known words"), 1);
    assert_int_equal(logged("started the compiler"), 0);
    set_int(kernel, 1, 9);
    launch(kernel, 0, 4096, 64);
    check_quotients(9, 4, 4096);
}

static void a_warm_process_starts_on_the_best_code(void)
{
    child_run(earn_steady_code);
    child_run(start_on_steady_code);
}

static void a_long_task_does_not_run_on_a_guess(void)
{
    cl_kernel kernel = open_new_kernel(quotients);
    set_int(kernel, 1, 7);
    set_int(kernel, 2, 1 << 17);
    cl_uint units = compute_units();
    await("kernel k: compiled in", units > 1); // only an idle core makes the guess
    launch(kernel, 0, 1, 1);
    assert_int_equal(logged("local 1x1x1: width 1, scalar: there are too few items"), 1);
    check_quotients(7, 1 << 17, 1);
}

static const char chains[] = "kernel void k(global int *out) {"
                             "  uint x = get_global_id(0);"
                             "  for (int r = 0; r < 200; r++) x = (x ^ x >> 7) * 2654435761u + r;"
                             "  out[get_global_id(0)] = x;"
                             "}";

static void launch_chains(cl_kernel kernel, unsigned turn)
{
    launch(kernel, 0, LARGE, 64);
    cl_uint item = turn * 7919 % LARGE, x = item;
    for (cl_uint r = 0; r < 200; r++)
        x = (x ^ x >> 7) * 2654435761U + r;
    assert_int_equal(element(item), (cl_int)x);
}

// The winner's summary, for the next process.
static char *winner;

static void measure_schedules(void)
{
    cl_kernel kernel = open_kernel(chains);
    for (unsigned turn = 0; !logged("is the fastest of"); turn++)
        launch_chains(kernel, turn);
    assert_int_equal(sscanf(strstr(log_text(), "is the fastest of"), "%*[^:]: %99[^\n]", winner),
                     1);
}

static void start_on_the_winner(void)
{
    cl_kernel kernel = open_kernel(chains);
    for (unsigned turn = 0; turn < 500; turn++)
        launch_chains(kernel, turn);
    assert_int_equal(logged(winner), 500);
    assert_int_equal(logged("is the fastest of"), 0);
    assert_int_equal(logged("started the compiler"), 0);
}

static void the_cache_remembers_the_fastest_schedule(void)
{
    winner = mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child_run(measure_schedules);
    child_run(start_on_the_winner);
}

static void kernels_are_compiled_while_the_program_sets_up(void)
{
    open_driver();
    cl_uint units = compute_units();
    if (units == 1)
        return; // there is no idle core
    cl_program program = fixture_program(
        "kernel void a(global int *out) { out[get_global_id(0)] = 3; }"
        "kernel void b(global int *out) { out[get_global_id(0)] += get_local_id(0); }",
        NULL);
    cl_kernel kernels[2];
    assert_cl(clCreateKernelsInProgram(program, 2, kernels, NULL));
    await(": full", 2);
    pid_t stopped = compiler();
    kill(stopped, SIGSTOP);
    for (int i = 0; i < 2; i++) {
        fixture_set_buffers(kernels[i], 1, &out);
        launch(kernels[i], 0, LARGE, 64);
    }
    kill(stopped, SIGCONT);
    assert_int_equal(element(70), 9);
    for (int i = 0; i < 2; i++)
        assert_cl(clReleaseKernel(kernels[i]));
    assert_cl(clReleaseProgram(program));
}

static void a_released_program_is_not_compiled_ahead(void)
{
    open_driver();
    cl_uint units = compute_units();
    if (units == 1)
        return; // there is no idle core
    cl_program kept = fixture_program("kernel void kept(global int *out) { *out = 1; }", NULL);
    cl_program released =
        fixture_program("#define K(n) kernel void gone##n(global int *out) { *out = n; }\n"
                        "K(0) K(1) K(2) K(3) K(4) K(5) K(6) K(7) K(8) K(9) K(10) K(11)",
                        NULL);
    pid_t stopped = compiler();
    kill(stopped, SIGSTOP);
    cl_kernel kernels[12];
    assert_cl(clCreateKernelsInProgram(released, 12, kernels, NULL));
    for (int i = 0; i < 12; i++)
        assert_cl(clReleaseKernel(kernels[i]));
    assert_cl(clReleaseProgram(released));
    kill(stopped, SIGCONT);
    cl_kernel kernel = clCreateKernel(kept, "kept", NULL);
    await("of kept: full", 1);
    // Each idle core may have begun one.
    assert_in_range(logged(" of gone"), 0, units - 1);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(kept));
}

// The workers are kept busy, so that this thread runs the launch.
__attribute__((visibility("default"))) void plugin_is_starting(void);
void plugin_is_starting(void)
{
    cl_kernel kernel = open_new_kernel(local_sizes);
    cl_uint units = compute_units();
    char pattern[sizeof cache + 8];
    snprintf(pattern, sizeof pattern, "%s/*.so", cache);
    glob_t found = {0};
    while (units > 1 && glob(pattern, 0, NULL, &found) != 0)
        usleep(1000);
    globfree(&found);
    static atomic_int go;
    cl_command_queue other = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (cl_uint i = 0; i < units; i++) {
        cl_event busy = enqueue_call(other, await_flag, &go, NULL);
        while (fixture_status(busy) != CL_RUNNING)
            usleep(100);
        assert_cl(clReleaseEvent(busy));
    }
    launch(kernel, 0, LARGE, 64);
    go = 1;
    assert_cl(clFinish(other));
    assert_cl(clReleaseCommandQueue(other));
}

static void a_librarys_constructor_can_launch_what_was_compiled_ahead(void)
{
    assert_non_null(dlopen(PLUGIN_PATH, RTLD_NOW));
    assert_int_equal(element(100), 64);
}

// The kernel copies `r.from` to `to`. `spare` is what it never looks at.
static void pointers_reach_their_allocations(void)
{
    open_driver();
    cl_kernel kernel = fixture_kernel("typedef struct { long count; global int *from; } record;"
                                      "kernel void k(global int *to, global int *spare, record r) "
                                      "{ to[get_global_id(0)] = r.from ? *r.from : 0; }",
                                      "-cl-std=CL3.0", "k");
    cl_int *blocks[2];
    for (int i = 0; i < 2; i++)
        blocks[i] = clSVMAlloc(fixture.context, 0, LARGE * sizeof(cl_int), 0);
    cl_mem addressed = clCreateBufferWithProperties(
        fixture.context, (cl_mem_properties[]){CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0}, 0,
        64, NULL, NULL);
    cl_int *address;
    assert_cl(
        clGetMemObjectInfo(addressed, CL_MEM_DEVICE_ADDRESS_EXT, sizeof address, &address, NULL));
    assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof blocks, blocks));

    const struct {
        cl_int *spare, *from;
        const char *variant;
    } launches[] = {
        {address + 3, NULL, "overlaps known (0 listed)"},
        {NULL, blocks[1] + 5, "overlaps known (1 listed)"},
        {blocks[0] + LARGE, NULL, "overlaps known (2 listed)"},
        {(cl_int *)&log_file, address, "overlaps known (3 listed)"},
    };
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, blocks[0]));
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        assert_cl(clSetKernelArgSVMPointer(kernel, 1, launches[i].spare));
        assert_cl(
            clSetKernelArg(kernel, 2, 2 * sizeof(cl_int *), (cl_int *[]){NULL, launches[i].from}));
        launch(kernel, 0, LARGE, 64);
        assert_true(logged(launches[i].variant) > 0);
    }
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(addressed));
    for (int i = 0; i < 2; i++)
        clSVMFree(fixture.context, blocks[i]);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void run_case(void **body)
{
    if (*body == a_forked_child_makes_its_own_code)
        fixture_skip_under_qemu(QEMU_CANNOT_FORK);
    strcpy(cache, "/tmp/weft-variants-XXXXXX");
    assert_non_null(mkdtemp(cache));
    setenv("WEFT_CACHE_DIR", cache, true);
    child_run((void (*)(void))*body);
    nftw(cache, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

#define CASE(body) {#body, run_case, NULL, NULL, (void *)(body)}

int main(void)
{
    setenv("WEFT_LOG", "info", true);
    unsetenv("WEFT_CODE");
    unsetenv("WEFT_EXECUTOR");
    const struct CMUnitTest tests[] = {
        CASE(small_launches_earn_full_code_by_use),
        CASE(a_short_loop_gets_quick_code),
        CASE(a_long_loop_gets_full_code_at_once),
        CASE(ever_new_local_sizes_end_in_general_code),
        CASE(one_variant_serves_a_kernel_that_ignores_groups),
        CASE(a_steady_argument_is_compiled_in_until_it_changes),
        CASE(a_steady_member_of_a_struct_is_compiled_in_until_it_changes),
        CASE(code_for_a_rounded_range_serves_no_smaller_launch),
        CASE(overlap_is_decided_on_addresses),
        CASE(pointers_reach_their_allocations),
        CASE(a_running_launch_changes_to_better_code),
        CASE(a_running_launch_leaves_quick_code_whatever_its_ids),
        CASE(no_launch_waits_for_better_code),
        CASE(a_daemon_does_not_keep_its_parents_claims),
        CASE(a_forked_child_makes_its_own_code),
        CASE(a_later_process_finishes_what_was_earned),
        CASE(a_later_process_does_not_wait_for_what_has_failed),
        CASE(a_warm_process_starts_on_the_best_code),
        CASE(a_long_task_does_not_run_on_a_guess),
        CASE(the_cache_remembers_the_fastest_schedule),
        CASE(kernels_are_compiled_while_the_program_sets_up),
        CASE(a_released_program_is_not_compiled_ahead),
        CASE(a_librarys_constructor_can_launch_what_was_compiled_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
