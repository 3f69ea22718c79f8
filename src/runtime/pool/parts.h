// Deals out a run of positions to threads, so that no cache line is written by many of them.
//
// The run is cut into parts, one for each thread, spread evenly over a team. The parts are the
// leaves of a binary tree that follows the machine's nodes and caches. Each fork of the tree knows
// which of its sides has nothing left to take, which leads a thief to the nearest work, and counts
// the sides that have finished, which tells the leader when all have.
//
// Nothing is cleared between runs. Positions only grow from each run to the next in the same
// storage, so whatever an earlier one left there is too small to mean anything. For the same
// reason a thread may still call all this for a run that is long over: it finds nothing to take.
#pragma once

#include "runtime/pool/team.h"

#include <stddef.h>

typedef struct part_state part_state;

// For as many parts as there are compute units. NULL without memory.
part_state *parts_allocate(void);
// For a forked child, whose parent was in the middle of a run.
void parts_reset(part_state *states);

typedef struct parts {
    part_state *states;
    uint64_t first, end;
    uint64_t smallest_chunk, largest_chunk;
    team workers;
    uint16_t count; // at least two, and no more than there are positions or workers
    // Otherwise thieves work from the end of a part. Then the same thread gets much the same
    // positions in each of many runs, though their work is uneven, and finds them in its cache.
    bool keeps_order;
} parts;

// Some neighbouring parts.
typedef struct branch {
    unsigned first, end;
} branch;

// For a branch of several parts: leaves it the side with the given part, and returns the other.
branch parts_split(const parts *self, branch *side, unsigned part);

// The units from this one to the next part's are the part's usual workers.
unsigned parts_first_unit(const parts *self, unsigned part);
unsigned parts_of_unit(const parts *self, unsigned unit);

// Each part has one seat, which limits the threads to the number of parts.
bool parts_take_seat(const parts *self, unsigned part);
bool parts_is_vacant(const parts *self, unsigned part);

// What a thread has taken from one part. The run cannot end before it is handed back.
typedef struct haul {
    unsigned part;
    bool is_stolen;      // each part has one haul at most that is not
    uint64_t first, end; // the latest chunk
    uint64_t total;
    bool has_last;
} haul;

// Takes the part's next chunk, if any. Chunks shrink towards its end, so threads finish together.
bool parts_take(const parts *self, haul *taken);
// For the leader, before anyone else knows of the run: takes the part's first positions.
void parts_take_first(const parts *self, haul *taken, uint64_t count);
// Says that the work of the whole haul is done.
void parts_hand_back(const parts *self, const haul *taken);

// The nearest part to `own` that seems to have something left. `*crowd` is how many threads would
// come to it from nearer parts, if all were searching now.
unsigned parts_find(const parts *self, unsigned own, unsigned *crowd);
bool parts_are_all_taken(const parts *self);

// For the leader. The mark is taken before anyone else knows of the run.
uint32_t parts_mark(const parts *self);
void parts_await(const parts *self, uint32_t mark);
