// What the driver prints neither kills its host nor follows its locale.
#include "support/capture.h"
#include "support/child.h"
#include "support/run_once.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// Has the driver write all that it can: a warning, log lines, printf, a finding and a profile.
// Since this thread waits, it runs most of the launches itself.
static void write_everything(void)
{
    setenv("WEFT_THREADS", "many", 1);
    setenv("WEFT_LOG", "info", 1);
    setenv("WEFT_CHECK", "1", 1);
    setenv("WEFT_PROFILE", "1", 1);
    fixture_open(NULL);
    cl_kernel kernel = fixture_kernel("kernel void k(global int *out) {"
                                      "  printf(\"%9999d\\n\", ++*out);"
                                      "  out[*out] = 1;"
                                      "}",
                                      NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof(int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    for (int i = 0; i < 20; i++) {
        assert_cl(clEnqueueTask(fixture.queue, kernel, 0, NULL, NULL));
        assert_cl(clFinish(fixture.queue));
    }
    int count;
    fixture_read(buffer, sizeof count, &count);
    assert_int_equal(count, 20);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

static void close_the_reader(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    signal(SIGPIPE, SIG_DFL);
}

static void write_to_closed_pipes(void)
{
    close_the_reader();
    write_everything();
    sigset_t mask;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    assert_false(sigismember(&mask, SIGPIPE));
}

TEST(a_closed_pipe_raises_no_signal)
{
    child_run(write_to_closed_pipes);
}

static void write_with_a_signal_pending(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    close_the_reader();
    raise(SIGPIPE);
    write_everything();
    sigpending(&signals);
    assert_true(sigismember(&signals, SIGPIPE));
}

TEST(the_hosts_own_signal_stays_pending)
{
    child_run(write_with_a_signal_pending);
}

static void write_to_full_files(void)
{
    // Kernels need files of their own, so the limit leaves room and the streams start at it.
    const struct rlimit limit = {1 << 20, 1 << 20};
    capture_begin(STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    lseek(STDOUT_FILENO, limit.rlim_cur, SEEK_SET);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    write_everything();
}

TEST(a_limit_on_file_size_raises_no_signal)
{
    child_run(write_to_full_files);
}

static void compute_with_commas(void)
{
    setenv("LOCPATH", TEST_BUILD_DIR "/tests/guest", 1);
    setenv("LC_ALL", "comma", 1);
    assert_non_null(setlocale(LC_NUMERIC, ""));
    fixture_open(NULL);
    float out;
    capture_begin(STDOUT_FILENO);
    run_once(&(single_run){"kernel void k(global float *out, uint n) {"
                           "  *out = 1.25f * n;"
                           "  printf(\"%.1f %v2hlg\", *out, (float2)(0.5f, 1.5f));"
                           "}",
                           1, 1, &out, sizeof out, .n = 2});
    printf(" %.1f", out);
    fflush(stdout);
    assert_string_equal(capture_end(), "2.5 0.5,1.5 2,5");
}

TEST(kernels_ignore_a_locale_with_decimal_commas)
{
    child_run(compute_with_commas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_pipe_raises_no_signal),
        cmocka_unit_test(the_hosts_own_signal_stays_pending),
        cmocka_unit_test(a_limit_on_file_size_raises_no_signal),
        cmocka_unit_test(kernels_ignore_a_locale_with_decimal_commas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
