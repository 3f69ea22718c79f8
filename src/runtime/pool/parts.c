#include "runtime/pool/parts.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/machine.h"
#include "runtime/host/topology.h"
#include "runtime/pool/workers.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>

// A stamp is the end of the latest run for which something was so.
typedef _Atomic uint64_t stamp;

typedef struct tree_fork {
    stamp emptied[2];
    _Atomic uint32_t arrivals; // two for each run
    atomic_bool leader_sleeps;
} tree_fork;

struct part_state {
    // The part's first position, plus how many have been taken; and plus how many from its end.
    alignas(CPU_SHARING_BYTES) _Atomic uint64_t next;
    _Atomic uint64_t stolen;
    // Positions done, less the part's size once its last chunk is done. Zero between runs.
    _Atomic uint64_t balance;
    stamp seated;
    alignas(CPU_SHARING_BYTES) tree_fork fork; // between this part and the one before
};

part_state *parts_allocate(void)
{
    part_state *states =
        aligned_alloc(alignof(part_state), machine_get()->unit_count * sizeof *states);
    if (states)
        parts_reset(states);
    return states;
}

void parts_reset(part_state *states)
{
    memset(states, 0, machine_get()->unit_count * sizeof *states);
}

static bool is_stamped(const parts *self, stamp *mark)
{
    return atomic_load(mark) >= self->end;
}

// Returns whether this thread was the one to do it.
static bool put_stamp(const parts *self, stamp *mark)
{
    for (uint64_t seen = atomic_load(mark); seen < self->end;)
        if (atomic_compare_exchange_weak(mark, &seen, self->end))
            return true;
    return false;
}

unsigned parts_first_unit(const parts *self, unsigned part)
{
    return self->workers.first + part * self->workers.size / self->count;
}

// How many parts have their first unit before this one.
static unsigned parts_before(const parts *self, unsigned unit)
{
    return ((unit - self->workers.first) * self->count + self->workers.size - 1) /
           self->workers.size;
}

unsigned parts_of_unit(const parts *self, unsigned unit)
{
    return parts_before(self, unit + 1) - 1;
}

static uint64_t first_position(const parts *self, unsigned part)
{
    uint64_t size = self->end - self->first;
    return self->first + size / self->count * part + min_u64(part, size % self->count);
}

static branch whole_tree(const parts *self)
{
    return (branch){0, self->count};
}

static bool is_leaf(branch side)
{
    return side.end - side.first == 1;
}

static unsigned middle_of(const parts *self, branch side)
{
    if (side.end - side.first == 2)
        return side.first + 1;
    return parts_before(self, topology_split(parts_first_unit(self, side.first),
                                             parts_first_unit(self, side.end - 1) + 1));
}

branch parts_split(const parts *self, branch *side, unsigned part)
{
    unsigned middle = middle_of(self, *side);
    branch lower = {side->first, middle}, upper = {middle, side->end};
    *side = part < middle ? lower : upper;
    return part < middle ? upper : lower;
}

static tree_fork *fork_between(const parts *self, branch one, branch other)
{
    return &self->states[max_u64(one.first, other.first)].fork;
}

static stamp *emptied_stamp(const parts *self, branch side, branch other)
{
    return &fork_between(self, side, other)->emptied[side.first > other.first];
}

static tree_fork *root_of(const parts *self)
{
    return &self->states[middle_of(self, whole_tree(self))].fork;
}

bool parts_take_seat(const parts *self, unsigned part)
{
    return put_stamp(self, &self->states[part].seated);
}

bool parts_is_vacant(const parts *self, unsigned part)
{
    return !is_stamped(self, &self->states[part].seated);
}

// Tells the forks from the part upwards. Returns whether the whole branch is empty.
static bool note_emptied(const parts *self, branch side, unsigned part)
{
    if (is_leaf(side))
        return true;
    branch other = parts_split(self, &side, part);
    if (!note_emptied(self, side, part))
        return false;
    put_stamp(self, emptied_stamp(self, side, other));
    return is_stamped(self, emptied_stamp(self, other, side));
}

// Returns how many positions were taken from the end before these.
static uint64_t count_theft(part_state *victim, uint64_t start, uint64_t size)
{
    uint64_t seen = atomic_load(&victim->stolen);
    while (!atomic_compare_exchange_weak(&victim->stolen, &seen, max_u64(seen, start) + size))
        continue;
    return max_u64(seen, start) - start;
}

static bool take(const parts *self, haul *taken, uint64_t smallest, uint64_t largest)
{
    if (taken->has_last)
        return false;
    part_state *source = &self->states[taken->part];
    uint64_t start = first_position(self, taken->part), end = first_position(self, taken->part + 1);
    uint64_t seen = atomic_load(&source->next), size, next;
    do {
        next = max_u64(seen, start);
        uint64_t left = end - min_u64(next, end);
        size = min_u64(max_u64(smallest, min_u64(largest, left / 4)), left);
    } while (size > 0 && !atomic_compare_exchange_weak(&source->next, &seen, next + size));

    taken->has_last = size > 0 && next + size == end;
    // A thread that finds nothing tells the tree too, since the one that took it may be held up.
    if (taken->has_last || size == 0)
        note_emptied(self, whole_tree(self), taken->part);
    if (size == 0)
        return false;
    taken->first = self->keeps_order  ? next
                   : taken->is_stolen ? end - count_theft(source, start, size) - size
                                      : start + taken->total;
    taken->end = taken->first + size;
    taken->total += size;
    return true;
}

bool parts_take(const parts *self, haul *taken)
{
    return take(self, taken, self->smallest_chunk, self->largest_chunk);
}

void parts_take_first(const parts *self, haul *taken, uint64_t count)
{
    take(self, taken, count, count);
}

// The second side to finish goes on to the fork above. Returns whether the whole branch has.
static bool note_finished(const parts *self, branch side, unsigned part)
{
    if (is_leaf(side))
        return true;
    branch other = parts_split(self, &side, part);
    return note_finished(self, side, part) &&
           atomic_fetch_add(&fork_between(self, side, other)->arrivals, 1) % 2 == 1;
}

void parts_hand_back(const parts *self, const haul *taken)
{
    if (taken->total == 0)
        return;
    uint64_t size = first_position(self, taken->part + 1) - first_position(self, taken->part);
    uint64_t change = taken->total - (taken->has_last ? size : 0);
    bool is_whole = taken->total == size ||
                    atomic_fetch_add(&self->states[taken->part].balance, change) + change == 0;
    if (is_whole && note_finished(self, whole_tree(self), taken->part) &&
        atomic_load(&root_of(self)->leader_sleeps))
        futex_wake_all(&root_of(self)->arrivals);
}

// Thieves from one side spread over the other, each keeping its distance from the side's start.
unsigned parts_find(const parts *self, unsigned own, unsigned *crowd)
{
    *crowd = 0;
    for (branch side = whole_tree(self); !is_leaf(side);) {
        branch other = parts_split(self, &side, own);
        if (is_stamped(self, emptied_stamp(self, side, other))) {
            assert(other.end - other.first > 0);
            own = other.first + (own - side.first) % (other.end - other.first);
            side = other;
            *crowd = 2 * *crowd + 1;
        } else if (is_stamped(self, emptied_stamp(self, other, side))) {
            *crowd = 2 * *crowd;
        }
    }
    *crowd = min_u64(*crowd, self->count - 1);
    return own;
}

bool parts_are_all_taken(const parts *self)
{
    tree_fork *root = root_of(self);
    return is_stamped(self, &root->emptied[0]) && is_stamped(self, &root->emptied[1]);
}

uint32_t parts_mark(const parts *self)
{
    return atomic_load(&root_of(self)->arrivals);
}

void parts_await(const parts *self, uint32_t mark)
{
    tree_fork *root = root_of(self);
    uint64_t deadline = 0;
    for (uint32_t arrivals; (arrivals = atomic_load(&root->arrivals)) - mark < 2;) {
        uint64_t now = clock_nanoseconds();
        deadline = deadline ? deadline : now + SPIN_NANOSECONDS;
        if (now < deadline) {
            cpu_relax();
            continue;
        }
        atomic_store(&root->leader_sleeps, true);
        futex_wait(&root->arrivals, arrivals, FUTEX_FOREVER);
        atomic_store(&root->leader_sleeps, false);
    }
}
