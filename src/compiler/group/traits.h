// What decides how many vectors of a region should run together, and whether lanes could wait for
// each other.
#pragma once

#include "compiler/shape/shape.h"

typedef struct region_traits {
    unsigned instructions;   // that each part repeats
    const cfg_loop *hottest; // NULL if the code outside all loops takes most time
    // Of that code: the time for which the CPU
    // would wait for results, over the time that it takes to issue them.
    double latency_ratio;
    unsigned carried_registers; // that each part takes from one iteration of that loop to the next
    unsigned loop_registers;    // that each part would keep through its busiest loop
    unsigned divergent_branches;
    bool has_divergent_loop;
    bool has_loop;
    bool transposes;       // some access is contiguous across rows but not across lanes
    bool rows_share_loads; // in a loop, or many
    bool tests_each_row;   // for an assumption or for the step of a ramp, however long the row is

    bool waits_in_loop;        // a loop may spin until another item acts
    bool spins_on_one_address; // and all lanes then poll the same place, as for a lock
} region_traits;

region_traits traits_of(const shapes *known, unsigned width);
