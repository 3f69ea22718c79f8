// Source lines as a checker's report shows them.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Such as "<source>:12\n      out[i] = 0;", or NULL for an instruction that has no line.
const char *site_describe(const ir_unit *ir, const program_binary *binary,
                          LLVMValueRef instruction);
