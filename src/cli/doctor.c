// Checks each link between a program and a running kernel, and says how to mend a broken one.
#include "base/numbers.h"
#include "base/settings.h"
#include "cli/allow_list.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/loader.h"
#include "cli/self_test.h"
#include "runtime/build/cache_folder.h"

#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] = "usage: weft doctor\n"
                            "Explains why a program finds no platform or device, and runs a "
                            "self-test.\n";

static verdict check_driver(byte_buffer *report)
{
    bool loads = dlopen(files_driver(), RTLD_NOW);
    bytes_printf(report, "%s", loads ? files_driver() : dlerror());
    return loads ? VERDICT_OK : VERDICT_PROBLEM;
}

static verdict check_compiler(byte_buffer *report)
{
    const char *path = files_compiler();
    bytes_printf(report, "%s", path);
    if (access(path, X_OK) == 0)
        return VERDICT_OK;
    bytes_printf(report, ": %s" NEXT_LINE "It must lie beside the driver.", strerror(errno));
    return VERDICT_PROBLEM;
}

static verdict check_sleef(byte_buffer *report)
{
    if (dlopen(files_sleef(), RTLD_LAZY)) {
        bytes_printf(report, "%s", files_sleef());
        return VERDICT_OK;
    }
    bytes_printf(report, "%s" NEXT_LINE "Some math functions need it, beside the driver.",
                 dlerror());
    return VERDICT_PROBLEM;
}

static verdict check_device_type(byte_buffer *report)
{
    if (settings_get()->device_type == SETTINGS_CPU)
        bytes_printf(report, "a CPU, which a program that asks for a GPU does not find" NEXT_LINE
                             "For those, use 'weft run --as-gpu' or WEFT_DEVICE_TYPE=gpu.");
    else
        bytes_printf(report,
                     "as WEFT_DEVICE_TYPE says, so a program that asks for a CPU finds none");
    return VERDICT_NOTE;
}

static verdict check_cache(byte_buffer *report)
{
    const char *path = cache_folder_path();
    if (cache_folder_open(true) >= 0 && access(path, W_OK) == 0) {
        bytes_printf(report, "%s", path);
        return VERDICT_OK;
    }
    bytes_printf(report,
                 "%s" NEXT_LINE "Kernels are compiled anew in every run. Set WEFT_CACHE_DIR to a "
                 "folder that you, and only you, can write to.",
                 path[0] ? path : "none");
    return VERDICT_NOTE;
}

static verdict check_kernel(byte_buffer *report)
{
    void *driver = dlopen(files_driver(), RTLD_NOW);
    if (!driver) {
        bytes_printf(report, "not run, for want of the driver");
        return VERDICT_PROBLEM;
    }
    if (self_test_run(driver, report))
        return VERDICT_OK;
    while (report->size && report->data[report->size - 1] == '\n')
        bytes_truncate(report, report->size - 1);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "WEFT_", strlen("WEFT_")) == 0)
            bytes_printf(report, NEXT_LINE "Try without %s.", *entry);
    return VERDICT_PROBLEM;
}

static const char after_loader_crash[] =
    "A registered driver crashes every program that looks for platforms." NEXT_LINE
    "Remove its .icd file, or use 'weft run PROGRAM'.";

static const struct check {
    const char *name;
    verdict (*run)(byte_buffer *report);
    const char *after_crash;
} checks[] = {
    {"driver", check_driver, "The driver's file may be damaged. Install Weft again."},
    {"compiler", check_compiler, NULL},
    {"math", check_sleef, NULL},
    {"loader", loader_check, after_loader_crash},
    {"conda", loader_check_conda, after_loader_crash},
    {"PyOpenCL", loader_check_pyopencl, after_loader_crash},
    {"device type", check_device_type, NULL},
    {"SYCL", allow_list_check, NULL},
    {"cache", check_cache, NULL},
    {"self-test", check_kernel, "WEFT_LOG=info shows how far it came."},
};

static void print_verdict(const struct check *check, verdict outcome, const char *report)
{
    static const char *const words[] = {"ok", "note", "PROBLEM"};
    byte_buffer line = {0};
    bytes_printf(&line, "%-8s %-12s %s\n", words[outcome], check->name, report);
    text_clean_buffer(&line, TEXT_LINES);
    fputs(bytes_text(&line), stdout);
    bytes_free(&line);
    fflush(stdout);
}

// In a process of its own, because the loader runs the code of every driver on the machine.
static bool passes(const struct check *check)
{
    pid_t child = fork();
    if (child == 0) {
        // Each load of the driver would repeat the warnings about settings.
        int silence = settings_get()->log ? -1 : open("/dev/null", O_WRONLY);
        if (silence >= 0)
            dup2(silence, STDERR_FILENO);
        byte_buffer report = {0};
        verdict outcome = check->run(&report);
        if (report.size)
            print_verdict(check, outcome, bytes_text(&report));
        _exit(outcome == VERDICT_PROBLEM);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        print_verdict(check, VERDICT_PROBLEM, strerror(errno));
        return false;
    }
    if (WIFSIGNALED(status)) {
        byte_buffer report = {0};
        bytes_printf(&report, "%s", strsignal(WTERMSIG(status)));
        if (check->after_crash)
            bytes_printf(&report, NEXT_LINE "%s", check->after_crash);
        print_verdict(check, VERDICT_PROBLEM, bytes_text(&report));
        bytes_free(&report);
    }
    return status == 0;
}

int command_doctor(int argc, char **argv)
{
    if (argc > 1)
        return command_usage(usage, argv[1]);
    settings_get(); // for its warnings
    bool healthy = true;
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        healthy &= passes(&checks[i]);
    return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
