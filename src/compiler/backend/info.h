// Tells the runtime about the code that was made.
#pragma once

#include "compiler/group/plan.h"
#include "weft/launch.h"

// Adds WEFT_INFO_SYMBOL to the module.
void info_export(const group_plan *plan);
// The same for a record that is already filled.
void info_add_symbol(const ir_unit *ir, const weft_info *info);
// Fills only the summary.
void info_summarise(const group_plan *plan, weft_info *info);
