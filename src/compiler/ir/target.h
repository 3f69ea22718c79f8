// The CPU that code is generated for. All that the compiler knows of instruction sets is here.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

typedef enum target_isa {
    TARGET_SSE2,
    TARGET_AVX,
    TARGET_AVX2, // with FMA and F16C
    TARGET_AVX512,
    TARGET_NEON,
} target_isa;

typedef struct target {
    LLVMTargetMachineRef machine;
    char *triple, *name, *features;
    target_isa isa;
    unsigned vector_bytes;
    unsigned vector_registers;
    bool has_fma;
    bool has_masked_memory;  // masked loads and stores of 32- and 64-bit elements
    bool has_mask_registers; // masks cost nothing, for elements of any size
    bool has_fast_gather;
} target;

// Registers LLVM's back ends. target_open does so too, but no other thread may be in LLVM
// meanwhile.
void target_initialise(void);

// `name` is NULL or empty for this machine's CPU, or else "sse2", "avx", "avx2", "avx512" or
// "aarch64". Returns false for any other name. A `quick` target generates poor code, fast.
bool target_open(target *cpu, const char *name, bool quick);
void target_close(target *cpu);

// Gives a module from the front end this CPU's triple, data layout and calling conventions.
void target_adopt_module(const target *cpu, LLVMModuleRef module);
// Lets a function that the compiler made use, and pass, this CPU's widest vectors.
void target_adopt_function(const target *cpu, LLVMValueRef function);
