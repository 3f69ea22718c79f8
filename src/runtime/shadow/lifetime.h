// What the checker of WEFT_CHECK=race must hear of allocations. Without it these do nothing.
#pragma once

#include "runtime/shadow/history.h"
#include "runtime/shadow/unwritten.h"

// `is_tracked` if the host can write to the memory only through commands.
static inline void shadow_note_allocation(const void *start, size_t bytes, bool is_tracked)
{
    if (!shadow_is_kept())
        return;
    history_forget(start, bytes);
    if (is_tracked)
        unwritten_track(start, bytes);
}

// The host has filled the memory, without a command.
static inline void shadow_note_host_data(const void *start, size_t bytes)
{
    if (shadow_is_kept())
        unwritten_clear(start, bytes);
}

static inline void shadow_note_free(const void *start, size_t bytes, bool is_tracked)
{
    if (!shadow_is_kept())
        return;
    history_forget(start, bytes);
    if (is_tracked)
        unwritten_untrack(start, bytes);
}
