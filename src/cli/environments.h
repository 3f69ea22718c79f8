// The ICD loaders that conda environments and PyOpenCL's wheel bring, which look for drivers in
// folders of their own. Paths live as long as the process.
#pragma once

#include <stdbool.h>

// The loader of the active conda environment, or NULL.
const char *environments_conda_loader(void);
// The loader inside PyOpenCL's wheel, or NULL. Sets what that loader expects of its host.
const char *environments_pyopencl_loader(void);

// The folder of vendor files that belongs to such a loader. NULL for any other loader.
const char *environments_vendor_folder(const char *loader);

// Whether this copy of Weft came in its wheel.
bool environments_is_wheel(void);
