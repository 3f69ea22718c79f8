// Privatised reductions: atomic updates with an associative operation, to memory that the kernel
// does nothing else with, as in a histogram.
//
// Nothing in the launch can tell when such updates land. So each thread applies them without
// locks to a private window onto that memory (weft/windows.h), which the runtime merges after a run
// of groups. An update that misses the window goes to the memory itself, which is always right.
#pragma once

#include "compiler/lower/effects.h"
#include "weft/launch.h"

// Finds the reductions and reserves their windows. Until they are expanded, their updates are
// atomics of a single thread, and are planned and vectorised as such.
void privatisation_choose(item *work, const effects *found);

// Whether the access is such an update.
bool privatisation_applies(const ir_unit *ir, LLVMValueRef access);

// Builds the address of such an update's weft_window.
LLVMValueRef privatisation_window(ir_unit *ir, LLVMValueRef access, LLVMValueRef launch,
                                  LLVMValueRef local);

void privatisation_describe(const item *work, weft_info *info);

// Builds the updates' code, once the entry point is complete.
void privatisation_expand(const item *work, LLVMValueRef entry);
