#include "compiler/lower/hoisting.h"

#include "compiler/ir/clone.h"
#include "compiler/lower/fault_calls.h"
#include "compiler/lower/sweeps.h"

enum {
    MOST_INSTRUCTIONS = 20000, // in a function that may still grow
    MOST_CONDITION_DEPTH = 8,
    MOST_MERGED_DISTANCE = 1 << 24,
};

// Indices that sweep alike, a constant apart, and must all stay below one limit.
typedef struct index_test {
    sweep least;
    int64_t extra;             // by which the greatest exceeds it
    LLVMValueRef index, limit; // the first is the least
} index_test;

// An operand that is a constant, once the tests before the loop have passed.
typedef struct outcome {
    LLVMValueRef user, value;
    unsigned operand;
} outcome;

typedef struct hoister {
    sweeper values;
    VECTOR(index_test) indices;
    VECTOR(outcome) outcomes;
    LLVMValueRef passes; // all tests but those of `indices`
} hoister;

// Finding the tests

static LLVMValueRef build_test(ir_unit *ir, const index_test *test)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMTypeOf(test->limit);
    LLVMValueRef room = LLVMBuildZExtOrBitCast(builder, test->limit, ir->i64, "");
    LLVMValueRef taken[] = {test->least.width, ir_integer(ir->i64, test->extra)};
    for (unsigned i = 0; i < 2; i++)
        room =
            LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntUGT, room, taken[i], ""),
                            LLVMBuildSub(builder, room, taken[i], ""), ir_integer(ir->i64, 0), "");
    LLVMValueRef least = LLVMBuildAdd(builder, affine_build(ir, test->least.form, type, NULL, NULL),
                                      test->least.below, "");
    return LLVMBuildICmp(builder, LLVMIntULT, least,
                         LLVMBuildTruncOrBitCast(builder, room, type, ""), "");
}

// An unrolled loop or a stencil has many such neighbours.
static bool merge(hoister *state, LLVMValueRef index, LLVMValueRef limit)
{
    VECTOR_EACH (test, &state->indices) {
        int64_t distance;
        if (test->limit != limit ||
            !affine_distance(affine_of(state->values.forms, index),
                             affine_of(state->values.forms, test->index), &distance) ||
            distance < -MOST_MERGED_DISTANCE || distance > MOST_MERGED_DISTANCE)
            continue;
        if (distance < 0) {
            test->least.form.constant += distance;
            test->extra -= distance;
            test->index = index;
        } else if (distance > test->extra) {
            test->extra = distance;
        }
        return true;
    }
    return false;
}

static bool add_comparison(hoister *state, LLVMValueRef comparison, bool result)
{
    ir_unit *ir = state->values.ir;
    bool swaps = sweep_is_invariant(&state->values, LLVMGetOperand(comparison, 0));
    LLVMValueRef index = LLVMGetOperand(comparison, swaps),
                 limit = LLVMGetOperand(comparison, !swaps);
    LLVMIntPredicate holds = LLVMGetICmpPredicate(comparison);
    holds = result ? holds : ir_negated(holds);
    holds = swaps ? ir_swapped(holds) : holds;
    LLVMTypeRef type = LLVMTypeOf(index);
    if ((holds != LLVMIntULT && holds != LLVMIntULE) || (type != ir->i32 && type != ir->i64) ||
        !sweep_is_invariant(&state->values, limit))
        return false;
    if (holds == LLVMIntULE) // if this wraps, the test merely fails
        limit = LLVMBuildAdd(ir->builder, limit, ir_integer(type, 1), "");
    if (merge(state, index, limit))
        return true;
    index_test test = {.limit = limit, .index = index};
    if (!sweep_of(&state->values, index, &test.least) || LLVMIsNull(build_test(ir, &test)))
        return false;
    VECTOR_PUSH(ir->memory, &state->indices, test);
    return true;
}

// The operand has that result unless there is a fault.
static void add_condition(hoister *state, LLVMValueRef user, unsigned operand, bool result,
                          unsigned depth)
{
    ir_unit *ir = state->values.ir;
    LLVMValueRef condition = LLVMGetOperand(user, operand), known = ir_integer(ir->i1, result);
    unsigned sides[2];
    if (sweep_is_invariant(&state->values, condition)) {
        if (LLVMIsAConstant(condition))
            return;
        state->passes =
            LLVMBuildAnd(ir->builder, state->passes,
                         result ? condition : LLVMBuildNot(ir->builder, condition, ""), "");
    } else if (depth && ir_splits(ir, condition, result, sides)) {
        add_condition(state, condition, sides[0], result, depth - 1);
        add_condition(state, condition, sides[1], result, depth - 1);
        return;
    } else if (!LLVMIsAICmpInst(condition) || !add_comparison(state, condition, result)) {
        return;
    }
    VECTOR_PUSH(ir->memory, &state->outcomes, {user, known, operand});
}

static bool reports(const ir_unit *ir, const cfg_block *block)
{
    IR_EACH_INSTRUCTION (instruction, block->llvm)
        if (fault_is_call(instruction))
            return cfg_is_rare(ir, block);
    return false;
}

// Items that meet must do so at the same call.
static bool may_be_copied(const cfg *graph, const cfg_loop *loop)
{
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_INSTRUCTION (call, block->llvm)
            if (ir_polls(call) ||
                (ir_calls(call, "__weft_") && !ir_calls(call, "__weft_lanewise_")))
                return false;
    return true;
}

static bool split_loop(sweeper values)
{
    ir_unit *ir = values.ir;
    const cfg_block *header = values.loop->header;
    hoister state = {values, .passes = ir_integer(ir->i1, 1)};
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(header->dominator->llvm);
    LLVMPositionBuilderBefore(ir->builder, jump);
    CFG_EACH_IN_LOOP (block, values.graph, values.loop)
        for (unsigned side = 0; side < block->successors.count; side++)
            if (reports(ir, block->successors.items[side]))
                add_condition(&state, LLVMGetBasicBlockTerminator(block->llvm), 0, side,
                              MOST_CONDITION_DEPTH);
    if (!state.outcomes.count)
        return false;
    VECTOR_EACH (test, &state.indices)
        state.passes = LLVMBuildAnd(ir->builder, state.passes, build_test(ir, test), "");
    LLVMValueRef fails = LLVMBuildNot(ir->builder, state.passes, "");
    if (!LLVMIsNull(fails)) {
        loop_clone copy = clone_loop(ir, values.graph, values.loop);
        clone_join_exits(&copy, values.loop);
        LLVMPositionBuilderBefore(ir->builder, jump);
        ir_mark_rare(ir, LLVMBuildCondBr(ir->builder, LLVMBuildFreeze(ir->builder, fails, ""),
                                         copy.preheader, header->llvm));
        LLVMInstructionEraseFromParent(jump);
    }
    VECTOR_EACH (each, &state.outcomes)
        LLVMSetOperand(each->user, each->operand, each->value);
    return true;
}

bool hoisting_split_loops(ir_unit *ir, LLVMValueRef function)
{
    if (ir_instruction_count(function) > MOST_INSTRUCTIONS)
        return false;
    const cfg *graph = cfg_build(ir, function);
    affine_analysis *forms = affine_analyse(ir, graph, false);
    // By block index. The copies that keep their tests are among the rare blocks.
    bool *is_rare = ARENA_NEW(ir->memory, bool, graph->count);
    bool *is_split = ARENA_NEW(ir->memory, bool, graph->count), changed = false;
    for (const cfg_block *block = graph->blocks + 1; block < graph->blocks + graph->count; block++)
        is_rare[block->index] = cfg_is_rare(ir, block) || is_rare[block->dominator->index];
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (!cfg_is_header(block) || is_rare[block->index] || is_split[block->index] ||
            !may_be_copied(graph, block->loop) ||
            !split_loop((sweeper){ir, graph, forms, .loop = block->loop}))
            continue;
        CFG_EACH_IN_LOOP (inner, graph, block->loop)
            is_split[inner->index] = true;
        changed = true;
    }
    return changed;
}
