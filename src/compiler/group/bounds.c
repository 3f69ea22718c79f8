// Builds the code that turns guards into ranges of ids.
//
// Any comparison with a fixed limit holds on one arc of the circle of its type's values. A guard's
// moving side advances round that circle by a fixed stride for each item, so wrapping needs no
// special case. A row of items is far shorter than the circle, but may leave the arc and re-enter.
//
// A guard that moves in several dimensions narrows only one. For each id there, the others sweep
// an interval of values: the interior needs all of it on the arc, and an active id any of it.
#include "compiler/group/guards.h"

#include "compiler/ir/bridge.h"

enum {
    MAX_STRIDE = 1 << 30,
    MAX_SWEEP = 1 << 30,  // of a whole group's values
    MAX_PERIOD = 1 << 24, // no group is longer
};

typedef struct evaluator {
    ir_unit *ir;
    const LLVMValueRef *arguments, *extent;
    map values; // of the region's function -> at the group's first item
} evaluator;

// The values [first, last], going up and wrapping round.
typedef struct arc {
    LLVMValueRef first, last;
    LLVMValueRef is_empty;
} arc;

// How a guard's moving side runs through a group.
typedef struct sweep {
    LLVMValueRef start; // its least value over the other dimensions, at the first id
    LLVMValueRef width; // from there to the greatest
    LLVMValueRef stride, size;
    LLVMValueRef is_usable; // the stride is not zero, and nothing is too large
} sweep;

static LLVMValueRef evaluate(void *data, LLVMValueRef value)
{
    evaluator *state = data;
    ir_unit *ir = state->ir;
    LLVMValueRef result = LLVMIsAConstant(value) ? value : map_get(&state->values, value);
    if (result)
        return result;
    if (LLVMIsAArgument(value)) {
        unsigned position = 0;
        while ((value = LLVMGetPreviousParam(value)))
            position++;
        return state->arguments[position];
    }
    unsigned count = ir_input_count(value);
    LLVMValueRef *inputs = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = evaluate(state, LLVMGetOperand(value, i));
    // What the flags promise may be false where no item comes.
    result = ir_copy(ir, value, inputs);
    bridge_drop_poison_flags(result);
    map_put(ir->memory, &state->values, value, result);
    return result;
}

static LLVMValueRef evaluate_form(evaluator *state, affine form, LLVMTypeRef type)
{
    LLVMValueRef value = affine_build(state->ir, form, type, evaluate, state);
    return LLVMIsAConstant(value) ? value : LLVMBuildFreeze(state->ir->builder, value, "");
}

static arc arc_of(ir_unit *ir, LLVMIntPredicate holds, LLVMValueRef limit)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(limit);
    bool is_signed = holds >= LLVMIntSGT;
    LLVMValueRef one = ir_integer(type, 1), never = ir_integer(ir->i1, 0);
    LLVMValueRef least = ir_integer(type, !is_signed ? 0 : type == ir->i32 ? INT32_MIN : INT64_MIN);
    LLVMValueRef greatest = LLVMConstSub(least, one);
    switch (holds) {
    case LLVMIntEQ:
        return (arc){limit, limit, never};
    case LLVMIntNE:
        return (arc){LLVMBuildAdd(builder, limit, one, ""), LLVMBuildSub(builder, limit, one, ""),
                     never};
    case LLVMIntULE:
    case LLVMIntSLE:
        return (arc){least, limit, never};
    case LLVMIntUGE:
    case LLVMIntSGE:
        return (arc){limit, greatest, never};
    case LLVMIntULT:
    case LLVMIntSLT:
        return (arc){least, LLVMBuildSub(builder, limit, one, ""),
                     LLVMBuildICmp(builder, LLVMIntEQ, limit, least, "")};
    default:
        return (arc){LLVMBuildAdd(builder, limit, one, ""), greatest,
                     LLVMBuildICmp(builder, LLVMIntEQ, limit, greatest, "")};
    }
}

static LLVMValueRef is_negative(ir_unit *ir, LLVMValueRef value)
{
    return LLVMBuildICmp(ir->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

static LLVMValueRef magnitude(ir_unit *ir, LLVMValueRef value)
{
    return LLVMBuildSelect(ir->builder, is_negative(ir, value),
                           LLVMBuildNeg(ir->builder, value, ""), value, "");
}

static LLVMValueRef and_at_most(ir_unit *ir, LLVMValueRef also, LLVMValueRef value, int64_t limit)
{
    return LLVMBuildAnd(
        ir->builder, also,
        LLVMBuildICmp(ir->builder, LLVMIntULE, value, ir_integer(ir->i64, limit), ""), "");
}

static sweep sweep_of(evaluator *state, const guard *rule)
{
    ir_unit *ir = state->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef zero = ir_integer(ir->i64, 0), below = zero, width = zero, total = zero;
    sweep path = {.is_usable = ir_integer(ir->i1, 1), .size = state->extent[rule->dimension]};
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef stride = evaluate_form(state, rule->strides[d], rule->type);
        if (d == rule->dimension)
            path.stride = stride;
        else if (LLVMIsNull(stride))
            continue;
        stride = LLVMBuildSExtOrBitCast(builder, stride, ir->i64, "");
        LLVMValueRef steps = LLVMBuildZExt(
            builder, LLVMBuildSub(builder, state->extent[d], ir_integer(ir->i32, 1), ""), ir->i64,
            "");
        LLVMValueRef extent = LLVMBuildMul(builder, magnitude(ir, stride), steps, "");
        path.is_usable = and_at_most(ir, path.is_usable, magnitude(ir, stride), MAX_STRIDE);
        total = LLVMBuildAdd(builder, total, extent, "");
        if (d == rule->dimension)
            continue;
        width = LLVMBuildAdd(builder, width, extent, "");
        below =
            LLVMBuildAdd(builder, below,
                         LLVMBuildSelect(builder, is_negative(ir, stride), extent, zero, ""), "");
    }
    path.is_usable = LLVMBuildAnd(builder, and_at_most(ir, path.is_usable, total, MAX_SWEEP),
                                  LLVMBuildIsNotNull(builder, path.stride, ""), "");
    path.width = LLVMBuildTruncOrBitCast(builder, width, rule->type, "");
    path.start = LLVMBuildSub(builder, evaluate_form(state, rule->moving, rule->type),
                              LLVMBuildTruncOrBitCast(builder, below, rule->type, ""), "");
    return path;
}

// The number of ids, at most `size`, whose value is at or before `point`.
static LLVMValueRef ids_up_to(ir_unit *ir, LLVMValueRef point, LLVMValueRef start,
                              LLVMValueRef step, LLVMValueRef size)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(start);
    LLVMValueRef last = LLVMBuildUDiv(builder, LLVMBuildSub(builder, point, start, ""), step, "");
    LLVMValueRef final = LLVMBuildZExtOrBitCast(
        builder, LLVMBuildSub(builder, size, ir_integer(ir->i32, 1), ""), type, "");
    last = LLVMBuildTruncOrBitCast(builder, ir_combine(ir, "llvm.umin", last, final), ir->i32, "");
    return LLVMBuildNUWAdd(builder, last, ir_integer(ir->i32, 1), "");
}

// The first run of ids whose start is on the arc. Another may follow it, from `second` to the end.
static id_range ids_on_arc(ir_unit *ir, const sweep *path, arc span, LLVMValueRef *second)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(path->start);
    LLVMValueRef zero = ir_integer(ir->i32, 0), one = ir_integer(type, 1);
    // Seen in a mirror, a falling value rises.
    LLVMValueRef falls = is_negative(ir, path->stride);
    LLVMValueRef mirror = LLVMBuildSExt(builder, falls, type, "");
    LLVMValueRef start = LLVMBuildXor(builder, path->start, mirror, "");
    LLVMValueRef first = LLVMBuildXor(
        builder, LLVMBuildSelect(builder, falls, span.last, span.first, ""), mirror, "");
    LLVMValueRef last = LLVMBuildXor(
        builder, LLVMBuildSelect(builder, falls, span.first, span.last, ""), mirror, "");
    LLVMValueRef step = ir_combine(ir, "llvm.umax", magnitude(ir, path->stride), one);

    LLVMValueRef starts_inside =
        LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildSub(builder, start, first, ""),
                      LLVMBuildSub(builder, last, first, ""), "");
    LLVMValueRef entry =
        ids_up_to(ir, LLVMBuildSub(builder, first, one, ""), start, step, path->size);
    LLVMValueRef is_cut =
        LLVMBuildAnd(builder, starts_inside, LLVMBuildNot(builder, span.is_empty, ""), "");
    *second = LLVMBuildSelect(builder, is_cut, entry, path->size, "");
    return (id_range){LLVMBuildSelect(builder, starts_inside, zero, entry, ""),
                      .end = LLVMBuildSelect(builder, span.is_empty, zero,
                                             ids_up_to(ir, last, start, step, path->size), "")};
}

static void intersect(ir_unit *ir, id_range *range, id_range other)
{
    range->first = ir_combine(ir, "llvm.umax", range->first, other.first);
    range->end = ir_combine(ir, "llvm.umin", range->end, other.end);
}

static void narrow(evaluator *state, const guard *rule, id_range *interior, id_range *active)
{
    ir_unit *ir = state->ir;
    LLVMBuilderRef builder = ir->builder;
    if (rule->is_fixed) {
        LLVMValueRef found = LLVMBuildFreeze(builder, evaluate(state, rule->test), "");
        interior->end =
            LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, found, rule->assumed, ""),
                            interior->end, ir_integer(ir->i32, 0), "");
        return;
    }
    sweep path = sweep_of(state, rule);
    arc span = arc_of(ir, rule->holds, evaluate_form(state, rule->limit, rule->type));
    LLVMValueRef length = LLVMBuildSub(builder, span.last, span.first, ""), second;

    arc shorter = {span.first, LLVMBuildSub(builder, span.last, path.width, ""),
                   LLVMBuildOr(builder, span.is_empty,
                               LLVMBuildICmp(builder, LLVMIntULT, length, path.width, ""), "")};
    shorter.is_empty =
        LLVMBuildOr(builder, shorter.is_empty, LLVMBuildNot(builder, path.is_usable, ""), "");
    id_range ids = ids_on_arc(ir, &path, shorter, &second);
    if (rule->holds == LLVMIntNE) {
        LLVMValueRef is_longer = LLVMBuildICmp(
            builder, LLVMIntUGT, LLVMBuildSub(builder, path.size, second, ""), ids.end, "");
        ids.first = LLVMBuildSelect(builder, is_longer, second, ids.first, "");
        ids.end = LLVMBuildSelect(builder, is_longer, path.size, ids.end, "");
    }
    intersect(ir, interior, ids);
    if (!rule->necessary)
        return;

    arc longer = {LLVMBuildSub(builder, span.first, path.width, ""), span.last, span.is_empty};
    ids = ids_on_arc(ir, &path, longer, &second);
    LLVMValueRef enters_again = LLVMBuildICmp(builder, LLVMIntULT, second, path.size, "");
    LLVMValueRef is_arc =
        LLVMBuildICmp(builder, LLVMIntULE, path.width, LLVMBuildNot(builder, length, ""), "");
    LLVMValueRef says_nothing =
        LLVMBuildNot(builder, LLVMBuildAnd(builder, is_arc, path.is_usable, ""), "");
    ids.first = LLVMBuildSelect(builder, says_nothing, ir_integer(ir->i32, 0), ids.first, "");
    ids.end = LLVMBuildSelect(builder, LLVMBuildOr(builder, says_nothing, enters_again, ""),
                              path.size, ids.end, "");
    intersect(ir, active, ids);
}

void guards_narrow(ir_unit *ir, const guard_list *guards, const LLVMValueRef *arguments,
                   const LLVMValueRef extent[3], id_range interior[3], id_range active[3])
{
    evaluator state = {ir, arguments, .extent = extent};
    VECTOR_EACH (rule, guards)
        narrow(&state, rule, &interior[rule->dimension], &active[rule->dimension]);
}

// A mask's period is that of its lowest run of ones. Its other bits are still tested.
static LLVMValueRef period_of(evaluator *state, const periodic_guard *rule)
{
    ir_unit *ir = state->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef divisor = LLVMBuildFreeze(builder, evaluate(state, rule->divisor), "");
    if (ir_opcode(rule->remainder) == LLVMSRem)
        divisor = magnitude(ir, divisor);
    divisor = LLVMBuildZExtOrBitCast(builder, divisor, ir->i64, "");
    if (ir_opcode(rule->remainder) == LLVMAnd) {
        divisor = LLVMBuildAnd(builder, divisor, ir_integer(ir->i64, INT32_MAX), "");
        divisor = LLVMBuildAnd(builder, LLVMBuildAdd(builder, divisor, ir_integer(ir->i64, 1), ""),
                               LLVMBuildNot(builder, divisor, ""), "");
    }
    // No dividend reaches 2^31, so any greater divisor acts like that one.
    divisor = ir_combine(ir, "llvm.umin", divisor, ir_integer(ir->i64, INT64_C(1) << 31));
    return ir_combine(ir, "llvm.umax", LLVMBuildTrunc(builder, divisor, ir->i32, ""),
                      ir_integer(ir->i32, 1));
}

void guards_step_through(ir_unit *ir, const periodic_guard *rule, const LLVMValueRef *arguments,
                         id_range *active)
{
    LLVMBuilderRef builder = ir->builder;
    evaluator state = {ir, .arguments = arguments};
    LLVMValueRef period = period_of(&state, rule);
    LLVMValueRef wanted = LLVMBuildFreeze(builder, evaluate(&state, rule->wanted), "");
    if (ir_opcode(rule->remainder) != LLVMAnd) {
        LLVMValueRef occurs =
            LLVMBuildICmp(builder, LLVMIntULT, wanted,
                          LLVMBuildZExtOrBitCast(builder, period, LLVMTypeOf(wanted), ""), "");
        active->end = LLVMBuildSelect(builder, occurs, active->end, ir_integer(ir->i32, 0), "");
    }
    wanted =
        LLVMBuildURem(builder, LLVMBuildTruncOrBitCast(builder, wanted, ir->i32, ""), period, "");
    LLVMValueRef at_first = LLVMBuildURem(
        builder,
        LLVMBuildAdd(builder, evaluate_form(&state, rule->moving, ir->i32), active->first, ""),
        period, "");
    LLVMValueRef skipped = LLVMBuildSub(builder, wanted, at_first, "");
    skipped = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, wanted, at_first, ""),
                              LLVMBuildAdd(builder, skipped, period, ""), skipped, "");
    LLVMValueRef most = ir_integer(ir->i32, MAX_PERIOD);
    active->first =
        LLVMBuildAdd(builder, active->first, ir_combine(ir, "llvm.umin", skipped, most), "");
    active->step = ir_combine(ir, "llvm.umin", period, most);
}
