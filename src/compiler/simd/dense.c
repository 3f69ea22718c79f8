// Accesses to records that lie side by side: whole vectors of memory, and shuffles.
#include "compiler/lower/effects.h"
#include "compiler/simd/shuffles.h"
#include "compiler/simd/transfer.h"

#include <stdlib.h>

enum {
    SMALLEST_PAGE = 4096
};

typedef struct span {
    LLVMValueRef start;
    unsigned count; // of vectors, which is also the number of elements in a record
} span;

static LLVMValueRef element_address(const transfer *move, const span *memory, int64_t index)
{
    ir_unit *ir = move->out->ir;
    return ir_byte_offset(ir, memory->start, ir_integer(ir->i64, index * move->size));
}

// Which elements of one vector of memory belong to a wanted field of an active lane.
static LLVMValueRef wanted_elements(const transfer *move, const span *memory, LLVMValueRef lanes,
                                    unsigned which)
{
    ir_unit *ir = move->out->ir;
    unsigned width = move->out->layout.width;
    if (memory->count == 1 && lanes)
        return lanes;
    LLVMValueRef sources[SIMD_MAX_WIDTH];
    for (unsigned i = 0, position = which * width; i < width; i++, position++)
        sources[i] = ir_integer(ir->i32, move->group->fields[position % memory->count]
                                             ? position / memory->count
                                             : width);
    LLVMTypeRef type = simd_type(move->out, ir->i1);
    return LLVMBuildShuffleVector(ir->builder, lanes ? lanes : LLVMConstAllOnes(type),
                                  LLVMConstNull(type), LLVMConstVector(sources, width), "");
}

static void move_masked(const transfer *move, const span *memory, LLVMValueRef lanes,
                        LLVMValueRef *vectors)
{
    for (unsigned i = 0; i < memory->count; i++) {
        LLVMValueRef pointer = element_address(move, memory, i * move->out->layout.width);
        LLVMValueRef moved = transfer_masked(move, move->stores ? "store" : "load", vectors[i],
                                             pointer, wanted_elements(move, memory, lanes, i));
        if (!move->stores)
            vectors[i] = moved;
    }
}

// The memory may end with the last lane's last field, so no load reaches past that.
static void load_whole(const transfer *move, const span *memory, LLVMValueRef *vectors)
{
    int width = (int)move->out->layout.width;
    int last_start = (width - 1) * (int)memory->count + (int)move->group->span - width;
    for (int i = 0; i < (int)memory->count; i++) {
        int start = i * width < last_start ? i * width : last_start;
        LLVMValueRef loaded = transfer_load(move, simd_type(move->out, move->element),
                                            element_address(move, memory, start));
        vectors[i] =
            shuffle_slice(move->out->ir, loaded, NULL, i * width - start, 1, (unsigned)width);
    }
}

static void store_whole(const transfer *move, const span *memory, const LLVMValueRef *vectors,
                        bool bypass_caches)
{
    ir_unit *ir = move->out->ir;
    for (unsigned i = 0; i < memory->count; i++) {
        LLVMValueRef store = transfer_store(
            move, vectors[i], element_address(move, memory, i * move->out->layout.width));
        if (bypass_caches) {
            LLVMValueRef one = ir_integer(ir->i32, 1);
            ir_set_metadata(ir, store, "nontemporal", LLVMMDNodeInContext(ir->context, &one, 1));
            LLVMSetAlignment(store, ir_size(ir, LLVMTypeOf(vectors[i])));
        }
    }
}

// A store past the caches saves reading the line first, but must be aligned, and is slow unless
// the line's other stores follow at once: those of this block, or of the next in a long row.
static void store_maybe_streaming(const transfer *move, const span *memory,
                                  const LLVMValueRef *vectors)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    uint64_t vector_bytes = (uint64_t)move->size * out->layout.width;
    if (move->mask || vector_bytes < 16 ||
        out->unit->row_items * memory->count * move->size < CACHE_LINE ||
        !ir_metadata(ir, move->group->leader, BUFFERS_STREAMING_TAG)) {
        store_whole(move, memory, vectors, false);
        return;
    }
    out->unit->streams = true;
    LLVMValueRef start = LLVMBuildPtrToInt(ir->builder, memory->start, ir->i64, "");
    LLVMValueRef excess =
        LLVMBuildAnd(ir->builder, start, ir_integer(ir->i64, (int64_t)vector_bytes - 1), "");
    ir_choice aligned = ir_if(ir, LLVMBuildIsNull(ir->builder, excess, ""));
    store_whole(move, memory, vectors, true);
    ir_else(ir, &aligned);
    store_whole(move, memory, vectors, false);
    ir_end_if(ir, aligned);
}

static void move_whole(const transfer *move, const span *memory, LLVMValueRef *vectors)
{
    if (!move->stores)
        load_whole(move, memory, vectors);
    else if (move->group->count < memory->count)
        move_masked(move, memory, NULL, vectors);
    else
        store_maybe_streaming(move, memory, vectors);
}

// Masked stores are slow without mask registers, and some masked loads must be emulated.
static bool masks_are_cheap(const transfer *move)
{
    const target *cpu = move->out->ir->cpu;
    return cpu->set->has_predicates || move->out->known->is_quick ||
           (cpu->set->has_masked_memory && !move->stores && move->size >= 4);
}

// Whether some lane is active and all lanes' records are on the same page as its, so exist too.
static LLVMValueRef is_all_mapped(const transfer *move, const span *memory, LLVMValueRef lanes)
{
    ir_unit *ir = move->out->ir;
    LLVMValueRef start = LLVMBuildFreeze(
        ir->builder, LLVMBuildPtrToInt(ir->builder, memory->start, ir->i32, ""), "");
    LLVMValueRef offset =
        LLVMBuildAnd(ir->builder, start, ir_integer(ir->i32, SMALLEST_PAGE - 1), "");
    int64_t room = SMALLEST_PAGE - (int64_t)memory->count * move->out->layout.width * move->size;
    return LLVMBuildAnd(
        ir->builder, simd_any(move->out, lanes),
        LLVMBuildICmp(ir->builder, LLVMIntSLE, offset, ir_integer(ir->i32, room), ""), "");
}

// Local and scratch memory are whole pages that no other thread uses.
static bool may_rewrite_other_lanes(const span *memory)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(memory->start));
    return space == IR_LOCAL || space == IR_PRIVATE;
}

// The inactive lanes may lie in a neighbouring object, so these accesses claim no alias scope.
static void store_blended(const transfer *move, const span *memory, LLVMValueRef lanes,
                          const LLVMValueRef *vectors)
{
    LLVMBuilderRef builder = move->out->builder;
    for (unsigned i = 0; i < memory->count; i++) {
        LLVMValueRef pointer = element_address(move, memory, i * move->out->layout.width);
        LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(vectors[i]), pointer, "");
        LLVMSetAlignment(old, 1);
        old = LLVMBuildFreeze(builder, old, ""); // or LLVM makes a masked store of the blend
        LLVMValueRef blend =
            simd_blend(move->out, wanted_elements(move, memory, lanes, i), vectors[i], old);
        LLVMSetAlignment(LLVMBuildStore(builder, blend, pointer), 1);
    }
}

// Where the CPU has no masked store, LLVM would branch for every lane, active or not.
static void store_active_lanes(const transfer *move, const span *memory, LLVMValueRef lanes,
                               LLVMValueRef vector)
{
    ir_unit *ir = move->out->ir;
    lane_turns turns = simd_begin_turns(move->out, lanes);
    transfer_store(move, LLVMBuildExtractElement(ir->builder, vector, turns.lane, ""),
                   ir_scaled_offset(ir, memory->start, turns.lane, move->size));
    simd_end_turns(move->out, turns);
}

// Uses ordinary accesses whenever it finds, at run time, that the inactive lanes allow it.
static void move_avoiding_masks(const transfer *move, const span *memory, LLVMValueRef lanes,
                                LLVMValueRef *vectors)
{
    ir_unit *ir = move->out->ir;
    bool blends = move->stores && may_rewrite_other_lanes(memory);
    LLVMValueRef whole[MAX_FIELDS] = {0};
    for (unsigned i = 0; i < memory->count; i++)
        whole[i] = vectors[i];
    ir_choice choice = ir_if(ir, blends || !move->stores ? is_all_mapped(move, memory, lanes)
                                                         : simd_all(move->out, lanes));
    if (blends)
        store_blended(move, memory, lanes, whole);
    else
        move_whole(move, memory, whole);
    ir_else(ir, &choice);
    LLVMValueRef results[MAX_FIELDS] = {0};
    for (unsigned i = 0; !move->stores && i < memory->count; i++)
        results[i] = vectors[i];
    ir_choice some = ir_if(ir, simd_any(move->out, lanes));
    if (move->stores && memory->count == 1 && (move->size < 4 || !ir->cpu->set->has_masked_memory))
        store_active_lanes(move, memory, lanes, vectors[0]);
    else
        move_masked(move, memory, lanes, results[0] ? results : vectors);
    ir_else(ir, &some);
    ir_end_if_merging(ir, some, results, vectors, move->stores ? 0 : memory->count);
    ir_end_if_merging(ir, choice, whole, vectors, move->stores ? 0 : memory->count);
}

// A group with short rows touches many lines of a buffer, each once, and the CPU's prefetchers see
// no stream in that. The line after next is for a later iteration or a later group.
static void prefetch_for_neighbours(const transfer *move, LLVMValueRef first, int64_t stride)
{
    const simd_unit *unit = move->out->unit;
    if (unit->has_short_rows && !move->mask)
        transfer_prefetch(move, first, stride * (int64_t)unit->row_items + CACHE_LINE);
}

void transfer_dense(transfer *move, LLVMValueRef first, int64_t stride)
{
    ir_unit *ir = move->out->ir;
    prefetch_for_neighbours(move, first, stride);
    bool backwards = stride < 0;
    span memory = {first, (unsigned)(llabs(stride) / move->size)};
    LLVMValueRef lanes = move->mask && backwards ? shuffle_reverse(ir, move->mask) : move->mask;
    if (backwards)
        memory.start =
            ir_byte_offset(ir, first, ir_integer(ir->i64, stride * (move->out->layout.width - 1)));

    LLVMValueRef vectors[MAX_FIELDS] = {0};
    for (unsigned i = 0; i < memory.count; i++) {
        vectors[i] = move->stores && move->fields[i]
                         ? move->fields[i]
                         : LLVMGetPoison(simd_type(move->out, move->element));
        if (backwards)
            vectors[i] = shuffle_reverse(ir, vectors[i]);
    }
    if (move->stores)
        shuffle_to_records(ir, vectors, memory.count);

    if (!lanes)
        move_whole(move, &memory, vectors);
    else if (masks_are_cheap(move))
        move_masked(move, &memory, lanes, vectors);
    else
        move_avoiding_masks(move, &memory, lanes, vectors);

    if (move->stores)
        return;
    shuffle_to_fields(ir, vectors, memory.count);
    for (unsigned i = 0; i < move->group->span; i++)
        move->fields[i] = backwards ? shuffle_reverse(ir, vectors[i]) : vectors[i];
}
