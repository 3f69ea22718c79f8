#include "runtime/reference/races.h"

#include "runtime/reference/copies.h"

#include <assert.h>
#include <string.h>

// A shadow record is, from the top, an epoch, an actor, one flag and a site. So records grow in the
// order of execution. In an epoch each item of one group runs at most once, up to a barrier or a
// meeting of its sub-group. The first epoch is one.
enum {
    SHARED_RECORD = 1 << WEFT_SITE_BITS, // other items of the group have done the same since
    ACTOR_SHIFT = WEFT_SITE_BITS + 1,
    EPOCH_SHIFT = 32,
    SHARED_SPACES = WEFT_SPACE_PRIVATE,
    ALL_FENCES = (1 << SHARED_SPACES) - 1,
};
static_assert(PARTY_ANOTHER_ITEM <= 1 << (EPOCH_SHIFT - ACTOR_SHIFT), "an actor must fit");

typedef struct item_state {
    uint32_t barriers;
    bool has_fenced;
} item_state;

// The reference executor's lock guards all of this.
static struct checker {
    uint32_t sub_group_size;
    bool exhausted;
    byte_buffer first_epochs; // a uint32_t for each group so far
    uint32_t item, epoch;
    uint32_t first_epoch, barrier_epoch;  // the group's first, and its first since its last barrier
    uint32_t fence_epochs[SHARED_SPACES]; // likewise, for the last that covered each space
    uint64_t released; // the greatest record that an atomic has ordered before all later ones

    uint32_t barriers;      // the most that an item of this group has reached
    fault_party at_barrier; // the first to reach the last of those
    uint32_t passed_site;   // of the last that the group has passed
    uint32_t fences;        // what the next barrier is known to cover
    bool has_flags;         // the running item is inside a barrier that has some
    bool has_returned;
    uint32_t returned_item;
} checker;
static item_state items[WEFT_MOST_GROUP_ITEMS];

fault_party races_actor;

void races_open(uint32_t sub_group_size)
{
    checker = (struct checker){.sub_group_size = sub_group_size};
}

bool races_close(void)
{
    bool is_complete = !checker.exhausted && !checker.first_epochs.failed;
    bytes_free(&checker.first_epochs);
    return is_complete;
}

static void begin_barrier_epoch(uint32_t fences)
{
    checker.item = UINT32_MAX; // so that whichever item goes on first begins an epoch
    checker.barrier_epoch = checker.epoch + 1;
    for (unsigned space = 0; space < SHARED_SPACES; space++)
        if (fences >> space & 1)
            checker.fence_epochs[space] = checker.barrier_epoch;
    checker.fences = 0;
}

void races_begin_group(uint64_t group, uint32_t item_count)
{
    races_actor.group = group;
    begin_barrier_epoch(ALL_FENCES);
    checker.first_epoch = checker.barrier_epoch;
    checker.barriers = 0;
    checker.has_returned = false;
    memset(items, 0, item_count * sizeof *items);
    bytes_append(&checker.first_epochs, &checker.first_epoch, sizeof checker.first_epoch);
}

void races_resume(uint32_t item)
{
    if (item <= checker.item)
        checker.exhausted |= ++checker.epoch == 0;
    races_actor.item = checker.item = item;
}

uint32_t races_epoch(void)
{
    return checker.epoch;
}

// Barriers

static void report_barrier(fault_kind kind, uint32_t item, uint32_t site)
{
    race_report_add(
        &(fault){kind, checker.at_barrier, .second = {races_actor.group, item, site, 0}});
}

void weft_watch_barrier_flags(uint32_t flags)
{
    checker.fences |= flags;
    checker.has_flags = true;
}

// A fence of the program's own makes up for the flags that the next barrier lacks.
void weft_watch_fence(void)
{
    items[checker.item].has_fenced = true;
    if (!checker.has_flags)
        checker.fences = ALL_FENCES;
}

void weft_watch_barrier(uint32_t site)
{
    if (!checker.has_flags)
        checker.fences = ALL_FENCES;
    checker.has_flags = false;
    item_state *item = &items[checker.item];
    if (++item->barriers > checker.barriers) {
        checker.barriers = item->barriers;
        checker.at_barrier = races_party(site, 0);
        if (checker.has_returned)
            report_barrier(FAULT_MISSED_BARRIER, checker.returned_item, WEFT_NO_SITE);
    } else if (site != checker.at_barrier.site) {
        report_barrier(FAULT_DIFFERENT_BARRIER, checker.item, site);
    }
}

void races_pass_barrier(void)
{
    checker.passed_site = checker.at_barrier.site;
    begin_barrier_epoch(checker.fences);
}

void races_return(void)
{
    if (items[checker.item].barriers < checker.barriers)
        report_barrier(FAULT_MISSED_BARRIER, checker.item, WEFT_NO_SITE);
    checker.has_returned = true;
    checker.returned_item = checker.item;
}

// Accesses

static uint64_t record_of_now(uint32_t site)
{
    return (uint64_t)checker.epoch << EPOCH_SHIFT | races_actor.item << ACTOR_SHIFT | site;
}

static uint32_t epoch_of(uint64_t record)
{
    return record >> EPOCH_SHIFT;
}

static uint32_t actor_of(uint64_t record)
{
    return (uint32_t)record >> ACTOR_SHIFT;
}

static bool shares_sub_group(uint32_t actor)
{
    uint32_t width = checker.sub_group_size;
    return width && actor / width == races_actor.item / width;
}

// Whether nothing orders the recorded access before the running one.
static inline bool is_concurrent(uint64_t record, enum weft_space space)
{
    uint32_t epoch = epoch_of(record), actor = actor_of(record);
    if (record <= checker.released)
        return false;
    if (epoch < checker.first_epoch) // another group's local memory merely had the same address
        return space != WEFT_SPACE_LOCAL;
    if (actor >= PARTY_FIRST_COPY)
        return actor != races_actor.item && copies_is_pending(actor, epoch);
    if (epoch < checker.fence_epochs[space])
        return false;
    if (record & SHARED_RECORD)
        return true;
    return actor != races_actor.item && (epoch == checker.epoch || !shares_sub_group(actor));
}

static uint64_t group_of(uint32_t epoch)
{
    const uint32_t *first_epochs = (const uint32_t *)checker.first_epochs.data;
    uint64_t low = 0, high = checker.first_epochs.size / sizeof *first_epochs;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        if (first_epochs[middle] <= epoch)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void report_race(const shadow_piece *piece, weft_access access, uint64_t record,
                        unsigned kind)
{
    fault found = {
        FAULT_RACE,
        {group_of(epoch_of(record)), actor_of(record), record & (SHARED_RECORD - 1), kind},
        races_party(access.site, access.flags),
        piece->address,
        piece->bytes,
        access.space,
        .barrier_site = checker.passed_site,
    };
    if (found.first.group == races_actor.group) {
        if (found.first.item >= PARTY_FIRST_COPY)
            found.kind = copies_has_reached(found.first.item) ? FAULT_UNAWAITED : FAULT_RACE;
        else if (epoch_of(record) < checker.barrier_epoch)
            found.kind = FAULT_UNFENCED;
        if (found.first.item == races_actor.item)
            found.first.item = PARTY_ANOTHER_ITEM;
    }
    race_report_add(&found);
}

// Returns whether it found a race.
static inline bool look_among(const shadow_piece *piece, weft_access access, unsigned kind,
                              const void *value)
{
    const uint64_t *records = piece->page->records[kind];
    unsigned shift = piece->page->record_shift, end = (piece->offset + piece->bytes) >> shift;
    for (unsigned i = piece->offset >> shift; records && i < end; i++) {
        if (!is_concurrent(records[i], access.space))
            continue;
        if (kind == WEFT_ACCESS_WRITES && value && memcmp(piece->address, value, piece->bytes) == 0)
            return false;
        report_race(piece, access, records[i], kind);
        return true;
    }
    return false;
}

// Whatever races with this access later also races with a concurrent one of its kind, unless it is
// that one's item, or comes while a copy outlasts a barrier. So one record is enough.
static inline uint64_t next_record(uint64_t record, weft_access access)
{
    if (!is_concurrent(record, access.space))
        return record_of_now(access.site);
    if (epoch_of(record) < checker.first_epoch || actor_of(record) >= PARTY_FIRST_COPY)
        return record;
    if (races_actor.item >= PARTY_FIRST_COPY)
        return record_of_now(access.site);
    return shares_sub_group(actor_of(record)) ? record : record | SHARED_RECORD;
}

void races_inspect(const shadow_piece *piece, weft_access access, const void *value)
{
    shadow_page *page = piece->page;
    unsigned own = access.flags & ACCESS_KIND_MASK, boundaries = piece->offset | piece->bytes;
    if ((!page->records[own] || boundaries & ((1U << page->record_shift) - 1)) &&
        !shadow_make_records(page, own, boundaries))
        return;
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
        if (access_kinds_conflict(own, kind) && look_among(piece, access, kind, value))
            break;
    unsigned shift = page->record_shift, end = (piece->offset + piece->bytes) >> shift;
    for (unsigned i = piece->offset >> shift; i < end; i++)
        page->records[own][i] = next_record(page->records[own][i], access);
}

void races_end_atomic_write(weft_access access)
{
    if (access.flags & WEFT_ACCESS_RELEASES || items[checker.item].has_fenced)
        checker.released = record_of_now((1 << ACTOR_SHIFT) - 1);
}
