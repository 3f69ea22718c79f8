// Tells the accesses that poll from other volatile and atomic ones.
//
// An access polls if whether a loop around it ends may depend on its result: the loop may then be
// waiting for another item. A loop that only retries a compare-and-swap waits for nobody.
#pragma once

#include "compiler/lower/item.h"

// Tags those that do not poll, so that ir_polls is false of them. Runs before lower_locals.
void polling_mark(const item *work);
// The objects that an instruction may touch; all of them unless it is an access to known ones.
object_set polling_reach(const item *work, LLVMValueRef instruction);
