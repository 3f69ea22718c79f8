// What the built-in library asks of the compiler. These functions have no definition: each
// executor lowers them in its own way. A `dimension` is a constant from 0 to 2.
#pragma once

#include "weft/launch.h"

#define PRIMITIVE_CONST __attribute__((const, nothrow))

PRIMITIVE_CONST const __global weft_launch *__weft_launch(void);
PRIMITIVE_CONST size_t __weft_global_id(uint dimension);
PRIMITIVE_CONST size_t __weft_local_id(uint dimension);
PRIMITIVE_CONST size_t __weft_group_id(uint dimension);
PRIMITIVE_CONST size_t __weft_local_size(uint dimension);

// Whether the CPU has a fused multiply-add instruction. Folds to a constant.
PRIMITIVE_CONST int __weft_has_fma(void);
// Whether it has AVX-512, whose instructions take exponents apart and apply them. Folds likewise.
PRIMITIVE_CONST int __weft_has_avx512(void);
// Whether the second, which gives 12 bits for a normal number, is an instruction. Folds likewise.
PRIMITIVE_CONST int __weft_has_rough_rsqrt(void);
PRIMITIVE_CONST float __weft_lanewise_rough_rsqrt_f32(float x);

// Where a generic pointer points. The pointer counts as escaping.
__attribute__((nothrow)) bool __weft_is_local(const __generic void *p);
__attribute__((nothrow)) bool __weft_is_private(const __generic void *p);

// Waits for every item of the group that has not returned.
__attribute__((convergent)) void __weft_barrier(void);

// A declared function whose name starts with __weft_lanewise_ takes and returns scalars and has no
// effects. The vectoriser calls it on whole vectors, under its name plus a suffix such as ".v16".
