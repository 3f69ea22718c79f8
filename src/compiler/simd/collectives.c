// A sub-group's collectives, as operations on the one vector that holds it.
#include "compiler/ir/bridge.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/simd/emitter.h"
#include "weft/sub_group.h"

enum {
    MOST_PATTERN_DEPTH = 5,
    MOST_PERMUTED_REGISTERS = 4, // the work grows with the square of their number
};

static const struct operation {
    LLVMOpcode opcode;
    const char *intrinsic;
} operations[] = {
    [WEFT_ADD] = {LLVMAdd},
    [WEFT_MULTIPLY] = {LLVMMul},
    [WEFT_AND] = {LLVMAnd},
    [WEFT_OR] = {LLVMOr},
    [WEFT_XOR] = {LLVMXor},
    [WEFT_SIGNED_MIN] = {LLVMCall, "llvm.smin"},
    [WEFT_SIGNED_MAX] = {LLVMCall, "llvm.smax"},
    [WEFT_UNSIGNED_MIN] = {LLVMCall, "llvm.umin"},
    [WEFT_UNSIGNED_MAX] = {LLVMCall, "llvm.umax"},
    [WEFT_FLOAT_ADD] = {LLVMFAdd},
    [WEFT_FLOAT_MULTIPLY] = {LLVMFMul},
    [WEFT_FLOAT_MIN] = {LLVMCall, "llvm.minnum"},
    [WEFT_FLOAT_MAX] = {LLVMCall, "llvm.maxnum"},
};

static LLVMValueRef active_lanes(const emitter *out, unsigned part)
{
    return out->mask ? out->mask->parts[part] : NULL;
}

// Values cross between lanes here, and poison must not come with them.
static LLVMValueRef input(emitter *out, LLVMValueRef call, unsigned index, unsigned part)
{
    LLVMValueRef lanes = simd_vector(out, LLVMGetOperand(call, index), part);
    return LLVMIsAConstant(lanes) ? lanes : LLVMBuildFreeze(out->builder, lanes, "");
}

static unsigned constant_input(LLVMValueRef call, unsigned index)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, index));
}

// The active lanes whose operand is not zero.
static LLVMValueRef voters(emitter *out, LLVMValueRef call, unsigned part)
{
    return simd_restrict(
        out, active_lanes(out, part),
        LLVMBuildIsNotNull(out->builder, input(out, call, COLLECTIVE_VALUE, part), ""));
}

static LLVMValueRef wrap_lane(emitter *out, LLVMValueRef lane, unsigned count)
{
    return LLVMBuildAnd(out->builder, lane, ir_integer(LLVMTypeOf(lane), count - 1), "");
}

// LLVM has no instruction for a permutation by a variable, but it recognises this form of one.
static LLVMValueRef permute(emitter *out, LLVMValueRef values, LLVMValueRef sources)
{
    LLVMBuilderRef builder = out->builder;
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(values));
    sources = wrap_lane(out, sources, LLVMGetVectorSize(LLVMTypeOf(values)));
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(values)); i++) {
        LLVMValueRef lane = ir_integer(out->ir->i32, i);
        LLVMValueRef source = LLVMBuildExtractElement(builder, sources, lane, "");
        result = LLVMBuildInsertElement(
            builder, result, LLVMBuildExtractElement(builder, values, source, ""), lane, "");
    }
    return result;
}

// The lanes [first, first + count) of two vectors laid end to end.
static LLVMValueRef slice(emitter *out, LLVMValueRef low, LLVMValueRef high, unsigned first,
                          unsigned count)
{
    LLVMValueRef lanes[SIMD_MAX_WIDTH];
    for (unsigned i = 0; i < count; i++)
        lanes[i] = ir_integer(out->ir->i32, first + i);
    return LLVMBuildShuffleVector(out->builder, low, high, LLVMConstVector(lanes, count), "");
}

// CPUs permute within one register, so each of the result chooses among those of `values`.
static LLVMValueRef permute_registers(emitter *out, LLVMValueRef values, LLVMValueRef sources,
                                      unsigned register_lanes)
{
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(sources)), half = count / 2;
    if (count > register_lanes) {
        LLVMValueRef low =
            permute_registers(out, values, slice(out, sources, sources, 0, half), register_lanes);
        LLVMValueRef high = permute_registers(out, values, slice(out, sources, sources, half, half),
                                              register_lanes);
        return slice(out, low, high, 0, count);
    }
    LLVMValueRef result = permute(out, slice(out, values, values, 0, count), sources);
    for (unsigned first = count; first < out->layout.width; first += count) {
        LLVMValueRef reaches = LLVMBuildICmp(out->builder, LLVMIntSGE, sources,
                                             ir_integer(LLVMTypeOf(sources), first), "");
        result = simd_blend(
            out, reaches, permute(out, slice(out, values, values, first, count), sources), result);
    }
    return result;
}

// Whether the value is arithmetic on the lane's number alone, and so will fold to a constant
// vector.
static bool is_fixed_pattern(const emitter *out, LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstant(value) || value == LLVMGetParam(out->known->graph->function, ITEM_LANE))
        return true;
    if (!depth || !LLVMIsAInstruction(value) || LLVMIsAPHINode(value) || bridge_reads_memory(value))
        return false;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!is_fixed_pattern(out, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static LLVMValueRef shuffle(emitter *out, LLVMValueRef call, unsigned part)
{
    const target *cpu = out->ir->cpu;
    unsigned width = out->layout.width;
    LLVMValueRef values = input(out, call, COLLECTIVE_VALUE, part);
    if (shape_is_uniform_in_row(shape_of(out->known, call))) {
        LLVMValueRef lane = simd_base(out, LLVMGetOperand(call, SHUFFLE_LANE), part);
        lane = wrap_lane(out, LLVMBuildFreeze(out->builder, lane, ""), width);
        return LLVMBuildExtractElement(out->builder, values, lane, "");
    }
    unsigned register_lanes = cpu->vector_bytes / ir_size(out->ir, LLVMTypeOf(call));
    if (!cpu->set->has_variable_permute || out->unit->quick ||
        width > MOST_PERMUTED_REGISTERS * register_lanes ||
        is_fixed_pattern(out, LLVMGetOperand(call, SHUFFLE_LANE), MOST_PATTERN_DEPTH))
        register_lanes = width; // LLVM finds a constant pattern, or else goes through memory
    return permute_registers(
        out, values, wrap_lane(out, input(out, call, SHUFFLE_LANE, part), width), register_lanes);
}

static LLVMValueRef apply(emitter *out, const struct operation *how, LLVMValueRef a, LLVMValueRef b)
{
    return how->intrinsic ? ir_combine(out->ir, how->intrinsic, a, b)
                          : LLVMBuildBinOp(out->builder, how->opcode, a, b, "");
}

// Each lane takes the value of the one `distance` before it, or else that of `filler`.
static LLVMValueRef shift_lanes(emitter *out, LLVMValueRef values, unsigned distance,
                                LLVMValueRef filler)
{
    unsigned width = out->layout.width;
    LLVMValueRef lanes[SIMD_MAX_WIDTH];
    for (unsigned i = 0; i < width; i++)
        lanes[i] = ir_integer(out->ir->i32, i < distance ? width + i : i - distance);
    return LLVMBuildShuffleVector(out->builder, values, filler, LLVMConstVector(lanes, width), "");
}

static LLVMValueRef scan(emitter *out, const struct operation *how, LLVMValueRef values,
                         LLVMValueRef neutral)
{
    for (unsigned distance = 1; distance < out->layout.width; distance *= 2)
        values = apply(out, how, values, shift_lanes(out, values, distance, neutral));
    return values;
}

static LLVMValueRef reduce_clusters(emitter *out, const struct operation *how, LLVMValueRef values,
                                    LLVMValueRef sizes)
{
    LLVMBuilderRef builder = out->builder;
    LLVMValueRef lanes = simd_steps(out, out->ir->i32, 1);
    for (unsigned distance = out->layout.width / 2; distance > 0; distance /= 2) {
        LLVMValueRef distances = ir_integer(LLVMTypeOf(lanes), distance);
        LLVMValueRef partners = LLVMBuildShuffleVector(
            builder, values, LLVMGetPoison(LLVMTypeOf(values)), LLVMConstXor(lanes, distances), "");
        values = simd_blend(out, LLVMBuildICmp(builder, LLVMIntULT, distances, sizes, ""),
                            apply(out, how, values, partners), values);
    }
    return values;
}

static LLVMValueRef combine(emitter *out, LLVMValueRef call, unsigned part)
{
    LLVMBuilderRef builder = out->builder;
    unsigned operation = constant_input(call, COMBINE_OPERATION);
    unsigned span = constant_input(call, COMBINE_SPAN);
    LLVMTypeRef bits = LLVMTypeOf(call), type = bits;
    if (operation >= WEFT_FLOAT_ADD)
        type = bits == out->ir->i32 ? LLVMFloatTypeInContext(out->ir->context)
                                    : LLVMDoubleTypeInContext(out->ir->context);
    type = simd_type(out, type);

    LLVMValueRef neutral =
        LLVMBuildBitCast(builder, input(out, call, COMBINE_NEUTRAL, part), type, "");
    LLVMValueRef values =
        LLVMBuildBitCast(builder, input(out, call, COLLECTIVE_VALUE, part), type, "");
    values = simd_blend(out, active_lanes(out, part), values, neutral);
    if (span == WEFT_SPAN_ALL || span == WEFT_SPAN_CLUSTER)
        values = reduce_clusters(out, &operations[operation], values,
                                 input(out, call, COMBINE_CLUSTER_SIZE, part));
    else
        values = scan(out, &operations[operation], values, neutral);
    if (span == WEFT_SPAN_EXCLUSIVE)
        values = shift_lanes(out, values, 1, neutral);

    values = LLVMBuildBitCast(builder, values, simd_type(out, bits), "");
    return span == WEFT_SPAN_ALL ? simd_extract(out, values, bits, ir_integer(out->ir->i32, 0))
                                 : values;
}

// Leaves a call where the whole sub-group is to let the others run: see group/sub_groups.c.
static void take_turns(emitter *out, LLVMValueRef call)
{
    ir_choice choice = ir_if(out->ir, simd_any(out, voters(out, call, 0)));
    ir_call(out->ir, ir_callee(call), (LLVMValueRef[]){ir_integer(out->ir->i1, 1)});
    ir_end_if(out->ir, choice);
}

LLVMValueRef simd_collective(emitter *out, LLVMValueRef call, unsigned part)
{
    if (ir_calls(call, COLLECTIVE_COMBINE))
        return combine(out, call, part);
    if (ir_calls(call, COLLECTIVE_SHUFFLE))
        return shuffle(out, call, part);
    if (ir_calls(call, COLLECTIVE_BALLOT))
        return LLVMBuildZExtOrBitCast(out->builder, simd_mask_bits(out, voters(out, call, part)),
                                      out->ir->i64, "");
    if (ir_calls(call, COLLECTIVE_REPEAT))
        take_turns(out, call);
    return NULL; // a barrier needs no code, since lanes are always in step
}
