// What can be gained from knowing every access to a buffer, when no other argument overlaps it.
#pragma once

#include "compiler/lower/item.h"

// Whether the kernel loads or makes up a global pointer. That may point anywhere in shared memory,
// so what the variant says of the buffers then says nothing of all that the kernel touches.
bool buffers_are_bypassed(const item *work);

// Finds all accesses to a buffer argument. False if others might reach its memory in another way.
bool buffers_find_accesses(const item *work, unsigned argument, ir_values *accesses);

// Tags the stores to buffers that the kernel never reads, in a launch too large for the caches.
#define BUFFERS_STREAMING_TAG "weft.streaming"
void buffers_mark_streams(item *work);
