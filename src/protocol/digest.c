#include "protocol/digest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

digest digest_of(byte_span data)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(data.data, data.size));
    digest result;
    memcpy(result.bytes, canonical.digest, sizeof result.bytes);
    return result;
}

digest digest_extend(digest earlier, byte_span data)
{
    digest pair[] = {earlier, digest_of(data)};
    return digest_of(SPAN_OF_OBJECT(pair));
}

bool digest_equals(digest left, digest right)
{
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}
