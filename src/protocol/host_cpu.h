// The instruction sets that Weft generates code for, and the one place that examines the CPU.
//
// The driver does so in the host, and both sends the description to the compiler and puts it in the
// cache's keys. The compiler may see another CPU, since an emulator does not follow it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// From the oldest to the newest of each architecture.
typedef enum target_isa {
    TARGET_SSE2,
    TARGET_AVX,
    TARGET_AVX2, // with FMA and F16C
    TARGET_AVX512,
    TARGET_NEON,
} target_isa;

typedef struct instruction_set {
    const char *name; // a value of WEFT_CPU
    target_isa isa;
    const char *model; // LLVM's name for a CPU that has no more than this set
    unsigned vector_bytes, vector_registers;
} instruction_set;

// Returns NULL if the first `length` bytes of `name` are no set's name.
const instruction_set *instruction_set_find(const char *name, size_t length);

typedef struct host_cpu {
    const instruction_set *set; // the newest that it has
    // Three words: that set's name, LLVM's name for the CPU to tune for, and LLVM's features. They
    // switch off whatever that CPU has and this one lacks. Equal descriptions give equal code.
    char description[512];
} host_cpu;

const host_cpu *host_cpu_get(void);
// Whether this CPU runs code for the set of this name.
bool host_cpu_runs(const char *name);
