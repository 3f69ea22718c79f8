// Plans and runs the regions of a kernel that uses sub-groups: each is one vector, in order.
#pragma once

#include "compiler/group/plan.h"

// Completes a plan whose regions have only their `part` and `runs_once`.
void sub_groups_plan(group_plan *plan);

// Stands in for group_build_item_loops.
void sub_groups_build_loop(group_plan *plan, const region_plan *part,
                           const LLVMValueRef *arguments);
