#include "isa/x86_64/sets.h"

#include "base/numbers.h"

static const cpu_costs recent_core = {
    .scalar_operation = 0.35,
    .scalar_access = 0.5,
    .vector_operation = 0.45,
    .vector_access = 0.7,
    .gathered_lane = 1.3,
    .scattered_lane = 2,
    .serial_lane = 1,
    .division = 4,
    .locked_update = 8,
    .opaque_call = 30,
    .uncertain_branch = 1.5,
    .multiplication = 0.5,
    .other_operation = 0.3,
    .slow_operation = 4,
    .any_operation = 0.35,
    .load = 0.5,
    .store = 1,
    .dispatch = 0.2,
    .simple_latency = 1,
    .real_latency = 4,
    .slow_latency = 13,
};

#define SET(text, llvm_model, suffix, bytes, registers)                          \
    .name = (text), .architecture = &architecture_x86_64, .model = (llvm_model), \
    .sleef_suffix = (suffix), .sleef_bytes = (bytes), .vector_bytes = (bytes),   \
    .vector_registers = (registers), .costs = &recent_core

static const instruction_set sets[] = {
    [SET_SSE2] = {SET("sse2", "x86-64", "sse2", 16, 16)},
    [SET_AVX] = {SET("avx", "sandybridge", "avx", 32, 16), .has_masked_memory = true},
    [SET_AVX2] =
        {
            SET("avx2", "x86-64-v3", "avx2", 32, 16),
            .has_fma = true,
            .has_masked_memory = true,
            .has_gather = true,
            .tuning = "+fast-gather",
            .has_variable_permute = true,
            .rough_rsqrt = "llvm.x86.avx.rsqrt.ps.256",
        },
    [SET_AVX512] =
        {
            SET("avx512", "x86-64-v4", "avx512f", 64, 32),
            .has_fma = true,
            .has_masked_memory = true,
            .has_predicates = true,
            .has_mask_registers = true,
            .has_wide_shuffles = true,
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
    .largest_page_bytes = 4 << 10,
    .sets = sets,
    .set_count = COUNT_OF(sets),
};
