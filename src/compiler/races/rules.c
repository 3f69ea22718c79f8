#include "compiler/races/rules.h"

#include "compiler/lower/sub_groups.h"
#include "weft/races.h"
#include "weft/sub_group.h"

// Types

// Zero unless the type is a vector.
static unsigned lanes_of(LLVMTypeRef type)
{
    return ir_is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 0;
}

static bool is_aggregate(LLVMTypeRef type)
{
    return ir_is_kind(type, LLVMStructTypeKind) || ir_is_kind(type, LLVMArrayTypeKind);
}

static unsigned count_members(LLVMTypeRef type)
{
    return ir_is_kind(type, LLVMStructTypeKind)  ? LLVMCountStructElementTypes(type)
           : ir_is_kind(type, LLVMArrayTypeKind) ? (unsigned)LLVMGetArrayLength2(type)
                                                 : lanes_of(type);
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return ir_is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, index)
                                                : LLVMGetElementType(type);
}

LLVMTypeRef shadow_type(const ir_unit *ir, LLVMTypeRef type)
{
    if (!is_aggregate(type))
        return ir_with_element(
            type, LLVMIntTypeInContext(ir->context, ir_bits(ir, ir_element_type(type))));
    unsigned count = count_members(type);
    if (ir_is_kind(type, LLVMArrayTypeKind))
        return LLVMArrayType2(shadow_type(ir, LLVMGetElementType(type)), count);
    LLVMTypeRef *members = ARENA_NEW(ir->memory, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = shadow_type(ir, member_type(type, i));
    return LLVMStructTypeInContext(ir->context, members, count, LLVMIsPackedStruct(type));
}

// Constants

static LLVMValueRef undefined_bits(const ir_unit *ir, LLVMValueRef constant)
{
    LLVMTypeRef type = shadow_type(ir, LLVMTypeOf(constant));
    unsigned count = count_members(type);
    if (!LLVMIsUndef(constant) && !LLVMIsAConstantVector(constant) &&
        !LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant))
        return LLVMConstNull(type);
    if (ir_is_scalar(type))
        return LLVMConstAllOnes(type);
    LLVMValueRef *members = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = undefined_bits(ir, LLVMGetAggregateElement(constant, i));
    if (ir_is_kind(type, LLVMStructTypeKind))
        return LLVMConstNamedStruct(type, members, count);
    return lanes_of(type) ? LLVMConstVector(members, count)
                          : LLVMConstArray2(LLVMGetElementType(type), members, count);
}

shadow shadow_of_constant(const ir_unit *ir, LLVMValueRef constant)
{
    LLVMValueRef bits = undefined_bits(ir, constant);
    return LLVMIsNull(bits) ? (shadow){0}
                            : (shadow){bits, ir_integer(ir->i64, WEFT_ORIGIN_UNDEFINED), false};
}

// Lanes

static bool has_few_lanes(LLVMValueRef value)
{
    return lanes_of(LLVMTypeOf(value)) - 1 < 64;
}

uint64_t shadow_all_lanes(LLVMValueRef value)
{
    unsigned count = lanes_of(LLVMTypeOf(value));
    return count && count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

uint64_t shadow_lanes_of_constant(const ir_unit *ir, LLVMValueRef constant)
{
    if (!LLVMIsAConstant(constant) || !shadow_of_constant(ir, constant).bits)
        return 0;
    uint64_t lanes = shadow_all_lanes(constant);
    for (unsigned i = 0; has_few_lanes(constant) && i < lanes_of(LLVMTypeOf(constant)); i++)
        if (!LLVMIsUndef(LLVMGetAggregateElement(constant, i)))
            lanes &= ~(UINT64_C(1) << i);
    return lanes;
}

static uint64_t lanes_of_shuffle(LLVMValueRef shuffle, const uint64_t *inputs)
{
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    uint64_t lanes = 0;
    for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
        int source = LLVMGetMaskValue(shuffle, i);
        if (source < 0 || inputs[source / count] >> source % count % 64 & 1)
            lanes |= has_few_lanes(shuffle) ? UINT64_C(1) << i : UINT64_MAX;
    }
    return lanes;
}

uint64_t shadow_lanes_of_result(LLVMValueRef instruction, const uint64_t *inputs)
{
    unsigned count = ir_input_count(instruction);
    int64_t index;
    if (LLVMIsAShuffleVectorInst(instruction))
        return lanes_of_shuffle(instruction, inputs);
    bool extracts = LLVMIsAExtractElementInst(instruction) != NULL;
    if ((extracts || LLVMIsAInsertElementInst(instruction)) &&
        has_few_lanes(LLVMGetOperand(instruction, 0)) &&
        ir_is_integer(LLVMGetOperand(instruction, count - 1), &index)) {
        uint64_t lane = UINT64_C(1) << (index & 63);
        if (extracts)
            return inputs[0] & lane ? UINT64_MAX : 0;
        return (inputs[0] & ~lane) | (inputs[1] & lane);
    }
    uint64_t lanes = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef input = LLVMGetOperand(instruction, i);
        bool is_alike = lanes_of(LLVMTypeOf(input)) == lanes_of(LLVMTypeOf(instruction));
        lanes |= is_alike || !inputs[i] ? inputs[i] : shadow_all_lanes(instruction);
    }
    return lanes;
}

// Pieces of rules

static LLVMValueRef is_nonzero(ir_unit *ir, LLVMValueRef value)
{
    return LLVMBuildIsNotNull(ir->builder, value, "");
}

static LLVMValueRef choose(ir_unit *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    return LLVMBuildSelect(ir->builder, condition, yes, no, "");
}

static LLVMValueRef apply(ir_unit *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(ir->builder, opcode, a, b, "");
}

// A shadow that depends on poison would be poison.
static LLVMValueRef frozen(ir_unit *ir, LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) ? value : LLVMBuildFreeze(ir->builder, value, "");
}

static LLVMValueRef as_one_integer(ir_unit *ir, LLVMValueRef bits)
{
    LLVMTypeRef whole = LLVMIntTypeInContext(ir->context, ir_bits(ir, LLVMTypeOf(bits)));
    return LLVMBuildBitCast(ir->builder, bits, whole, "");
}

static LLVMValueRef has_any(ir_unit *ir, LLVMValueRef bits)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    if (!is_aggregate(type))
        return is_nonzero(ir, lanes_of(type) ? as_one_integer(ir, is_nonzero(ir, bits)) : bits);
    LLVMValueRef any = ir_integer(ir->i1, 0);
    for (unsigned i = 0; i < count_members(type); i++)
        any = apply(ir, LLVMOr, any, has_any(ir, LLVMBuildExtractValue(ir->builder, bits, i, "")));
    return any;
}

static LLVMValueRef keep_origin_if(ir_unit *ir, LLVMValueRef condition, LLVMValueRef origin)
{
    return choose(ir, condition, origin, ir_integer(ir->i64, 0));
}

// Either may be NULL.
static LLVMValueRef greater_origin(ir_unit *ir, LLVMValueRef a, LLVMValueRef b)
{
    return !a || a == b ? b : !b ? a : ir_combine(ir, "llvm.umax", a, b);
}

static LLVMValueRef bits_or_zero(const ir_unit *ir, LLVMValueRef value, shadow of_value)
{
    return of_value.bits ? of_value.bits : LLVMConstNull(shadow_type(ir, LLVMTypeOf(value)));
}

shadow shadow_spoiled(ir_unit *ir, LLVMTypeRef type, LLVMValueRef origin)
{
    LLVMValueRef all = undefined_bits(ir, LLVMGetUndef(type));
    return (shadow){choose(ir, is_nonzero(ir, origin), all, LLVMConstNull(LLVMTypeOf(all))), origin,
                    false};
}

shadow shadow_from_bits(ir_unit *ir, LLVMValueRef bits, LLVMValueRef origin)
{
    if (LLVMIsNull(bits))
        return (shadow){0};
    return (shadow){bits, keep_origin_if(ir, has_any(ir, bits), origin), false};
}

shadow shadow_settled(ir_unit *ir, LLVMTypeRef type, shadow value)
{
    if (!value.bits)
        return (shadow){LLVMConstNull(shadow_type(ir, type)), ir_integer(ir->i64, 0), false};
    if (!value.is_computed)
        return value;
    LLVMValueRef flag = ir_integer(ir->i64, (int64_t)WEFT_ORIGIN_COMPUTED);
    return (shadow){
        value.bits,
        keep_origin_if(ir, is_nonzero(ir, value.origin), apply(ir, LLVMOr, value.origin, flag)),
        false};
}

LLVMValueRef shadow_origin_if_all(ir_unit *ir, shadow value)
{
    LLVMValueRef has_set_bits = has_any(ir, LLVMBuildNot(ir->builder, value.bits, ""));
    return choose(ir, has_set_bits, ir_integer(ir->i64, 0), value.origin);
}

shadow shadow_mixed(ir_unit *ir, LLVMTypeRef type, const shadow *inputs, unsigned count)
{
    LLVMValueRef origin = NULL, of_all_lanes = NULL, lanes = NULL;
    for (const shadow *input = inputs; input < inputs + count; input++) {
        if (!input->bits)
            continue;
        if (lanes_of(type) && lanes_of(LLVMTypeOf(input->bits)) == lanes_of(type)) {
            LLVMValueRef own = is_nonzero(ir, input->bits);
            lanes = lanes ? apply(ir, LLVMOr, lanes, own) : own;
            origin = greater_origin(ir, origin, input->origin);
        } else {
            of_all_lanes = greater_origin(ir, of_all_lanes, input->origin);
        }
    }
    shadow result = of_all_lanes ? shadow_spoiled(ir, type, of_all_lanes) : (shadow){0};
    if (lanes) {
        LLVMValueRef bits = LLVMBuildSExtOrBitCast(ir->builder, lanes, shadow_type(ir, type), "");
        result.bits = result.bits ? apply(ir, LLVMOr, result.bits, bits) : bits;
        result.origin = greater_origin(ir, origin, of_all_lanes);
    }
    result.is_computed = ir_is_scalar(type);
    return result;
}

// Rules

typedef struct operands {
    LLVMValueRef values[2], bits[2];
    LLVMValueRef origin;
} operands;

static operands both_operands(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    operands both = {.origin = greater_origin(ir, inputs[0].origin, inputs[1].origin)};
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef value = LLVMGetOperand(instruction, i);
        both.values[i] = frozen(ir, value);
        both.bits[i] = bits_or_zero(ir, value, inputs[i]);
    }
    return both;
}

static shadow computed(shadow result)
{
    result.is_computed = result.bits && ir_is_scalar(LLVMTypeOf(result.bits));
    return result;
}

// A zero that is set decides an `and`, and a one an `or`.
static shadow of_logic(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    operands both = both_operands(ir, instruction, inputs);
    LLVMValueRef bits = apply(ir, LLVMOr, both.bits[0], both.bits[1]);
    for (unsigned i = 0; i < 2 && ir_opcode(instruction) != LLVMXor; i++) {
        LLVMValueRef undecided = ir_opcode(instruction) == LLVMAnd
                                     ? both.values[i]
                                     : LLVMBuildNot(ir->builder, both.values[i], "");
        bits = apply(ir, LLVMAnd, bits, apply(ir, LLVMOr, undecided, both.bits[i]));
    }
    return computed(shadow_from_bits(ir, bits, both.origin));
}

// Carries only go upwards, and a factor of zero leaves nothing of the other.
static shadow of_sum_or_product(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    operands both = both_operands(ir, instruction, inputs);
    LLVMValueRef bits = apply(ir, LLVMOr, both.bits[0], both.bits[1]);
    bits = apply(ir, LLVMOr, bits, LLVMBuildNeg(ir->builder, bits, ""));
    if (ir_opcode(instruction) != LLVMMul)
        return computed((shadow){bits, both.origin, false});
    for (unsigned i = 0; i < 2; i++)
        bits = choose(ir, is_nonzero(ir, apply(ir, LLVMOr, both.values[i], both.bits[i])), bits,
                      LLVMConstNull(LLVMTypeOf(bits)));
    return computed(shadow_from_bits(ir, bits, both.origin));
}

static shadow of_shift(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    operands both = both_operands(ir, instruction, inputs);
    LLVMValueRef moved =
        frozen(ir, apply(ir, ir_opcode(instruction), both.bits[0], both.values[1]));
    LLVMValueRef spoiled =
        LLVMBuildSExtOrBitCast(ir->builder, is_nonzero(ir, both.bits[1]), LLVMTypeOf(moved), "");
    return computed(shadow_from_bits(ir, apply(ir, LLVMOr, moved, spoiled), both.origin));
}

static bool tests_sign(LLVMValueRef comparison)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef bound = LLVMGetOperand(comparison, 1);
    return predicate == LLVMIntSLT || predicate == LLVMIntSGE
               ? LLVMIsNull(bound)
               : predicate == LLVMIntSGT && bound == LLVMConstAllOnes(LLVMTypeOf(bound));
}

// One bit that is set may tell a sign, or that two numbers differ.
static shadow of_comparison(ir_unit *ir, LLVMValueRef comparison, const shadow *inputs)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(comparison, 0));
    if (!ir_is_kind(ir_element_type(type), LLVMIntegerTypeKind) ||
        (!tests_sign(comparison) && predicate != LLVMIntEQ && predicate != LLVMIntNE))
        return shadow_mixed(ir, LLVMTypeOf(comparison), inputs, 2);
    operands both = both_operands(ir, comparison, inputs);
    LLVMValueRef either = apply(ir, LLVMOr, both.bits[0], both.bits[1]), bits;
    if (tests_sign(comparison)) {
        bits = LLVMBuildICmp(ir->builder, LLVMIntSLT, either, LLVMConstNull(type), "");
    } else {
        LLVMValueRef known = apply(ir, LLVMAnd, apply(ir, LLVMXor, both.values[0], both.values[1]),
                                   LLVMBuildNot(ir->builder, either, ""));
        bits = apply(ir, LLVMAnd, is_nonzero(ir, either), LLVMBuildIsNull(ir->builder, known, ""));
    }
    return computed(shadow_from_bits(ir, bits, both.origin));
}

static shadow of_cast(ir_unit *ir, LLVMValueRef cast, shadow input)
{
    LLVMTypeRef type = shadow_type(ir, LLVMTypeOf(cast));
    if (ir_bits(ir, type) == ir_bits(ir, LLVMTypeOf(input.bits))) {
        input.bits = LLVMBuildBitCast(ir->builder, input.bits, type, "");
        return input;
    }
    LLVMValueRef bits =
        LLVMBuildIntCast2(ir->builder, input.bits, type, ir_opcode(cast) == LLVMSExt, "");
    return computed(shadow_from_bits(ir, bits, input.origin));
}

static shadow of_select(ir_unit *ir, LLVMValueRef select, const shadow *inputs)
{
    LLVMTypeRef type = LLVMTypeOf(select);
    LLVMValueRef condition = frozen(ir, LLVMGetOperand(select, 0));
    shadow yes = shadow_settled(ir, type, inputs[1]), no = shadow_settled(ir, type, inputs[2]);
    shadow chosen = {.bits = choose(ir, condition, yes.bits, no.bits)};
    if (lanes_of(LLVMTypeOf(condition)))
        chosen = shadow_from_bits(ir, chosen.bits, greater_origin(ir, yes.origin, no.origin));
    else
        chosen.origin = choose(ir, condition, yes.origin, no.origin);
    if (!inputs[0].bits)
        return chosen;
    chosen = shadow_settled(ir, type, chosen);
    shadow doubt = shadow_settled(ir, type, shadow_mixed(ir, type, inputs, 1));
    return (shadow){choose(ir, inputs[0].bits, doubt.bits, chosen.bits),
                    greater_origin(ir, doubt.origin, chosen.origin), false};
}

// A lane that the mask leaves open is undefined.
static LLVMValueRef shuffle_bits(ir_unit *ir, LLVMValueRef shuffle, const LLVMValueRef bits[2])
{
    unsigned count = LLVMGetNumMaskElements(shuffle);
    LLVMValueRef *mask = ARENA_NEW(ir->memory, LLVMValueRef, count);
    LLVMValueRef *open = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        int source = LLVMGetMaskValue(shuffle, i);
        mask[i] = ir_integer(ir->i32, source < 0 ? 0 : source);
        open[i] = ir_integer(ir_element_type(LLVMTypeOf(bits[0])), source < 0 ? -1 : 0);
    }
    return apply(
        ir, LLVMOr,
        LLVMBuildShuffleVector(ir->builder, bits[0], bits[1], LLVMConstVector(mask, count), ""),
        LLVMConstVector(open, count));
}

// What only moves parts of values does the same to their shadows. Subscripts come last.
static shadow of_rearrangement(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    unsigned parts = opcode == LLVMExtractElement || opcode == LLVMExtractValue ? 1 : 2;
    LLVMValueRef bits[3] = {0}, origin = ir_integer(ir->i64, WEFT_ORIGIN_UNDEFINED), moved;
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        shadow settled = shadow_settled(ir, LLVMTypeOf(operand), inputs[i]);
        bits[i] = i < parts ? settled.bits : operand;
        origin = inputs[i].bits ? greater_origin(ir, origin, settled.origin) : origin;
    }
    if (opcode == LLVMShuffleVector) {
        moved = shuffle_bits(ir, instruction, bits);
    } else if (opcode == LLVMExtractElement || opcode == LLVMInsertElement) {
        moved = parts == 1 ? LLVMBuildExtractElement(ir->builder, bits[0], bits[1], "")
                           : LLVMBuildInsertElement(ir->builder, bits[0], bits[1], bits[2], "");
        moved = LLVMIsAConstantInt(bits[parts]) ? moved : frozen(ir, moved);
        if (inputs[parts].bits)
            moved = apply(ir, LLVMOr, moved,
                          shadow_spoiled(ir, LLVMTypeOf(instruction), inputs[parts].origin).bits);
    } else {
        const unsigned *path = LLVMGetIndices(instruction);
        unsigned depth = LLVMGetNumIndices(instruction);
        LLVMValueRef *levels = ARENA_NEW(ir->memory, LLVMValueRef, depth + 1);
        levels[0] = bits[0];
        for (unsigned i = 0; i < depth; i++)
            levels[i + 1] = LLVMBuildExtractValue(ir->builder, levels[i], path[i], "");
        moved = parts == 1 ? levels[depth] : bits[1];
        for (unsigned i = depth; parts == 2 && i-- > 0;)
            moved = LLVMBuildInsertValue(ir->builder, levels[i], moved, path[i], "");
    }
    return shadow_from_bits(ir, moved, origin);
}

// The lanes exchange their origins as they do their values.
static shadow of_collective(ir_unit *ir, LLVMValueRef call, const shadow *inputs)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    shadow own = shadow_settled(ir, type, inputs[COLLECTIVE_VALUE]);
    bool shuffles = ir_calls(call, COLLECTIVE_SHUFFLE);
    LLVMValueRef arguments[COMBINE_CLUSTER_SIZE + 1] = {own.origin};
    for (unsigned i = 1; i < ir_input_count(call); i++)
        arguments[i] = LLVMGetOperand(call, i);
    if (!shuffles) {
        arguments[COMBINE_NEUTRAL] = ir_integer(ir->i64, 0);
        arguments[COMBINE_OPERATION] = ir_integer(ir->i32, WEFT_UNSIGNED_MAX);
    }
    LLVMValueRef origin =
        ir_call_named(ir, shuffles ? COLLECTIVE_SHUFFLE "64" : COLLECTIVE_COMBINE "64", ir->i64,
                      arguments, ir_input_count(call));
    ir_add_attribute(ir, ir_callee(origin), LLVMAttributeFunctionIndex, "convergent");
    ir_add_attribute(ir, ir_callee(origin), LLVMAttributeFunctionIndex, "nomerge");
    if (!shuffles)
        return computed(shadow_spoiled(ir, type, origin));
    arguments[COLLECTIVE_VALUE] = own.bits;
    return (shadow){ir_call(ir, ir_callee(call), arguments), origin, false};
}

shadow shadow_of_result(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs)
{
    unsigned count = ir_input_count(instruction);
    bool is_set = true;
    for (unsigned i = 0; i < count; i++)
        is_set &= !inputs[i].bits;
    if (is_set && !LLVMIsAShuffleVectorInst(instruction))
        return (shadow){0};
    switch (ir_opcode(instruction)) {
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return of_logic(ir, instruction, inputs);
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
        return of_sum_or_product(ir, instruction, inputs);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return of_shift(ir, instruction, inputs);
    case LLVMICmp:
        return of_comparison(ir, instruction, inputs);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return of_cast(ir, instruction, inputs[0]);
    case LLVMSelect:
        return of_select(ir, instruction, inputs);
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return of_rearrangement(ir, instruction, inputs);
    default:
        if (ir_calls(instruction, COLLECTIVE_SHUFFLE) || ir_calls(instruction, COLLECTIVE_COMBINE))
            return of_collective(ir, instruction, inputs);
        return shadow_mixed(ir, LLVMTypeOf(instruction), inputs, count);
    }
}
