// Regions whose sub-groups may wait for each other, and so take turns.
#pragma once

#include "compiler/group/plan.h"

// Whether a region's function has a loop that may wait.
bool sub_groups_take_turns(LLVMValueRef function);

// Gives each such region its `turns`. Their widths and edges must be planned.
void sub_groups_plan_turns(group_plan *plan);

// Stands for group_build_item_loops in such a region.
void sub_groups_run_in_turns(group_plan *plan, const region_plan *part,
                             const LLVMValueRef *first_item);
