// Ends a launch in which a work-item has trapped: the runtime's half of weft/traps.h.
#pragma once

#include "weft/traps.h"

#include <stdatomic.h>
#include <stdbool.h>

// What the threads of one run of a launch share. It starts as all zero.
typedef struct trap_state {
    atomic_bool has_trapped;
    char *message; // about the first item to trap; NULL if there was no memory for it
} trap_state;

typedef void trap_body(const weft_launch *launch, const void *data);

// Calls `body`, unless an item has already trapped, with a copy of `launch` through which the
// kernel can leave it. On the reference executor a trap ends the run instead, and `body` returns.
void traps_run(trap_state *state, const weft_launch *launch, bool is_reference, trap_body *body,
               const void *data);

// What the launch fails with, or NULL. No work-item may still be running.
const char *traps_failure(const trap_state *state);
void traps_free(trap_state *state);
