// The instruction sets that Weft generates code for. The rest of Weft asks what a set can do, and
// never which one it is.
#pragma once

#include "isa/costs.h"

#include <stdbool.h>
#include <stddef.h>

// A design that is known by name, because its features do not tell it from others.
typedef struct cpu_core {
    const char *model; // LLVM's name
    const char *title;
    const struct instruction_set *set; // unless the system withholds some of it
    unsigned id;
} cpu_core;

typedef struct architecture {
    const char *triple;
    // Assembly that jumps to the address stored at a label. A format whose one argument is that.
    const char *jump_through;
    unsigned largest_page_bytes;
    bool reorders_memory;               // other CPUs may see one's loads and stores in any order
    const struct instruction_set *sets; // from the oldest to the newest
    size_t set_count;
    const cpu_core *cores;
    size_t core_count;
} architecture;

extern const architecture architecture_x86_64, architecture_aarch64;

typedef struct instruction_set {
    const char *name; // a value of WEFT_CPU
    const architecture *architecture;
    const char *model;    // LLVM's name for a CPU that has no more than this set
    const char *features; // LLVM's, that this set adds to that model; may be NULL
    const char *tuning;   // further ones, that hold for every model; may be NULL
    const cpu_costs *costs;
    const char *sleef_suffix; // of SLEEF's entry points
    unsigned sleef_bytes;     // the length of their vectors
    unsigned vector_bytes, vector_registers;
    // For SVE, the length in units of 128 bits. Code for one length runs at no other.
    unsigned vscale;
    bool has_fma;
    bool has_masked_memory;  // masked loads and stores of 32- and 64-bit elements
    bool has_predicates;     // masks cost nothing in accesses of any size, gathers and scatters
    bool has_mask_registers; // and LLVM keeps a vector of bits in one, wherever it goes
    bool has_gather; // of 32- and 64-bit elements, which beats a load for each lane under a mask
    bool has_fast_gather;           // which does so without one too
    bool has_variable_permute;      // across a whole register
    bool has_exponent_instructions; // AVX-512's, which take exponents apart and apply them
    bool has_wide_shuffles;  // which cost no more across the halves of a register than within them
    bool has_minimum_number; // and maximumNumber, of IEEE 754
    const char *rough_rsqrt; // an intrinsic that gives 12 bits for a vector of floats, if it pays
    const char *slow_gather_model; // the start of the names of models that are an exception
    // Names and values, in turn, of the attributes that let a function use the whole vectors.
    const char *attributes[4];
} instruction_set;

// Returns NULL if the first `length` bytes of `name` are no set's name.
const instruction_set *instruction_set_find(const char *name, size_t length);
// Returns NULL if no core has this name of LLVM's.
const cpu_core *cpu_core_find(const char *model);
