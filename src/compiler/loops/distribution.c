// Sorts the header's phis, and spreads the need for order from the recurrences to their users.
#include "compiler/loops/distribution.h"

#include "compiler/ir/bridge.h"

enum {
    MAX_LEADING_INSTRUCTIONS = 64,
    MAX_TESTS = 64,
};

const induction *distribution_induction(const distribution *plan, LLVMValueRef value)
{
    VECTOR_EACH (each, &plan->inductions)
        if (each->phi == value)
            return each;
    return NULL;
}

LLVMValueRef induction_advance(ir_unit *ir, LLVMValueRef start, LLVMValueRef step,
                               LLVMValueRef count)
{
    LLVMBuilderRef builder = ir->builder;
    bool is_pointer = ir_is_kind(LLVMTypeOf(start), LLVMPointerTypeKind);
    LLVMTypeRef type = is_pointer ? ir->i64 : LLVMTypeOf(start);
    LLVMValueRef travel = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, count, type, false, ""),
                                       LLVMBuildIntCast2(builder, step, type, true, ""), "");
    return is_pointer ? LLVMBuildGEP2(builder, ir->i8, start, &travel, 1, "")
                      : LLVMBuildAdd(builder, start, travel, "");
}

bool distribution_reduces_integers(LLVMValueRef operation)
{
    LLVMOpcode opcode = ir_opcode(operation);
    return opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMAnd || opcode == LLVMXor ||
           ir_is_extremum(operation);
}

static void find_inductions(distribution *plan)
{
    const loop_control *control = plan->control;
    affine_analysis *forms = affine_analyse(plan->ir, control->graph, false);
    IR_EACH_PHI (phi, control->loop->header->llvm) {
        LLVMTypeRef type = LLVMTypeOf(phi);
        if (!ir_is_kind(type, LLVMPointerTypeKind) &&
            (!ir_is_kind(type, LLVMIntegerTypeKind) || type == plan->ir->i1))
            continue;
        affine form = affine_of(forms, phi), step;
        if (affine_step(forms, form, control->loop, &step))
            VECTOR_PUSH(plan->ir->memory, &plan->inductions, {phi, step, form.exact});
    }
}

// Leading recurrences

// Adds all that `value` is computed from, in any iteration. False if that is more than a little
// arithmetic which every iteration does.
static bool collect_update(const distribution *plan, LLVMValueRef value, map *update)
{
    const loop_control *control = plan->control;
    if (!control_defines(control, value) || distribution_induction(plan, value) ||
        map_get(update, value))
        return true;
    map_put(plan->ir->memory, update, value, value);
    if (update->count > MAX_LEADING_INSTRUCTIONS)
        return false;
    if (LLVMIsAPHINode(value))
        return control_is_carried(control, value) &&
               collect_update(plan, control_next(control, value), update);
    if (bridge_has_effects(value) || bridge_reads_memory(value))
        return false;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!collect_update(plan, LLVMGetOperand(value, i), update))
            return false;
    return true;
}

static bool feeds_other_work(const distribution *plan, LLVMValueRef value, const map *update,
                             map *seen)
{
    if (!control_defines(plan->control, value) || map_get(seen, value))
        return false;
    map_put(plan->ir->memory, seen, value, value);
    if (!map_get(update, value))
        return true;
    IR_EACH_USE (use, value)
        if (feeds_other_work(plan, LLVMGetUser(use), update, seen))
            return true;
    return false;
}

static void sort_recurrences(distribution *plan)
{
    arena *memory = plan->ir->memory;
    LLVMBasicBlockRef header = plan->control->loop->header->llvm;
    map leads = {0};
    IR_EACH_PHI (phi, header) {
        map update = {0}, seen = {0};
        if (!collect_update(plan, phi, &update) || !feeds_other_work(plan, phi, &update, &seen))
            continue;
        IR_EACH_PHI (member, header)
            if (map_get(&update, member))
                map_put(memory, &leads, member, member);
    }
    IR_EACH_PHI (phi, header) {
        if (map_get(&leads, phi))
            VECTOR_PUSH(memory, &plan->leading, phi);
        else if (!distribution_induction(plan, phi))
            VECTOR_PUSH(memory, &plan->recurrences, phi);
    }
}

// What must stay in order

static bool is_serial(const distribution *plan, LLVMValueRef value)
{
    return map_get(&plan->is_serial, value);
}

static void make_serial(distribution *plan, LLVMValueRef instruction)
{
    map_put(plan->ir->memory, &plan->is_serial, instruction, instruction);
}

// The loop directly within the distributed one that holds the block, if any.
static const cfg_loop *inner_loop_of(const distribution *plan, const cfg_block *block)
{
    const cfg_loop *loop = block->loop;
    while (loop && loop->parent != plan->control->loop)
        loop = loop->parent;
    return loop;
}

static bool follows_serial_work(const distribution *plan, LLVMValueRef instruction)
{
    if (control_is_carried(plan->control, instruction))
        return false;
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        if (is_serial(plan, LLVMGetOperand(instruction, i)))
            return true;
        if (LLVMIsAPHINode(instruction) &&
            is_serial(plan, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i))))
            return true;
    }
    return false;
}

// The arrays hold one value for each iteration, so an inner loop is serial as a whole or not at
// all.
static void spread_in_block(distribution *plan, const cfg_block *block, map *serial_loops)
{
    const cfg_loop *inner = inner_loop_of(plan, block);
    bool whole = inner && map_get(serial_loops, inner);
    VECTOR_EACH (controller, &plan->control->controllers[block->index])
        whole |= is_serial(plan, LLVMGetBasicBlockTerminator((*controller)->llvm));
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        if (whole || follows_serial_work(plan, instruction))
            make_serial(plan, instruction);
        if (inner && is_serial(plan, instruction))
            map_put(plan->ir->memory, serial_loops, inner, (void *)inner);
    }
}

static bool is_in_inner_loop(const distribution *plan, LLVMValueRef instruction)
{
    return cfg_block_of(plan->control->graph, instruction)->loop != plan->control->loop;
}

// The parallel slice runs first. The order of the blocks says nothing about inner loops.
static void spread_through_memory(distribution *plan, const dependence *pair)
{
    LLVMValueRef earlier = pair->earlier->instruction, later = pair->later->instruction;
    if (pair->kind == DEPENDENCE_UNLESS_APART)
        return;
    if (pair->kind == DEPENDENCE_CARRIED || is_serial(plan, earlier))
        make_serial(plan, later);
    if (pair->kind == DEPENDENCE_CARRIED ||
        (is_serial(plan, later) &&
         (is_in_inner_loop(plan, earlier) || is_in_inner_loop(plan, later))))
        make_serial(plan, earlier);
}

static void find_serial_work(distribution *plan)
{
    VECTOR_EACH (phi, &plan->recurrences)
        make_serial(plan, *phi);
    map serial_loops = {0};
    for (size_t before = SIZE_MAX; before != plan->is_serial.count + serial_loops.count;) {
        before = plan->is_serial.count + serial_loops.count;
        VECTOR_EACH (pair, &plan->memory.pairs)
            spread_through_memory(plan, pair);
        VECTOR_EACH (block, &plan->control->blocks)
            spread_in_block(plan, *block, &serial_loops);
    }
    VECTOR_EACH (pair, &plan->memory.pairs) {
        LLVMValueRef earlier = pair->earlier->instruction, later = pair->later->instruction;
        if (dependence_has_test(pair) && (!is_serial(plan, earlier) || !is_serial(plan, later)))
            VECTOR_PUSH(plan->ir->memory, &plan->tests, pair);
        plan->memory_is_carried |= pair->kind == DEPENDENCE_CARRIED &&
                                   (ir_is_plain_access(earlier) || ir_is_plain_access(later));
    }
}

const char *distribution_analyse(ir_unit *ir, const loop_control *control, distribution *plan)
{
    *plan = (distribution){ir, control, .trips = trips_build(ir, control)};
    if (!plan->trips.value)
        return "its length is not known when it starts";
    if (!dependences_find(ir, control, plan->trips.most, &plan->memory))
        return "it has too many memory accesses to compare";
    // What such a loop waits for may be in any buffer.
    VECTOR_EACH (access, &plan->memory.accesses)
        if (ir_polls(access->instruction) && is_in_inner_loop(plan, access->instruction))
            return "a loop within it may wait for another item";

    find_inductions(plan);
    sort_recurrences(plan);
    find_serial_work(plan);
    if (plan->tests.count > MAX_TESTS)
        return "too many of its accesses may overlap";
    distribution_slice(plan);
    return NULL;
}
