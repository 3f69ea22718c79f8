// How the checker of WEFT_CHECK=race keeps sets of bytes: a *word* is 64 aligned bytes of memory,
// and a mask has a bit for each of them.
#pragma once

#include "base/numbers.h"
#include "base/settings.h"

enum {
    WORD_BYTES = 64
};

// Unless so, nothing in this folder may be called.
static inline bool shadow_is_kept(void)
{
    return settings_get()->check == SETTINGS_CHECK_RACES;
}

// How many of the bytes lie in the first one's word.
static inline unsigned word_share(uintptr_t address, uint64_t bytes)
{
    return min_u64(bytes, WORD_BYTES - address % WORD_BYTES);
}

// Of one byte or more, all in one word.
static inline uint64_t word_mask(uintptr_t address, unsigned bytes)
{
    return UINT64_MAX >> -bytes % WORD_BYTES << address % WORD_BYTES;
}
