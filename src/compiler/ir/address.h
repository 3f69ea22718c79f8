// Pointers as sums: base + offset + the scaled indices.
#pragma once

#include "compiler/ir/ir.h"

typedef struct address_term {
    LLVMValueRef index; // sign-extended to 64 bits, as by getelementptr
    int64_t scale;
    bool in_bounds; // the step that this term belongs to stays within its object
} address_term;

typedef struct address {
    LLVMValueRef base;
    int64_t offset;
    VECTOR(address_term) terms;
} address;

// Whether `value` is a getelementptr, as an instruction or as a constant.
bool address_is_step(LLVMValueRef value);
// Whether `value` is an addrspacecast, as an instruction or as a constant.
bool address_is_cast(LLVMValueRef value);

// The sum that one getelementptr makes.
address address_of_step(const ir_unit *ir, LLVMValueRef step);
// The sum that a whole chain of steps and casts makes. The base may be in another address space.
address address_of(const ir_unit *ir, LLVMValueRef pointer);

// Appends `root` and all that is computed from it to `pointers`, and the memory accesses at those
// addresses to `accesses`. False if one has any other use, or may be a pointer of another origin.
bool address_find_accesses(const ir_unit *ir, LLVMValueRef root, ir_values *pointers,
                           ir_values *accesses);
