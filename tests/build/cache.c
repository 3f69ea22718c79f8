// The disk cache: when it hits, when it must not, and what it survives.
#include "support/hosts.h"

#include "base/numbers.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_one_kernel(void)
{
    assert_int_equal(programs_evaluate(WRITES("11"), NULL), 11);
}

static void run_numbered(int number)
{
    char options[32];
    snprintf(options, sizeof options, "-DN=%d", number);
    assert_int_equal(programs_evaluate(WRITES("N"), options), number);
}

static void run_three_kernels(void)
{
    for (int i = 0; i < 3; i++)
        run_numbered(i);
}

// Returns how many files match. `visit` may be NULL.
static size_t visit_files(const char *pattern, void (*visit)(const char *path))
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; visit && i < count; i++)
        visit(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

#define ENTRIES "cache/*.weft.*"

static void expect_compiler_starts(void (*body)(void), int starts)
{
    hosts_clear_log();
    hosts_run(body);
    assert_int_equal(hosts_count_logged("started the compiler"), starts);
}

static void expect_private(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
}

TEST(warm_cache_starts_no_compiler)
{
    mode_t mask = umask(0);
    expect_compiler_starts(run_one_kernel, 1);
    umask(mask);
    expect_compiler_starts(run_one_kernel, 0);
    expect_private("cache");
    assert_int_equal(visit_files(ENTRIES, expect_private), 2);
}

static void build_with_warning(void)
{
    programs_expect_refusal("#warning again\n" WRITES("1"), NULL, CL_SUCCESS, "warning: again");
}

static void build_with_time(void)
{
    programs_expect_refusal(WRITES("__TIME__[7]"), NULL, CL_SUCCESS, "");
}

TEST(keeps_the_log_but_not_the_time)
{
    expect_compiler_starts(build_with_warning, 1);
    expect_compiler_starts(build_with_warning, 0);
    expect_compiler_starts(build_with_time, 1);
    expect_compiler_starts(build_with_time, 1);
}

static int included_value(void)
{
    return programs_evaluate("#include \"value.h\"\n"
                             "#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif\n"
                             "#ifndef MORE\n#define MORE 0\n#endif\n" WRITES("VALUE + MORE"),
                             "-I first -I\"the second\"");
}

static void change_headers(void)
{
    mkdir("the second", 0700);
    hosts_write_file("the second/value.h", "#define VALUE 1");
    assert_int_equal(included_value(), 1);
    assert_int_equal(included_value(), 1);
    assert_int_equal(hosts_count_logged(": built in"), 1);

    // Neither its size nor its time tells.
    struct stat before;
    stat("the second/value.h", &before);
    hosts_write_file("the second/value.h", "#define VALUE 2");
    utimensat(AT_FDCWD, "the second/value.h", (struct timespec[]){before.st_atim, before.st_mtim},
              0);
    assert_int_equal(included_value(), 2);

    mkdir("first", 0700);
    assert_int_equal(included_value(), 2);
    hosts_write_file("first/value.h", "#define VALUE 3");
    assert_int_equal(included_value(), 3);
    hosts_write_file("more.h", "#define MORE 10");
    assert_int_equal(included_value(), 13);
    unlink("first/value.h");
    assert_int_equal(included_value(), 12);

    assert_int_equal(chdir("first"), 0);
    hosts_write_file("value.h", "#define VALUE 4");
    assert_int_equal(included_value(), 4);
}

TEST(notices_changed_and_shadowing_headers)
{
    hosts_run(change_headers);
}

static void cut_in_half(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status) | truncate(path, status.st_size / 2), 0);
}

static void make_empty(const char *path)
{
    hosts_write_file(path, "");
}

static void overwrite_some(const char *path)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, "damage", 6, 600), 6);
    close(file);
}

static void open_to_others(const char *path)
{
    assert_int_equal(chmod(path, 0666), 0);
}

static void replace_with_pipe(const char *path)
{
    assert_int_equal(unlink(path) | mkfifo(path, 0600), 0);
}

TEST(replaces_damaged_entries)
{
    void (*const damages[])(const char *) = {cut_in_half, make_empty, overwrite_some,
                                             open_to_others, replace_with_pipe};
    hosts_run(run_one_kernel);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        assert_int_equal(visit_files(ENTRIES, damages[i]), 2);
        hosts_write_file("cache/ledger", i % 2 ? "" : "nonsense!");
        expect_compiler_starts(run_one_kernel, 1);
        assert_int_equal(hosts_count_logged("cache hit"), 0);
        expect_compiler_starts(run_one_kernel, 0);
    }
}

TEST(many_processes_compile_each_kernel_once)
{
    pid_t hosts[8];
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        hosts[i] = hosts_start(run_three_kernels);
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        hosts_wait(hosts[i]);
    assert_int_equal(hosts_count_logged(": built in"), 3);
    assert_int_equal(hosts_count_logged(": compiled in"), 3);
}

static void run_forever(void)
{
    for (int i = 0;; i++)
        run_numbered(i);
}

static int entries_before_kill;

static void run_those_begun(void)
{
    for (int i = 0; i <= entries_before_kill / 2 + 1; i++)
        run_numbered(i);
}

// Each host dies just as a file appears, holding its claim and perhaps half way through writing.
TEST(survives_hosts_killed_while_writing)
{
    for (int round = 0; round < 5; round++) {
        size_t before = visit_files(ENTRIES, NULL);
        pid_t host = hosts_start(run_forever);
        while (visit_files(ENTRIES, NULL) == before)
            assert_int_equal(waitpid(host, NULL, WNOHANG), 0);
        kill(host, SIGKILL);
        waitpid(host, NULL, 0);
    }
    entries_before_kill = (int)visit_files(ENTRIES, NULL);
    hosts_run(run_those_begun);
    assert_int_equal(hosts_count_logged("damaged"), 0);
}

static void build_with_little_room(void)
{
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000, 3000}), 0);
    assert_cl(clReleaseProgram(fixture_program(WRITES("11"), NULL)));
}

TEST(builds_when_nothing_can_be_stored)
{
    hosts_run(build_with_little_room);
    assert_int_equal(visit_files(ENTRIES, NULL), 0);
    hosts_run(run_one_kernel);
}

// Mounts a file system that only this test sees, which takes a privilege.
static void run_on_mount(unsigned long flags, const char *options)
{
    mkdir("cache", 0700);
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("cache", "cache", "tmpfs", flags, options) != 0)
        skip();
    hosts_run(run_three_kernels);
    hosts_run(run_three_kernels);
    assert_int_equal(visit_files("cache/*.weft.*.*", NULL), 0);
    assert_int_equal(umount("cache"), 0);
}

TEST(works_on_a_full_disk)
{
    run_on_mount(0, "mode=700,size=12k");
    assert_true(hosts_count_logged("No space left") > 0);
    assert_int_equal(hosts_count_logged("damaged"), 0);
}

TEST(works_on_a_disk_that_runs_no_code)
{
    run_on_mount(MS_NOEXEC, "mode=700");
    assert_int_equal(hosts_count_logged("started the compiler"), 1);
}

TEST(ignores_a_folder_that_others_can_write)
{
    hosts_run(run_one_kernel);
    assert_int_equal(chmod("cache", 0777), 0);
    expect_compiler_starts(run_one_kernel, 1);
    assert_int_equal(hosts_count_logged("cache hit"), 0);
    hosts_run(run_three_kernels);
    assert_int_equal(visit_files(ENTRIES, NULL), 2);
}

static void run_sixteen_kernels(void)
{
    for (int i = 0; i < 16; i++)
        run_numbered(i);
}

static void run_the_sixteenth(void)
{
    run_numbered(15);
}

static off_t total_bytes;

static void add_size(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    total_bytes += status.st_size;
}

TEST(evicts_the_oldest_of_its_own_files)
{
    mkdir("cache", 0700);
    hosts_write_file("cache/notes.txt", "not the cache's");
    setenv("WEFT_CACHE_SIZE", "48K", 1);
    hosts_run(run_sixteen_kernels);
    assert_in_range(visit_files(ENTRIES, add_size), 2, 12);
    assert_in_range(total_bytes, 1, 48 << 10);
    assert_int_equal(access("cache/notes.txt", F_OK), 0);
    expect_compiler_starts(run_the_sixteenth, 0);
    expect_compiler_starts(run_three_kernels, 1);
}

static void set_absolute(const char *variable, const char *name)
{
    char folder[256], path[512];
    snprintf(path, sizeof path, "%s/%s", getcwd(folder, sizeof folder), name);
    setenv(variable, path, 1);
}

TEST(lives_where_xdg_says)
{
    unsetenv("WEFT_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    set_absolute("HOME", "home");
    hosts_run(run_one_kernel);
    assert_int_equal(visit_files("home/.cache/weft/*.weft.*", NULL), 2);
    set_absolute("XDG_CACHE_HOME", "xdg");
    hosts_run(run_one_kernel);
    assert_int_equal(visit_files("xdg/weft/*.weft.*", NULL), 2);
}

// Each is loaded from memory through the same descriptor number, while the others are still loaded.
static void keep_several_loaded(void)
{
    cl_program kept[] = {fixture_program(WRITES("0"), NULL), fixture_program(WRITES("1"), NULL),
                         fixture_program(WRITES("2"), NULL)};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        assert_cl(clRetainProgram(kept[i]));
        assert_int_equal(programs_run(kept[i]), i);
    }
}

TEST(works_without_a_home)
{
    unsetenv("WEFT_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    hosts_run(keep_several_loaded);
    setenv("HOME", "/proc", 1); // read-only even for root
    hosts_run(keep_several_loaded);
}

int main(void)
{
    // Or a host that is held up for a moment compiles ahead, which upsets the counts.
    setenv("WEFT_CODE", "quick", true);
    const struct CMUnitTest tests[] = {
        HOST_TEST(warm_cache_starts_no_compiler),
        HOST_TEST(keeps_the_log_but_not_the_time),
        HOST_TEST(notices_changed_and_shadowing_headers),
        HOST_TEST(replaces_damaged_entries),
        HOST_TEST(many_processes_compile_each_kernel_once),
        HOST_TEST(survives_hosts_killed_while_writing),
        HOST_TEST(builds_when_nothing_can_be_stored),
        HOST_TEST(works_on_a_full_disk),
        HOST_TEST(works_on_a_disk_that_runs_no_code),
        HOST_TEST(ignores_a_folder_that_others_can_write),
        HOST_TEST(evicts_the_oldest_of_its_own_files),
        HOST_TEST(lives_where_xdg_says),
        HOST_TEST(works_without_a_home),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
