// What each architecture's folder does for host_cpu.c.
#pragma once

#include "isa/host_cpu.h"

enum {
    MAX_FEATURES = 48
};

typedef struct detected_cpu {
    const instruction_set *set;
    const char *model; // LLVM's name
    // All those that LLVM uses of its own accord or for a built-in, up to one without a name.
    struct detected_feature {
        const char *name; // LLVM's
        bool present;
    } features[MAX_FEATURES + 1];
} detected_cpu;

// `found` starts as zeros.
void detect_cpu(detected_cpu *found);
