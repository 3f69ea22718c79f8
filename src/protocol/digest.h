// 128-bit hashes, for checksums and cache keys. They detect accidents, not forgeries.
#pragma once

#include "base/bytes.h"

typedef struct digest {
    unsigned char bytes[16];
} digest;

digest digest_of(byte_span data);
// The digest of whatever gave `earlier`, followed by `data`.
digest digest_extend(digest earlier, byte_span data);
bool digest_equals(digest left, digest right);
