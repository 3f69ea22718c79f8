#include "isa/aarch64/sets.h"

#include "base/numbers.h"

// The ports and latencies are those of LLVM's scheduling models, as llvm-mca prints them. The costs
// in mixed code add the margins that were measured on x86. None of this was timed on Arm hardware.
#define COMMON_COSTS                                                               \
    .division = 6, .locked_update = 8, .opaque_call = 30, .uncertain_branch = 1.5, \
    .simple_latency = 2, .real_latency = 4, .slow_latency = 10

// Two vector pipes, two loads and three integer operations in a cycle.
static const cpu_costs neoverse_n1 = {
    COMMON_COSTS,          .scalar_operation = 0.45,
    .scalar_access = 0.6,  .vector_operation = 0.6,
    .vector_access = 0.8,  .gathered_lane = 1.5,
    .scattered_lane = 2,   .serial_lane = 1.5,
    .multiplication = 0.5, .other_operation = 0.5,
    .slow_operation = 7,   .any_operation = 0.5,
    .load = 0.5,           .store = 1,
    .dispatch = 0.33,
};

// Four pipes of 128 bits, which work in pairs on SVE's vectors.
static const cpu_costs neoverse_v1 = {
    COMMON_COSTS,          .scalar_operation = 0.3,
    .scalar_access = 0.45, .vector_operation = 0.6,
    .vector_access = 0.7,  .gathered_lane = 0.6,
    .scattered_lane = 1,   .serial_lane = 1.5,
    .multiplication = 0.5, .other_operation = 0.5,
    .slow_operation = 7,   .any_operation = 0.5,
    .load = 0.5,           .store = 0.5,
    .dispatch = 0.125,
};

// Four pipes of 128 bits.
static const cpu_costs neoverse_v2 = {
    COMMON_COSTS,           .scalar_operation = 0.27,
    .scalar_access = 0.45,  .vector_operation = 0.35,
    .vector_access = 0.5,   .gathered_lane = 0.7,
    .scattered_lane = 1,    .serial_lane = 1.5,
    .multiplication = 0.25, .other_operation = 0.25,
    .slow_operation = 5,    .any_operation = 0.27,
    .load = 0.33,           .store = 0.5,
    .dispatch = 0.17,
};

#define SET(text, bytes, core)                                                                     \
    .name = (text), .architecture = &architecture_aarch64, .model = "generic", .costs = &(core),   \
    .sleef_suffix = "advsimd", .sleef_bytes = 16, .vector_bytes = (bytes), .vector_registers = 32, \
    .has_fma = true, .has_minimum_number = true
#define SVE_SET(text, bytes, core)                                                                 \
    SET(text, bytes, core), .features = "+sve", .vscale = (bytes) / 16, .has_masked_memory = true, \
        .has_predicates = true, .has_fast_gather = true, .has_wide_shuffles = true

static const instruction_set sets[] = {
    [SET_NEON] = {SET("aarch64", 16, neoverse_n1)},
    [SET_SVE128] = {SVE_SET("sve128", 16, neoverse_v2)},
    [SET_SVE256] = {SVE_SET("sve256", 32, neoverse_v1)},
    [SET_SVE512] = {SVE_SET("sve512", 64, neoverse_v1)},
};

#define CORE(model, title, maker, part, set) {(model), (title), &sets[set], (maker) << 12 | (part)}

// Their ids are the implementer and the part number in MIDR_EL1.
static const cpu_core cores[] = {
    CORE("neoverse-n1", "Arm Neoverse N1", 0x41, 0xd0c, SET_NEON),
    CORE("neoverse-n2", "Arm Neoverse N2", 0x41, 0xd49, SET_SVE128),
    CORE("neoverse-n3", "Arm Neoverse N3", 0x41, 0xd8e, SET_SVE128),
    CORE("neoverse-v1", "Arm Neoverse V1", 0x41, 0xd40, SET_SVE256),
    CORE("neoverse-v2", "Arm Neoverse V2", 0x41, 0xd4f, SET_SVE128),
    CORE("neoverse-v3", "Arm Neoverse V3", 0x41, 0xd84, SET_SVE128),
    CORE("neoverse-v3ae", "Arm Neoverse V3AE", 0x41, 0xd83, SET_SVE128),
    CORE("cortex-a53", "Arm Cortex-A53", 0x41, 0xd03, SET_NEON),
    CORE("cortex-a55", "Arm Cortex-A55", 0x41, 0xd05, SET_NEON),
    CORE("cortex-a57", "Arm Cortex-A57", 0x41, 0xd07, SET_NEON),
    CORE("cortex-a72", "Arm Cortex-A72", 0x41, 0xd08, SET_NEON),
    CORE("cortex-a73", "Arm Cortex-A73", 0x41, 0xd09, SET_NEON),
    CORE("cortex-a76", "Arm Cortex-A76", 0x41, 0xd0b, SET_NEON),
    CORE("cortex-a78", "Arm Cortex-A78", 0x41, 0xd41, SET_NEON),
    CORE("cortex-a78ae", "Arm Cortex-A78AE", 0x41, 0xd42, SET_NEON),
    CORE("cortex-a520", "Arm Cortex-A520", 0x41, 0xd80, SET_SVE128),
    CORE("cortex-a720", "Arm Cortex-A720", 0x41, 0xd81, SET_SVE128),
    CORE("cortex-a725", "Arm Cortex-A725", 0x41, 0xd87, SET_SVE128),
    CORE("cortex-x925", "Arm Cortex-X925", 0x41, 0xd85, SET_SVE128),
    CORE("thunderx2t99", "Marvell ThunderX2", 0x43, 0x0af, SET_NEON),
    CORE("a64fx", "Fujitsu A64FX", 0x46, 0x001, SET_SVE512),
    CORE("tsv110", "HiSilicon Kunpeng 920", 0x48, 0xd01, SET_NEON),
    CORE("olympus", "NVIDIA Olympus", 0x4e, 0x010, SET_SVE128),
    CORE("oryon-1", "Qualcomm Oryon", 0x51, 0x001, SET_NEON),
    CORE("apple-m1", "Apple M1", 0x61, 0x022, SET_NEON),
    CORE("apple-m1", "Apple M1", 0x61, 0x023, SET_NEON),
    CORE("apple-m1", "Apple M1 Pro", 0x61, 0x024, SET_NEON),
    CORE("apple-m1", "Apple M1 Pro", 0x61, 0x025, SET_NEON),
    CORE("apple-m1", "Apple M1 Max", 0x61, 0x028, SET_NEON),
    CORE("apple-m1", "Apple M1 Max", 0x61, 0x029, SET_NEON),
    CORE("apple-m2", "Apple M2", 0x61, 0x032, SET_NEON),
    CORE("apple-m2", "Apple M2", 0x61, 0x033, SET_NEON),
    CORE("apple-m2", "Apple M2 Pro", 0x61, 0x034, SET_NEON),
    CORE("apple-m2", "Apple M2 Pro", 0x61, 0x035, SET_NEON),
    CORE("apple-m2", "Apple M2 Max", 0x61, 0x038, SET_NEON),
    CORE("apple-m2", "Apple M2 Max", 0x61, 0x039, SET_NEON),
    CORE("neoverse-n2", "Microsoft Cobalt 100", 0x6d, 0xd49, SET_SVE128),
    CORE("ampere1", "AmpereOne", 0xc0, 0xac3, SET_NEON),
    CORE("ampere1a", "AmpereOne", 0xc0, 0xac4, SET_NEON),
    CORE("ampere1b", "AmpereOne", 0xc0, 0xac5, SET_NEON),
};

const architecture architecture_aarch64 = {
    .triple = "aarch64-unknown-linux-gnu",
    .jump_through = "adrp x16, %1$s\nldr x16, [x16, :lo12:%1$s]\nbr x16\n",
    .largest_page_bytes = 64 << 10,
    .reorders_memory = true,
    .sets = sets,
    .set_count = COUNT_OF(sets),
    .cores = cores,
    .core_count = COUNT_OF(cores),
};
