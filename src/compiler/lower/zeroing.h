// cl_khr_initialize_memory: local and private memory that starts as zeros.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/signature.h"

// Does what OPTION_ZERO_LOCAL and OPTION_ZERO_PRIVATE among `flags` ask for. The module holds one
// kernel as the front end left it, without the library.
void lower_zeroing(ir_unit *ir, const kernel_signature *kernel, uint32_t flags);
