#include "cli/environments.h"

#include "base/arena.h"
#include "cli/files.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static arena memory;

static const char *folder_of(const char *path)
{
    return dirname(arena_printf(&memory, "%s", path));
}

// The first match of the pattern under the folder that the variable names, or NULL.
static const char *find_under(const char *variable, const char *pattern)
{
    const char *folder = getenv(variable), *path = NULL;
    glob_t found = {0};
    if (folder && *folder &&
        glob(arena_printf(&memory, "%s/%s", folder, pattern), 0, NULL, &found) == 0)
        path = arena_printf(&memory, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

const char *environments_conda_loader(void)
{
    return find_under("CONDA_PREFIX", "lib/libOpenCL.so.1");
}

const char *environments_pyopencl_loader(void)
{
    if (getenv("PYOPENCL_HOME"))
        return find_under("PYOPENCL_HOME", ".libs/libOpenCL*");
    const char *loader = find_under(getenv("VIRTUAL_ENV") ? "VIRTUAL_ENV" : "CONDA_PREFIX",
                                    "lib/python*/site-packages/pyopencl/.libs/libOpenCL*");
    if (loader)
        setenv("PYOPENCL_HOME", folder_of(folder_of(loader)), 1);
    return loader;
}

const char *environments_vendor_folder(const char *loader)
{
    const char *folder = folder_of(loader), *prefix = folder_of(folder);
    if (strstr(loader, "/pyopencl/.libs/"))
        return folder;
    if (access(arena_printf(&memory, "%s/conda-meta", prefix), F_OK) == 0)
        return arena_printf(&memory, "%s/etc/OpenCL/vendors", prefix);
    return NULL;
}

bool environments_is_wheel(void)
{
    return strstr(files_driver(), "/weft_opencl/lib/");
}
