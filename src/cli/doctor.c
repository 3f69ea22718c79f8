// Checks each link between a program and a running kernel, and says how to mend a broken one.
#include "base/numbers.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/self_test.h"
#include "runtime/build/cache_folder.h"
#include "runtime/build/symbols.h"
#include "weft/opencl.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOADER_SO "libOpenCL.so.1"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define NEXT_LINE "\n                      "

static const char usage[] = "usage: weft doctor\n"
                            "Explains why a program finds no platform or device, and runs a "
                            "self-test.\n";

typedef enum verdict {
    VERDICT_OK,
    VERDICT_NOTE,
    VERDICT_PROBLEM,
} verdict;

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
    if (dlopen(SLEEF_SO, RTLD_LAZY)) {
        bytes_printf(report, SLEEF_SO);
        return VERDICT_OK;
    }
    bytes_printf(report, "%s" NEXT_LINE "Some math functions need it: install libsleef3.",
                 dlerror());
    return VERDICT_PROBLEM;
}

static void describe_vendor_file(const char *path, byte_buffer *report)
{
    char library[PATH_MAX] = "";
    FILE *file = fopen(path, "r");
    if (!file) {
        bytes_printf(report, NEXT_LINE "%s: %s", path, strerror(errno));
        return;
    }
    if (fgets(library, sizeof library, file))
        library[strcspn(library, "\n")] = '\0';
    fclose(file);
    bool missing = library[0] == '/' && access(library, R_OK) != 0;
    bytes_printf(report, NEXT_LINE "%s names '%s'%s", path, library,
                 missing ? ", which does not exist" : "");
}

static void explain_search(byte_buffer *report)
{
    const char *chosen = getenv("OCL_ICD_VENDORS");
    const char *folder = chosen && *chosen ? chosen : SYSTEM_VENDORS;
    if (folder == chosen)
        bytes_printf(report, NEXT_LINE "OCL_ICD_VENDORS replaces " SYSTEM_VENDORS " with %s.",
                     folder);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.icd", folder);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) != 0)
        bytes_printf(report, NEXT_LINE "There is no .icd file in %s.", folder);
    for (size_t i = 0; i < found.gl_pathc; i++)
        describe_vendor_file(found.gl_pathv[i], report);
    globfree(&found);
    bytes_printf(report,
                 NEXT_LINE "Use 'weft run PROGRAM', or register Weft:" NEXT_LINE
                           "echo '%s' > '%s/weft.icd'",
                 files_driver(), folder);
}

static verdict check_loader(byte_buffer *report)
{
    void *loader = dlopen(LOADER_SO, RTLD_NOW);
    if (!loader) {
        bytes_printf(report, "%s" NEXT_LINE "Install an ICD loader, such as ocl-icd-libopencl1.",
                     dlerror());
        return VERDICT_PROBLEM;
    }
    __typeof__(clGetPlatformIDs) *get_platforms = dlsym(loader, "clGetPlatformIDs");
    __typeof__(clGetPlatformInfo) *get_info = dlsym(loader, "clGetPlatformInfo");
    cl_platform_id platforms[32];
    cl_uint count = 0;
    get_platforms(COUNT_OF(platforms), platforms, &count);
    bytes_printf(report, "programs see%s", count ? ":" : " no platform");
    int position = -1;
    for (int i = 0; i < (int)min_u64(count, COUNT_OF(platforms)); i++) {
        char name[256] = "";
        get_info(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        bytes_printf(report, "%s %s", i ? "," : "", name);
        if (position < 0 && strcmp(name, "Weft") == 0)
            position = i;
    }
    if (position < 0) {
        explain_search(report);
        return VERDICT_PROBLEM;
    }
    if (position == 0)
        return VERDICT_OK;
    bytes_printf(report, NEXT_LINE "Many programs take the first. 'weft run' hides the others.");
    return VERDICT_NOTE;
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
    if (!driver)
        bytes_printf(report, "not run, for want of the driver");
    return driver && self_test_run(driver, report) ? VERDICT_OK : VERDICT_PROBLEM;
}

static const struct check {
    const char *name;
    verdict (*run)(byte_buffer *report);
} checks[] = {
    {"driver", check_driver},    {"compiler", check_compiler},       {"math", check_sleef},
    {"loader", check_loader},    {"device type", check_device_type}, {"cache", check_cache},
    {"self-test", check_kernel},
};

static void print_verdict(const struct check *check, verdict outcome, const char *report)
{
    static const char *const words[] = {"ok", "note", "PROBLEM"};
    printf("%-8s %-12s %s\n", words[outcome], check->name, report);
    fflush(stdout);
}

// In a process of its own, because the loader runs the code of every driver on the machine.
static bool passes(const struct check *check)
{
    pid_t child = fork();
    if (child == 0) {
        byte_buffer report = {0};
        verdict outcome = check->run(&report);
        print_verdict(check, outcome, bytes_text(&report));
        _exit(outcome == VERDICT_PROBLEM);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        print_verdict(check, VERDICT_PROBLEM, strerror(errno));
        return false;
    }
    if (WIFSIGNALED(status))
        print_verdict(check, VERDICT_PROBLEM, strsignal(WTERMSIG(status)));
    return status == 0;
}

int command_doctor(int argc, char **argv)
{
    if (argc > 1)
        return command_usage(usage, argv[1]);
    bool healthy = true;
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        healthy &= passes(&checks[i]);
    return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
