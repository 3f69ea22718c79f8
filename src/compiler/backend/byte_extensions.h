// Works round a fault in LLVM 22 with SVE of 256 bits. It extends eight bytes to 64-bit lanes by
// way of a NEON register, and aborts if they were last narrowed in one of SVE's.
#pragma once

#include "compiler/ir/ir.h"

void byte_extensions_isolate(ir_unit *ir);
