// Programs use an empty `asm` statement to steer the optimiser. It needs no assembler.
#pragma once

#include "compiler/frontend/job.h"

// Whether the text holds nothing but comments and instructions that do nothing.
bool assembly_is_empty(compiler_job *job, byte_span text);

// Replaces each such statement by its effect: an output keeps the value of the input that is tied
// to it, and memory that it may change is read again afterwards.
void assembly_remove_empty(compiler_job *job, LLVMModuleRef module);
