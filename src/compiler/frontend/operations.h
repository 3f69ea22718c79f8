// Refuses what Clang accepts but no kernel can do, so that the build says so and no launch fails.
#pragma once

#include "compiler/frontend/job.h"

// These fail the job. The first returns false if it did.
bool operations_check_instruction(compiler_job *job, LLVMValueRef instruction);
void operations_check_intrinsic(compiler_job *job, LLVMValueRef call);

// Refuses assembly at file scope, and functions with the compiler's own names. Drops section
// attributes, which could make the dynamic loader run a program's data as code.
void operations_check_module(compiler_job *job, LLVMModuleRef module);
