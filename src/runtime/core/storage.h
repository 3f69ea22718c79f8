// Zeroed storage for buffers, images and shared allocations. pages_free gives it back.
#pragma once

#include "runtime/host/pages.h"
#include "runtime/pool/team.h"

// As pages_allocate, but may recycle a released block, which the team then clears.
bool storage_allocate(pages *block, size_t bytes, size_t alignment, team workers);
