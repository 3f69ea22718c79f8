#pragma once

#include "isa/sets.h"

// Indices into architecture_aarch64.sets.
enum {
    SET_NEON,
    SET_SVE128,
    SET_SVE256,
    SET_SVE512,
};
