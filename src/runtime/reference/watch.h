// The race checker (WEFT_CHECK=race), which watches one launch at a time on the reference executor.
//
// It takes the accesses of weft/races.h apart into pieces, and shows each to races.h, which knows
// what orders them, and to values.h, which knows what is unset. It also gathers the launch's
// footprint, by which queue/order.h compares it with other commands.
#pragma once

#include "runtime/reference/race_report.h"
#include "runtime/shadow/footprint.h"

// Whether the code reports its accesses.
bool watch_suits(const kernel_code *code);
// Returns false, and needs no watch_end, when memory runs out.
bool watch_begin(const watched_launch *launch);
// Prints what was found, and adds a footprint to the list. Returns NULL, or why the launch must
// fail.
const char *watch_end(footprint **list);
