// What decides the machine code for this CPU. Machines that share a home folder share a cache.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Compare or hash it as bytes.
typedef struct cpu_features {
    uint64_t words[16];
} cpu_features;

const cpu_features *features_get(void);
// Whether this CPU runs code for one of the values of WEFT_CPU.
bool features_include(const char *instruction_set);
