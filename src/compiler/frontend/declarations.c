#include "compiler/frontend/declarations.h"

// Parameters have no names, which a program's -D options could redefine.
#define BLOCK_COPIES(to, from)                                             \
    "event_t __attribute__((overloadable)) async_work_group_copy_2D2D(" to \
    " void *, size_t, const " from                                         \
    " void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t);\n" \
    "event_t __attribute__((overloadable)) async_work_group_copy_3D3D(" to \
    " void *, size_t, const " from                                         \
    " void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, event_t);\n"

// clang-format off
const char extra_declarations[] =
    BLOCK_COPIES("__local", "__global")
    BLOCK_COPIES("__global", "__local")
    "void __attribute__((overloadable)) async_work_group_copy_fence(cl_mem_fence_flags);\n";
// clang-format on
