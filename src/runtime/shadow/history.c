#include "runtime/shadow/history.h"

#include "runtime/host/lock.h"

#include <stdlib.h>

enum {
    MOST_BYTES = 256 << 20 // of footprints; the oldest make way
};

#define NOT_OBSERVED UINT64_MAX

typedef struct record {
    history_entry entry;
    uint64_t observed_before; // the first command that was enqueued after the host saw it finish
    bool precedes_gates;      // and it has since set a user event
    size_t bytes;
    struct record *older;
} record;

static struct {
    lock guard;
    uint64_t count; // of commands so far
    history_entry *oldest_unfinished, *newest_unfinished;
    record *newest;
} history;

// Lineages

static uint64_t bit_of(uint64_t number)
{
    return UINT64_C(1) << number % 64;
}

static size_t index_of(uint64_t number)
{
    return number % HISTORY_SPAN / 64;
}

static void advance(lineage *self, uint64_t newest)
{
    for (uint64_t i = 0; i < HISTORY_SPAN && newest - i > self->newest; i++)
        self->members[index_of(newest - i)] &= ~bit_of(newest - i);
    self->newest = max_u64(self->newest, newest);
}

void lineage_join(lineage *into, const lineage *other)
{
    lineage added = *other;
    advance(into, other->newest);
    advance(&added, into->newest);
    for (size_t i = 0; i < COUNT_OF(into->members); i++)
        into->members[i] |= added.members[i];
    into->is_gated |= other->is_gated;
}

static bool lineage_has(const lineage *self, uint64_t number)
{
    return number <= self->newest && (self->newest - number >= HISTORY_SPAN ||
                                      self->members[index_of(number)] & bit_of(number));
}

// Records

static void drop_needless(void)
{
    const history_entry *oldest = history.oldest_unfinished;
    uint64_t first_to_come = oldest ? oldest->number : history.count + 1;
    size_t count = 0, bytes = 0;
    for (record **link = &history.newest; *link;) {
        record *each = *link;
        if (each->observed_before > first_to_come && count < HISTORY_SPAN && bytes < MOST_BYTES) {
            count++;
            bytes += each->bytes;
            link = &each->older;
        } else {
            *link = each->older;
            footprint_free_list(each->entry.footprints);
            free(each);
        }
    }
}

void history_open(history_entry *entry)
{
    lock_acquire(&history.guard);
    entry->number = entry->past.newest = ++history.count;
    entry->past.members[index_of(entry->number)] = bit_of(entry->number);
    entry->older = history.newest_unfinished;
    *(entry->older ? &entry->older->newer : &history.oldest_unfinished) = entry;
    history.newest_unfinished = entry;
    lock_release(&history.guard);
}

static bool is_ordered(const record *finished, const history_entry *entry)
{
    return lineage_has(&entry->past, finished->entry.number) ||
           finished->observed_before <= entry->number ||
           (finished->precedes_gates && entry->past.is_gated);
}

static bool compare(const history_entry *first, const history_entry *second,
                    history_listener *listener)
{
    bool found = false;
    footprint_clash clash;
    for (const footprint *a = first->footprints; a; a = a->next)
        for (const footprint *b = second->footprints; b; b = b->next)
            if (footprint_find_clash(a, b, &clash))
                found |= listener((const history_entry *[]){first, second},
                                  (const footprint *[]){a, b}, &clash);
    return found;
}

bool history_close(history_entry *entry, history_listener *listener)
{
    bool found = false;
    lock_acquire(&history.guard);
    for (const record *each = history.newest; each && entry->footprints; each = each->older)
        if (!is_ordered(each, entry))
            found |= each->entry.number < entry->number ? compare(&each->entry, entry, listener)
                                                        : compare(entry, &each->entry, listener);
    *(entry->older ? &entry->older->newer : &history.oldest_unfinished) = entry->newer;
    *(entry->newer ? &entry->newer->older : &history.newest_unfinished) = entry->older;

    record *kept = entry->footprints ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = (record){*entry, NOT_OBSERVED, false, footprint_list_bytes(entry->footprints),
                         history.newest};
        history.newest = kept;
    } else {
        footprint_free_list(entry->footprints);
    }
    entry->footprints = NULL;
    drop_needless();
    lock_release(&history.guard);
    return found;
}

void history_observe(const lineage *seen)
{
    lock_acquire(&history.guard);
    for (record *each = history.newest; each; each = each->older)
        if (each->observed_before == NOT_OBSERVED && lineage_has(seen, each->entry.number))
            each->observed_before = history.count + 1;
    drop_needless();
    lock_release(&history.guard);
}

void history_open_gate(void)
{
    lock_acquire(&history.guard);
    for (record *each = history.newest; each; each = each->older)
        each->precedes_gates = each->observed_before != NOT_OBSERVED;
    lock_release(&history.guard);
}

void history_forget(const void *start, size_t bytes)
{
    lock_acquire(&history.guard);
    for (record *each = history.newest; each; each = each->older)
        for (footprint *part = each->entry.footprints; part; part = part->next)
            footprint_remove(part, start, bytes);
    lock_release(&history.guard);
}
