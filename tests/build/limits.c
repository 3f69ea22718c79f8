// Sources past the documented limits fail clearly, and the next build works.
#include "support/hosts.h"

#include "base/bytes.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect_limit(const char *source, const char *words)
{
    programs_expect_refusal(source, NULL, CL_BUILD_PROGRAM_FAILURE, words);
    assert_int_equal(programs_evaluate(WRITES("1"), NULL), 1);
}

// A kernel that writes `opening` * count, 7, `closing` * count. Valid until the next call.
static const char *nest(const char *opening, const char *closing, size_t count)
{
    static byte_buffer source;
    bytes_truncate(&source, 0);
    bytes_printf(&source, "kernel void k(global int *out) { *out = ");
    for (size_t i = 0; i < count; i++)
        bytes_append(&source, opening, strlen(opening));
    bytes_printf(&source, "7");
    for (size_t i = 0; i < count; i++)
        bytes_append(&source, closing, strlen(closing));
    bytes_printf(&source, "; }");
    return bytes_text(&source);
}

static void nest_deeply(void)
{
    assert_int_equal(programs_evaluate(nest("(", ")", 1000), NULL), 7);
    assert_int_equal(programs_evaluate(nest("", "+0", 20000), NULL), 7);
    expect_limit(nest("(", ")", 2000), "nesting level exceeded maximum of 1024");
    expect_limit(nest("~", "", 1000000), "nested too deeply");
    hosts_write_file("self.h", "#include \"self.h\"");
    expect_limit("#include \"self.h\"", "#include nested too deeply");
}

TEST(limits_nesting)
{
    hosts_run(nest_deeply);
}

static void expand_without_end(void)
{
    byte_buffer source = {0};
    bytes_printf(&source, "#define M0\n");
    for (int i = 0; i < 60; i++)
        bytes_printf(&source, "#define M%d M%d M%d\n", i + 1, i, i);
    bytes_printf(&source, "M60");
    expect_limit(source.data, "macros expand to more than the limit");
}

TEST(limits_macro_expansion)
{
    hosts_run(expand_without_end);
}

static void pass_too_much(void)
{
    size_t size = (64 << 20) + 1;
    char *source = memset(calloc(size + 1, 1), ' ', size);
    expect_limit(source, "more than the limit of 64 MiB");
    hosts_write_file("huge.h", source);
    free(source);
    expect_limit("#include \"huge.h\"", "File too large");
    expect_limit("#include \"/dev/zero\"", "error: cannot open file '/dev/zero'");
}

TEST(limits_source_size)
{
    hosts_run(pass_too_much);
}

static void take_too_much_memory(void)
{
    expect_limit("#define TEN(x) x x x x x x x x x x\n"
                 "kernel void k(global int *p) { TEN(TEN(TEN(TEN(TEN(TEN(p[*p]++;)))))) }",
                 "out of memory; its limit is 64 MiB");
}

TEST(limits_memory)
{
    setenv("WEFT_BUILD_MEMORY", "64M", 1);
    hosts_run(take_too_much_memory);
}

static bool is_stopped(const char *thread_status)
{
    char line[512] = "";
    int file = open(thread_status, O_RDONLY);
    assert_true(read(file, line, sizeof line - 1) > 0);
    close(file);
    return strstr(line, ") T ");
}

// The signal stops a process's other threads only once one of them has been scheduled to take it.
static void suspend(pid_t process)
{
    kill(process, SIGSTOP);
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", process);
    glob_t threads;
    assert_int_equal(glob(pattern, 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        while (!is_stopped(threads.gl_pathv[i]))
            usleep(1000);
    globfree(&threads);
}

static void take_too_long(void)
{
    assert_int_equal(programs_evaluate(WRITES("1"), NULL), 1);
    pid_t compiler = hosts_latest_compiler();
    suspend(compiler);
    cl_program program = programs_create(WRITES("2"), 0);
    cl_int error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    kill(compiler, SIGKILL);
    assert_cl_error(error, CL_BUILD_PROGRAM_FAILURE);
    assert_contains(programs_log(program), "time limit of 2 s");
    assert_int_equal(programs_evaluate(WRITES("2"), NULL), 2);
}

TEST(limits_time)
{
    setenv("WEFT_BUILD_SECONDS", "2", 1);
    hosts_run(take_too_long);
}

int main(void)
{
    setenv("WEFT_CODE", "quick", true); // or compiling ahead may start a second compiler
    const struct CMUnitTest tests[] = {
        HOST_TEST(limits_nesting),     HOST_TEST(limits_macro_expansion),
        HOST_TEST(limits_source_size), HOST_TEST(limits_memory),
        HOST_TEST(limits_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
