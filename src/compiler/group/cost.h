// Estimates, in cycles for each item, of what a region costs in each way of running it.
//
// They only have to rank the choices. A loop of unknown length counts as LOOP_WEIGHT iterations.
#pragma once

#include "compiler/shape/shape.h"

enum {
    LOOP_WEIGHT = 16
};

typedef struct vector_cost {
    double cycles;
    double sparse_cycles; // the share of gathers and scatters
    double serial_cycles; // the share of what lanes do in turn
} vector_cost;

// `known` says which branches depend on the item, and so are hard to predict.
double cost_of_scalar(const ir_unit *ir, const cfg *graph, const shapes *known);
vector_cost cost_of_vector(const shapes *known, unsigned width);
// Whether lanes run the instruction one after another. It must not be an access that widens.
bool cost_takes_turns(const shapes *known, LLVMValueRef instruction);

// What decides how many vectors should run together.
typedef struct region_traits {
    unsigned instructions;   // that each part repeats
    double latency_ratio;    // the longest chain's latency over the time it takes to issue all
    unsigned loop_registers; // that each part keeps through its busiest loop
    unsigned divergent_branches;
    bool has_divergent_loop;
    bool has_loop;
    bool transposes;       // some access is contiguous across rows but not across lanes
    bool rows_share_loads; // in a loop, or many

    bool waits_in_loop;        // a loop may spin until another item acts
    bool spins_on_one_address; // and all lanes then poll the same place, as for a lock
} region_traits;

region_traits cost_traits(const shapes *known, unsigned width);
