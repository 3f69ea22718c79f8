#include "cli/launch.h"

#include "base/bytes.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// As a shell has them.
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128, // plus the signal
};

int launch_failed(const char *path)
{
    int error = errno;
    text_print(stderr, "weft: %s: %s\n", path, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int launch_program(const char *program, char **words)
{
    execvp(program, words);
    return launch_failed(program);
}

// The program wrote to our log instead of the user's own.
static void pass_on_findings(int findings)
{
    const char *path = getenv("WEFT_CHECK_LOG");
    if (!path || !path[0])
        return;
    byte_buffer text = {0};
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (log < 0 || lseek(findings, 0, SEEK_SET) != 0 ||
        !bytes_read_file(&text, findings, SIZE_MAX / 2) || !span_write_file(bytes_span(&text), log))
        launch_failed(path);
    bytes_free(&text);
}

// The shell then reports the crash, or stops its loop after an interrupt.
static int end_by_signal(int number)
{
    prctl(PR_SET_DUMPABLE, 0); // the program's core file is the one to keep
    signal(number, SIG_DFL);
    raise(number);
    return EXIT_SIGNALLED + number;
}

int launch_checked(char **words)
{
    char path[64];
    int findings = memfd_create("findings", MFD_CLOEXEC), status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), findings);
    // The terminal sends these to the program too, and a debugger or an interpreter lives on.
    sighandler_t on_interrupt = signal(SIGINT, SIG_IGN), on_quit = signal(SIGQUIT, SIG_IGN);
    pid_t child = findings < 0 ? -1 : fork();
    if (child == 0) {
        signal(SIGINT, on_interrupt);
        signal(SIGQUIT, on_quit);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        setenv("WEFT_CHECK_LOG", path, 1);
        _exit(launch_program(words[0], words));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return launch_failed(words[0]);
    bool found = lseek(findings, 0, SEEK_END) > 0;
    if (found)
        pass_on_findings(findings);
    if (WIFSIGNALED(status))
        return end_by_signal(WTERMSIG(status));
    return found && WEXITSTATUS(status) == EXIT_SUCCESS ? EXIT_FAILURE : WEXITSTATUS(status);
}
