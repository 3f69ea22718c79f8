// Source lines and variables as a checker's report shows them.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Such as "<source>:12", or NULL for an instruction that has no line.
const char *site_place(const ir_unit *ir, LLVMValueRef instruction);

// Such as "<source>:12\n      out[i] = 0;", or NULL for an instruction that has no line.
const char *site_describe(const ir_unit *ir, const program_binary *binary,
                          LLVMValueRef instruction);

// The name that a `local` or `constant` variable has in the source.
const char *site_variable_name(const ir_unit *ir, LLVMValueRef global);
// The same, from the name that it has in the module.
const char *site_name_in_source(const ir_unit *ir, const char *name);
