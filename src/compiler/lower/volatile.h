// Makes volatile accesses plain wherever nobody can tell.
//
// They stay volatile in a kernel that polls the same kind of memory, since they may be what it
// waits for, and in global memory that the host may be watching.
#pragma once

#include "compiler/lower/item.h"

// Nothing but its own item sees private memory. Runs after floating_point_settle, so that a
// volatile variable has stopped contraction by then. Returns whether anything changed.
bool volatile_drop_private(const ir_unit *ir);

// Runs after polling_mark. It leaves the accesses by which items may exchange values without a
// barrier, as the last steps of a GPU's reduction do: LLVM must not merge or move those.
void volatile_drop_shared(const item *work);

// Once the scalar code is final, these can use vectors too. Lanes still take each step together.
void volatile_drop_lockstep(const item *work);
