// Builds the kernel's entry point: a loop over groups, each of which runs the regions in turn.
#pragma once

#include "compiler/group/plan.h"

// Adds WEFT_ENTRY_SYMBOL to the module, and returns it. Defined in entry.c.
LLVMValueRef group_build_entry(group_plan *plan);

// The scratch memory that the entry needs, as weft_info gives it.
void group_scratch_needs(const group_plan *plan, uint64_t *fixed, uint64_t *per_item);

// Builds the loops that run one region for all of a group's items. `arguments` are those of the
// region's function for the group's first item. Defined in loops.c.
void group_build_item_loops(group_plan *plan, const region_plan *part,
                            const LLVMValueRef *arguments);
