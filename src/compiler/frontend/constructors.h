// Gathers the constructors of a C++ program's program-scope objects.
#pragma once

#include "compiler/frontend/job.h"

// Makes one function, named as protocol/variables.h says, that runs them all in order, and returns
// it. Returns NULL if there are none. The back end treats it as a kernel, but applications never
// see it.
LLVMValueRef constructors_gather(compiler_job *job, LLVMModuleRef module);
