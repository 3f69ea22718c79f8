#include "compiler/frontend/declarations.h"

#include "base/numbers.h"

#include <string.h>

// Parameters have no names, which a program's -D options could redefine.
#define BLOCK_COPIES(to, from)                                             \
    "event_t __attribute__((overloadable)) async_work_group_copy_2D2D(" to \
    " void *, size_t, const " from                                         \
    " void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t);\n" \
    "event_t __attribute__((overloadable)) async_work_group_copy_3D3D(" to \
    " void *, size_t, const " from                                         \
    " void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, event_t);\n"

// clang-format off
static const char common_declarations[] =
    BLOCK_COPIES("__local", "__global")
    BLOCK_COPIES("__global", "__local")
    "void __attribute__((overloadable)) async_work_group_copy_fence(cl_mem_fence_flags);\n";

#define ATOMIC(T, name, parameters) \
    T " __attribute__((__overloadable__)) atomic_" name "(" parameters ");\n"
#define UPDATE(P, T, name) ATOMIC(T, name, P ", " T)
#define ATOMICS(P, T) \
    UPDATE(P, T, "add") UPDATE(P, T, "sub") UPDATE(P, T, "min") UPDATE(P, T, "max") \
    UPDATE(P, T, "and") UPDATE(P, T, "or") UPDATE(P, T, "xor") UPDATE(P, T, "xchg") \
    ATOMIC(T, "inc", P) ATOMIC(T, "dec", P) ATOMIC(T, "cmpxchg", P ", " T ", " T)

static const char long_atomics[] =
    ATOMICS("volatile __global long *", "long") ATOMICS("volatile __global ulong *", "ulong")
    ATOMICS("volatile __local long *", "long") ATOMICS("volatile __local ulong *", "ulong");
// clang-format on

static const struct {
    enum supplement supplement;
    const char *text;
    const char *symptoms[4]; // in the log of a program that needs it
} optional[] = {
    {SUPPLEMENT_INTEL, intel_declarations, {"identifier '" INTEL_PREFIX}},
    {SUPPLEMENT_LONG_ATOMICS, long_atomics, {NULL}},
    {SUPPLEMENT_HALF,
     "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n",
     {"half' is not allowed", "half') is not allowed", "]' is not allowed", "cl_khr_fp16"}},
};

const char *declarations_text(arena *memory, unsigned supplements)
{
    const char *text = common_declarations;
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (supplements & optional[i].supplement)
            text = arena_printf(memory, "%s%s", text, optional[i].text);
    return text;
}

unsigned declarations_missed(const char *log)
{
    unsigned missed = 0;
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        for (size_t j = 0; j < COUNT_OF(optional[i].symptoms) && optional[i].symptoms[j]; j++)
            if (strstr(log, optional[i].symptoms[j]))
                missed |= optional[i].supplement;
    return missed;
}
