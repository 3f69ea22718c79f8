#include "compiler/lower/sweeps.h"

enum {
    MOST_DEPTH = 4 // of minima within maxima
};

// Signed, and of 64 bits. Each is NULL if it is unknown.
typedef struct range {
    LLVMValueRef least, greatest;
} range;

bool sweep_is_invariant(const sweeper *state, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return !LLVMIsUndef(value);
    return !cfg_contains(state->loop, cfg_block_of(state->graph, value));
}

static bool moves(const sweeper *state, const affine_atom *atom)
{
    return !atom->value || !sweep_is_invariant(state, atom->value);
}

static bool is_fixed(const sweeper *state, affine form)
{
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++)
        for (unsigned i = 0; i < term->degree; i++)
            if (moves(state, term->atoms[i]))
                return false;
    return true;
}

// Selections, unlike intrinsics, fold at once if all is constant.
static LLVMValueRef pick(ir_unit *ir, LLVMIntPredicate first_if, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildSelect(ir->builder, LLVMBuildICmp(ir->builder, first_if, a, b, ""), a, b, "");
}

static LLVMValueRef is_negative(ir_unit *ir, LLVMValueRef value)
{
    return LLVMBuildICmp(ir->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

// Iteration numbers

// A loop goes back to its header while `first + k * step` is on the near side of `end`.
typedef struct counting {
    LLVMValueRef first, step, end;
    LLVMIntPredicate holds;
} counting;

// Leaves out the terms with the loop's iteration number.
static affine at_first_iteration(const sweeper *state, affine form, const cfg_loop *loop)
{
    affine first = {.constant = form.constant};
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        bool counts = false;
        for (unsigned i = 0; i < term->degree; i++)
            counts |= !term->atoms[i]->value && term->atoms[i]->loop == loop;
        if (!counts)
            first = affine_add(state->forms, first, (affine){.count = 1, term}, 1);
    }
    return first;
}

static bool find_counting(const sweeper *state, const cfg_loop *loop, counting *found)
{
    const cfg_block *latch = cfg_latch(loop);
    LLVMValueRef test = ir_condition(latch->llvm);
    if (!test || !LLVMIsAICmpInst(test))
        return false;
    bool swaps = sweep_is_invariant(state, LLVMGetOperand(test, 0));
    LLVMValueRef next = LLVMGetOperand(test, swaps), end = LLVMGetOperand(test, !swaps);
    LLVMTypeRef type = LLVMTypeOf(next);
    if ((type != state->ir->i32 && type != state->ir->i64) || !sweep_is_invariant(state, end))
        return false;
    affine form = affine_of(state->forms, next), first = at_first_iteration(state, form, loop),
           step;
    if (!affine_step(state->forms, form, loop, &step) || !is_fixed(state, step) ||
        !is_fixed(state, first))
        return false;
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    holds = latch->successors.items[0] == loop->header ? holds : ir_negated(holds);
    *found = (counting){affine_build(state->ir, first, type, NULL, NULL),
                        affine_build(state->ir, step, type, NULL, NULL), end,
                        swaps ? ir_swapped(holds) : holds};
    return holds != LLVMIntEQ;
}

// Seen in a mirror, a falling counter rises.
static void mirror(ir_unit *ir, counting *loop)
{
    *loop = (counting){LLVMBuildNot(ir->builder, loop->first, ""),
                       LLVMBuildNeg(ir->builder, loop->step, ""),
                       LLVMBuildNot(ir->builder, loop->end, ""), ir_swapped(loop->holds)};
}

// The greatest iteration number. Other exits can only end the loop sooner.
static LLVMValueRef last_iteration(ir_unit *ir, counting loop)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(loop.step);
    LLVMValueRef zero = ir_integer(type, 0), one = ir_integer(type, 1);
    if (loop.holds == LLVMIntNE) {
        if (loop.step != one)
            mirror(ir, &loop);
        return loop.step == one
                   ? LLVMBuildZExtOrBitCast(
                         builder, LLVMBuildSub(builder, loop.end, loop.first, ""), ir->i64, "")
                   : NULL;
    }
    if (loop.holds == LLVMIntUGT || loop.holds == LLVMIntUGE || loop.holds == LLVMIntSGT ||
        loop.holds == LLVMIntSGE)
        mirror(ir, &loop);
    LLVMIntPredicate less = loop.holds >= LLVMIntSGT ? LLVMIntSLT : LLVMIntULT;
    LLVMValueRef last = loop.holds == less ? LLVMBuildSub(builder, loop.end, one, "") : loop.end;
    LLVMValueRef steps = LLVMBuildUDiv(builder, LLVMBuildSub(builder, last, loop.first, ""),
                                       pick(ir, LLVMIntUGT, loop.step, one), "");
    steps = LLVMBuildAdd(builder, LLVMBuildZExtOrBitCast(builder, steps, ir->i64, ""),
                         ir_integer(ir->i64, 1), "");
    // The counter must rise, and pass the end without wrapping round.
    LLVMValueRef ends = LLVMBuildAnd(
        builder, LLVMBuildICmp(builder, LLVMIntSGT, loop.step, zero, ""),
        LLVMBuildICmp(builder, less, last, LLVMBuildAdd(builder, last, loop.step, ""), ""), "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, loop.holds, loop.first, loop.end, ""),
                           LLVMBuildSelect(builder, ends, steps, ir_integer(ir->i64, -1), ""),
                           ir_integer(ir->i64, 0), "");
}

// Other atoms

// A minimum has an upper bound if either side has, and a lower one only if both have.
static range of_extremum(ir_unit *ir, LLVMIntPredicate first_if, range a, range b)
{
    bool is_minimum = first_if == LLVMIntSLT;
    LLVMValueRef near[] = {is_minimum ? a.greatest : a.least, is_minimum ? b.greatest : b.least};
    LLVMValueRef far[] = {is_minimum ? a.least : a.greatest, is_minimum ? b.least : b.greatest};
    LLVMValueRef cut = near[0] && near[1] ? pick(ir, first_if, near[0], near[1]) : near[!near[0]];
    LLVMValueRef open = far[0] && far[1] ? pick(ir, first_if, far[0], far[1]) : NULL;
    return is_minimum ? (range){open, cut} : (range){cut, open};
}

// Only bounds that the kernel has chosen count. Those of a type would hardly ever do.
static range range_of(const sweeper *state, LLVMValueRef value, unsigned depth)
{
    ir_unit *ir = state->ir;
    if (ir_bits(ir, LLVMTypeOf(value)) > 32)
        return (range){0};
    if (sweep_is_invariant(state, value)) {
        value = LLVMBuildSExt(ir->builder, value, ir->i64, "");
        return (range){value, value};
    }
    bool is_minimum = ir_calls(value, "llvm.smin.");
    if (depth && (is_minimum || ir_calls(value, "llvm.smax."))) {
        range first = range_of(state, LLVMGetOperand(value, 0), depth - 1);
        return of_extremum(ir, is_minimum ? LLVMIntSLT : LLVMIntSGT, first,
                           range_of(state, LLVMGetOperand(value, 1), depth - 1));
    }
    if (ir_opcode(value) != LLVMAnd && !ir_calls(value, "llvm.umin."))
        return (range){0};
    LLVMValueRef limit = LLVMGetOperand(value, sweep_is_invariant(state, LLVMGetOperand(value, 1)));
    if (!sweep_is_invariant(state, limit) ||
        (LLVMIsAConstant(limit) && !LLVMIsNull(is_negative(ir, limit))))
        return (range){0};
    // A negative limit gives an endless width.
    return (range){ir_integer(ir->i64, 0), LLVMBuildSExt(ir->builder, limit, ir->i64, "")};
}

static const range *range_of_atom(sweeper *state, const affine_atom *atom)
{
    range *found = map_get(&state->ranges, atom);
    if (found)
        return found;
    found = ARENA_NEW(state->ir->memory, range, 1);
    map_put(state->ir->memory, &state->ranges, atom, found);
    counting loop;
    if (atom->value)
        *found = range_of(state, atom->value, MOST_DEPTH);
    else if (cfg_contains(state->loop, atom->loop->header) &&
             find_counting(state, atom->loop, &loop))
        *found = (range){ir_integer(state->ir->i64, 0), last_iteration(state->ir, loop)};
    return found;
}

// Sums

static void add_moving(ir_unit *ir, sweep *sum, LLVMValueRef factor, range values)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(factor);
    LLVMValueRef falls = is_negative(ir, factor), endless = ir_integer(ir->i64, -1);
    LLVMValueRef start = LLVMBuildTruncOrBitCast(
        builder, LLVMBuildSelect(builder, falls, values.greatest, values.least, ""), type, "");
    sum->below = LLVMBuildAdd(builder, sum->below, LLVMBuildMul(builder, factor, start, ""), "");

    LLVMValueRef size = LLVMBuildZExtOrBitCast(
        builder, LLVMBuildSelect(builder, falls, LLVMBuildNeg(builder, factor, ""), factor, ""),
        ir->i64, "");
    LLVMValueRef steps = LLVMBuildSub(builder, values.greatest, values.least, "");
    LLVMValueRef is_huge = LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildOr(builder, size, steps, ""),
                                         ir_integer(ir->i64, UINT32_MAX), "");
    LLVMValueRef more =
        LLVMBuildSelect(builder, is_huge, endless, LLVMBuildMul(builder, size, steps, ""), "");
    LLVMValueRef total = LLVMBuildAdd(builder, sum->width, more, "");
    sum->width = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, total, more, ""),
                                 endless, total, "");
}

bool sweep_of(sweeper *state, LLVMValueRef value, sweep *result)
{
    ir_unit *ir = state->ir;
    LLVMTypeRef type = LLVMTypeOf(value);
    affine form = affine_of(state->forms, value);
    *result = (sweep){{.constant = form.constant}, ir_integer(type, 0), ir_integer(ir->i64, 0)};
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        affine_term rest = {.factor = term->factor};
        const range *values = NULL;
        for (unsigned i = 0; i < term->degree; i++) {
            if (!moves(state, term->atoms[i]))
                rest.atoms[rest.degree++] = term->atoms[i];
            else if (values)
                return false;
            else
                values = range_of_atom(state, term->atoms[i]);
        }
        if (!values) {
            result->form = affine_add(state->forms, result->form, (affine){.count = 1, term}, 1);
            continue;
        }
        if (!values->least || !values->greatest)
            return false;
        affine factor =
            rest.degree ? (affine){.count = 1, &rest} : (affine){.constant = rest.factor};
        add_moving(ir, result, affine_build(ir, factor, type, NULL, NULL), *values);
    }
    return true;
}
