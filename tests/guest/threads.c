// The driver's threads follow the host's: when those end, fork, or are bound to CPUs.
#include "support/child.h"
#include "support/commands.h"
#include "support/errors.h"
#include "support/run_once.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BYTES = 8 << 20,
    PATIENCE_MILLISECONDS = 30000,
};

// A sanitizer has a thread of its own, and cannot follow threads that start after a fork.
static void skip_under_thread_sanitizer(void)
{
#ifdef __SANITIZE_THREAD__
    skip();
#endif
}

static void *use_workers(void *unused)
{
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    cl_event filled;
    assert_cl(clEnqueueFillBuffer(fixture.queue, buffer, "x", 1, 0, BYTES, 0, NULL, &filled));
    assert_int_equal(poll_event(filled), CL_COMPLETE);
    finish_event(filled);
    assert_cl(clReleaseMemObject(buffer));
    return unused;
}

// Returns the status of a process that runs `body` and then ends its main thread.
static int status_after_main_ends(void (*body)(void))
{
    fflush(NULL);
    pid_t host = fork();
    if (host == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        fixture_open(NULL);
        body();
        pthread_exit(NULL);
    }
    int status = -1;
    for (int waited = 0; waitpid(host, &status, WNOHANG) == 0; waited++) {
        if (waited == PATIENCE_MILLISECONDS)
            kill(host, SIGKILL);
        usleep(1000);
    }
    return status;
}

static atomic_int finished;

static void finish_late(void *unused)
{
    (void)unused;
    usleep(300000);
    finished = 1;
}

static void exit_with_count(void)
{
    _exit(40 + finished);
}

static void leave_work_behind(void)
{
    atexit(exit_with_count);
    use_workers(NULL);
    clReleaseEvent(enqueue_call(fixture.queue, finish_late, NULL, NULL));
}

// Its workers are dismissed and started again several times.
static void *outlive_main(void *unused)
{
    for (int i = 0; i < 4; i++) {
        usleep(150000);
        use_workers(NULL);
    }
    finished = 2;
    return unused;
}

static void leave_a_thread_behind(void)
{
    atexit(exit_with_count);
    use_workers(NULL);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, outlive_main, NULL), 0);
}

TEST(the_process_ends_after_its_last_thread_and_command)
{
    skip_under_thread_sanitizer();
    assert_int_equal(status_after_main_ends(leave_work_behind), W_EXITCODE(41, 0));
    assert_int_equal(status_after_main_ends(leave_a_thread_behind), W_EXITCODE(42, 0));
}

static void terminate_and_hang(void *unused)
{
    (void)unused;
    usleep(300000);
    kill(getpid(), SIGTERM);
    for (;;)
        pause();
}

static void leave_endless_work_behind(void)
{
    clReleaseEvent(enqueue_call(fixture.queue, terminate_and_hang, NULL, NULL));
}

TEST(a_process_with_only_workers_left_obeys_signals)
{
    fixture_skip_under_qemu("qemu has a thread of its own, which looks like the host's");
    skip_under_thread_sanitizer();
    assert_int_equal(status_after_main_ends(leave_endless_work_behind), W_EXITCODE(0, SIGTERM));
}

static atomic_int should_linger, is_lingering;

static int linger(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)library, (void)size, (void)data;
    is_lingering = 1;
    usleep(200000);
    return 1;
}

// Holds the dynamic linker's lock for longer than dlopen itself would.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) void *dlopen(const char *path, int flags)
{
    if (atomic_exchange(&should_linger, 0))
        dl_iterate_phdr(linger, NULL);
    return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}

static void run_a_new_kernel(void)
{
    alarm(PATIENCE_MILLISECONDS / 1000);
    fixture.queue = fixture_queue(0);
    cl_program program = fixture_program("kernel void k(global int *out) { *out = 6; }", NULL);
    assert_int_equal(run_for_int(program, "k"), 6);
    // A leak checker would wait for the threads that did not survive the fork.
    _exit(EXIT_SUCCESS);
}

static void fork_while_a_worker_loads_code(void)
{
    fixture_open(NULL);
    cl_kernel kernel = fixture_kernel("kernel void k(void) {}", NULL, "k");
    should_linger = 1;
    assert_cl(clEnqueueTask(fixture.queue, kernel, NO_EVENTS));
    await_flag(&is_lingering);
    child_run(run_a_new_kernel);
    assert_cl(clFinish(fixture.queue));
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_child_forked_during_dlopen_can_load_code)
{
    fixture_skip_under_qemu(QEMU_CANNOT_FORK);
    skip_under_thread_sanitizer();
    child_run(fork_while_a_worker_loads_code);
}

static cpu_set_t cpus_of(pid_t thread)
{
    cpu_set_t cpus;
    assert_int_equal(sched_getaffinity(thread, sizeof cpus, &cpus), 0);
    return cpus;
}

static cpu_set_t confine_to_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    return one;
}

static void work_confined(void)
{
    cpu_set_t one = confine_to_one_cpu();
    use_workers(NULL);
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    assert_non_null(threads);
    for (const struct dirent *each; threads && (each = readdir(threads));) {
        if (each->d_name[0] == '.')
            continue;
        cpu_set_t cpus = cpus_of((pid_t)strtol(each->d_name, NULL, 10));
        assert_true(CPU_EQUAL(&cpus, &one));
        count++;
    }
    assert_true(count > 1);
    _exit(EXIT_SUCCESS);
}

static void fork_a_confined_child(void)
{
    fixture_open(NULL);
    use_workers(NULL);
    child_run(work_confined);
}

TEST(the_workers_of_a_child_keep_to_its_cpus)
{
    fixture_skip_under_qemu(QEMU_CANNOT_FORK);
    skip_under_thread_sanitizer();
    child_run(fork_a_confined_child);
}

static void note_cpus(void *cpus)
{
    *(cpu_set_t *)cpus = cpus_of(0);
}

// Workers roam no further than their node, so on a large machine only more than one is sure.
static void expect_workers_to_roam(bool roam)
{
    cpu_set_t cpus;
    cl_event event = enqueue_call(fixture.queue, note_cpus, &cpus, NULL);
    assert_int_equal(poll_event(event), CL_COMPLETE);
    finish_event(event);
    assert_int_equal(CPU_COUNT(&cpus) > 1, roam);
}

static void bind_by_openmp(void)
{
    cpu_set_t before = cpus_of(0);
    setenv("OMP_PROC_BIND", "true", 1);
    assert_non_null(dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL));
    cpu_set_t after = cpus_of(0);
    assert_int_equal(CPU_COUNT(&after), 1);
    fixture_open(NULL);
    expect_workers_to_roam(CPU_COUNT(&before) > 1);
}

static void bind_by_openmp_when_confined(void)
{
    confine_to_one_cpu();
    bind_by_openmp();
}

static void *open_when_bound(void *unused)
{
    confine_to_one_cpu();
    fixture_open(NULL);
    return unused;
}

static void begin_on_a_bound_thread(void)
{
    cpu_set_t cpus = cpus_of(0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, open_when_bound, NULL), 0);
    pthread_join(thread, NULL);
    expect_workers_to_roam(CPU_COUNT(&cpus) > 1);
}

TEST(a_bound_thread_leaves_the_process_its_cpus)
{
    child_run(bind_by_openmp);
    child_run(bind_by_openmp_when_confined);
    child_run(begin_on_a_bound_thread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_process_ends_after_its_last_thread_and_command),
        cmocka_unit_test(a_process_with_only_workers_left_obeys_signals),
        cmocka_unit_test(a_child_forked_during_dlopen_can_load_code),
        cmocka_unit_test(the_workers_of_a_child_keep_to_its_cpus),
        cmocka_unit_test(a_bound_thread_leaves_the_process_its_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
