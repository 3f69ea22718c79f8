// Keeps an iteration's own elements of `local` arrays in variables, from its start to its end.
//
// Accesses under a condition then need no mask, and no branch that would keep the vectors of a
// block from overlapping. That is safe where the element exists whether or not the condition holds,
// and because no other thread sees local memory.
#pragma once

#include "compiler/loops/distribution.h"

typedef struct promoted_element {
    int64_t first, step; // bytes from the start of local memory
    LLVMTypeRef type;
    ir_values accesses;
    bool is_written;
} promoted_element;

typedef struct promotion {
    LLVMValueRef local_memory;
    VECTOR(promoted_element) elements;
    uint64_t most_trips; // with more, some element would lie outside local memory
} promotion;

// `local_memory` is its start in the loop's function, or NULL, and `size` bytes of it exist.
promotion promotion_find(const distribution *plan, LLVMValueRef local_memory, uint64_t size);

// Both are given the iteration's number. The first loads the elements and directs the copier's
// accesses to them, and the second stores those that may have changed.
void promotion_begin(const promotion *found, copier *copy, LLVMValueRef number);
void promotion_end(const promotion *found, copier *copy, LLVMValueRef number);
