// Takes program-scope variables out of an executable's module. Each kernel becomes a shared object
// of its own, which other programs may load too, so none of them can hold the program's state.
#pragma once

#include "compiler/frontend/job.h"
#include "protocol/variables.h"

// Metadata of a variable that the host may read and write: the name that it does so by. Program
// binaries hold it.
#define VARIABLES_HOST_NAME "weft.host_name"

// Lays the variables out in one block, which lives in the job's arena, and makes the code address
// them there. Constants that point to them or that they point to move as well. Reports to the job's
// log if the variables are too large.
variable_block variables_extract(compiler_job *job, LLVMModuleRef module);
