#include "runtime/pool/job.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/cancellation.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/trace.h"
#include "runtime/pool/board.h"
#include "runtime/pool/extras.h"
#include "runtime/pool/pace.h"
#include "runtime/pool/workers.h"

#include <sched.h>

enum {
    CHUNKS_PER_PART = 32,  // at least, so that a few slow indices cannot unbalance the threads
    TURN_NANOSECONDS = 60, // about what it takes to move a cache line to another core
};

// An invitation is a slot of the board and the first and last part of a branch.
enum {
    PART_BITS = 10,
    PART_MASK = (1 << PART_BITS) - 1
};
_Static_assert(MACHINE_MAX_UNITS <= 1 << PART_BITS, "a part's number must fit");
_Static_assert(BOARD_SLOTS << 2 * PART_BITS < 1 << INVITATION_BITS, "an invitation must fit");

static uint32_t invitation_to(const job *self, branch side)
{
    return 1 + ((self->slot << PART_BITS | side.first) << PART_BITS | (side.end - 1));
}

// By now the slot may hold a later job, which a helper can serve just as well.
static bool read_invitation(uint32_t invitation, job *self, branch *side)
{
    if (invitation-- == 0)
        return false;
    *side = (branch){invitation >> PART_BITS & PART_MASK, (invitation & PART_MASK) + 1};
    return board_read(invitation >> 2 * PART_BITS, self) && side->end <= self->parts.count &&
           !parts_are_all_taken(&self->parts);
}

static bool is_gang(const job *self)
{
    return self->may_wait && self->parts.end - self->parts.first <= self->parts.workers.size;
}

// The seat that a waiting thread of the host takes, which saves waking a worker.
static branch guests_seat(const job *self)
{
    unsigned last = self->parts.count - 1;
    unsigned part = self->leaders_part == last ? last - 1 : last;
    return (branch){part, part + 1};
}

static bool invite_anyone(const job *self, branch side)
{
    team all = self->parts.workers;
    uint32_t invitation = invitation_to(self, side);
    unsigned end = all.first + all.size;
    // Where each worker has a part of its own, only the last can be spared: a guest has its part.
    bool has_spares = self->may_wait || self->parts.count < all.size;
    return workers_invite(parts_first_unit(&self->parts, side.first),
                          parts_first_unit(&self->parts, side.end), invitation) ||
           workers_invite(has_spares ? all.first : end - 1, end, invitation);
}

static void invite(const job *self, branch side)
{
    if (invite_anyone(self, side))
        return;
    board_start_hiring(self->slot);
    // A worker may have become free too late for the first look, and too soon to see the notice.
    if (!invite_anyone(self, side) && is_gang(self))
        extras_call();
}

static void recruit(const job *self, branch side, unsigned own)
{
    branch kept = guests_seat(self);
    while (side.end - side.first > 1) {
        branch other = parts_split(&self->parts, &side, own);
        if (other.first != kept.first || other.end != kept.end)
            invite(self, other);
    }
}

void job_pass_on(uint32_t invitation)
{
    job self;
    branch side;
    if (read_invitation(invitation, &self, &side))
        invite(&self, side);
}

void job_replace_guest(const pool_lane *lane)
{
    job self;
    for (uint64_t slots = board_taken(); board_next(&slots, &self);)
        if (self.lane == lane && !parts_are_all_taken(&self.parts) &&
            parts_is_vacant(&self.parts, guests_seat(&self).first))
            invite(&self, guests_seat(&self));
}

static bool take_seat(job_place *place, unsigned part)
{
    const job *self = &place->joined;
    if (!parts_is_vacant(&self->parts, part) ||
        !thread_memory_take(self->memory_bytes, &place->memory))
        return false;
    place->part = part;
    place->side = (branch){part, part + 1};
    if (parts_take_seat(&self->parts, part))
        return true;
    thread_memory_return(&place->memory);
    return false;
}

// A thread that is not of the team takes the last part.
static unsigned usual_part(const parts *cut)
{
    unsigned unit = workers_self();
    return team_has(cut->workers, unit) ? parts_of_unit(cut, unit) : cut->count - 1U;
}

bool job_accept(uint32_t invitation, job_place *place)
{
    job *self = &place->joined;
    branch side;
    if (!read_invitation(invitation, self, &side))
        return false;
    if (!team_has(self->parts.workers, workers_self())) {
        invite(self, side);
        return false;
    }
    unsigned own = usual_part(&self->parts);
    own = own >= side.first && own < side.end ? own : side.first;
    bool is_seated = take_seat(place, own);
    if (is_seated)
        place->side = side;
    else
        recruit(self, side, own);
    return is_seated;
}

static bool take_any_seat(job_place *place)
{
    const parts *cut = &place->joined.parts;
    if (parts_are_all_taken(cut))
        return false;
    for (unsigned i = 0, usual = usual_part(cut); i < cut->count; i++)
        if (take_seat(place, (usual + i) % cut->count))
            return true;
    return false;
}

bool job_join_hiring(bool only_gangs, job_place *place)
{
    unsigned unit = workers_self();
    for (uint64_t slots = board_hiring(); board_next(&slots, &place->joined);)
        if ((!only_gangs || is_gang(&place->joined)) &&
            (unit == WORKER_NONE || team_has(place->joined.parts.workers, unit)) &&
            take_any_seat(place))
            return true;
    return false;
}

bool job_gang_lacks_threads(void)
{
    job self;
    for (uint64_t slots = board_hiring(); board_next(&slots, &self);)
        for (unsigned part = 0; is_gang(&self) && part < self.parts.count; part++)
            if (parts_is_vacant(&self.parts, part) && !parts_are_all_taken(&self.parts))
                return true;
    return false;
}

guest_welcome job_join_as_guest(const pool_interest *interest, job_place *place)
{
    job *self = &place->joined;
    for (uint64_t slots = board_taken(); board_next(&slots, self);) {
        if (!pool_is_of_interest(interest, self->lane, self->ticket) ||
            parts_are_all_taken(&self->parts))
            continue;
        if (self->leaders_cpu == sched_getcpu())
            return GUEST_IN_THE_WAY;
        if (take_seat(place, guests_seat(self).first))
            return GUEST_SEATED;
    }
    return GUEST_UNNEEDED;
}

// The leader's first positions stand for the leading indices, which moves up the parts before it.
static void drain(const job *self, haul *taken, void *memory)
{
    uint64_t offset = self->offset + (taken->part < self->leaders_part ? self->leading : 0);
    while (parts_take(&self->parts, taken))
        self->run(self->data, memory, taken->first + offset, taken->end + offset);
}

// Near the end many thieves pick the same part. They come one after another, nearest first, so that
// they do not queue for its cache line, and most see that nothing is left before their turn.
static bool await_turn(const parts *cut, unsigned crowd)
{
    uint64_t turn = crowd > 1 ? clock_nanoseconds() + (crowd - 1ULL) * TURN_NANOSECONDS : 0;
    while (turn && clock_nanoseconds() < turn) {
        if (parts_are_all_taken(cut))
            return false;
        cpu_relax();
    }
    return true;
}

// Takes from the haul's part, and then from others. Leaves the last haul to be handed back, and
// returns how many indices this thread ran.
static uint64_t work(const job *self, haul *taken, void *memory)
{
    const parts *cut = &self->parts;
    uint64_t done = 0;
    unsigned own = taken->part, crowd;
    do {
        uint64_t start = trace_begin();
        drain(self, taken, memory);
        done += taken->total;
        if (taken->total)
            trace_on_thread("work", self->name, start);
        if (parts_are_all_taken(cut))
            break;
        parts_hand_back(cut, taken);
        *taken = (haul){parts_find(cut, own, &crowd), .is_stolen = true};
    } while (own == self->leaders_part || await_turn(cut, crowd));
    return done;
}

void job_help(job_place *place, void (*on_leaving)(void *data), void *data)
{
    const job *self = &place->joined;
    int cancellation = cancellation_defer();
    recruit(self, place->side, place->part);
    cpu_float_state saved = cpu_float_enter();
    if (self->leading)
        head_start_await(board_head_start(self->slot));
    haul taken = {.part = place->part};
    work(self, &taken, place->memory.block.data);
    if (on_leaving)
        on_leaving(data);
    parts_hand_back(&self->parts, &taken);
    cpu_float_leave(saved);
    cancellation_allow(cancellation);
    thread_memory_return(&place->memory);
}

static void describe(job *self, const pool_task *task, const pool_range *range, uint64_t first,
                     unsigned threads)
{
    parts *cut = &self->parts;
    cut->workers = task->lane->workers;
    cut->count = threads;
    cut->keeps_order = range->may_wait;
    cut->smallest_chunk = pool_grain(range);
    cut->largest_chunk = range->may_wait ? 1 : (cut->end - cut->first) / threads / CHUNKS_PER_PART;
    self->offset = first - cut->first;
    self->run = range->run;
    self->data = range->data;
    self->memory_bytes = range->memory_bytes;
    self->lane = task->lane;
    self->ticket = task->ticket;
    self->name = task->name;
    uint64_t indices_each = range->may_wait ? 0 : range->count / threads;
    self->leading = range->first_leads && first == 0 ? head_start_indices(indices_each) : 0;
    self->may_wait = range->may_wait;
    self->leaders_cpu = (int16_t)sched_getcpu();
    // Most indices that wait do so for earlier ones, and only the leader is sure to come.
    self->leaders_part = range->may_wait ? 0 : usual_part(cut);
}

static void run_first_indices(const job *self, const pool_range *range, void *memory)
{
    head_start *lead = board_head_start(self->slot);
    uint64_t start = trace_begin();
    head_start_begin(lead, pace_expected_nanoseconds(range) / self->parts.count,
                     range->count / self->parts.count);
    range->run(range->data, memory, 0, self->leading);
    head_start_end(lead);
    trace_on_thread("work", self->name, start);
}

bool job_lead(const pool_task *task, const pool_range *range, uint64_t first, unsigned threads,
              void *memory)
{
    job self;
    if (!board_take(range->count - first, &self))
        return false;
    describe(&self, task, range, first, threads);
    const parts *cut = &self.parts;
    uint32_t mark = parts_mark(cut), generation = fork_generation();
    haul taken = {.part = self.leaders_part};
    parts_take_seat(cut, taken.part);
    if (self.leading) {
        parts_take_first(cut, &taken, self.leading);
        head_start_arm(board_head_start(self.slot));
    }

    board_post(&self);
    recruit(&self, (branch){0, threads}, taken.part);
    if (atomic_load(&task->lane->guests) == 0)
        invite(&self, guests_seat(&self));

    uint64_t start = clock_nanoseconds();
    if (self.leading)
        run_first_indices(&self, range, memory);
    pace_note(range, work(&self, &taken, memory), start);
    parts_hand_back(cut, &taken);
    // A callback within the range may have forked, and then this child has no helpers to wait for.
    if (generation == fork_generation()) {
        parts_await(cut, mark);
        board_free(self.slot);
    }
    return true;
}
