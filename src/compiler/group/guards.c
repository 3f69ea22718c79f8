// Finds a region's guards, and guesses which way each usually goes.
#include "compiler/group/guards.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"

enum {
    MAX_STEP = 64, // so that step times the items of a row fits 31 bits
    MAX_GUARDS = 64,
};

// A value as a function of the ids: fixed + step * id[dimension], wrapping as its type does.
typedef struct line {
    bool known;
    bool assumes; // true only where another guard holds
    unsigned dimension;
    int64_t step; // zero for a value that is fixed during the region
} line;

typedef struct finder {
    const ir_unit *ir;
    const cfg *graph;
    map lines;
    map tested;
    guard_list guards;
    uint64_t *work_below;                     // by block index: the weight of all that it dominates
    unsigned *effects_below, *accesses_below; // likewise; the latter counts loads too
} finder;

static const struct extremum {
    const char *name;
    LLVMIntPredicate picks_first;
} extrema[] = {
    {"llvm.smin.", LLVMIntSLE},
    {"llvm.smax.", LLVMIntSGE},
    {"llvm.umin.", LLVMIntULE},
    {"llvm.umax.", LLVMIntUGE},
};

// In the order of LLVMIntPredicate.
static const struct predicate {
    LLVMIntPredicate swapped, negated;
} predicates[] = {
    {LLVMIntEQ, LLVMIntNE},   {LLVMIntNE, LLVMIntEQ},   {LLVMIntULT, LLVMIntULE},
    {LLVMIntULE, LLVMIntULT}, {LLVMIntUGT, LLVMIntUGE}, {LLVMIntUGE, LLVMIntUGT},
    {LLVMIntSLT, LLVMIntSLE}, {LLVMIntSLE, LLVMIntSLT}, {LLVMIntSGT, LLVMIntSGE},
    {LLVMIntSGE, LLVMIntSGT},
};

static LLVMIntPredicate swapped(LLVMIntPredicate holds)
{
    return predicates[holds - LLVMIntEQ].swapped;
}

static LLVMIntPredicate negated(LLVMIntPredicate holds)
{
    return predicates[holds - LLVMIntEQ].negated;
}

static line line_of(const finder *find, LLVMValueRef value)
{
    const line *found = map_get(&find->lines, value);
    return found ? *found : (line){.known = LLVMIsAConstant(value)};
}

static void set_line(finder *find, LLVMValueRef value, line form)
{
    if (!form.known || form.step > MAX_STEP)
        return;
    line *kept = ARENA_NEW(find->ir->memory, line, 1);
    *kept = form;
    map_put(find->ir->memory, &find->lines, value, kept);
}

static bool is_fixed(line form)
{
    return form.known && form.step == 0;
}

static bool moves(line form)
{
    return form.known && form.step > 0;
}

static line operand(const finder *find, LLVMValueRef instruction, unsigned index)
{
    return line_of(find, LLVMGetOperand(instruction, index));
}

// The operand that moves, if the other is fixed; else -1.
static int moving_operand(const finder *find, LLVMValueRef instruction)
{
    for (int i = 0; i < 2; i++)
        if (moves(operand(find, instruction, i)) && is_fixed(operand(find, instruction, 1 - i)))
            return i;
    return -1;
}

static bool add_guard(finder *find, LLVMValueRef test, LLVMIntPredicate holds, LLVMValueRef assumed,
                      bool necessary)
{
    int side = moving_operand(find, test);
    if (side < 0 || map_get(&find->tested, test) || find->guards.count == MAX_GUARDS)
        return false;
    line form = operand(find, test, side);
    map_put(find->ir->memory, &find->tested, test, test);
    VECTOR_PUSH(find->ir->memory, &find->guards,
                {test, assumed, LLVMGetOperand(test, side), LLVMGetOperand(test, 1 - side),
                 side ? swapped(holds) : holds, form.dimension, form.step,
                 necessary && !form.assumes});
    return true;
}

// A clamp of an id usually leaves it as it is.
static line trace_extremum(finder *find, LLVMValueRef call)
{
    for (unsigned i = 0; i < COUNT_OF(extrema); i++) {
        int side = ir_calls(call, extrema[i].name) ? moving_operand(find, call) : -1;
        LLVMIntPredicate holds = side ? swapped(extrema[i].picks_first) : extrema[i].picks_first;
        if (side >= 0 && add_guard(find, call, holds, LLVMGetOperand(call, side), false)) {
            line form = operand(find, call, side);
            form.assumes = true;
            return form;
        }
    }
    return (line){0};
}

static line trace_arithmetic(finder *find, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMTrunc || opcode == LLVMFreeze ||
        ((opcode == LLVMZExt || opcode == LLVMSExt) &&
         LLVMIsAArgument(LLVMGetOperand(instruction, 0))))
        return operand(find, instruction, 0);
    if (opcode == LLVMCall)
        return trace_extremum(find, instruction);

    int side = LLVMIsABinaryOperator(instruction) ? moving_operand(find, instruction) : -1;
    if (side < 0)
        return (line){0};
    line form = operand(find, instruction, side);
    int64_t factor;
    if (opcode == LLVMAdd || (opcode == LLVMSub && side == 0) ||
        (opcode == LLVMOr && LLVMGetIsDisjoint(instruction)))
        return form;
    if ((opcode != LLVMMul && opcode != LLVMShl) ||
        !ir_is_integer(LLVMGetOperand(instruction, 1), &factor) || factor <= 0 ||
        factor > MAX_STEP / 2)
        return (line){0};
    form.step = opcode == LLVMMul ? form.step * factor : form.step << factor;
    return form;
}

static void trace(finder *find, LLVMValueRef instruction)
{
    bool fixed =
        !LLVMIsAPHINode(instruction) && bridge_is_speculatable(instruction) &&
        (!bridge_reads_memory(instruction) || ir_metadata(find->ir, instruction, "invariant.load"));
    for (unsigned i = 0; fixed && i < ir_input_count(instruction); i++)
        fixed = is_fixed(operand(find, instruction, i));
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (fixed)
        set_line(find, instruction, (line){.known = true});
    else if (type == find->ir->i32 || type == find->ir->i64)
        set_line(find, instruction, trace_arithmetic(find, instruction));
}

// If `condition` is a conjunction (or, with `result` false, a disjunction), returns its two sides.
static bool splits(const ir_unit *ir, LLVMValueRef condition, bool result, LLVMValueRef sides[2])
{
    bool selects = LLVMIsASelectInst(condition) &&
                   LLVMGetOperand(condition, result ? 2 : 1) == ir_integer(ir->i1, !result);
    if (!selects && ir_opcode(condition) != (result ? LLVMAnd : LLVMOr))
        return false;
    sides[0] = LLVMGetOperand(condition, 0);
    sides[1] = LLVMGetOperand(condition, selects && !result ? 2 : 1);
    return true;
}

static void expect(finder *find, LLVMValueRef condition, bool result, bool necessary,
                   unsigned depth)
{
    LLVMValueRef sides[2];
    if (LLVMIsAICmpInst(condition)) {
        LLVMIntPredicate holds = LLVMGetICmpPredicate(condition);
        holds = result ? holds : negated(holds);
        // Equality holds for one item, which is only worth finding if the others can be skipped.
        if (holds != LLVMIntEQ || necessary)
            add_guard(find, condition, holds, ir_integer(find->ir->i1, result), necessary);
    } else if (ir_opcode(condition) == LLVMXor &&
               LLVMGetOperand(condition, 1) == ir_integer(find->ir->i1, 1)) {
        expect(find, LLVMGetOperand(condition, 0), !result, necessary, depth);
    } else if (depth > 0 && splits(find->ir, condition, result, sides)) {
        expect(find, sides[0], result, necessary, depth - 1);
        expect(find, sides[1], result, necessary, depth - 1);
    }
}

static void weigh_blocks(finder *find)
{
    for (unsigned i = find->graph->count; i-- > 0;) {
        const cfg_block *block = &find->graph->blocks[i];
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            find->work_below[i] += UINT64_C(1) << min_u64(3 * cfg_depth(block), 12);
            find->effects_below[i] += bridge_has_effects(instruction);
            find->accesses_below[i] +=
                bridge_has_effects(instruction) || bridge_reads_memory(instruction);
        }
        if (block->dominator) {
            find->work_below[block->dominator->index] += find->work_below[i];
            find->effects_below[block->dominator->index] += find->effects_below[i];
            find->accesses_below[block->dominator->index] += find->accesses_below[i];
        }
    }
}

// The weight of what runs only if a branch goes to `side`.
static uint64_t work_behind(const finder *find, const cfg_block *side)
{
    return side->predecessors.count == 1 && !cfg_is_rare(find->ir, side)
               ? find->work_below[side->index]
               : 0;
}

enum {
    MAX_CONDITION_DEPTH = 6
};

// Whether `side` of a branch only corrects an index, which the `other` side passes on unchanged.
static bool corrects_index(const finder *find, const cfg_block *block, const cfg_block *side,
                           const cfg_block *other)
{
    if (find->accesses_below[side->index] || side->predecessors.count > 1)
        return false;
    if (other->predecessors.count == 1 && other->successors.count == 1) {
        block = other;
        other = other->successors.items[0];
    }
    IR_EACH_PHI (phi, other->llvm)
        if (moves(line_of(find, ir_incoming(phi, block->llvm))))
            return true;
    return false;
}

// Items usually take the side that has more work, unless that is for an index beyond a border.
// A loop's exit says nothing of that kind.
static void expect_branch(finder *find, const cfg_block *block)
{
    const cfg_block *yes = block->successors.items[0], *no = block->successors.items[1];
    if (!cfg_contains(block->loop, yes) || !cfg_contains(block->loop, no) ||
        work_behind(find, yes) == work_behind(find, no))
        return;
    const cfg_block *taken = work_behind(find, yes) > work_behind(find, no) ? yes : no;
    const cfg_block *other = taken == yes ? no : yes;
    if (corrects_index(find, block, taken, other)) {
        expect(find, ir_condition(block->llvm), other == yes, false, MAX_CONDITION_DEPTH);
        return;
    }
    bool necessary = find->effects_below[taken->index] == find->effects_below[0];
    expect(find, ir_condition(block->llvm), taken == yes, necessary, MAX_CONDITION_DEPTH);
}

// Of a computed and a fixed value, as in `x > 0 ? x - 1 : 0`, the fixed one is for the border.
static void expect_select(finder *find, LLVMValueRef select)
{
    bool yes_fixed = is_fixed(operand(find, select, 1)),
         no_fixed = is_fixed(operand(find, select, 2));
    if (yes_fixed != no_fixed && ir_is_scalar(LLVMTypeOf(select)) &&
        LLVMTypeOf(select) != find->ir->i1)
        expect(find, LLVMGetOperand(select, 0), no_fixed, false, MAX_CONDITION_DEPTH);
}

guard_list guards_find(const ir_unit *ir, const cfg *graph)
{
    finder find = {ir, graph, .work_below = ARENA_NEW(ir->memory, uint64_t, graph->count),
                   .effects_below = ARENA_NEW(ir->memory, unsigned, graph->count),
                   .accesses_below = ARENA_NEW(ir->memory, unsigned, graph->count)};
    for (unsigned p = 0; p < LLVMCountParams(graph->function); p++) {
        bool is_id = p >= ITEM_LOCAL_ID && p < ITEM_SLOT;
        set_line(&find, LLVMGetParam(graph->function, p),
                 (line){.known = p != ITEM_SLOT,
                        .dimension = is_id ? (p - ITEM_LOCAL_ID) % 3 : 0,
                        .step = is_id});
    }
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            trace(&find, instruction);

    weigh_blocks(&find);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (block->successors.count == 2)
            expect_branch(&find, block);
    IR_EACH_IN_FUNCTION (instruction, graph->function)
        if (LLVMIsASelectInst(instruction))
            expect_select(&find, instruction);
    return find.guards;
}

LLVMValueRef guards_assume(ir_unit *ir, LLVMValueRef function, const guard_list *guards)
{
    map assumed = {0};
    VECTOR_EACH (each, guards)
        map_put(ir->memory, &assumed, each->test, each->assumed);

    LLVMValueRef copy = bridge_clone_function(function);
    LLVMValueRef twin = ir_first_instruction(copy);
    IR_EACH_IN_FUNCTION (original, function) {
        LLVMValueRef result = map_get(&assumed, original);
        if (result && !LLVMIsAConstant(result))
            result = LLVMGetOperand(twin, LLVMGetOperand(original, 0) == result ? 0 : 1);
        if (result)
            LLVMReplaceAllUsesWith(twin, result);
        twin = ir_next_instruction(twin);
    }
    ir_run_passes(ir, copy, "simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
    return copy;
}
