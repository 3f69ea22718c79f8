// The text of `weft compile --report`: what a plan makes of each source line, and why.
#pragma once

#include "compiler/group/plan.h"
#include "protocol/binary.h"

// The plan's instructions must still have their lines.
void report_plan(const group_plan *plan, const program_binary *binary, byte_buffer *output);
