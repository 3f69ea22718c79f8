// Makes each load and store as its access_plan says.
#include "base/numbers.h"
#include "compiler/lower/alias.h"
#include "compiler/simd/transfer.h"

static LLVMValueRef describe(const transfer *move, LLVMValueRef access)
{
    alias_copy(move->out->ir, access, move->group->leader);
    return access;
}

// Packed structs and vload need no more.
static unsigned alignment_of(const transfer *move)
{
    unsigned alignment = LLVMGetAlignment(move->group->leader);
    return alignment < move->size ? alignment : (unsigned)move->size;
}

LLVMValueRef transfer_load(const transfer *move, LLVMTypeRef type, LLVMValueRef pointer)
{
    LLVMValueRef load = LLVMBuildLoad2(move->out->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment_of(move));
    return describe(move, load);
}

LLVMValueRef transfer_store(const transfer *move, LLVMValueRef value, LLVMValueRef pointer)
{
    LLVMValueRef store = LLVMBuildStore(move->out->builder, value, pointer);
    LLVMSetAlignment(store, alignment_of(move));
    return describe(move, store);
}

void transfer_prefetch(const transfer *move, LLVMValueRef pointer, int64_t bytes_ahead)
{
    ir_unit *ir = move->out->ir;
    LLVMTypeRef type = LLVMTypeOf(pointer);
    if (LLVMGetPointerAddressSpace(type) != IR_GLOBAL)
        return;
    LLVMValueRef reads = ir_integer(ir->i32, 0), all_levels = ir_integer(ir->i32, 3),
                 data = ir_integer(ir->i32, 1);
    LLVMValueRef ahead = ir_byte_offset(ir, pointer, ir_integer(ir->i64, bytes_ahead));
    ir_call(ir, ir_intrinsic(ir, "llvm.prefetch", &type, 1),
            (LLVMValueRef[]){ahead, reads, all_levels, data});
}

LLVMValueRef transfer_masked(const transfer *move, const char *operation, LLVMValueRef value,
                             LLVMValueRef pointer, LLVMValueRef mask)
{
    ir_unit *ir = move->out->ir;
    LLVMTypeRef overloads[] = {LLVMTypeOf(value), LLVMTypeOf(pointer)};
    LLVMValueRef function =
        ir_intrinsic(ir, arena_printf(ir->memory, "llvm.masked.%s", operation), overloads, 2);
    LLVMValueRef call = move->stores
                            ? ir_call(ir, function, (LLVMValueRef[]){value, pointer, mask})
                            : ir_call(ir, function, (LLVMValueRef[]){pointer, mask, value});
    LLVMAddCallSiteAttribute(call, move->stores ? 2 : 1,
                             ir_attribute(ir, "align", alignment_of(move)));
    describe(move, call);
    // LLVM 22 folds a select under the same mask into a masked load, and moves the load down to
    // the select, past any store between them. A freeze hides the load from that fold.
    return move->stores ? call : LLVMBuildFreeze(ir->builder, call, "");
}

// All lanes use one address. Of several stores the last lane's stays, as if the items ran in order.
static void transfer_shared(transfer *move, LLVMValueRef pointer)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    LLVMValueRef result = ir_result_variable(ir, move->stores ? ir->none : move->element);
    ir_choice choice = ir_if(ir, simd_any(out, move->mask));
    if (move->stores) {
        LLVMValueRef lane = simd_last_lane(out, move->mask);
        transfer_store(move, simd_extract(out, move->fields[0], move->element, lane), pointer);
    } else {
        ir_set_result(ir, result, transfer_load(move, move->element, pointer));
    }
    ir_end_if(ir, choice);
    if (!move->stores)
        move->fields[0] = simd_splat(out, ir_get_result(ir, result));
}

static void transfer_strided(transfer *move, LLVMValueRef first, int64_t stride)
{
    if (stride == 0)
        transfer_shared(move, first);
    else
        transfer_dense(move, first, stride);
}

// Whether the active lanes' addresses follow one another by `stride`; they may be poison elsewhere.
// Also gives the address that lane 0 would then have.
static LLVMValueRef follows_stride(const transfer *move, lane_addresses *addresses, int64_t stride,
                                   LLVMValueRef *first)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    LLVMValueRef lane = ir_integer(ir->i32, 0);
    if (move->mask) {
        // LLVM searches all the blocks above a freeze, so none is made without need.
        addresses->indices = LLVMBuildFreeze(out->builder, addresses->indices, "");
        // At a tile's border it is often the inactive first lane whose index is clamped.
        LLVMValueRef bits =
            LLVMBuildZExtOrBitCast(out->builder, simd_mask_bits(out, move->mask), ir->i64, "");
        bits =
            LLVMBuildOr(out->builder, bits,
                        ir_integer(ir->i64, (int64_t)(UINT64_C(1) << (out->layout.width - 1))), "");
        lane = ir_combine(ir, "llvm.cttz", bits, ir_integer(ir->i1, 1));
    }
    LLVMTypeRef type = addresses->base ? ir->i32 : ir->i64;
    LLVMValueRef actual = addresses->base ? addresses->indices
                                          : LLVMBuildPtrToInt(out->builder, addresses->indices,
                                                              simd_type(out, type), "");
    LLVMValueRef starts = LLVMBuildSub(
        out->builder, actual,
        simd_steps(out, type, addresses->base ? stride / addresses->unit : stride), "");
    LLVMValueRef start = simd_extract(out, starts, type, lane);
    LLVMValueRef differs =
        simd_restrict(out, move->mask,
                      LLVMBuildICmp(out->builder, LLVMIntNE, starts, simd_splat(out, start), ""));
    *first = addresses->base
                 ? ir_scaled_offset(ir, addresses->base, start, addresses->unit)
                 : ir_scaled_offset(ir, access_lane_address(out, addresses, lane), lane, -stride);
    return LLVMBuildNot(out->builder, simd_any(out, differs), "");
}

// Ends a choice whose first arm has made the transfers `first`, and whose second has made `moves`.
static void merge_transfers(ir_choice choice, const transfer *first, transfer *moves,
                            unsigned count)
{
    const field_group *group = moves->group;
    unsigned total = moves->stores ? 0 : count * group->span;
    LLVMValueRef earlier[SIMD_MAX_PARTS * MAX_FIELDS] = {0}, merged[SIMD_MAX_PARTS * MAX_FIELDS];
    for (unsigned i = 0; i < total; i++) {
        unsigned field = i % group->span;
        earlier[i] = first[i / group->span].fields[field];
        merged[i] = group->fields[field] ? moves[i / group->span].fields[field] : NULL;
    }
    ir_end_if_merging(moves->out->ir, choice, earlier, merged, total);
    for (unsigned i = 0; i < total; i++)
        moves[i / group->span].fields[i % group->span] = merged[i];
}

// Begins a choice whose first arm makes copies of the transfers with that stride, from `first` on.
// Leaves the builder in the second arm.
static ir_choice try_stride(LLVMValueRef holds, const transfer *moves, unsigned count,
                            LLVMValueRef first, int64_t stride, transfer *copies)
{
    emitter *out = moves->out;
    ir_choice choice = ir_if(out->ir, holds);
    for (unsigned i = 0; i < count; i++) {
        copies[i] = moves[i];
        LLVMValueRef distance = ir_integer(out->ir->i64, stride * i * out->layout.width);
        transfer_strided(&copies[i], ir_byte_offset(out->ir, first, distance), stride);
    }
    ir_else(out->ir, &choice);
    return choice;
}

static void transfer_likely(transfer *move, lane_addresses *addresses, int64_t stride)
{
    transfer guessed;
    LLVMValueRef first, holds = follows_stride(move, addresses, stride, &first);
    ir_choice choice = try_stride(holds, move, 1, first, stride, &guessed);
    transfer_sparse(move, addresses);
    merge_transfers(choice, &guessed, move, 1);
}

static LLVMValueRef start_of_record(const transfer *move, LLVMValueRef leader)
{
    ir_unit *ir = move->out->ir;
    return ir_byte_offset(ir, leader,
                          ir_integer(ir->i64, -(int64_t)move->group->leader_field * move->size));
}

static void transfer_part(transfer *move, const access_plan *plan, unsigned part)
{
    lane_addresses addresses = access_addresses(move->out, &plan->form, part);
    LLVMValueRef *moved = addresses.base ? &addresses.base : &addresses.indices;
    *moved = start_of_record(move, *moved);

    if ((plan->strategy == ACCESS_SPARSE || plan->is_tested) && transfer_pattern(move, &addresses))
        return;
    if (plan->strategy == ACCESS_SPARSE || plan->strategy == ACCESS_RAMP)
        transfer_sparse(move, &addresses);
    else if (plan->is_tested)
        transfer_likely(move, &addresses, plan->form.lanes.stride);
    else
        transfer_strided(move, addresses.base, plan->form.lanes.stride);
}

// One scalar test serves a row of vectors, which are tested one by one only if it fails.
static void transfer_tested_row(transfer *moves, const access_plan *plan, unsigned row)
{
    emitter *out = moves->out;
    unsigned columns = out->layout.columns;
    transfer guessed[SIMD_MAX_PARTS];
    LLVMValueRef first, holds = endpoints_test(out, plan->form.pointer, row, &first);
    ir_choice choice = try_stride(holds, moves, columns, start_of_record(moves, first),
                                  plan->form.lanes.stride, guessed);
    for (unsigned column = 0; column < columns; column++)
        transfer_part(&moves[column], plan, row * columns + column);
    merge_transfers(choice, guessed, moves, columns);
}

// Each lane's offset is computed as a scalar, so that none has to be taken out of a vector.
static void transfer_by_steps(transfer *move, ramp place, unsigned column)
{
    emitter *out = move->out;
    ir_unit *ir = out->ir;
    LLVMValueRef offsets = LLVMGetPoison(simd_type(out, ir->i64));
    for (unsigned lane = 0; lane < out->layout.width; lane++)
        offsets = simd_insert(out, offsets,
                              LLVMBuildMul(out->builder, place.step, ir_integer(ir->i64, lane), ""),
                              ir_integer(ir->i32, lane));
    LLVMValueRef first = ir_scaled_offset(ir, place.base, place.step, column * out->layout.width);
    transfer_sparse(move, &(lane_addresses){first, offsets, 1});
}

static LLVMValueRef has_step(ir_unit *ir, ramp place, int64_t bytes)
{
    return LLVMBuildICmp(ir->builder, LLVMIntEQ, place.step, ir_integer(ir->i64, bytes), "");
}

// A step that is only known at run time is usually one record or, for a load, none.
static void transfer_ramp_row(transfer *moves, const access_plan *plan, unsigned row)
{
    emitter *out = moves->out;
    unsigned columns = out->layout.columns;
    ramp place = access_ramp(out, &plan->form, row);
    place =
        (ramp){start_of_record(moves, place.base), LLVMBuildFreeze(out->builder, place.step, "")};
    int64_t usual[] = {plan->group.span * moves->size, 0};
    unsigned tries = moves->stores || plan->group.span > 1 ? 1 : 2;
    transfer copies[COUNT_OF(usual)][SIMD_MAX_PARTS];
    ir_choice choices[COUNT_OF(usual)];
    for (unsigned i = 0; i < tries; i++)
        choices[i] = try_stride(has_step(out->ir, place, usual[i]), moves, columns, place.base,
                                usual[i], copies[i]);
    for (unsigned column = 0; column < columns; column++) {
        if (out->mask)
            transfer_part(&moves[column], plan, row * columns + column);
        else
            transfer_by_steps(&moves[column], place, column);
    }
    while (tries--)
        merge_transfers(choices[tries], copies[tries], moves, columns);
}

// Rows share the group only if they share every member.
static shape group_shape(const emitter *out, const field_group *group)
{
    shape form = shape_varying(false);
    for (unsigned i = 0; i < group->span; i++)
        form.per_row |= group->fields[i] && shape_of(out->known, group->fields[i]).per_row;
    return form;
}

// The rows of a column are then the fields of one record for each lane.
static void transfer_transposed(emitter *out, LLVMValueRef access, const access_form *form)
{
    simd_layout layout = out->layout;
    field_group group = {.span = layout.rows, .count = layout.rows, .leader = access};
    for (unsigned row = 0; row < layout.rows; row++)
        group.fields[row] = access;
    LLVMTypeRef element = ir_accessed_type(access);
    for (unsigned column = 0; column < layout.columns; column++) {
        transfer move = {out, &group, LLVMIsAStoreInst(access), element,
                         .size = (int64_t)ir_size(out->ir, element)};
        for (unsigned row = 0; move.stores && row < layout.rows; row++)
            move.fields[row] =
                simd_vector(out, LLVMGetOperand(access, 0), row * layout.columns + column);
        lane_addresses addresses = access_addresses(out, form, column);
        transfer_sparse(&move, &addresses);
        for (unsigned row = 0; !move.stores && row < layout.rows; row++)
            simd_define(out, access, row * layout.columns + column, move.fields[row]);
    }
}

static transfer begin_transfer(emitter *out, const field_group *group, shape rows, unsigned part)
{
    LLVMTypeRef element = ir_accessed_type(group->leader);
    transfer move = {out,
                     group,
                     LLVMIsAStoreInst(group->leader),
                     element,
                     (int64_t)ir_size(out->ir, element),
                     .mask = simd_mask_of(out, rows, part)};
    for (unsigned i = 0; move.stores && i < group->span; i++)
        if (group->fields[i])
            move.fields[i] = LLVMBuildBitCast(
                out->builder, simd_vector(out, LLVMGetOperand(group->fields[i], 0), part),
                simd_type(out, element), "");
    return move;
}

static void end_transfer(const transfer *move, unsigned part)
{
    emitter *out = move->out;
    for (unsigned i = 0; !move->stores && i < move->group->span; i++) {
        LLVMValueRef load = move->group->fields[i];
        if (load)
            simd_define(out, load, part,
                        LLVMBuildBitCast(out->builder, move->fields[i],
                                         simd_type(out, LLVMTypeOf(load)), ""));
    }
}

void simd_emit_access(emitter *out, LLVMValueRef access)
{
    const access_plan *plan = access_plan_of(out->known, access);
    const field_group *group = &plan->group;
    if (group->leader != access)
        return;
    if (plan->is_transposed && !out->mask && out->layout.rows > 1) {
        transfer_transposed(out, access, &plan->form);
        return;
    }
    shape rows = group_shape(out, group);
    unsigned columns = out->layout.columns;
    bool is_ramp = plan->strategy == ACCESS_RAMP;
    unsigned together =
        is_ramp || (plan->is_tested && endpoints_can_test(out, plan->form.pointer)) ? columns : 1;
    for (unsigned part = 0; part < simd_parts_of(out, rows); part += together) {
        transfer moves[SIMD_MAX_PARTS];
        moves[0] = begin_transfer(out, group, rows, part);
        for (unsigned i = 1; i < together; i++)
            moves[i] = begin_transfer(out, group, rows, part + i);
        if (is_ramp)
            transfer_ramp_row(moves, plan, simd_row_of(out, part));
        else if (together > 1)
            transfer_tested_row(moves, plan, simd_row_of(out, part));
        else
            transfer_part(moves, plan, part);
        for (unsigned i = 0; i < together; i++)
            end_transfer(&moves[i], part + i);
    }
}
