// Rearranges vectors between the order of memory, record by record, and that of lanes.
#pragma once

#include "compiler/ir/ir.h"

enum {
    SHUFFLE_PIECE_BYTES = 16 // before AVX-512, shuffles are quick only within such pieces
};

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
// Takes piece p of `count` vectors as the rows of a square, for each p, and transposes it in place.
void shuffle_transpose_pieces(ir_unit *ir, LLVMValueRef *vectors, unsigned count);
