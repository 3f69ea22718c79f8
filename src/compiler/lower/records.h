// Turns `local` arrays of structs into an array for each field, so that a loop over the records can
// load and store whole vectors.
#pragma once

#include "compiler/ir/ir.h"

// Leaves alone an array whose layout the kernel could notice. Runs before lower_locals.
void records_split_local_arrays(ir_unit *ir);
