// The instruction sets that Weft generates code for. The rest of Weft asks what a set can do, and
// never which one it is.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct architecture {
    const char *triple;
    // Assembly that jumps to the address stored at a label. A format whose one argument is that.
    const char *jump_through;
    const struct instruction_set *sets; // from the oldest to the newest
    size_t set_count;
} architecture;

extern const architecture architecture_x86_64, architecture_aarch64;

typedef struct instruction_set {
    const char *name; // a value of WEFT_CPU
    const architecture *architecture;
    const char *model;        // LLVM's name for a CPU that has no more than this set
    const char *sleef_suffix; // of SLEEF's entry points
    unsigned sleef_bytes;     // the length of their vectors
    unsigned vector_bytes, vector_registers;
    bool has_fma;
    bool has_masked_memory;  // masked loads and stores of 32- and 64-bit elements
    bool has_mask_registers; // masks cost nothing, for elements of any size
    bool has_fast_gather;
    bool has_variable_permute;      // across a whole register
    bool has_exponent_instructions; // AVX-512's, which take exponents apart and apply them
    const char *slow_gather_model;  // the start of the names of models that are an exception
    // Names and values, in turn, of the attributes that let a function use the whole vectors.
    const char *attributes[4];
} instruction_set;

// Returns NULL if the first `length` bytes of `name` are no set's name.
const instruction_set *instruction_set_find(const char *name, size_t length);
