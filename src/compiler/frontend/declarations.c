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

#define OVERLOAD(result, name, parameter) \
    result " __attribute__((__overloadable__)) " name "(" parameter ");\n"
#define SPANS(T, name) \
    OVERLOAD(T, "work_group_reduce_" name, T) OVERLOAD(T, "work_group_scan_inclusive_" name, T) \
    OVERLOAD(T, "work_group_scan_exclusive_" name, T)
#define INTEGER_SPANS(name) \
    SPANS("int", name) SPANS("uint", name) SPANS("long", name) SPANS("ulong", name)

static const char group_arithmetic[] =
    INTEGER_SPANS("mul") INTEGER_SPANS("and") INTEGER_SPANS("or") INTEGER_SPANS("xor")
    SPANS("int", "logical_and") SPANS("int", "logical_or") SPANS("int", "logical_xor")
    SPANS("float", "mul") SPANS("double", "mul")
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" SPANS("half", "mul")
    "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n";

#define BFLOAT16(n) \
    OVERLOAD("ushort" n, "intel_convert_bfloat16" n "_as_ushort" n, "float" n) \
    OVERLOAD("float" n, "intel_convert_as_bfloat16" n "_float" n, "ushort" n)

static const char bfloat16_conversions[] =
    BFLOAT16("") BFLOAT16("2") BFLOAT16("3") BFLOAT16("4") BFLOAT16("8") BFLOAT16("16");
// clang-format on

static const struct {
    enum supplement supplement;
    const char *text;
    const char *symptoms[4]; // in the log of a program that needs it
} optional[] = {
    {SUPPLEMENT_INTEL, intel_declarations, {"identifier '" INTEL_PREFIX}},
    {SUPPLEMENT_LONG_ATOMICS, long_atomics, {NULL}},
    {SUPPLEMENT_GROUP_ARITHMETIC,
     group_arithmetic,
     {"identifier 'work_group_reduce_", "identifier 'work_group_scan_"}},
    {SUPPLEMENT_BFLOAT16, bfloat16_conversions, {"identifier 'intel_convert_"}},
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
