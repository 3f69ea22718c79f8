// The inputs of a case, and what the function of function.h must make of them. The oracle walks the
// graph one item at a time, and never sees any IR.
#pragma once

#include "differential/random.h"
#include "lineariser/function.h"

// Two bits for each block: the side that it takes in a first trip of the loops around it, and in a
// second. From the third on it takes the way out, so only a block that jumps to itself never ends.
typedef unsigned decisions;

typedef struct item_path {
    decisions consulted;
    block_set visited;
    bool ends;
} item_path;

typedef struct input {
    decisions items[ITEM_COUNT];
} input;

typedef VECTOR(input) inputs;

typedef struct oracle {
    const graph *flow;
    decisions possible;
    item_path *paths; // by decisions
} oracle;

oracle oracle_create(arena *memory, const graph *flow);

// For all values of the uniform conditions, and each path that then ends: an input in which all
// items take that path, and one in which some take others.
inputs oracle_inputs(arena *memory, const oracle *judge, block_set divergent, random_state *random);

// The memory before and after the first `item_count` items have run.
void oracle_predict(const oracle *judge, const mix *kinds, const input *given, unsigned item_count,
                    memory_image *before, memory_image *after);
