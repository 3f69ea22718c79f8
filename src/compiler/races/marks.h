// Leaves marks in a program for what inlining and the promotion of variables would hide: where a
// variable has no value yet, and which branches and stores are the program's own.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Takes a variable's description, and returns a pointer from which the variable is first filled.
#define MARK_UNSET "__weft_unset"
// Takes a value that must be initialised, and a weft_sink. The name goes on with a number.
#define MARK_USE "__weft_use."
// On a store or a copy: see WEFT_ACCESS_WHOLE.
#define MARK_WHOLE_TAG "weft.whole"

// Runs after the built-ins are linked, and before lower_printf and lower_checks. shadows_compute
// removes the marks.
void marks_add(ir_unit *ir, const program_binary *binary);

// Whether the function is the program's, and not the library's.
bool marks_is_own(LLVMValueRef function);
// Whether the function is a built-in whose name starts with `prefix`. Accepts NULL.
bool marks_is_built_in(LLVMValueRef function, const char *prefix);
