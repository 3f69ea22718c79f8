// A set of workers. Worker i stands for compute unit i.
#pragma once

#include "runtime/host/machine.h"

#include <stdbool.h>

enum {
    TEAM_WORDS = MACHINE_MAX_UNITS / 64
};

typedef struct team {
    uint64_t members[TEAM_WORDS];
    unsigned size;
    bool confined; // its work runs only on its members, each bound to its own CPU
} team;

static inline bool team_has(const team *workers, unsigned unit)
{
    return workers->members[unit / 64] >> unit % 64 & 1;
}

static inline void team_add(team *workers, unsigned unit)
{
    workers->members[unit / 64] |= UINT64_C(1) << unit % 64;
    workers->size++;
}

// How many members come before `unit`.
static inline unsigned team_rank(const team *workers, unsigned unit)
{
    uint64_t below = (UINT64_C(1) << unit % 64) - 1;
    unsigned rank = __builtin_popcountll(workers->members[unit / 64] & below);
    for (unsigned word = 0; word < unit / 64; word++)
        rank += __builtin_popcountll(workers->members[word]);
    return rank;
}
