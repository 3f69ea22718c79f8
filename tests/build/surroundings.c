// Kernels build and run where the compiler's process would, left to itself, see another machine.
#include "support/hosts.h"

#include "base/bytes.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_HIDE_PROC = 77
};

static bool write_text(const char *path, const char *text)
{
    int file = open(path, O_WRONLY);
    return file >= 0 && span_write_file(span_of_string(text), file) && close(file) == 0;
}

static bool become_root_of_a_namespace(void)
{
    char users[32], groups[32];
    snprintf(users, sizeof users, "0 %u 1", getuid());
    snprintf(groups, sizeof groups, "0 %u 1", getgid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_text("/proc/self/uid_map", users) &&
           write_text("/proc/self/setgroups", "deny") && write_text("/proc/self/gid_map", groups);
}

static bool hide_proc(void)
{
    return (unshare(CLONE_NEWNS) == 0 || become_root_of_a_namespace()) &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("none", "/proc", "tmpfs", 0, NULL) == 0;
}

static void run_two_kernels(void)
{
    assert_int_equal(programs_evaluate("kernel void k(global int *out) { *out = 3; }", NULL), 3);
    assert_int_equal(programs_evaluate("kernel void k(global int *out) { *out = 4; }", NULL), 4);
}

TEST(kernels_run_without_proc)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); // they read /proc themselves
#endif
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        if (!hide_proc())
            _exit(CANNOT_HIDE_PROC);
        hosts_run(run_two_kernels);
        setenv("WEFT_CACHE_DIR", "/dev/null/cache", 1);
        setenv("TMPDIR", ".", 1);
        hosts_run(run_two_kernels);
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WEXITSTATUS(status) == CANNOT_HIDE_PROC)
        skip();
    assert_int_equal(status, 0);
    assert_int_equal(glob("weft-*", 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
}

static void expect_the_broken_library(void)
{
    programs_expect_refusal("kernel void k() {}", NULL, CL_BUILD_PROGRAM_FAILURE, "libm.so.6");
}

// This process has its libraries already, so only the compiler can stumble over this one.
TEST(the_compiler_looks_for_libraries_where_the_host_does)
{
    hosts_write_file("libm.so.6", "not a library");
    setenv("LD_LIBRARY_PATH", ".", 1);
    hosts_run(expect_the_broken_library);
}

static int scale_floats(void)
{
    fixture_open(NULL);
    cl_kernel kernel =
        fixture_kernel("kernel void k(global float *a) { a[get_global_id(0)] *= 3; }", NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof(float) << 16, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1 << 16, 0);
    assert_cl(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
    return fixture_close(NULL);
}

// The emulator denies the host these instructions, but does not follow it into the compiler.
static void scale_floats_without_avx(void)
{
    execlp("qemu-x86_64", "qemu-x86_64", "-cpu", "Nehalem", realpath("/proc/self/exe", NULL),
           "scale", NULL);
    fail();
}

TEST(code_is_made_for_the_cpu_that_the_host_sees)
{
#if !defined(__x86_64__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); // AVX is x86's, and sanitizers do not run under qemu
#endif
    unsetenv("WEFT_CPU");
    unsetenv("WEFT_WIDTH");
    unsetenv("WEFT_EXECUTOR");
    setenv("WEFT_CODE", "full", 1);
    hosts_run(scale_floats_without_avx);
    assert_int_equal(hosts_count_logged(": width 4 along"), 1);
}

int main(int count, char **words)
{
    (void)words;
    if (count > 1)
        return scale_floats();
    const struct CMUnitTest tests[] = {
        HOST_TEST(kernels_run_without_proc),
        HOST_TEST(the_compiler_looks_for_libraries_where_the_host_does),
        HOST_TEST(code_is_made_for_the_cpu_that_the_host_sees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
