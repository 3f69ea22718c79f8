#include "hosts.h"

#include "base/bytes.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX], log_path[PATH_MAX + 8];
static char **original_environment;

int hosts_enter_folder(void **state)
{
    (void)state;
    if (!original_environment) {
        // A copy, since the C library reuses an array that setenv has made.
        size_t count = 0;
        while (environ[count++]) {
        }
        original_environment =
            memcpy(calloc(count, sizeof *environ), environ, count * sizeof *environ);
    }
    strcpy(folder, P_tmpdir "/weft-test-XXXXXX");
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    snprintf(log_path, sizeof log_path, "%s/log", folder);
    environ = NULL;
    for (char **variable = original_environment; *variable; variable++)
        putenv(*variable);
    hosts_clear_log();
    return setenv("WEFT_CACHE_DIR", "cache", 1) | setenv("WEFT_LOG", "info", 1);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int hosts_leave_folder(void **state)
{
    (void)state;
    return chdir("/") | nftw(folder, remove_file, 16, FTW_DEPTH | FTW_PHYS);
}

pid_t hosts_start(void (*body)(void))
{
    fflush(NULL);
    pid_t host = fork();
    assert_true(host >= 0);
    if (host)
        return host;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    signal(SIGABRT, SIG_DFL);
    signal(SIGSEGV, SIG_DFL);
    alarm(240);
    int log = open(log_path, O_WRONLY | O_APPEND);
    if (log < 0)
        abort();
    dup2(log, STDERR_FILENO);
    close(log);
    assert_int_equal(fixture_open(NULL), 0);
    body();
    _exit(EXIT_SUCCESS);
}

static const char *read_log(void)
{
    static byte_buffer text;
    bytes_truncate(&text, 0);
    int log = open(log_path, O_RDONLY);
    assert_true(bytes_read_file(&text, log, SIZE_MAX / 2));
    close(log);
    return bytes_text(&text);
}

void hosts_wait(pid_t host)
{
    int status;
    assert_int_equal(waitpid(host, &status, 0), host);
    if (status != 0)
        fputs(read_log(), stderr);
    assert_int_equal(status, 0);
}

void hosts_run(void (*body)(void))
{
    hosts_wait(hosts_start(body));
}

int hosts_count_logged(const char *words)
{
    int count = 0;
    for (const char *at = read_log(); (at = strstr(at, words)); at++)
        count++;
    return count;
}

void hosts_clear_log(void)
{
    hosts_write_file(log_path, "");
}

pid_t hosts_latest_compiler(void)
{
    static const char words[] = "started the compiler, process ";
    pid_t compiler = 0;
    for (const char *at = read_log(); (at = strstr(at, words)); at++)
        compiler = (pid_t)strtol(at + strlen(words), NULL, 10);
    assert_true(compiler > 1);
    return compiler;
}

void hosts_write_file(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(span_write_file(span_of_string(text), file));
    close(file);
}
