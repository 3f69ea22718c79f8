// Runs the IR that the vectoriser emits for a graph, which is far quicker than compiling it.
//
// It knows integers of up to 32 bits and vectors of up to ITEM_COUNT of them. It tracks poison as
// LLVM defines it, and so finds what an optimiser would be free to break. A pointer is a byte
// offset into the memory image.
#pragma once

#include "lineariser/function.h"

typedef struct program program;

// Ends the process at an instruction that it does not know.
program *interpreter_load(const ir_unit *ir, LLVMValueRef function, const uint32_t *arguments);
// Returns NULL, or what the program did that it must not.
const char *interpreter_run(const program *code, memory_image *memory);
