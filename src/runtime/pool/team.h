// A run of workers. Worker i stands for compute unit i.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct team {
    uint16_t first, size;
    bool confined; // its work runs only on its members, each bound to its own CPU
} team;

static inline bool team_has(team workers, unsigned unit)
{
    return unit - workers.first < workers.size;
}
