// Loops that repeat a compare-and-swap, each time from the value that they last saw, until it
// succeeds. One fails only where another succeeds, so they are lock-free: none waits for an item.
#pragma once

#include "compiler/ir/cfg.h"

bool retry_loop_is_lock_free(ir_unit *ir, const cfg *graph, const cfg_loop *loop);

// Replaces those that only do what an atomicrmw can by that.
void retry_loops_simplify(ir_unit *ir, LLVMValueRef function);

// Lets atomic minima and maxima that need not order anything look first, and write only if they
// would change something. Runs after vectorisation.
void retry_loops_skip_idle_updates(ir_unit *ir);
