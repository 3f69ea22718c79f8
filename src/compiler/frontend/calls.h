// Follows the calls of each kernel, to find what it needs and what would keep it from running.
#pragma once

#include "compiler/frontend/job.h"
#include "protocol/signature.h"

typedef struct call_graph call_graph;

// Whether neither the program nor Weft defines the function.
bool calls_is_undefined(LLVMValueRef function);

// The graph lives in the job's arena.
call_graph *calls_open(compiler_job *job, LLVMModuleRef module);

// Adds the kernel's memory sizes and flags to its signature. Fails the job, once for each
// place, on recursion, on a call that matches no definition and on what operations.h refuses.
void calls_follow(call_graph *graph, LLVMValueRef kernel, kernel_signature *signature);
