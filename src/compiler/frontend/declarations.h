// OpenCL C that programs see first: the built-ins that Clang does not declare.
#pragma once

#include "base/arena.h"

// Declarations that a program gets only if it needs them, since they take time to parse or could
// clash with its own.
enum supplement {
    SUPPLEMENT_INTEL = 1 << 0,            // Intel's sub-group functions
    SUPPLEMENT_LONG_ATOMICS = 1 << 1,     // atomic_add and its kin on 64 bits
    SUPPLEMENT_HALF = 1 << 2,             // the pragma of cl_khr_fp16
    SUPPLEMENT_GROUP_ARITHMETIC = 1 << 3, // cl_khr_work_group_uniform_arithmetic
    SUPPLEMENT_BFLOAT16 = 1 << 4,         // cl_intel_bfloat16_conversions
};

#define INTEL_PREFIX "intel_sub_group_"
extern const char intel_declarations[];

const char *declarations_text(arena *memory, unsigned supplements);

// The supplements that could mend the errors in one of Clang's logs.
unsigned declarations_missed(const char *log);
