// Rearranges vectors between the order of memory, record by record, and that of lanes.
#pragma once

#include "compiler/ir/ir.h"

// Element i of the result is element first + i * step of `a` followed by `b`, which may be NULL.
// Elements past their end are poison.
LLVMValueRef shuffle_slice(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, int first, int step,
                           unsigned count);
LLVMValueRef shuffle_reverse(ir_unit *ir, LLVMValueRef vector);
// Joins vectors of one type end to end.
LLVMValueRef shuffle_concatenate(ir_unit *ir, const LLVMValueRef *vectors, unsigned count);

// Turns, in place, `count` vectors that hold whole records in turn into one for each field.
void shuffle_to_fields(ir_unit *ir, LLVMValueRef *vectors, unsigned count);
// And back.
void shuffle_to_records(ir_unit *ir, LLVMValueRef *vectors, unsigned count);
