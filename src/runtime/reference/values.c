#include "runtime/reference/values.h"

#include "runtime/output/origins.h"
#include "runtime/reference/races.h"
#include "runtime/shadow/unwritten.h"

#include <string.h>

enum {
    ORIGIN_BYTES = 4
};

// An origin of zero stands for the read that finds the bits unset.
typedef struct page_values {
    uint8_t unset[PAGE_BYTES];
    uint64_t owner; // of local memory: the group, plus one
    bool has_origins;
    weft_origin origins[PAGE_BYTES / ORIGIN_BYTES];
} page_values;

// The reference executor's lock guards this.
static struct block {
    unsigned depth;
    bool has_set_bytes;
    fault first_unset; // without an origin if there is none
} block;

static weft_origin origin_of_read(const char *address, weft_access access)
{
    return (weft_origin)access.site << WEFT_ORIGIN_SITE_SHIFT | (uintptr_t)address;
}

// Private and local memory

static page_values *renew(shadow_page *page, weft_access access)
{
    if (!page->values)
        page->values = shadow_allocate(sizeof *page->values);
    page_values *values = page->values;
    if (!values || access.space != WEFT_SPACE_LOCAL)
        return values;
    memset(values->unset, UINT8_MAX, sizeof values->unset);
    if (values->has_origins)
        memset(values->origins, 0, sizeof values->origins);
    values->has_origins = false;
    values->owner = races_actor.group + 1;
    return values;
}

static inline page_values *values_of(shadow_page *page, weft_access access)
{
    page_values *values = page->values;
    bool is_current =
        values && (access.space != WEFT_SPACE_LOCAL || values->owner == races_actor.group + 1);
    return is_current ? values : renew(page, access);
}

static inline bool are_all_set(const uint8_t *unset, unsigned bytes)
{
    uint32_t any = 0, four;
    unsigned i = 0;
    for (; i + sizeof four <= bytes; i += sizeof four) {
        memcpy(&four, unset + i, sizeof four);
        any |= four;
    }
    for (; i < bytes; i++)
        any |= unset[i];
    return !any;
}

static weft_origin load_own(const shadow_piece *piece, weft_access access, uint8_t *unset)
{
    const page_values *values = values_of(piece->page, access);
    if (!values || are_all_set(values->unset + piece->offset, piece->bytes))
        return 0;
    weft_origin origin = 0;
    for (unsigned i = piece->bytes; i-- > 0;) {
        unset[i] = values->unset[piece->offset + i];
        weft_origin own = values->origins[(piece->offset + i) / ORIGIN_BYTES];
        if (unset[i] && (own & WEFT_ORIGIN_COMPUTED) >= (origin & WEFT_ORIGIN_COMPUTED))
            origin = own ? own : origin_of_read(piece->address + i, access);
    }
    return origin;
}

static void store_own(const shadow_piece *piece, weft_access access, weft_origin origin,
                      const uint8_t *unset)
{
    page_values *values = values_of(piece->page, access);
    if (!values)
        return;
    if (!origin) {
        if (!are_all_set(values->unset + piece->offset, piece->bytes))
            memset(values->unset + piece->offset, 0, piece->bytes);
        return;
    }
    values->has_origins = true;
    memcpy(values->unset + piece->offset, unset, piece->bytes);
    for (unsigned i = 0; i < piece->bytes; i++)
        if (unset[i])
            values->origins[(piece->offset + i) / ORIGIN_BYTES] = origin;
}

// Global memory

static weft_origin load_global(const shadow_piece *piece, weft_access access, uint8_t *unset)
{
    uint64_t mask = values_unwritten(piece) >> piece->offset % WORD_BYTES;
    if (!mask)
        return 0;
    for (unsigned i = 0; i < piece->bytes; i++)
        unset[i] = mask >> i & 1 ? UINT8_MAX : 0;
    return origin_of_read(piece->address + __builtin_ctzll(mask), access);
}

static void store_unset(const shadow_piece *piece, weft_access access, weft_origin origin,
                        const uint8_t *unset)
{
    uint64_t mask = 0;
    for (unsigned i = 0; i < piece->bytes; i++)
        mask |= (uint64_t)(unset[i] != 0) << (piece->offset % WORD_BYTES + i);
    block.has_set_bytes |= mask != shadow_piece_mask(piece);
    if (!mask)
        return;
    fault found = {FAULT_UNSET, races_party(access.site, access.flags), .address = piece->address,
                   .sink = WEFT_SINK_STORE, .origin = origin};
    // What is reported counts as written, so that one fault makes one report.
    if (origin & WEFT_ORIGIN_COMPUTED) {
        race_report_add(&found);
        block.has_set_bytes = true;
        return;
    }
    // As in `x[i] = changes ? y : x[i]`, it may only be going back to where it came from.
    block.has_set_bytes |= origin_address(origin) == piece->address;
    if (!block.first_unset.origin)
        block.first_unset = found;
    block.first_unset.bytes = piece->address + piece->bytes - block.first_unset.address;
    unwritten_restore((uintptr_t)piece->address, mask);
}

static void store_global(const shadow_piece *piece, weft_access access, weft_origin origin,
                         const uint8_t *unset)
{
    if (values_unwritten(piece))
        atomic_fetch_and(&piece->page->unwritten[piece->offset / WORD_BYTES],
                         ~shadow_piece_mask(piece));
    if (origin)
        store_unset(piece, access, origin, unset);
    else
        block.has_set_bytes = true;
}

void values_begin_block(void)
{
    if (block.depth++)
        return;
    block.has_set_bytes = false;
    block.first_unset.origin = 0;
}

void values_end_block(bool is_whole)
{
    if (--block.depth || !is_whole || block.has_set_bytes || !block.first_unset.origin)
        return;
    race_report_add(&block.first_unset);
    unwritten_clear(block.first_unset.address, block.first_unset.bytes);
}

weft_origin values_load(const shadow_piece *piece, weft_access access, uint8_t *unset)
{
    return values_are_global(access) ? load_global(piece, access, unset)
                                     : load_own(piece, access, unset);
}

void values_store(const shadow_piece *piece, weft_access access, weft_origin origin,
                  const uint8_t *unset)
{
    if (values_are_global(access))
        store_global(piece, access, origin, unset);
    else
        store_own(piece, access, origin, unset);
}
