// Gives a harmless meaning to the places from which a program says that it cannot go on. As machine
// code they would raise a signal in the host, or run on into other code.
#pragma once

#include "compiler/frontend/job.h"

// A call of TRAPS_DEVICE_ASSERT becomes one of TRAPS_ASSERTION.
//
// `__builtin_trap` becomes a call of TRAPS_FUNCTION. `__builtin_unreachable`, the end of a
// `noreturn` function and a missing `return` leave their function, with a result of zero.
void dead_ends_remove(compiler_job *job, LLVMModuleRef module);
