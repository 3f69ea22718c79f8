#include "isa/aarch64/sets.h"

#include "base/numbers.h"

#define SET(text, bytes)                                                                           \
    .name = (text), .architecture = &architecture_aarch64, .model = "generic",                     \
    .sleef_suffix = "advsimd", .sleef_bytes = 16, .vector_bytes = (bytes), .vector_registers = 32, \
    .has_fma = true

static const instruction_set sets[] = {
    [SET_NEON] = {SET("aarch64", 16)},
};

const architecture architecture_aarch64 = {
    .triple = "aarch64-unknown-linux-gnu",
    .jump_through = "adrp x16, %1$s\nldr x16, [x16, :lo12:%1$s]\nbr x16\n",
    .sets = sets,
    .set_count = COUNT_OF(sets),
};
