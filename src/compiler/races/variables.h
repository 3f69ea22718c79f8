// Finds the use of uninitialised private variables in vectorised code, for plain WEFT_CHECK.
//
// It follows what has become values, and arrays that are only ever updated, as sums are that nobody
// has cleared. All other memory counts as set, so a sound kernel pays next to nothing.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Instead of marks_add.
void variables_mark(ir_unit *ir, const program_binary *binary);
// Runs after lower_checks.
void variables_check(ir_unit *ir, const program_binary *binary, LLVMValueRef kernel);
