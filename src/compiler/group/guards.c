// Finds a region's guards, and guesses which way each usually goes.
#include "compiler/group/guards.h"

#include "base/numbers.h"
#include "compiler/canonical/canonical.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/fault_calls.h"

enum {
    MAX_GUARDS = 64,
    MAX_PERIODIC_OFFSET = 1 << 20,
};

typedef struct finder {
    const ir_unit *ir;
    const cfg *graph;
    // The second takes each clamp that has become a guard to leave its id as it is.
    affine_analysis *forms, *interior_forms;
    map fixed; // the values that are the same throughout the region, and can be computed before it
    map tested;
    guard_list guards;
    unsigned first_dimension;
    bool is_checked; // its rare blocks report faults
    periodic_guard *periodic;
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

static LLVMValueRef parameter(const finder *find, item_parameter first, unsigned dimension)
{
    return LLVMGetParam(find->graph->function, first + dimension);
}

static bool is_fixed(const finder *find, LLVMValueRef value)
{
    return LLVMIsAConstant(value) || map_get(&find->fixed, value);
}

static void note_if_fixed(finder *find, LLVMValueRef instruction)
{
    bool fixed =
        !LLVMIsAPHINode(instruction) && bridge_is_speculatable(instruction) &&
        (!bridge_reads_memory(instruction) || ir_metadata(find->ir, instruction, "invariant.load"));
    fixed |= object_loads_record(find->ir, instruction, parameter(find, ITEM_LAUNCH, 0));
    for (unsigned i = 0; fixed && i < ir_input_count(instruction); i++)
        fixed = is_fixed(find, LLVMGetOperand(instruction, i));
    if (fixed)
        map_put(find->ir->memory, &find->fixed, instruction, instruction);
}

// Whether each term is fixed, or one id times something fixed.
static bool is_linear_in_ids(const finder *find, affine form)
{
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        unsigned ids = 0;
        for (unsigned i = 0; i < term->degree; i++) {
            LLVMValueRef atom = term->atoms[i]->value;
            if (atom && is_fixed(find, atom))
                continue;
            if (!atom || !LLVMIsAArgument(atom) || atom == parameter(find, ITEM_SLOT, 0) || ids++)
                return false;
        }
    }
    return true;
}

// Fills the guard's strides and dimension. False unless its moving side does move with the ids.
static bool find_strides(const finder *find, const affine_analysis *forms, guard *rule)
{
    if (!is_linear_in_ids(find, rule->moving))
        return false;
    uint64_t greatest = 0;
    for (unsigned d = 0; d < 3; d++) {
        affine local, global;
        affine_stride(forms, rule->moving, parameter(find, ITEM_LOCAL_ID, d), &local);
        affine_stride(forms, rule->moving, parameter(find, ITEM_GLOBAL_ID, d), &global);
        affine stride = rule->strides[d] = affine_add(forms, local, global, 1);
        uint64_t size = stride.count          ? UINT64_MAX
                        : stride.constant < 0 ? -(uint64_t)stride.constant
                                              : (uint64_t)stride.constant;
        if (size > greatest) {
            greatest = size;
            rule->dimension = d;
        }
    }
    return greatest > 0 && rule->dimension >= find->first_dimension;
}

// Describes `first operand holds second operand`.
static bool describe(const finder *find, affine_analysis *forms, LLVMValueRef test,
                     LLVMIntPredicate holds, guard *rule)
{
    LLVMValueRef left = LLVMGetOperand(test, 0), right = LLVMGetOperand(test, 1);
    *rule = (guard){test, .type = LLVMTypeOf(left), .holds = holds};
    if (rule->type != find->ir->i32 && rule->type != find->ir->i64)
        return false;
    bool swaps = is_fixed(find, left);
    rule->holds = swaps ? ir_swapped(holds) : holds;
    rule->moving = affine_of(forms, swaps ? right : left);
    rule->limit = affine_of(forms, swaps ? left : right);
    if (swaps || is_fixed(find, right))
        return is_linear_in_ids(find, rule->limit) && find_strides(find, forms, rule);

    // Both sides move, as in a triangle. Their difference has the same sign if nothing wraps.
    if (holds != LLVMIntEQ && holds != LLVMIntNE) {
        if (!rule->moving.exact || !rule->limit.exact || rule->type != find->ir->i32 ||
            (holds < LLVMIntSGT && !(bridge_fits_31_bits(left) && bridge_fits_31_bits(right))))
            return false;
        rule->holds = holds < LLVMIntSGT ? holds + (LLVMIntSGT - LLVMIntUGT) : holds;
        rule->type = find->ir->i64;
    }
    rule->moving = affine_add(forms, rule->moving, rule->limit, -1);
    rule->limit = (affine){0};
    return find_strides(find, forms, rule);
}

static bool add_guard(finder *find, LLVMValueRef test, LLVMIntPredicate holds, LLVMValueRef assumed,
                      bool necessary)
{
    guard rule;
    if (map_get(&find->tested, test) || find->guards.count == MAX_GUARDS)
        return false;
    bool holds_anywhere = describe(find, find->forms, test, holds, &rule);
    if (!holds_anywhere && !describe(find, find->interior_forms, test, holds, &rule))
        return false;
    rule.assumed = assumed;
    rule.necessary = necessary && holds_anywhere;
    map_put(find->ir->memory, &find->tested, test, test);
    VECTOR_PUSH(find->ir->memory, &find->guards, rule);
    return true;
}

// In a loop over an item's own stretch, `id * length + k < n` holds throughout if it does at both
// ends. Other tests that move with a loop are left alone, since few items may pass all of them.
static void add_run(finder *find, LLVMValueRef test, bool result)
{
    LLVMValueRef left = LLVMGetOperand(test, 0), right = LLVMGetOperand(test, 1);
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    if (LLVMTypeOf(left) != find->ir->i32 || holds < LLVMIntSGT || map_get(&find->tested, test) ||
        find->guards.count + 2 > MAX_GUARDS)
        return;
    bool swaps = is_fixed(find, left);
    affine moving = affine_of(find->forms, swaps ? right : left);
    affine limit = affine_of(find->forms, swaps ? left : right), length;
    holds = result ? holds : ir_negated(holds);
    guard first = {test, ir_integer(find->ir->i1, result), find->ir->i64,
                   .holds = swaps ? ir_swapped(holds) : holds};
    int64_t gap;
    if (!moving.exact || !limit.exact ||
        !affine_run(find->forms, affine_add(find->forms, moving, limit, -1), &first.moving,
                    &length) ||
        !find_strides(find, find->forms, &first) ||
        !affine_distance(first.strides[first.dimension], length, &gap) || gap != 0)
        return;
    guard last = first;
    last.moving = affine_add(find->forms, first.moving, length, 1);
    last.moving.constant--;
    map_put(find->ir->memory, &find->tested, test, test);
    VECTOR_PUSH(find->ir->memory, &find->guards, first);
    VECTOR_PUSH(find->ir->memory, &find->guards, last);
}

bool guard_admits_one_item(const guard *rule, unsigned dimension)
{
    return rule->holds == LLVMIntEQ && rule->dimension == dimension;
}

// A clamp of an id usually leaves it as it is.
static void expect_extremum(finder *find, LLVMValueRef call)
{
    for (unsigned i = 0; i < COUNT_OF(extrema); i++) {
        if (!ir_calls(call, extrema[i].name) ||
            is_fixed(find, LLVMGetOperand(call, 0)) == is_fixed(find, LLVMGetOperand(call, 1)))
            continue;
        unsigned side = is_fixed(find, LLVMGetOperand(call, 0));
        LLVMIntPredicate holds = side ? ir_swapped(extrema[i].picks_first) : extrema[i].picks_first;
        if (add_guard(find, call, holds, LLVMGetOperand(call, side), false))
            affine_assume_equal(find->interior_forms, call, LLVMGetOperand(call, side));
    }
}

// Only a mask such as n - 1 has a period. With `id & bit`, runs of neighbours pass together.
static bool may_keep_low_bits(LLVMValueRef mask)
{
    int64_t number;
    if (ir_is_integer(mask, &number))
        return (number & 1) != 0;
    if (LLVMIsACastInst(mask))
        return may_keep_low_bits(LLVMGetOperand(mask, 0));
    return ir_opcode(mask) == LLVMAdd || ir_opcode(mask) == LLVMXor || ir_opcode(mask) == LLVMOr;
}

static bool add_periodic(finder *find, LLVMValueRef test, unsigned side)
{
    LLVMValueRef remainder = LLVMGetOperand(test, side), wanted = LLVMGetOperand(test, 1 - side);
    LLVMOpcode opcode = ir_opcode(remainder);
    LLVMTypeRef type = LLVMTypeOf(remainder);
    if (find->periodic->test || (opcode != LLVMURem && opcode != LLVMSRem && opcode != LLVMAnd) ||
        !is_fixed(find, wanted) || (type != find->ir->i32 && type != find->ir->i64))
        return false;
    unsigned dividend = opcode == LLVMAnd && is_fixed(find, LLVMGetOperand(remainder, 0));
    if (opcode == LLVMAnd && !may_keep_low_bits(LLVMGetOperand(remainder, 1 - dividend)))
        return false;
    guard rule = {.moving = affine_of(find->forms, LLVMGetOperand(remainder, dividend)),
                  .holds = LLVMIntEQ};
    const affine_term *id = rule.moving.terms;
    // Ids of 32 bits are small ones, so the dividend is not negative and does not wrap.
    if (!is_fixed(find, LLVMGetOperand(remainder, 1 - dividend)) || rule.moving.count != 1 ||
        id->degree != 1 || id->factor != 1 || !find_strides(find, find->forms, &rule) ||
        LLVMTypeOf(id->atoms[0]->value) != find->ir->i32 || rule.moving.constant < 0 ||
        rule.moving.constant > MAX_PERIODIC_OFFSET)
        return false;
    *find->periodic = (periodic_guard){test,   remainder,   LLVMGetOperand(remainder, 1 - dividend),
                                       wanted, rule.moving, rule.dimension};
    return true;
}

static void expect(finder *find, LLVMValueRef condition, bool result, bool necessary,
                   unsigned depth)
{
    unsigned sides[2];
    if (LLVMIsAICmpInst(condition)) {
        LLVMIntPredicate holds = LLVMGetICmpPredicate(condition);
        holds = result ? holds : ir_negated(holds);
        // Equality holds for one item, which is the one to expect only if the others can be
        // skipped.
        if (holds == LLVMIntEQ && !necessary) {
            holds = LLVMIntNE;
            result = !result;
        }
        if (holds == LLVMIntEQ &&
            (add_periodic(find, condition, 0) || add_periodic(find, condition, 1)))
            return;
        if (!add_guard(find, condition, holds, ir_integer(find->ir->i1, result), necessary))
            add_run(find, condition, result);
    } else if (ir_opcode(condition) == LLVMXor &&
               LLVMGetOperand(condition, 1) == ir_integer(find->ir->i1, 1)) {
        expect(find, LLVMGetOperand(condition, 0), !result, necessary, depth);
    } else if (depth > 0 && ir_splits(find->ir, condition, result, sides)) {
        expect(find, LLVMGetOperand(condition, sides[0]), result, necessary, depth - 1);
        expect(find, LLVMGetOperand(condition, sides[1]), result, necessary, depth - 1);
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
    MAX_CONDITION_DEPTH = 10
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
    IR_EACH_PHI (phi, other->llvm) {
        if (LLVMTypeOf(phi) != find->ir->i32 && LLVMTypeOf(phi) != find->ir->i64)
            continue;
        guard index = {.moving = affine_of(find->interior_forms, ir_incoming(phi, block->llvm)),
                       .holds = LLVMIntEQ};
        if (find_strides(find, find->interior_forms, &index))
            return true;
    }
    return false;
}

// What leads to a fault may well be the same for all items, as a test of a size or a divisor is.
// Such a guard leaves a group either all of its interior or none.
static void expect_surely(finder *find, LLVMValueRef condition, bool result, unsigned depth)
{
    unsigned sides[2];
    if (is_fixed(find, condition)) {
        if (LLVMIsAConstant(condition) || map_get(&find->tested, condition) ||
            find->guards.count == MAX_GUARDS)
            return;
        map_put(find->ir->memory, &find->tested, condition, condition);
        VECTOR_PUSH(find->ir->memory, &find->guards,
                    {condition, ir_integer(find->ir->i1, result), .holds = LLVMIntNE,
                     .dimension = 2, .is_fixed = true});
    } else if (depth && LLVMIsAFreezeInst(condition)) {
        expect_surely(find, LLVMGetOperand(condition, 0), result, depth - 1);
    } else if (depth && ir_splits(find->ir, condition, result, sides)) {
        expect_surely(find, LLVMGetOperand(condition, sides[0]), result, depth - 1);
        expect_surely(find, LLVMGetOperand(condition, sides[1]), result, depth - 1);
    } else {
        expect(find, condition, result, false, MAX_CONDITION_DEPTH);
    }
}

// Items usually take the side that has more work, unless that is for an index beyond a border.
// A loop's exit says nothing of that kind.
static void expect_branch(finder *find, const cfg_block *block)
{
    const cfg_block *yes = block->successors.items[0], *no = block->successors.items[1];
    bool leaves = !cfg_contains(block->loop, yes) || !cfg_contains(block->loop, no);
    if (leaves && block != cfg_latch(block->loop) && LLVMIsAICmpInst(ir_condition(block->llvm)))
        add_run(find, ir_condition(block->llvm), cfg_contains(block->loop, yes));
    bool is_rare = find->is_checked && (cfg_is_rare(find->ir, yes) || cfg_is_rare(find->ir, no));
    if (!leaves && is_rare)
        expect_surely(find, ir_condition(block->llvm), cfg_is_rare(find->ir, no), MAX_GUARDS);
    if (leaves || is_rare || work_behind(find, yes) == work_behind(find, no))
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
    bool yes_fixed = is_fixed(find, LLVMGetOperand(select, 1)),
         no_fixed = is_fixed(find, LLVMGetOperand(select, 2));
    if (yes_fixed != no_fixed && ir_is_scalar(LLVMTypeOf(select)) &&
        LLVMTypeOf(select) != find->ir->i1)
        expect(find, LLVMGetOperand(select, 0), no_fixed, false, MAX_CONDITION_DEPTH);
}

guard_list guards_find(const ir_unit *ir, const cfg *graph, unsigned first_dimension,
                       periodic_guard *periodic)
{
    finder find = {ir,
                   graph,
                   affine_analyse(ir, graph, false),
                   affine_analyse(ir, graph, false),
                   .first_dimension = first_dimension,
                   .is_checked = fault_calls_exist(ir),
                   .periodic = periodic,
                   .work_below = ARENA_NEW(ir->memory, uint64_t, graph->count),
                   .effects_below = ARENA_NEW(ir->memory, unsigned, graph->count),
                   .accesses_below = ARENA_NEW(ir->memory, unsigned, graph->count)};
    *periodic = (periodic_guard){0};
    for (unsigned p = 0; p < LLVMCountParams(graph->function); p++)
        if (p < ITEM_LOCAL_ID || p >= ITEM_PARAMETER_COUNT)
            map_put(ir->memory, &find.fixed, LLVMGetParam(graph->function, p), graph->function);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            note_if_fixed(&find, instruction);
            expect_extremum(&find, instruction);
        }
    }

    weigh_blocks(&find);
    bool *is_rare = ARENA_NEW(ir->memory, bool, graph->count);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        is_rare[block->index] =
            cfg_is_rare(ir, block) || (block->dominator && is_rare[block->dominator->index]);
        if (block->successors.count == 2 && !(find.is_checked && is_rare[block->index]))
            expect_branch(&find, block);
    }
    IR_EACH_IN_FUNCTION (instruction, graph->function)
        if (LLVMIsASelectInst(instruction))
            expect_select(&find, instruction);
    return find.guards;
}

LLVMValueRef guards_assume(ir_unit *ir, LLVMValueRef function, const guard_list *guards)
{
    map assumed = {0};
    bool drops_clamps = false;
    VECTOR_EACH (each, guards) {
        map_put(ir->memory, &assumed, each->test, each->assumed);
        drops_clamps |= !LLVMIsAConstant(each->assumed);
    }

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
    // A loop whose bounds were clamped may now have the same length for all items.
    if (drops_clamps)
        canonical_uniform_loops(ir, copy);
    return copy;
}

LLVMValueRef guards_assume_period(ir_unit *ir, LLVMValueRef function, const periodic_guard *rule)
{
    guard only = {rule->test,
                  .assumed = ir_integer(ir->i1, LLVMGetICmpPredicate(rule->test) == LLVMIntEQ),
                  .holds = LLVMIntEQ};
    return guards_assume(ir, function,
                         &(guard_list){&only, .count = ir_opcode(rule->remainder) != LLVMAnd});
}
