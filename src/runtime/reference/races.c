#include "runtime/reference/races.h"

#include "protocol/capabilities.h"
#include "runtime/output/findings.h"
#include "runtime/reference/race_report.h"
#include "runtime/reference/reference.h"
#include "runtime/reference/shadow.h"

#include <string.h>

// A shadow record is a moment and a site. A moment is an epoch and an item, so moments grow in the
// order of execution. In an epoch each item of one group runs at most once, up to a barrier or a
// meeting of its sub-group. The first epoch is one.
enum {
    ITEM_BITS = 12,
    KIND_MASK = WEFT_ACCESS_WRITES | WEFT_ACCESS_ATOMIC,
};
_Static_assert(LIMIT_WORK_GROUP_ITEMS <= 1 << ITEM_BITS && KIND_MASK + 1 == SHADOW_KINDS, "");

typedef struct item_state {
    uint64_t barriers;
    uint32_t site; // of its latest call
    bool has_fenced;
} item_state;

// The reference executor's lock guards all of this.
static struct checker {
    bool watching, exhausted;
    race_report report;
    shadow memory;
    byte_buffer first_epochs; // a uint32_t for each group so far
    uint64_t group;
    uint32_t item, epoch;
    uint32_t first_epoch, barrier_epoch; // the group's first, and its first since its last barrier
    uint64_t released; // the latest moment that an atomic has ordered before all later ones

    uint64_t barriers;      // the most that an item of this group has reached
    fault_party at_barrier; // the first to reach the last of those
    bool has_returned;
    uint32_t returned_item;
} checker;
static item_state items[LIMIT_WORK_GROUP_ITEMS];

void races_begin(const kernel_code *code, const kernel_signature *kernel, const weft_launch *launch,
                 const void *local)
{
    if (loader_symbol(code, WEFT_SITES_SYMBOL))
        checker = (struct checker){
            .watching = true,
            .report = {.code = code,
                       .kernel = kernel,
                       .launch = launch,
                       .local = local,
                       .silenced = findings_silenced(kernel->name)},
            .group = UINT64_MAX,
        };
}

static uint64_t linear(const uint64_t ids[3], const uint64_t sizes[3])
{
    return ids[0] + sizes[0] * (ids[1] + sizes[1] * ids[2]);
}

static void begin_epoch(void)
{
    checker.exhausted |= ++checker.epoch == 0;
}

void races_resume(const uint64_t group_id[3], const uint64_t local_id[3])
{
    if (!checker.watching)
        return;
    const uint64_t *size = checker.report.launch->local_size;
    uint64_t group = linear(group_id, checker.report.launch->group_count);
    uint32_t item = linear(local_id, size);
    if (group != checker.group || item <= checker.item)
        begin_epoch();
    checker.item = item;
    if (group == checker.group)
        return;
    checker.group = group;
    checker.first_epoch = checker.barrier_epoch = checker.epoch;
    checker.barriers = 0;
    checker.has_returned = false;
    memset(items, 0, size[0] * size[1] * size[2] * sizeof *items);
    bytes_append(&checker.first_epochs, &checker.epoch, sizeof checker.epoch);
    checker.exhausted |= checker.first_epochs.failed;
}

// Barriers

static void report_barrier(fault_kind kind, uint32_t item, uint32_t site)
{
    race_report_add(&checker.report, &(fault){.kind = kind,
                                              .first = checker.at_barrier,
                                              .second = {checker.group, item, site, 0}});
}

void races_reach_barrier(void)
{
    if (!checker.watching)
        return;
    item_state *item = &items[checker.item];
    if (++item->barriers > checker.barriers) {
        checker.barriers = item->barriers;
        checker.at_barrier = (fault_party){checker.group, checker.item, item->site, 0};
        if (checker.has_returned)
            report_barrier(FAULT_MISSED_BARRIER, checker.returned_item, 0);
    } else if (item->site != checker.at_barrier.site) {
        report_barrier(FAULT_DIFFERENT_BARRIER, checker.item, item->site);
    }
}

void races_pass_barrier(void)
{
    checker.item = UINT32_MAX; // so that whichever item goes on first begins an epoch
    checker.barrier_epoch = checker.epoch + 1;
}

void races_return(void)
{
    if (!checker.watching)
        return;
    if (items[checker.item].barriers < checker.barriers)
        report_barrier(FAULT_MISSED_BARRIER, checker.item, 0);
    checker.has_returned = true;
    checker.returned_item = checker.item;
}

// Accesses

static uint64_t now(void)
{
    return (uint64_t)checker.epoch << ITEM_BITS | checker.item;
}

static uint32_t epoch_of(uint64_t record)
{
    return record >> (WEFT_SITE_BITS + ITEM_BITS);
}

static uint32_t item_of(uint64_t record)
{
    return record >> WEFT_SITE_BITS & ((1 << ITEM_BITS) - 1);
}

// Whether nothing orders the recorded access before the running item's.
static bool is_concurrent(uint64_t record, bool is_local)
{
    uint64_t moment = record >> WEFT_SITE_BITS;
    if (moment <= checker.released)
        return false;
    if (epoch_of(record) < checker.first_epoch)
        return !is_local; // another group's local memory merely had the same address
    uint32_t width = checker.report.kernel->sub_group_size;
    if (width && item_of(record) / width != checker.item / width)
        return epoch_of(record) >= checker.barrier_epoch;
    return epoch_of(record) == checker.epoch && moment != now();
}

static fault_party party_of(uint64_t record, uint32_t access)
{
    const uint32_t *first_epochs = (const uint32_t *)checker.first_epochs.data;
    uint64_t low = 0, high = checker.group;
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (first_epochs[middle] <= epoch_of(record))
            low = middle;
        else
            high = middle - 1;
    }
    return (fault_party){low, item_of(record), record & ((1 << WEFT_SITE_BITS) - 1), access};
}

typedef struct inspection {
    fault_party self;
    bool rewrites; // it stores the bytes that are already there
    bool found_race, found_written;
    fault_party other;
} inspection;

static bool can_race(const inspection *access, unsigned kind)
{
    unsigned own = access->self.access & KIND_MASK;
    if (access->rewrites && kind == WEFT_ACCESS_WRITES)
        return false;
    return (own | kind) & WEFT_ACCESS_WRITES && !(own & kind & WEFT_ACCESS_ATOMIC);
}

static void inspect(inspection *access, const shadow_run *run)
{
    unsigned local = access->self.access & WEFT_ACCESS_LOCAL;
    for (unsigned kind = 0; kind < SHADOW_KINDS; kind++) {
        for (size_t i = 0; run->records[kind] && i < run->count; i++) {
            uint64_t record = run->records[kind][i];
            if (kind & WEFT_ACCESS_WRITES && epoch_of(record) >= checker.first_epoch)
                access->found_written = true;
            if (!access->found_race && can_race(access, kind) && is_concurrent(record, local)) {
                access->found_race = true;
                access->other = party_of(record, kind | local);
            }
        }
    }
    // Whatever races with this access later also races with a concurrent one of its kind, unless it
    // is the same item's. So one record is enough.
    uint64_t *own = run->records[access->self.access & KIND_MASK];
    for (size_t i = 0; i < run->count; i++)
        if (!is_concurrent(own[i], local))
            own[i] = now() << WEFT_SITE_BITS | access->self.site;
}

void weft_race_access(const void *address, uint64_t bytes, uint32_t access, uint32_t site,
                      const void *stored)
{
    if (checker.exhausted || !bytes || reference_is_private(address))
        return;
    const item_state *item = &items[checker.item];
    inspection state = {
        .self = {checker.group, checker.item, site ? site : item->site, access},
        .rewrites = stored && memcmp(address, stored, bytes) == 0,
    };
    shadow_run run;
    for (uint64_t done = 0; done < bytes; done += run.bytes) {
        checker.exhausted = !shadow_find(&checker.memory, (uintptr_t)address + done, bytes - done,
                                         access & KIND_MASK, &run);
        if (checker.exhausted)
            return;
        inspect(&state, &run);
    }

    // Vectors of three and structs have padding, so only a read of no written byte is a fault.
    bool reads = !(access & WEFT_ACCESS_WRITES) || access & WEFT_ACCESS_UPDATES;
    if (state.found_race)
        race_report_add(&checker.report,
                        &(fault){FAULT_RACE, state.other, state.self, address, bytes, 0});
    else if (reads && access & WEFT_ACCESS_LOCAL && !state.found_written)
        race_report_add(&checker.report,
                        &(fault){FAULT_UNWRITTEN_READ, state.self, {0}, address, bytes, 0});

    if (access & WEFT_ACCESS_RELEASES || ((access & KIND_MASK) == KIND_MASK && item->has_fenced))
        checker.released = now();
}

void weft_race_call(uint32_t site)
{
    items[checker.item].site = site;
}

void weft_race_fence(void)
{
    items[checker.item].has_fenced = true;
}

const char *races_end(void)
{
    if (!checker.watching)
        return NULL;
    checker.watching = false;
    bool fails = race_report_print(&checker.report);
    shadow_free(&checker.memory);
    bytes_free(&checker.first_epochs);
    if (fails)
        return FINDINGS_FAILURE;
    return checker.exhausted ? "the launch is too large for WEFT_CHECK=race" : NULL;
}
