// Seeded random numbers (SplitMix64), the same on every machine.
#pragma once

#include "base/numbers.h"

typedef struct random_state {
    uint64_t counter;
} random_state;

static inline uint64_t random_bits(random_state *random)
{
    uint64_t bits = random->counter += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

// Each purpose gets its own numbers from a seed.
static inline random_state random_stream(uint64_t seed, uint64_t purpose)
{
    random_state random = {seed * 16 + purpose};
    return (random_state){random_bits(&random)};
}

static inline unsigned random_below(random_state *random, unsigned limit)
{
    return random_bits(random) % limit;
}

static inline bool random_percent(random_state *random, unsigned percent)
{
    return random_below(random, 100) < percent;
}

#define RANDOM_ITEM(random, array) ((array)[random_below(random, COUNT_OF(array))])
