// Finds divergent barriers in checked code: each item notes where it stops, and after each region
// the runtime compares the notes. Barriers that all items provably reach together cost nothing.
#pragma once

#include "compiler/group/plan.h"

// Runs just before the item function is split into regions.
void stops_record(item *work);

// Builds the comparison for the group whose first item has `arguments`. Goes to `give_up` if its
// items wait at different barriers: the values that the next region needs would be missing.
void stops_compare(const group_plan *plan, const LLVMValueRef *arguments,
                   LLVMBasicBlockRef give_up);
