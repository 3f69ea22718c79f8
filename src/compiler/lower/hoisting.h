// Moves the checker's tests out of loops.
//
// Before a loop, one comparison can show that an index stays in range in all its iterations. The
// loop is copied: an item that passes all such comparisons runs it without those tests, and any
// other runs the original. The comparisons are usually guards (group/guards.h), so the interior of
// a group has no trace of them either.
#pragma once

#include "compiler/ir/ir.h"

enum {
    HOISTING_ROUNDS = 3
};

// The loops must be rotated. Returns whether it changed anything; it may then find more, once LLVM
// has hoisted the loads that are no longer conditional.
bool hoisting_split_loops(ir_unit *ir, LLVMValueRef function);
