#include "runtime/queue/transfer.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/core/memory.h"
#include "runtime/queue/order.h"

#include <string.h>

enum {
    BLOCK_BYTES = 4096,       // the unit of work, within a row
    GRAIN_BYTES = 128 << 10,  // takes a thread a few microseconds
    ROW_OVERHEAD_BYTES = 128, // what starting a row costs
};

typedef struct transfer {
    transfer_place to, from;
    size_t region[3];
    size_t block_bytes, row_blocks;
    bool streaming;
    size_t pattern_bytes; // zero for a copy
    char pattern[];
} transfer;

static bool can_join(const transfer *self, size_t to_pitch, size_t from_pitch)
{
    return to_pitch == self->region[0] && (self->pattern_bytes || from_pitch == self->region[0]);
}

// Rows, and then slices, that follow each other on both sides become one long row.
static void join_rows(transfer *self)
{
    size_t *region = self->region;
    if (region[1] == 1 || can_join(self, self->to.row_pitch, self->from.row_pitch)) {
        region[0] *= region[1];
        region[1] = 1;
        if (can_join(self, self->to.slice_pitch, self->from.slice_pitch)) {
            region[0] *= region[2];
            region[2] = 1;
        }
    }
}

static size_t offset_of_row(const transfer *self, const transfer_place *place, size_t row)
{
    return row % self->region[1] * place->row_pitch + row / self->region[1] * place->slice_pitch;
}

static void copy_run(const transfer *self, char *to, const char *from, size_t bytes)
{
    if (self->streaming)
        cpu_stream_copy(to, from, bytes);
    else
        memmove(to, from, bytes);
}

static void repeat_pattern(const transfer *self, char *block, size_t bytes)
{
    memcpy(block, self->pattern, self->pattern_bytes);
    for (size_t done = self->pattern_bytes; done < bytes; done *= 2)
        memcpy(block + done, block, min_u64(done, bytes - done));
}

static void run_blocks(void *data, void *memory, uint64_t first, uint64_t end)
{
    (void)memory;
    const transfer *self = data;
    _Alignas(CPU_SHARING_BYTES) char filled[BLOCK_BYTES];
    if (self->pattern_bytes)
        repeat_pattern(self, filled, min_u64(self->block_bytes, self->region[0]));

    while (first < end) {
        size_t row = first / self->row_blocks, block = first % self->row_blocks;
        size_t blocks = self->pattern_bytes ? 1 : min_u64(self->row_blocks - block, end - first);
        size_t offset = block * self->block_bytes;
        const char *from = self->pattern_bytes
                               ? filled
                               : self->from.start + offset_of_row(self, &self->from, row) + offset;
        copy_run(self, self->to.start + offset_of_row(self, &self->to, row) + offset, from,
                 min_u64(blocks * self->block_bytes, self->region[0] - offset));
        first += blocks;
    }
    if (self->streaming)
        cpu_stream_end();
}

static size_t cost_in_bytes(const transfer *self)
{
    return (self->region[0] + ROW_OVERHEAD_BYTES) * self->region[1] * self->region[2];
}

static pool_range plan(transfer *self)
{
    size_t rows = self->region[1] * self->region[2];
    self->block_bytes = BLOCK_BYTES - (self->pattern_bytes ? BLOCK_BYTES % self->pattern_bytes : 0);
    self->row_blocks = divide_up(self->region[0], self->block_bytes);
    // What cannot stay in the cache anyway should not pass through it.
    size_t traffic = self->region[0] * rows * (self->pattern_bytes ? 1 : 2);
    self->streaming = self->region[0] >= BLOCK_BYTES && traffic > machine_get()->cache_bytes;
    return (pool_range){
        .count = self->row_blocks * rows,
        .grain = GRAIN_BYTES / min_u64(self->region[0] + ROW_OVERHEAD_BYTES, BLOCK_BYTES),
        .run = run_blocks,
        .data = self,
    };
}

// As when a buffer is read into the memory that it was made over.
static bool is_onto_itself(const transfer *self)
{
    return self->to.start == self->from.start && self->to.row_pitch == self->from.row_pitch &&
           self->to.slice_pitch == self->from.slice_pitch;
}

static cl_int run_transfer(command *work)
{
    transfer *self = work->payload;
    if (self->region[0] == 0 || is_onto_itself(self))
        return CL_SUCCESS;
    if (work->event.history)
        order_note_transfer(work, &self->to, self->pattern_bytes ? NULL : &self->from,
                            self->region);
    if (work->tiny && !self->pattern_bytes && self->region[1] * self->region[2] == 1) {
        memmove(self->to.start, self->from.start, self->region[0]);
        return CL_SUCCESS;
    }
    pool_range range = plan(self);
    return command_run_range(work, &range);
}

static command *create(const command_request *request, const transfer *description,
                       const void *pattern)
{
    static const command_kind kind = {.run = run_transfer};
    command *work =
        command_create(request, &kind, sizeof(transfer) + description->pattern_bytes, 2);
    if (!work)
        return NULL;
    transfer *self = work->payload;
    *self = *description;
    if (pattern)
        memcpy(self->pattern, pattern, self->pattern_bytes);
    join_rows(self);
    work->tiny = cost_in_bytes(self) <= GRAIN_BYTES;
    if (self->to.memory)
        command_hold(work, &self->to.memory->header);
    if (self->from.memory)
        command_hold(work, &self->from.memory->header);
    return work;
}

command *transfer_copy(const command_request *request, transfer_place to, transfer_place from,
                       const size_t region[3])
{
    transfer copy = {.to = to, .from = from, .region = {region[0], region[1], region[2]}};
    return create(request, &copy, NULL);
}

command *transfer_fill(const command_request *request, transfer_place to, const void *pattern,
                       size_t pattern_bytes, const size_t region[3])
{
    transfer fill = {
        .to = to, .region = {region[0], region[1], region[2]}, .pattern_bytes = pattern_bytes};
    return create(request, &fill, pattern);
}

void transfer_initialize(cl_context context, transfer_place to, transfer_place from,
                         const size_t region[3])
{
    transfer copy = {.to = to, .from = from, .region = {region[0], region[1], region[2]}};
    join_rows(&copy);
    pool_range range = plan(&copy);
    // The system has just cleared each page, which left it in the cache.
    copy.streaming = false;
    pool_lane lane = {.workers = context->devices[0]->workers};
    pool_run_range(&(pool_task){.lane = &lane, .name = "copy host memory"}, &range);
}
