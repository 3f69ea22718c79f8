#include "runtime/queue/execution.h"

#include "base/log.h"
#include "base/numbers.h"
#include "isa/cpu.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"
#include "runtime/host/stack.h"
#include "runtime/pool/thread_memory.h"
#include "runtime/queue/windows.h"
#include "runtime/reference/reference.h"

#include <string.h>

enum {
    // Less work than this is not worth handing to another thread.
    GRAIN_CYCLES = 16384,
    // A launch of less work runs inside the enqueue call.
    TINY_CYCLES = 2 * GRAIN_CYCLES,
    CYCLES_PER_NANOSECOND = 3,
    // A shorter launch leaves it to the next to ask for better code.
    REVIEW_NANOSECONDS = 500000,
    // How often at least a launch looks for it. Quick code has far more to gain.
    FULL_CODE_PIECES = 32,
    QUICK_CODE_PIECES = 1024,
};

// Running

typedef struct chunk {
    execution *owner;
    const kernel_code *code;
    const weft_launch *record;
    void *memory;
    uint64_t first, end; // indices of the pool's range
} chunk;

static size_t all_local_bytes(const kernel_code *code, const weft_launch *record)
{
    return record->local_bytes * max_u64(code->info->bundle, 1);
}

static void run_code(const weft_launch *record, const void *data)
{
    const chunk *groups = data;
    char *memory = groups->memory;
    uint64_t unit = groups->owner->groups_per_index;
    if (groups->code->entry)
        groups->code->entry(record, memory, memory + all_local_bytes(groups->code, record),
                            groups->first * unit,
                            min_u64(groups->end * unit, ndrange_volume(record->group_count)));
    else
        groups->owner->failure = reference_run(groups->code, groups->owner->variants->signature,
                                               record, memory, groups->owner->touched);
}

static void run_chunk(void *data)
{
    const chunk *groups = data;
    const variant_set *kernel = groups->owner->variants;
    bool flushes = kernel->binary->flags & OPTION_FLUSH_DENORMALS;
    cpu_float_state saved = flushes ? cpu_float_flush_denormals() : (cpu_float_state){0};
    if (kernel->signature->flags & KERNEL_MAY_TRAP)
        traps_run(&groups->owner->traps, groups->record, !groups->code->entry, run_code, groups);
    else
        run_code(groups->record, groups);
    if (flushes)
        cpu_float_leave(saved);
}

// Returns the memory that each thread needs.
static size_t describe_memory(const kernel_code *code, weft_launch *record)
{
    const weft_info *info = code->info;
    uint64_t items = round_up(ndrange_volume(record->local_size), WEFT_ALIGNMENT);
    record->local_bytes = info->local_bytes + record->local_argument_bytes;
    if (info->bundle) // its groups must not compete for the same cache sets
        record->local_bytes = round_up(record->local_bytes, WEFT_ALIGNMENT) | WEFT_ALIGNMENT;
    // The reference executor has stacks for scratch.
    record->scratch_bytes =
        code->entry ? info->scratch_bytes + info->scratch_item_bytes * items : 0;
    return all_local_bytes(code, record) + record->scratch_bytes;
}

// Returns false, having run nothing, if the new code needs more memory than there is.
static bool run_with_new_code(chunk groups, const kernel_code *code)
{
    weft_launch record = *groups.record;
    size_t bytes = describe_memory(code, &record);
    bool needs_more = bytes > groups.owner->groups.memory_bytes;
    thread_memory larger;
    if (needs_more && !thread_memory_take(bytes, &larger))
        return false;
    const execution *self = groups.owner;
    void *memory = groups.memory;
    windows_merge(self->code->info, &self->record, memory);
    groups.code = code;
    groups.record = &record;
    groups.memory = needs_more ? larger.block.data : groups.memory;
    windows_open(code->info, &record, groups.memory);
    stack_call_with_room(run_chunk, &groups);
    windows_merge(code->info, &record, groups.memory);
    windows_open(self->code->info, &self->record, memory);
    if (needs_more)
        thread_memory_return(&larger);
    return true;
}

static void look_for_better_code(execution *self)
{
    uint64_t running = clock_nanoseconds() - self->start;
    if (running < REVIEW_NANOSECONDS)
        return;
    const kernel_code *latest = atomic_load(&self->latest);
    const kernel_code *best =
        variants_review(self->variants, &self->facts, latest, self->has_tiles, running);
    if (best && atomic_compare_exchange_strong(&self->latest, &latest, best))
        log_print(LOG_INFO, "the launch of %s goes on with better code: %s",
                  self->variants->signature->name, best->info->summary);
}

static void run_piece(chunk groups)
{
    execution *self = groups.owner;
    const kernel_code *latest = atomic_load(&self->latest), *runner = variants_next_turn(latest);
    uint64_t start = runner ? clock_nanoseconds() : 0;
    const kernel_code *code = runner ? runner : latest;
    if (code == self->code || !run_with_new_code(groups, code))
        stack_call_with_room(run_chunk, &groups);
    if (runner)
        variants_count_turn(latest, runner, (groups.end - groups.first) * self->groups.weight,
                            clock_nanoseconds() - start);
}

static void run_groups(void *data, void *memory, uint64_t first, uint64_t end)
{
    execution *self = data;
    chunk groups = {self, self->code, &self->record, memory, first, end};
    windows_open(self->code->info, &self->record, memory);
    if (!self->piece)
        stack_call_with_room(run_chunk, &groups);
    for (; self->piece && groups.first < end; groups.first = groups.end) {
        groups.end = min_u64(groups.first + self->piece, end);
        run_piece(groups);
        look_for_better_code(self);
    }
    windows_merge(self->code->info, &self->record, memory);
}

void execution_begin(execution *self, uint64_t now)
{
    self->failure = NULL;
    self->traps = (trap_state){0};
    self->start = now;
    atomic_init(&self->latest, self->code);
}

void execution_end(execution *self, uint64_t nanoseconds)
{
    if (self->piece)
        background_note_launch(self->start + nanoseconds);
    variants_add_run_time(self->variants, nanoseconds);
}

// Sharing

// Zero if there is no telling.
static uint64_t item_cycles(const weft_info *info)
{
    return info->flags & WEFT_INFO_BOUNDED ? max_u64(info->item_cost, 1) : 0;
}

bool execution_is_tiny(const execution *self)
{
    uint64_t cycles = self->code ? item_cycles(self->code->info) : 0;
    return cycles && self->facts.items <= TINY_CYCLES && cycles * self->facts.items <= TINY_CYCLES;
}

uint64_t execution_estimate_nanoseconds(const execution *self)
{
    return self->facts.items * item_cycles(self->code->info) / CYCLES_PER_NANOSECOND;
}

// Groups that may wait for each other must not share a tile, if each could have a worker.
static bool runs_in_tiles(const weft_info *info, const ndrange *range, unsigned workers)
{
    if (!variants_takes_tiles(info))
        return false;
    if (!(info->flags & WEFT_INFO_MAY_WAIT))
        return true;
    uint64_t groups = 1;
    for (unsigned d = 0; d < 3; d++)
        groups *= divide_up(range->global[d], range->local[d]);
    return groups == 1 || groups > workers;
}

void execution_share_out(execution *self, const ndrange *enqueued, unsigned workers)
{
    const weft_info *info = self->code->info;
    uint64_t grain_items = item_cycles(info) ? divide_up(GRAIN_CYCLES, item_cycles(info)) : 1;
    bool is_tiny = execution_is_tiny(self);
    ndrange range = *enqueued;
    self->has_tiles = runs_in_tiles(info, &range, workers);
    if (info->row_length) {
        self->record.flat_size = range.global[0];
        range.global[2] *= range.global[1];
        range.global[1] = divide_up(range.global[0], info->row_length);
        range.global[0] = info->row_length;
    }
    if (self->has_tiles && is_tiny)
        memcpy(range.local, range.global, sizeof range.local);
    else if (self->has_tiles)
        ndrange_cut_into_tiles(&range, info, workers, grain_items);
    ndrange_describe(&range, &self->record);
    // Each thread then gets whole rows of memory. Groups that wait expect the usual order.
    self->record.is_transposed =
        info->order[0] == 1 && !info->bundle && !(info->flags & WEFT_INFO_MAY_WAIT);

    pool_range *groups = &self->groups;
    *groups = (pool_range){.count = 1,
                           .memory_bytes = describe_memory(self->code, &self->record),
                           .run = run_groups,
                           .data = self};
    self->piece = 0;
    self->groups_per_index = 1;
    if (!self->code->entry)
        return; // the reference executor takes the whole NDRange

    uint64_t count = ndrange_volume(self->record.group_count);
    if (info->bundle)
        self->groups_per_index = min_u64(info->bundle, divide_up(count, workers));
    groups->count = info->bundle ? divide_up(count, self->groups_per_index) : count;
    groups->weight = ndrange_volume(range.local) * self->groups_per_index;
    groups->grain = is_tiny ? groups->count : divide_up(grain_items, groups->weight);
    groups->pace = &self->variants->pace;
    groups->first_leads = info->flags & WEFT_INFO_MAY_COMMUNICATE;
    groups->may_wait = info->flags & WEFT_INFO_MAY_WAIT && !self->has_tiles;
    uint64_t pieces = info->flags & WEFT_INFO_QUICK ? QUICK_CODE_PIECES : FULL_CODE_PIECES;
    if (!is_tiny)
        self->piece = max_u64(groups->grain, divide_up(groups->count, pieces));
}
