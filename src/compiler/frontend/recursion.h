// OpenCL C forbids recursion, but other compilers optimise before they look for it, and programs
// rely on that. The same goes for a call of an undefined function in code that is never reached.
#pragma once

#include "compiler/frontend/job.h"

// If kernels reach such calls and optimising removes them all, disposes of the module and returns
// an optimised one. Otherwise returns it unchanged, so that errors name the calls as they were
// written.
LLVMModuleRef recursion_remove(compiler_job *job, LLVMModuleRef module);
