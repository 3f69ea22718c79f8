// Turns the front end's traps into the imports of weft/traps.h.
#pragma once

#include "compiler/ir/ir.h"

// Takes a `constant` string, the cause that weft_trap reports. Program binaries hold calls of it.
// To LLVM it is a call that may return, so the code around it needs no mask and no way out.
#define TRAPS_FUNCTION "__weft_trap"
// The same for a failed assertion. Takes its text, its file, an int for its line, and its function.
#define TRAPS_ASSERTION TRAPS_FUNCTION "_assertion"
// What a module calls for that under cl_intel_devicelib_assert. The item's ids follow those four.
#define TRAPS_DEVICE_ASSERT "__devicelib_assert_fail"

// `kernel` is the one function that everything was inlined into, or NULL for the reference
// executor, which has no other threads to stop.
void lower_traps(ir_unit *ir, LLVMValueRef kernel);
