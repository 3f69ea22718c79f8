// libweft-relay.so, through which `weft run` shows the driver to the Khronos loader alone.
//
// `weft run` must set OCL_ICD_VENDORS for ocl-icd, and OCL_ICD_FILENAMES for the Khronos loader.
// New versions of ocl-icd obey both, and would list Weft twice if both named the driver. So the
// second names this library, which withholds the one function that only ocl-icd insists on.
#include "weft/opencl.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    const char *path = getenv("OCL_ICD_VENDORS");
    if (!path || !path[0] || strcmp(func_name, "clGetPlatformInfo") == 0)
        return NULL;
    void *driver = dlopen(path, RTLD_NOW);
    __typeof__(clGetExtensionFunctionAddress) *find =
        driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    return find ? find(func_name) : NULL;
}
