#include "compiler/simd/simd.h"
#include <stdlib.h>
void simd_emit(simd_unit *unit, const shapes *known, simd_layout layout,
               LLVMValueRef *const *arguments, LLVMValueRef lane_count)
{
    (void)unit;
    (void)known;
    (void)layout;
    (void)arguments;
    (void)lane_count;
    abort();
}
