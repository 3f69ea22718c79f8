// What debuggers and profilers need from a kernel's shared object.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Moves the body of WEFT_ENTRY_SYMBOL to a function named "kernel.NAME", for profiles and
// backtraces.
void debugging_name_entry(ir_unit *ir, const char *kernel);

// For the reference executor under -g: makes the debug information suit a debugger for CPUs, points
// it to the files of protocol/debug_sources.h, and adds the variables of WEFT_ID_SYMBOLS.
void debugging_prepare(ir_unit *ir, const program_binary *binary, const char *source_folder);
