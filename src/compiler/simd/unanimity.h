// Tests in scalar code that a condition on strided values goes one way for all of a block's lanes.
#pragma once

#include "compiler/simd/emitter.h"

bool unanimity_can_be_tested(const shapes *known, LLVMValueRef condition, bool result);

// All lanes must be active. The test may fail although they agree, if a value wraps among them.
LLVMValueRef unanimity_test(emitter *out, LLVMValueRef condition, bool result);
