// Tells the runtime about the code that was made.
#pragma once

#include "compiler/group/plan.h"

// Adds WEFT_INFO_SYMBOL to the module.
void info_export(const group_plan *plan);
