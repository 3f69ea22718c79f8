// The blocks that kernels enqueue. Each is a kernel that no application can name.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

// A block's kernel is the only kind whose first parameter is a generic pointer.
bool blocks_is_block(LLVMValueRef kernel);

// Replaces the function's address by a number wherever it is not being called. Code is generated
// for one kernel at a time, so none can hold the address of another.
void blocks_replace_address(LLVMValueRef function, uint32_t number);
