// Builds the code that turns guards into ranges of ids.
//
// Any comparison with a fixed limit holds on one arc of the circle of its type's values. A guard's
// moving side advances round that circle by a fixed step for each item, so wrapping needs no
// special case. A row of items is far shorter than the circle, but may leave the arc and re-enter.
#include "compiler/group/guards.h"

#include "compiler/ir/bridge.h"

typedef struct evaluator {
    ir_unit *ir;
    map values; // of the region's function -> at the group's first item
} evaluator;

// The values [first, last], going up and wrapping round.
typedef struct arc {
    LLVMValueRef first, last;
    LLVMValueRef is_empty;
} arc;

static LLVMValueRef evaluate(evaluator *state, LLVMValueRef value)
{
    ir_unit *ir = state->ir;
    LLVMValueRef result = LLVMIsAConstant(value) ? value : map_get(&state->values, value);
    if (result)
        return result;
    unsigned count = ir_input_count(value);
    LLVMValueRef *inputs = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = evaluate(state, LLVMGetOperand(value, i));
    // What the flags promise may be false for the first item, which the guard may well exclude.
    if (ir_opcode(value) == LLVMOr && LLVMGetIsDisjoint(value)) {
        result = LLVMBuildAdd(ir->builder, inputs[0], inputs[1], "");
    } else {
        result = ir_copy(ir, value, inputs);
        bridge_drop_poison_flags(result);
    }
    map_put(ir->memory, &state->values, value, result);
    return result;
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

// The number of items, at most `size`, whose moving side is at or before `point`.
static LLVMValueRef items_up_to(ir_unit *ir, LLVMValueRef point, LLVMValueRef start, int64_t step,
                                LLVMValueRef size)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(start);
    LLVMValueRef last =
        LLVMBuildUDiv(builder, LLVMBuildSub(builder, point, start, ""), ir_integer(type, step), "");
    LLVMValueRef final = LLVMBuildZExtOrBitCast(
        builder, LLVMBuildSub(builder, size, ir_integer(ir->i32, 1), ""), type, "");
    last = LLVMBuildTruncOrBitCast(builder, ir_combine(ir, "llvm.umin", last, final), ir->i32, "");
    return LLVMBuildNUWAdd(builder, last, ir_integer(ir->i32, 1), "");
}

static void intersect(ir_unit *ir, id_range *range, LLVMValueRef first, LLVMValueRef end)
{
    range->first = ir_combine(ir, "llvm.umax", range->first, first);
    range->end = ir_combine(ir, "llvm.umin", range->end, end);
}

static void narrow(evaluator *state, const guard *rule, LLVMValueRef size, id_range *interior,
                   id_range *active)
{
    ir_unit *ir = state->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef start = LLVMBuildFreeze(builder, evaluate(state, rule->moving), "");
    arc span = arc_of(ir, rule->holds, LLVMBuildFreeze(builder, evaluate(state, rule->limit), ""));
    LLVMValueRef zero = ir_integer(ir->i32, 0);

    LLVMValueRef starts_inside =
        LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildSub(builder, start, span.first, ""),
                      LLVMBuildSub(builder, span.last, span.first, ""), "");
    LLVMValueRef before_arc =
        LLVMBuildSub(builder, span.first, ir_integer(LLVMTypeOf(start), 1), "");
    LLVMValueRef entry = items_up_to(ir, before_arc, start, rule->step, size);
    LLVMValueRef first = LLVMBuildSelect(builder, starts_inside, zero, entry, "");
    LLVMValueRef end = LLVMBuildSelect(builder, span.is_empty, zero,
                                       items_up_to(ir, span.last, start, rule->step, size), "");
    intersect(ir, interior, first, end);
    if (rule->necessary) {
        LLVMValueRef enters_again = LLVMBuildAnd(
            builder, starts_inside, LLVMBuildICmp(builder, LLVMIntULT, entry, size, ""), "");
        intersect(ir, active, first, LLVMBuildSelect(builder, enters_again, size, end, ""));
    }
    // Later guards may be about the result of this one.
    if (!LLVMIsAConstant(rule->assumed))
        map_put(ir->memory, &state->values, rule->test, start);
}

void guards_narrow(ir_unit *ir, LLVMValueRef function, const guard_list *guards,
                   const LLVMValueRef *arguments, id_range interior[3], id_range active[3])
{
    evaluator state = {ir, {0}};
    for (unsigned p = 0; p < LLVMCountParams(function); p++)
        map_put(ir->memory, &state.values, LLVMGetParam(function, p), arguments[p]);
    VECTOR_EACH (rule, guards)
        narrow(&state, rule, arguments[ITEM_LOCAL_SIZE + rule->dimension],
               &interior[rule->dimension], &active[rule->dimension]);
}
