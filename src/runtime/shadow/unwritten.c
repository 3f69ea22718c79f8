#include "runtime/shadow/unwritten.h"

#include <sys/mman.h>

enum {
    ADDRESS_BITS = 48,
    ZONE_BITS = 28,
    ZONE_WORDS = (1 << ZONE_BITS) / WORD_BYTES,
};

// Only the parts that are written to take memory.
typedef struct zone {
    _Atomic uint64_t masks[ZONE_WORDS];
    atomic_bool is_tracked[ZONE_WORDS];
} zone;

typedef struct directory {
    void *_Atomic zones[1 << (ADDRESS_BITS - ZONE_BITS)];
} directory;

static void *_Atomic all_zones; // a directory

static void *reserve_once(void *_Atomic *place, size_t bytes)
{
    void *known = atomic_load(place);
    if (known)
        return known;
    void *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fresh == MAP_FAILED)
        return NULL;
    if (atomic_compare_exchange_strong(place, &known, fresh))
        return fresh;
    munmap(fresh, bytes);
    return known;
}

static zone *zone_of(uintptr_t address)
{
    directory *all = atomic_load(&all_zones);
    return all && !(address >> ADDRESS_BITS) ? atomic_load(&all->zones[address >> ZONE_BITS])
                                             : NULL;
}

static zone *make_zone(uintptr_t address)
{
    directory *all = reserve_once(&all_zones, sizeof(directory));
    return all && !(address >> ADDRESS_BITS)
               ? reserve_once(&all->zones[address >> ZONE_BITS], sizeof(zone))
               : NULL;
}

static size_t index_of(uintptr_t address)
{
    return address / WORD_BYTES % ZONE_WORDS;
}

static void set_tracking(const void *start, size_t bytes, bool is_tracked)
{
    uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t at = (uintptr_t)start; at < end; at += WORD_BYTES) {
        zone *home = is_tracked ? make_zone(at) : zone_of(at);
        if (!home)
            continue;
        uint64_t mask = is_tracked ? word_mask(at, word_share(at, end - at)) : 0;
        atomic_store_explicit(&home->masks[index_of(at)], mask, memory_order_relaxed);
        atomic_store_explicit(&home->is_tracked[index_of(at)], is_tracked, memory_order_relaxed);
    }
}

void unwritten_track(const void *start, size_t bytes)
{
    set_tracking(start, bytes, true);
}

void unwritten_untrack(const void *start, size_t bytes)
{
    set_tracking(start, bytes, false);
}

_Atomic uint64_t *unwritten_masks(uintptr_t address)
{
    zone *home = zone_of(address);
    return home ? &home->masks[index_of(address)] : NULL;
}

static uint64_t mask_at(uintptr_t address)
{
    _Atomic uint64_t *mask = unwritten_masks(address);
    return mask ? atomic_load_explicit(mask, memory_order_relaxed) : 0;
}

void unwritten_clear_word(uintptr_t address, uint64_t mask)
{
    if (mask_at(address) & mask)
        atomic_fetch_and(unwritten_masks(address), ~mask);
}

void unwritten_clear(const void *start, size_t bytes)
{
    uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t at = (uintptr_t)start; at < end; at += word_share(at, end - at))
        unwritten_clear_word(at, word_mask(at, word_share(at, end - at)));
}

void unwritten_restore(uintptr_t address, uint64_t mask)
{
    zone *home = zone_of(address);
    if (home && mask && atomic_load(&home->is_tracked[index_of(address)]))
        atomic_fetch_or(&home->masks[index_of(address)], mask);
}

void unwritten_copy(const void *to, const void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        uintptr_t target = (uintptr_t)to + done, source = (uintptr_t)from + done;
        unsigned share = word_share(source, word_share(target, bytes - done));
        uint64_t mask = (mask_at(source) & word_mask(source, share)) >> source % WORD_BYTES;
        unwritten_clear_word(target, word_mask(target, share));
        unwritten_restore(target, mask << target % WORD_BYTES);
        done += share;
    }
}
