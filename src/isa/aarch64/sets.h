#pragma once

#include "isa/sets.h"

// Indices into architecture_aarch64.sets.
enum {
    SET_NEON,
};
