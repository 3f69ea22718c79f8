// Where the source indexes an array, as `u[y][x]` and `s->a[i]` do, and pointer arithmetic does
// not.
#pragma once

#include "compiler/ir/ir.h"

typedef struct subscript {
    LLVMValueRef index;
    uint64_t length, bytes; // of the array
} subscript;

typedef VECTOR(subscript) subscript_list;

// Runs on each function of the program, before any pass has changed it.
void subscripts_mark(const ir_unit *ir, LLVMValueRef function);

// Those that must be in range for an access at `pointer`. Merely taking an address needs none.
subscript_list subscripts_of(const ir_unit *ir, LLVMValueRef pointer);
