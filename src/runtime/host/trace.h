// WEFT_TRACE: a timeline in Chrome's trace format, which Perfetto opens.
//
// The file is valid JSON after every write, so a crash loses only the last moments.
#pragma once

#include "base/settings.h"

#include <stdbool.h>

static inline bool trace_enabled(void)
{
    return settings_get()->trace;
}

// The start of a span, or zero if there is no trace.
uint64_t trace_begin(void);

// These end a span, and do nothing if `start` is zero. `name` may contain any bytes.
void trace_on_thread(const char *category, const char *name, uint64_t start);
// Spans that overlap, as those of an out-of-order queue do, need a track each.
void trace_on_queue(unsigned queue, bool may_overlap, const char *name, uint64_t start);

// Names a queue's track.
void trace_new_queue(unsigned queue);
