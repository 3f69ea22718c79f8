// The CPU that code is generated for.
#pragma once

#include "isa/host_cpu.h"

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

typedef struct target {
    LLVMTargetMachineRef machine;
    char *triple, *name, *features;
    const instruction_set *set;
    unsigned vector_bytes, vector_registers;
    bool has_fast_gather; // on this model
} target;

// Registers LLVM's back ends. target_open does so too, but no other thread may be in LLVM
// meanwhile.
void target_initialise(void);

// `name` is that of an instruction set or a core, or a host's description (isa/host_cpu.h), or else
// NULL or empty for this process's CPU. Returns false for anything else. A `quick` target generates
// poor code, fast.
bool target_open(target *cpu, const char *name, bool quick);
void target_close(target *cpu);

// Gives a module from the front end this CPU's triple, data layout and calling conventions.
void target_adopt_module(const target *cpu, LLVMModuleRef module);
// Lets a function that the compiler made use, and pass, this CPU's widest vectors.
void target_adopt_function(const target *cpu, LLVMValueRef function);
