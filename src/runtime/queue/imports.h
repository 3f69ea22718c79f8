// The functions of the runtime that kernels call by name. include/weft/ describes them.
#pragma once

#include "runtime/build/loader.h"

// Ends with a NULL name.
extern const kernel_import kernel_imports[];
