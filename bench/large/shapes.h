// Kernels of the kinds that code generators write, at any size.
#pragma once

#include <stdint.h>
#include <stdio.h>

enum {
    GROUP_SIZE = 64,
    SPECIES = 64,
    WORD_COUNT = 65536,
};

// A shape writes the body of this kernel, which must leave its result in `x`:
//
//     kernel void large(global double *out, global const uint *in, global const double *y, int n)
//
// `i` is the item's id and `n` their number. `in` holds WORD_COUNT words, and `y` SPECIES rows of
// `n` values near 1.
typedef struct generator {
    FILE *source; // NULL if only the result is wanted
    uint32_t seed;
    const uint32_t *in;
    const double *y;
    uint32_t i, n;
} generator;

typedef struct shape {
    const char *name;
    unsigned steps; // at a scale of 1
    // Writes the steps and follows them, so it returns what item `i` must compute.
    double (*generate)(generator *g, unsigned steps);
} shape;

// Ends with an empty shape.
extern const shape shapes[];
