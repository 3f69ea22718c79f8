// The runtime's half of privatised reductions: see weft/windows.h.
#pragma once

#include "weft/launch.h"

// A thread calls these before and after any number of calls of the entry point with this `local`.
void windows_open(const weft_info *info, const weft_launch *launch, void *local);
// Applies what has gathered to the memory, and touches no element that had no update.
void windows_merge(const weft_info *info, const weft_launch *launch, void *local);
