// Moves one part of a group of fields between memory and vectors.
#pragma once

#include "compiler/simd/access.h"
#include "compiler/simd/emitter.h"

typedef struct transfer {
    emitter *out;
    const field_group *group;
    bool stores;
    LLVMTypeRef element; // all fields are cast to this
    int64_t size;
    LLVMValueRef mask;               // NULL if all lanes are active
    LLVMValueRef fields[MAX_FIELDS]; // what is to be stored, or what was loaded
} transfer;

// For records that lie side by side, `stride` bytes apart. `first` is the address of lane 0's
// first field. Defined in dense.c.
void transfer_dense(transfer *move, LLVMValueRef first, int64_t stride);

// For records that lie anywhere. The addresses are those of the first fields. Defined in sparse.c.
void transfer_sparse(transfer *move, const lane_addresses *addresses);

// Defined in memory.c: these give the new instruction what is known about the original.
LLVMValueRef transfer_load(const transfer *move, LLVMTypeRef type, LLVMValueRef pointer);
LLVMValueRef transfer_store(const transfer *move, LLVMValueRef value, LLVMValueRef pointer);
void transfer_prefetch(const transfer *move, LLVMValueRef pointer, int64_t bytes_ahead);
// Calls llvm.masked.`operation`. `value` is what a store writes, or poison of a load's type.
LLVMValueRef transfer_masked(const transfer *move, const char *operation, LLVMValueRef value,
                             LLVMValueRef pointer, LLVMValueRef mask);
// Where the lanes' addresses are constants apart, needs no vector of them. From a short run of
// elements it loads the whole, and shuffles it.
bool transfer_pattern(transfer *move, const lane_addresses *addresses);

// endpoints.c: for a pointer with a likely stride, whether all the lanes of a row follow it. Also
// gives the address of the first. Only some pointers can be tested in this way.
bool endpoints_can_test(const emitter *out, LLVMValueRef pointer);
LLVMValueRef endpoints_test(emitter *out, LLVMValueRef pointer, unsigned row, LLVMValueRef *first);
