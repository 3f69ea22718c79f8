#include "isa/x86_64/sets.h"

#include "base/numbers.h"

#define SET(text, llvm_model, suffix, bytes, registers)                          \
    .name = (text), .architecture = &architecture_x86_64, .model = (llvm_model), \
    .sleef_suffix = (suffix), .sleef_bytes = (bytes), .vector_bytes = (bytes),   \
    .vector_registers = (registers)

static const instruction_set sets[] = {
    [SET_SSE2] = {SET("sse2", "x86-64", "sse2", 16, 16)},
    [SET_AVX] = {SET("avx", "sandybridge", "avx", 32, 16), .has_masked_memory = true},
    [SET_AVX2] =
        {
            SET("avx2", "x86-64-v3", "avx2", 32, 16),
            .has_fma = true,
            .has_masked_memory = true,
            .has_variable_permute = true,
        },
    [SET_AVX512] =
        {
            SET("avx512", "x86-64-v4", "avx512f", 64, 32),
            .has_fma = true,
            .has_masked_memory = true,
            .has_mask_registers = true,
            .has_fast_gather = true,
            .has_variable_permute = true,
            .has_exponent_instructions = true,
            .slow_gather_model = "znver5",
            .attributes = {"prefer-vector-width", "512", "min-legal-vector-width", "512"},
        },
};

const architecture architecture_x86_64 = {
    .triple = "x86_64-unknown-linux-gnu",
    .jump_through = "jmp *%s(%%rip)\n",
    .sets = sets,
    .set_count = COUNT_OF(sets),
};
