// Makes code for the reference executor, as weft/reference.h describes it.
//
// Nothing is inlined, optimised, split or widened, so the result shares none of the other path's
// mistakes, and a debugger finds every function and variable of the source.
#pragma once

#include "compiler/backend/backend.h"
#include "compiler/ir/ir.h"

// Does for VARIANT_REFERENCE what backend_transform promises.
const char *reference_transform(const backend_job *job, ir_unit *ir);
