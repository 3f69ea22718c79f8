// Lanes that update one address with a sum or another associative operation share a single atomic.
// Those of a privatised reduction share one test of whether they fall in its window.
#include "compiler/ir/reductions.h"
#include "compiler/lower/privatisation.h"
#include "compiler/simd/access.h"
#include "compiler/simd/emitter.h"

#include <stddef.h>

static bool adds_reals(LLVMValueRef update)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    return operation == LLVMAtomicRMWBinOpFAdd || operation == LLVMAtomicRMWBinOpFSub;
}

bool simd_atomic_is_shared(const shapes *known, LLVMValueRef update)
{
    if (!LLVMIsAAtomicRMWInst(update) ||
        !shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(update, 0))))
        return false;
    const reduction *operation = reduction_of(update);
    if (!operation)
        return adds_reals(update) && !ir_is_used(update) && ir_is_scalar(LLVMTypeOf(update));
    return !ir_is_used(update) || operation->merge == LLVMAtomicRMWBinOpAdd;
}

// Each lane is added to the total in turn, so the result is that of one order of the items.
static void add_in_order(emitter *out, LLVMValueRef update, unsigned part)
{
    ir_unit *ir = out->ir;
    LLVMTypeRef real = LLVMTypeOf(update), type = simd_type(out, real);
    LLVMTypeRef bits = LLVMIntTypeInContext(ir->context, ir_bits(ir, real));
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, update), part);
    LLVMValueRef values = simd_vector(out, LLVMGetOperand(update, 1), part);
    if (LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpFSub)
        values = LLVMBuildFNeg(out->builder, values, "");
    values = simd_blend(out, mask, values, simd_splat(out, LLVMConstReal(real, -0.0)));

    ir_choice choice = ir_if(ir, simd_any(out, mask));
    LLVMValueRef pointer = simd_base(out, LLVMGetOperand(update, 0), simd_row_of(out, part));
    ir_loop retry = ir_repeat(ir);
    LLVMValueRef old = LLVMBuildLoad2(out->builder, bits, pointer, "");
    LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
    LLVMValueRef total =
        ir_call(ir, ir_intrinsic(ir, "llvm.vector.reduce.fadd", &type, 1),
                (LLVMValueRef[]){LLVMBuildBitCast(out->builder, old, real, ""), values});
    LLVMValueRef swap = LLVMBuildAtomicCmpXchg(
        out->builder, pointer, old, LLVMBuildBitCast(out->builder, total, bits, ""),
        LLVMGetOrdering(update), LLVMAtomicOrderingMonotonic, LLVMIsAtomicSingleThread(update));
    ir_leave_unless(
        ir, retry,
        LLVMBuildNot(out->builder, LLVMBuildExtractValue(out->builder, swap, 1, ""), ""));
    ir_end_repeat(ir, retry);
    ir_end_if(ir, choice);
}

// For each lane, the sum of the lanes before it.
static LLVMValueRef sums_before(emitter *out, LLVMValueRef values)
{
    unsigned width = out->layout.width;
    LLVMValueRef sums = values, lanes[SIMD_MAX_WIDTH];
    for (unsigned distance = 1; distance < width; distance *= 2) {
        for (unsigned i = 0; i < width; i++)
            lanes[i] = ir_integer(out->ir->i32, i < distance ? width : i - distance);
        LLVMValueRef shifted = LLVMBuildShuffleVector(
            out->builder, sums, LLVMConstNull(LLVMTypeOf(sums)), LLVMConstVector(lanes, width), "");
        sums = LLVMBuildAdd(out->builder, sums, shifted, "");
    }
    return LLVMBuildSub(out->builder, sums, values, "");
}

// Lanes' addresses as `start` + unit * `indices`, of which those below `limit` are in the window.
typedef struct window_places {
    LLVMValueRef start, indices, limit;
} window_places;

static window_places places_in_window(emitter *out, LLVMValueRef update,
                                      const lane_addresses *addresses)
{
    ir_unit *ir = out->ir;
    LLVMBuilderRef builder = out->builder;
    LLVMValueRef function = out->known->graph->function;
    LLVMValueRef window =
        privatisation_window(ir, update, simd_base(out, LLVMGetParam(function, ITEM_LAUNCH), 0),
                             simd_base(out, LLVMGetParam(function, ITEM_LOCAL), 0));
    int64_t size = (int64_t)ir_size(ir, LLVMTypeOf(update)), unit = addresses->unit;
    LLVMValueRef bytes =
        LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, addresses->base, ir->i64, ""),
                     ir_load_field(ir, ir->i64, window, offsetof(weft_window, first)), "");
    LLVMValueRef units =
        LLVMBuildAShr(builder, bytes, ir_integer(ir->i64, __builtin_ctzll(unit)), "");
    // The base must be aligned, and so near that no index can wrap round into the window.
    const int64_t near = INT64_C(1) << 30;
    LLVMValueRef faults =
        LLVMBuildAnd(builder, LLVMBuildAdd(builder, bytes, ir_integer(ir->i64, near), ""),
                     ir_integer(ir->i64, -2 * near | (size - 1)), "");
    LLVMValueRef limit =
        LLVMBuildLShr(builder, ir_load_field(ir, ir->i32, window, offsetof(weft_window, count)),
                      ir_integer(ir->i32, __builtin_ctzll(unit / size)), "");
    LLVMValueRef start = ir_byte_offset(
        ir, window, LLVMBuildAnd(builder, bytes, ir_integer(ir->i64, unit - size), ""));
    return (window_places){
        ir_byte_offset(ir, start, ir_integer(ir->i64, WEFT_WINDOW_HEADER_BYTES)),
        LLVMBuildAdd(builder, addresses->indices,
                     simd_splat(out, LLVMBuildTrunc(builder, units, ir->i32, "")), ""),
        LLVMBuildSelect(builder, LLVMBuildIsNull(builder, faults, ""), limit,
                        ir_integer(ir->i32, 0), "")};
}

static void update_window(emitter *out, LLVMValueRef update, unsigned part, const access_form *form)
{
    ir_unit *ir = out->ir;
    LLVMTypeRef type = LLVMTypeOf(update);
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, update), part);
    // Inactive lanes apply the neutral value to the first element.
    LLVMValueRef values =
        simd_blend(out, mask, simd_vector(out, LLVMGetOperand(update, 1), part),
                   simd_splat(out, reduction_neutral(reduction_of(update), type)));
    lane_addresses addresses = access_addresses(out, form, part);
    window_places places = places_in_window(out, update, &addresses);
    LLVMValueRef indices =
        simd_blend(out, mask, places.indices, LLVMConstNull(LLVMTypeOf(places.indices)));

    ir_choice has_lanes = ir_if(ir, simd_any(out, mask));
    ir_choice misses =
        ir_if_rarely(ir, simd_any(out, LLVMBuildICmp(out->builder, LLVMIntUGE, indices,
                                                     simd_splat(out, places.limit), "")));
    simd_lane_by_lane(out, update, part);
    ir_else(ir, &misses);
    for (unsigned i = 0; i < out->layout.width; i++) {
        LLVMValueRef lane = ir_integer(ir->i32, i);
        LLVMValueRef index =
            LLVMBuildZExt(out->builder, simd_extract(out, indices, ir->i32, lane), ir->i64, "");
        ir_copy(ir, update,
                (LLVMValueRef[]){ir_scaled_offset(ir, places.start, index, addresses.unit),
                                 simd_extract(out, values, type, lane)});
    }
    ir_end_if(ir, misses);
    ir_end_if(ir, has_lanes);
}

static LLVMValueRef update_each_lane(emitter *out, LLVMValueRef update, unsigned part)
{
    access_form form = access_form_of(out->known, ir_accessed_address(update));
    if (!privatisation_applies(out->ir, update) || !form.narrow || shape_is_strided(form.lanes) ||
        (uint64_t)form.unit < ir_size(out->ir, LLVMTypeOf(update)))
        return simd_lane_by_lane(out, update, part);
    update_window(out, update, part, &form);
    return NULL;
}

LLVMValueRef simd_atomic(emitter *out, LLVMValueRef update, unsigned part)
{
    if (!simd_atomic_is_shared(out->known, update))
        return update_each_lane(out, update, part);
    if (adds_reals(update)) {
        add_in_order(out, update, part);
        return NULL;
    }

    ir_unit *ir = out->ir;
    LLVMTypeRef type = simd_type(out, LLVMTypeOf(update));
    const reduction *operation = reduction_of(update);
    LLVMValueRef neutral = simd_splat(out, reduction_neutral(operation, LLVMTypeOf(update)));
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, update), part);
    LLVMValueRef values =
        simd_blend(out, mask, simd_vector(out, LLVMGetOperand(update, 1), part), neutral);

    LLVMValueRef before = ir_result_variable(ir, LLVMTypeOf(update));
    ir_choice choice = ir_if(ir, simd_any(out, mask));
    LLVMValueRef inputs[] = {
        simd_base(out, LLVMGetOperand(update, 0), simd_row_of(out, part)),
        ir_call(ir, ir_intrinsic(ir, operation->across_lanes, &type, 1), &values)};
    ir_set_result(ir, before, ir_copy(ir, update, inputs));
    ir_end_if(ir, choice);
    if (!ir_is_used(update))
        return NULL;
    LLVMOpcode step = LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpAdd ? LLVMAdd : LLVMSub;
    return LLVMBuildBinOp(out->builder, step, simd_splat(out, ir_get_result(ir, before)),
                          sums_before(out, values), "");
}
