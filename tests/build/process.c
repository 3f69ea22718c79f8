// The compiler process: the host must not notice it, and must outlive it.
#include "support/hosts.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Reads a line of /proc/PROCESS/FILE that starts with `label`. Returns the rest, or "".
static const char *process_fact(pid_t process, const char *file, const char *label)
{
    static _Thread_local char line[256];
    snprintf(line, sizeof line, "/proc/%d/%s", process, file);
    FILE *stream = fopen(line, "r");
    bool found = false;
    while (stream && !found && fgets(line, sizeof line, stream))
        found = strncmp(line, label, strlen(label)) == 0;
    if (stream)
        fclose(stream);
    return found ? line + strlen(label) : "";
}

static long process_number(pid_t process, const char *file, const char *label)
{
    return strtol(process_fact(process, file, label), NULL, 10);
}

static void wait_for_end(pid_t process)
{
    for (int waited = 0; process_number(process, "status", "Threads:") > 1; waited++) {
        assert_true(waited < 10000);
        usleep(1000);
    }
}

static size_t count_descriptors(void)
{
    glob_t found;
    assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void run_two_kernels(void)
{
    assert_int_equal(programs_evaluate(WRITES("1"), NULL), 1);
    assert_int_equal(programs_evaluate(WRITES("2"), NULL), 2);
}

static volatile sig_atomic_t signals_heard;

static void hear_signal(int number)
{
    (void)number;
    signals_heard++;
}

static void watch_for_the_compiler(void)
{
    signal(SIGCHLD, hear_signal);
    signal(SIGPIPE, hear_signal);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    run_two_kernels();

    // A pipeline ends when the host closes its end.
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0]}, 1, 0), 1);

    pid_t compiler = hosts_latest_compiler();
    kill(compiler, SIGKILL);
    wait_for_end(compiler);
    assert_int_equal(programs_evaluate(WRITES("3"), NULL), 3);
    assert_int_equal(waitpid(-1, NULL, WNOHANG | __WALL), -1);
    assert_int_equal(errno, ECHILD);
    assert_int_equal(signals_heard, 0);
}

TEST(is_invisible_and_ends_with_its_host)
{
    fixture_skip_under_qemu("qemu refuses to clone a child that has no exit signal");
    hosts_run(watch_for_the_compiler);
    assert_int_equal(hosts_count_logged("started the compiler"), 2);
    wait_for_end(hosts_latest_compiler());
}

static void build_in_odd_surroundings(void)
{
    signal(SIGCHLD, SIG_IGN);
    setenv("PATH", "", 1);
    setenv("LD_PRELOAD", "/absent.so", 1);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    run_two_kernels();
    assert_int_equal(fcntl(STDIN_FILENO, F_GETFD) & fcntl(STDOUT_FILENO, F_GETFD), -1);

    // As a daemon does. The numbers then belong to the host's own files.
    for (int number = STDERR_FILENO + 1; number < 1024; number++)
        close(number);
    int file = -1;
    for (int i = 0; i < 16; i++)
        file = open("mine", O_RDWR | O_CREAT, 0600);
    assert_int_equal(programs_evaluate(WRITES("3"), NULL), 3);
    for (int number = 0; number <= file; number++)
        assert_true(number == STDERR_FILENO || lseek(number, 0, SEEK_END) == 0);
}

TEST(works_in_odd_surroundings)
{
    hosts_run(build_in_odd_surroundings);
}

// Takes the compiler seconds, in the front end or (with -DLATER) in the back end.
static const char slow_source[] =
    "#define TEN(x) x x x x x x x x x x\n"
    "#ifdef LATER\n#define CALL(f, g) void f(global int *p) { TEN(g(p + *p);) }\n"
    "void a(global int *p) { p[1] += *p; } CALL(b, a) CALL(c, b) CALL(d, c) CALL(e, d)\n"
    "CALL(h, e) kernel void k(global int *p) { h(p); }\n"
    "#else\nkernel void k(global int *p) { TEN(TEN(TEN(TEN(TEN(TEN(p[*p]++;)))))) }\n#endif\n";

typedef struct ambush {
    pthread_t thread;
    pid_t compiler;
    double seconds_before;
    int signal;
} ambush;

static double seconds_worked(pid_t process)
{
    clockid_t clock;
    struct timespec time;
    assert_int_equal(clock_getcpuclockid(process, &clock), 0);
    assert_int_equal(clock_gettime(clock, &time), 0);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// A compiler that has worked for this long has accepted the request, however busy the machine is.
static void *strike(void *argument)
{
    const ambush *plan = argument;
    while (seconds_worked(plan->compiler) < plan->seconds_before + 0.05)
        usleep(200);
    kill(plan->compiler, plan->signal);
    return NULL;
}

static void signal_during_next_request(ambush *plan, int signal)
{
    *plan = (ambush){.compiler = hosts_latest_compiler(), .signal = signal};
    plan->seconds_before = seconds_worked(plan->compiler);
    assert_int_equal(pthread_create(&plan->thread, NULL, strike, plan), 0);
}

static void lose_compilers_while_building(void)
{
    static const struct {
        int signal;
        const char *words;
    } deaths[] = {{SIGKILL, "the compiler was killed"}, {SIGSEGV, "crashed with SIGSEGV"}};
    run_two_kernels();
    for (size_t i = 0; i < COUNT_OF(deaths); i++) {
        ambush plan;
        signal_during_next_request(&plan, deaths[i].signal);
        programs_expect_refusal(slow_source, NULL, CL_BUILD_PROGRAM_FAILURE, deaths[i].words);
        assert_contains(fixture_last_error(), deaths[i].words);
        pthread_join(plan.thread, NULL);
        assert_int_equal(programs_evaluate(WRITES("N"), i ? "-DN=5" : "-DN=4"), 4 + i);
    }
}

static void lose_compiler_while_launching(void)
{
    cl_kernel kernel = fixture_kernel(slow_source, "-DLATER", "k");
    cl_mem buffer = fixture_buffer(8, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    ambush plan;
    signal_during_next_request(&plan, SIGKILL);
    cl_event event;
    cl_int error =
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event);
    if (error == CL_SUCCESS)
        assert_cl_error(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(hosts_count_logged("the compiler was killed"), 1);
    pthread_join(plan.thread, NULL);
    assert_cl(clFinish(fixture.queue));
    run_two_kernels();
}

TEST(death_fails_one_build_or_launch)
{
    hosts_run(lose_compilers_while_building);
    hosts_clear_log();
    hosts_run(lose_compiler_while_launching);
}

// As the first process of a container does.
static void adopt_orphans(void)
{
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    run_two_kernels();
    pid_t first = hosts_latest_compiler();
    kill(first, SIGKILL);
    wait_for_end(first);
    assert_int_equal(programs_evaluate(WRITES("3"), NULL), 3);
    assert_string_equal(process_fact(first, "status", "State:"), "");
}

TEST(leaves_no_zombie_in_a_host_that_adopts_it)
{
    fixture_skip_under_qemu("qemu refuses PR_SET_CHILD_SUBREAPER");
    hosts_run(adopt_orphans);
}

static void expect_kernel_named(int number)
{
    char source[64], expected[16], name[16];
    snprintf(expected, sizeof expected, "k%d", number);
    snprintf(source, sizeof source, "kernel void %s(void) {}", expected);
    cl_program program = fixture_program(source, NULL);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof name, name, NULL));
    assert_string_equal(name, expected);
    assert_cl(clReleaseProgram(program));
}

static void *build_five(void *first)
{
    for (int i = 0; i < 5; i++)
        expect_kernel_named((int)(intptr_t)first + i);
    return NULL;
}

static void build_on_threads(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, build_five, (void *)(3 * i));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

TEST(concurrent_builds_get_their_own_results)
{
    hosts_run(build_on_threads);
    assert_int_equal(hosts_count_logged(": built in"), 3 * 3 + 5);
}

static void build_on_both_sides_of_a_fork(void)
{
    expect_kernel_named(0);
    pid_t child = fork();
    build_five((void *)(intptr_t)(child ? 100 : 200));
    if (!child)
        _exit(EXIT_SUCCESS);
    hosts_wait(child);
    expect_kernel_named(1);
}

TEST(forked_child_gets_a_compiler_of_its_own)
{
    hosts_run(build_on_both_sides_of_a_fork);
    assert_int_equal(hosts_count_logged("started the compiler"), 2);
}

static void build_many(int first, int end)
{
    for (int i = first; i < end; i++) {
        char options[32];
        snprintf(options, sizeof options, "-DN=%d", i);
        if (i % 25 == 0)
            assert_int_equal(programs_evaluate(WRITES("N"), options), i);
        else
            assert_cl(clReleaseProgram(fixture_program(WRITES("N"), options)));
    }
}

static void build_a_thousand(void)
{
    build_many(0, 100);
    pid_t compiler = hosts_latest_compiler();
    size_t descriptors = count_descriptors(), heap = mallinfo().uordblks;
    long compiler_kilobytes = process_number(compiler, "status", "RssAnon:");
    build_many(100, 1000);
    assert_int_equal(count_descriptors(), descriptors);
    assert_in_range(mallinfo().uordblks, 0, heap + 16384);
    assert_in_range(process_number(compiler, "status", "RssAnon:"), 1, compiler_kilobytes + 4096);
}

TEST(nothing_grows_over_a_thousand_builds)
{
    hosts_run(build_a_thousand);
    assert_int_equal(hosts_count_logged("started the compiler"), 1);
}

int main(void)
{
    // Or a host that is held up for a moment compiles ahead, with a compiler that no test expects.
    setenv("WEFT_CODE", "quick", true);
    const struct CMUnitTest tests[] = {
        HOST_TEST(is_invisible_and_ends_with_its_host),
        HOST_TEST(works_in_odd_surroundings),
        HOST_TEST(death_fails_one_build_or_launch),
        HOST_TEST(leaves_no_zombie_in_a_host_that_adopts_it),
        HOST_TEST(concurrent_builds_get_their_own_results),
        HOST_TEST(forked_child_gets_a_compiler_of_its_own),
        HOST_TEST(nothing_grows_over_a_thousand_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
