// The code generators of this process. Making one takes longer than compiling a small kernel, so
// they are kept from one request to the next.
#pragma once

#include "compiler/ir/target.h"

// Arguments as for target_open, and NULL where it fails. Valid until a call names another CPU.
const target *targets_get(const char *name, bool quick);

// Does the work that the first kernel would otherwise wait for. It may run on a second thread while
// the front end is busy, once target_initialise has returned.
void targets_warm_up(const char *name);
