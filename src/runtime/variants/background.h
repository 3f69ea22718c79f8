// Threads that have code made while the host and the workers go on.
//
// Each only waits for a compiler process, starts when there is an errand and ends when there is
// none. A forked child starts with no errands, and never hears of its parent's.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum errand_urgency {
    // A running kernel has earned it. These take at most a quarter of the cores, or else one.
    ERRAND_EARNED,
    // It may never be needed. These wait until the program has launched nothing for a moment, and
    // then take all cores but one.
    ERRAND_SPECULATIVE,
    ERRAND_URGENCIES,
} errand_urgency;

typedef struct errand {
    void (*run)(struct errand *self); // may free the errand
    struct errand *next;
    uint64_t submitted;
} errand;

// Returns false, and will not run the errand, if the system would not start a thread.
bool background_submit(errand *self, errand_urgency urgency);

// Says that a launch kept the workers busy until this time.
void background_note_launch(uint64_t end);
