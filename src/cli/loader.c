#include "cli/loader.h"

#include "base/numbers.h"
#include "cli/environments.h"
#include "cli/files.h"
#include "weft/opencl.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOADER_SO "libOpenCL.so.1"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

// Why the loader can make no use of the library, or NULL.
static const char *library_fault(const char *library)
{
    size_t length = strlen(library);
    if (length == 0)
        return "is empty";
    if (isspace((unsigned char)library[0]) || isspace((unsigned char)library[length - 1]))
        return "has a space or a Windows line end around it";
    if (library[0] == '/' && access(library, F_OK) != 0 && errno == ENOENT)
        return "does not exist";
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) {
        static char fault[PATH_MAX];
        snprintf(fault, sizeof fault, "cannot be loaded:" NEXT_LINE "%s", dlerror());
        return fault;
    }
    return dlsym(handle, "clGetExtensionFunctionAddress") ? NULL : "is no OpenCL driver";
}

// The dynamic linker would take $ORIGIN for the folder of this program, and not of the loader.
static const char *fault_for_loader(const char *library, const char *loader)
{
    if (strncmp(library, "$ORIGIN/", strlen("$ORIGIN/")) != 0)
        return library_fault(library);
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)(strrchr(loader, '/') - loader), loader,
             strchr(library, '/'));
    return library_fault(path);
}

static void describe_vendor_file(const char *path, const char *loader, byte_buffer *report)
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
    const char *fault = fault_for_loader(library, loader);
    bytes_printf(report, NEXT_LINE "%s names '%.*s'", path, (int)strcspn(library, "\r"), library);
    if (fault)
        bytes_printf(report, ", which %s", fault);
}

static void describe_vendor_folder(const char *folder, const char *loader, byte_buffer *report)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.icd", folder);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) != 0)
        bytes_printf(report, NEXT_LINE "There is no .icd file in %s.", folder);
    for (size_t i = 0; i < found.gl_pathc; i++)
        describe_vendor_file(found.gl_pathv[i], loader, report);
    globfree(&found);
}

static void explain_search(const char *loader, byte_buffer *report)
{
    const char *own = environments_vendor_folder(loader), *chosen = getenv("OCL_ICD_VENDORS");
    const char *usual = own ? own : SYSTEM_VENDORS, *folder = chosen && *chosen ? chosen : usual;
    struct stat status;
    bool is_folder = stat(folder, &status) == 0 && S_ISDIR(status.st_mode);
    if (folder == chosen) {
        bytes_printf(report, NEXT_LINE "OCL_ICD_VENDORS replaces %s with %s.", usual, folder);
        if (!is_folder) {
            bytes_printf(report, NEXT_LINE "That is not a folder. Unset the variable, or use "
                                           "'weft run PROGRAM'.");
            return;
        }
    }
    if (folder == own)
        bytes_printf(report, NEXT_LINE "They use the environment's own loader, %s.", loader);
    describe_vendor_folder(folder, loader, report);
    bytes_printf(report, NEXT_LINE "Use 'weft run PROGRAM', or register Weft%s:",
                 access(folder, W_OK) == 0 ? "" : " as root");
    if (!is_folder)
        bytes_printf(report, NEXT_LINE "mkdir -p '%s'", folder);
    bytes_printf(report, NEXT_LINE "echo '%s' > '%s/weft.icd'", files_driver(), folder);
}

// The other checks examine this command's own driver, so they say nothing about another copy.
static bool explain_other_copy(cl_platform_id weft, byte_buffer *report)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(weft, &library) || !realpath(library.dli_fname, path) ||
        strcmp(path, files_driver()) == 0)
        return false;
    bytes_printf(report, NEXT_LINE "That Weft is another copy: %s", path);
    return true;
}

static verdict ask_loader(const char *file, byte_buffer *report)
{
    void *loader = dlopen(file, RTLD_NOW);
    __typeof__(clGetPlatformIDs) *get_platforms = loader ? dlsym(loader, "clGetPlatformIDs") : NULL;
    __typeof__(clGetPlatformInfo) *get_info =
        get_platforms ? dlsym(loader, "clGetPlatformInfo") : NULL;
    if (!get_info) {
        bytes_printf(report, "%s" NEXT_LINE "Install an ICD loader, such as ocl-icd-libopencl1.",
                     dlerror());
        return VERDICT_PROBLEM;
    }
    cl_platform_id platforms[32], weft = NULL;
    cl_uint count = 0;
    get_platforms(COUNT_OF(platforms), platforms, &count);
    bytes_printf(report, "programs see%s", count ? ":" : " no platform");
    for (size_t i = 0; i < min_u64(count, COUNT_OF(platforms)); i++) {
        char name[256] = "";
        get_info(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        bytes_printf(report, "%s %s", i ? "," : "", name);
        if (!weft && strcmp(name, "Weft") == 0)
            weft = platforms[i];
    }
    if (!weft) {
        Dl_info library;
        char path[PATH_MAX];
        dladdr(get_platforms, &library);
        explain_search(realpath(library.dli_fname, path) ? path : library.dli_fname, report);
        return VERDICT_PROBLEM;
    }
    bool is_other_copy = explain_other_copy(weft, report);
    if (weft != platforms[0])
        bytes_printf(report,
                     NEXT_LINE "Many programs take the first. 'weft run' hides the others.");
    return is_other_copy || weft != platforms[0] ? VERDICT_NOTE : VERDICT_OK;
}

verdict loader_check(byte_buffer *report)
{
    verdict outcome = ask_loader(LOADER_SO, report);
    if (outcome != VERDICT_PROBLEM)
        return outcome;
    if (environments_pyopencl_loader() || environments_conda_loader()) {
        bytes_printf(report,
                     NEXT_LINE "Programs with a loader that is listed below need none of this.");
        return VERDICT_NOTE;
    }
    if (environments_is_wheel())
        bytes_printf(report,
                     NEXT_LINE "By itself, the wheel is found only by PyOpenCL's wheel from "
                               "PyPI, in the same environment.");
    return VERDICT_PROBLEM;
}

verdict loader_check_conda(byte_buffer *report)
{
    const char *loader = environments_conda_loader();
    return loader ? ask_loader(loader, report) : VERDICT_OK;
}

verdict loader_check_pyopencl(byte_buffer *report)
{
    const char *loader = environments_pyopencl_loader();
    return loader ? ask_loader(loader, report) : VERDICT_OK;
}
