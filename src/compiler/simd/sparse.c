// Accesses to records that lie anywhere: gathers and scatters, or one access for each lane.
#include "compiler/ir/bridge.h"
#include "compiler/simd/shuffles.h"
#include "compiler/simd/transfer.h"

enum {
    MAX_SUM_DEPTH = 6,
    MAX_PATTERN = 1 << 28, // units
};

static LLVMValueRef lane_address(const transfer *move, const lane_addresses *addresses,
                                 unsigned lane)
{
    return access_lane_address(move->out, addresses, ir_integer(move->out->ir->i32, lane));
}

static LLVMValueRef spare_record(const ir_unit *ir, LLVMTypeRef pointer_type)
{
    static const char name[] = "weft.idle";
    LLVMValueRef spare = LLVMGetNamedGlobal(ir->module, name);
    if (!spare) {
        LLVMTypeRef type = LLVMArrayType2(ir->i64, MAX_FIELDS);
        spare = LLVMAddGlobal(ir->module, type, name);
        LLVMSetInitializer(spare, LLVMConstNull(type));
        LLVMSetLinkage(spare, LLVMInternalLinkage);
    }
    return LLVMConstPointerCast(spare, pointer_type);
}

// Points the inactive lanes at memory that may be read: an active lane's, or a spare record. Loads
// with the same indices then share the work of taking them out of their vector.
static lane_addresses make_readable(const transfer *move, const lane_addresses *addresses)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    if (!move->mask)
        return *addresses;
    if (!addresses->base) {
        LLVMValueRef spare = spare_record(ir, LLVMGetElementType(LLVMTypeOf(addresses->indices)));
        return (lane_addresses){
            .indices = simd_blend(out, move->mask, addresses->indices, simd_splat(out, spare))};
    }
    LLVMValueRef any = simd_any(out, move->mask);
    LLVMValueRef lane =
        ir_combine(ir, "llvm.cttz", simd_mask_bits(out, move->mask), ir_integer(ir->i1, 1));
    LLVMValueRef lent = LLVMBuildSelect(
        ir->builder, any, LLVMBuildExtractElement(ir->builder, addresses->indices, lane, ""),
        ir_integer(ir->i32, 0), "");
    return (lane_addresses){LLVMBuildSelect(ir->builder, any, addresses->base,
                                            spare_record(ir, LLVMTypeOf(addresses->base)), ""),
                            simd_blend(out, move->mask, addresses->indices, simd_splat(out, lent)),
                            addresses->unit};
}

static void load_elements(transfer *move, const lane_addresses *addresses)
{
    emitter *out = move->out;
    lane_addresses readable = make_readable(move, addresses);
    LLVMValueRef vector = LLVMGetPoison(simd_type(out, move->element));
    for (unsigned lane = 0; lane < out->layout.width; lane++)
        vector = simd_insert(
            out, vector, transfer_load(move, move->element, lane_address(move, &readable, lane)),
            ir_integer(out->ir->i32, lane));
    move->fields[0] = vector;
}

static void store_elements(const transfer *move, const lane_addresses *addresses)
{
    emitter *out = move->out;
    for (unsigned lane = 0; lane < out->layout.width; lane++)
        transfer_store(
            move, simd_extract(out, move->fields[0], move->element, ir_integer(out->ir->i32, lane)),
            lane_address(move, addresses, lane));
}

static unsigned padded_span(const transfer *move)
{
    unsigned padded = 1;
    while (padded < move->group->span)
        padded *= 2;
    return padded;
}

static void load_whole_records(transfer *move, const lane_addresses *readable)
{
    ir_unit *ir = move->out->ir;
    unsigned width = move->out->layout.width, padded = padded_span(move);
    LLVMValueRef records[SIMD_MAX_WIDTH] = {0};
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef record = transfer_load(move, LLVMVectorType(move->element, move->group->span),
                                            lane_address(move, readable, lane));
        records[lane] = shuffle_slice(ir, record, NULL, 0, 1, padded);
    }
    for (unsigned i = 0; i < padded; i++) {
        unsigned lane = i * width / padded;
        move->fields[i] = padded <= width ? shuffle_concatenate(ir, records + lane, width / padded)
                                          : shuffle_slice(ir, records[lane], NULL,
                                                          (int)(i * width % padded), 1, width);
    }
    shuffle_to_fields(ir, move->fields, padded);
}

// Loads put each piece where it belongs in its register, so that no shuffle moves anything far.
static void load_pieces(transfer *move, const lane_addresses *readable, unsigned first_field)
{
    ir_unit *ir = move->out->ir;
    unsigned fields = SHUFFLE_PIECE_BYTES / move->size, count = move->out->layout.width / fields;
    LLVMValueRef offset = ir_integer(ir->i64, first_field * move->size);
    for (unsigned i = 0; i < fields; i++) {
        LLVMValueRef pieces[SIMD_MAX_WIDTH] = {0};
        for (unsigned p = 0; p < count; p++)
            pieces[p] = transfer_load(
                move, LLVMVectorType(move->element, fields),
                ir_byte_offset(ir, lane_address(move, readable, p * fields + i), offset));
        move->fields[first_field + i] = shuffle_concatenate(ir, pieces, count);
    }
    shuffle_transpose_pieces(ir, move->fields + first_field, fields);
}

static void load_records(transfer *move, const lane_addresses *addresses)
{
    const emitter *out = move->out;
    lane_addresses readable = make_readable(move, addresses);
    // Lanes whose addresses are computed tend to be on rows, more than the CPU can follow.
    if (out->unit->exceeds_caches &&
        !shapes_is_looked_up(out->known, ir_accessed_address(move->group->leader)))
        for (unsigned lane = 0; lane < out->layout.width; lane++)
            transfer_prefetch(move, lane_address(move, &readable, lane), 4 * CACHE_LINE);

    unsigned fields = SHUFFLE_PIECE_BYTES / move->size;
    if (out->ir->cpu->set->has_wide_shuffles || move->group->span % fields ||
        out->layout.width % fields) {
        load_whole_records(move, &readable);
        return;
    }
    for (unsigned first = 0; first < move->group->span; first += fields)
        load_pieces(move, &readable, first);
}

static void store_records(const transfer *move, const lane_addresses *addresses)
{
    ir_unit *ir = move->out->ir;
    unsigned width = move->out->layout.width, padded = padded_span(move);
    LLVMValueRef vectors[MAX_FIELDS] = {0};
    for (unsigned i = 0; i < padded; i++)
        vectors[i] =
            move->fields[i] ? move->fields[i] : LLVMGetPoison(simd_type(move->out, move->element));
    shuffle_to_records(ir, vectors, padded);
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef around = shuffle_concatenate(ir, vectors + lane * padded / width,
                                                  padded > width ? padded / width : 1);
        LLVMValueRef record =
            shuffle_slice(ir, around, NULL, (int)(lane * padded % width), 1, move->group->span);
        transfer_store(move, record, lane_address(move, addresses, lane));
    }
}

static void gather_or_scatter(transfer *move, const lane_addresses *addresses)
{
    emitter *out = move->out;
    LLVMValueRef mask = simd_lanes(out, move->mask);
    for (unsigned i = 0; i < move->group->span; i++) {
        if (!move->group->fields[i])
            continue;
        lane_addresses field = *addresses;
        LLVMValueRef *moved = field.base ? &field.base : &field.indices;
        *moved = ir_byte_offset(out->ir, *moved, ir_integer(out->ir->i64, i * move->size));
        LLVMValueRef pointers = access_address_vector(out, &field);
        if (move->stores)
            transfer_masked(move, "scatter", move->fields[i], pointers, mask);
        else
            move->fields[i] = transfer_masked(
                move, "gather", LLVMGetPoison(simd_type(out, move->element)), pointers, mask);
    }
}

// Adds to `offsets` what each lane's 32-bit index has beyond a part that all share, times `factor`.
// False unless those are constants, as when the lanes are a sub-group and their ids are known.
static bool add_offsets(LLVMValueRef indices, uint32_t factor, unsigned depth, uint32_t *offsets)
{
    unsigned width = LLVMGetVectorSize(LLVMTypeOf(indices));
    if (LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(indices))) < 32 || depth == 0)
        return false;
    indices = bridge_fold(indices);
    if (LLVMIsAConstant(indices)) {
        int64_t number;
        for (unsigned i = 0; i < width; offsets[i++] += factor * (uint32_t)number)
            if (!ir_is_integer(LLVMGetAggregateElement(indices, i), &number))
                return false;
        return true;
    }
    switch (ir_opcode(indices)) {
    case LLVMShuffleVector:
        for (unsigned i = 0; i < width; i++)
            if (LLVMGetMaskValue(indices, i) != 0)
                return false;
        return true;
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
        return add_offsets(LLVMGetOperand(indices, 0), factor, depth - 1, offsets);
    case LLVMOr:
    case LLVMAdd:
    case LLVMSub:
        return (ir_opcode(indices) != LLVMOr || LLVMGetIsDisjoint(indices)) &&
               add_offsets(LLVMGetOperand(indices, 0), factor, depth - 1, offsets) &&
               add_offsets(LLVMGetOperand(indices, 1),
                           ir_opcode(indices) == LLVMSub ? -factor : factor, depth - 1, offsets);
    default:
        return false;
    }
}

bool transfer_pattern(transfer *move, const lane_addresses *addresses)
{
    ir_unit *ir = move->out->ir;
    unsigned width = move->out->layout.width, lowest = 0;
    uint32_t offsets[SIMD_MAX_WIDTH] = {0}, length = 0;
    if (move->mask || !addresses->base ||
        !add_offsets(addresses->indices, 1, MAX_SUM_DEPTH, offsets))
        return false;
    for (unsigned i = 0; i < width; i++)
        lowest = (int32_t)(offsets[i] - offsets[lowest]) < 0 ? i : lowest;
    LLVMValueRef distances[SIMD_MAX_WIDTH];
    for (unsigned i = 0; i < width; i++) {
        uint32_t distance = offsets[i] - offsets[lowest];
        if (distance >= MAX_PATTERN)
            return false;
        distances[i] = ir_integer(ir->i32, distance);
        length = distance < length ? length : distance + 1;
    }
    lane_addresses pattern = {lane_address(move, addresses, lowest),
                              LLVMConstVector(distances, width), addresses->unit};
    if (move->stores || move->group->span > 1 || addresses->unit != move->size ||
        length > 2 * width) {
        transfer_sparse(move, &pattern);
        return true;
    }
    LLVMValueRef window = transfer_load(move, LLVMVectorType(move->element, length), pattern.base);
    move->fields[0] = LLVMBuildShuffleVector(ir->builder, window, window, pattern.indices, "");
    return true;
}

static bool instruction_is_better(const transfer *move, const lane_addresses *addresses)
{
    const target *cpu = move->out->ir->cpu;
    if (move->stores && (move->mask || move->group->count < move->group->span))
        return true;
    if (move->size < 4)
        return false;
    if (!cpu->set->has_predicates)
        return cpu->set->has_gather && move->mask && move->group->count == 1 &&
               !access_plan_of(move->out->known, move->group->leader)->shares_indices;
    if (move->out->known->is_quick)
        return true;
    if (move->group->count > 1)
        return false;
    bool are_at_hand =
        LLVMIsAConstant(addresses->indices) || LLVMIsAInsertElementInst(addresses->indices);
    return cpu->has_fast_gather || move->mask || (!move->stores && !are_at_hand);
}

// Without a masked scatter LLVM branches for each lane, which data cannot predict. Instead the
// inactive lanes repeat the last active one's store, which would have won anyway.
static void store_without_mask(const transfer *move, const lane_addresses *addresses)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    ir_choice choice = ir_if(ir, simd_any(out, move->mask));
    LLVMValueRef lane = simd_last_lane(out, move->mask);
    transfer whole = *move;
    lane_addresses places = *addresses;
    whole.mask = NULL;
    for (unsigned i = 0; i <= move->group->span; i++) {
        LLVMValueRef *vector = i < move->group->span ? &whole.fields[i] : &places.indices;
        if (*vector)
            *vector = simd_blend(
                out, move->mask, *vector,
                simd_splat(out, LLVMBuildExtractElement(ir->builder, *vector, lane, "")));
    }
    transfer_sparse(&whole, &places);
    ir_end_if(ir, choice);
}

void transfer_sparse(transfer *move, const lane_addresses *addresses)
{
    if (move->stores && move->mask && !move->out->ir->cpu->set->has_predicates &&
        !move->out->known->is_quick)
        store_without_mask(move, addresses);
    else if (instruction_is_better(move, addresses))
        gather_or_scatter(move, addresses);
    else if (move->group->span > 1 && move->stores)
        store_records(move, addresses);
    else if (move->group->span > 1)
        load_records(move, addresses);
    else if (move->stores)
        store_elements(move, addresses);
    else
        load_elements(move, addresses);
}
