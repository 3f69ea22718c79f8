#include "compiler/backend/long_code.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"

#include <assert.h>

enum {
    // In instructions.
    LONG_BLOCK = 2500, // more than the planner makes by running several vectors together
    PIECE = 200,
    FAR = 500, // from a value to a use that is better served from memory

    MANY_STEPS = 256,
    MANY_MASKED_ACCESSES = 256,
    // Values that live long, times blocks. Up to here the register allocator takes about a second,
    // and does better.
    MOST_LIVENESS_WORK = 1500000,
    MANY_FAR_USES = 32, // of one value, which then deserves the register allocator's attention
};

static void simplify_steps_from(ir_unit *ir, LLVMValueRef array)
{
    ir_values steps = {0};
    IR_EACH_USE (use, array)
        if (address_is_step(LLVMGetUser(use)))
            VECTOR_PUSH(ir->memory, &steps, LLVMGetUser(use));
    if (steps.count < MANY_STEPS)
        return;
    VECTOR_EACH (step, &steps) {
        address sum = address_of_step(ir, *step);
        if (sum.terms.count)
            continue;
        LLVMPositionBuilderBefore(ir->builder, *step);
        LLVMValueRef offset = ir_integer(ir->i64, sum.offset);
        ir_replace(*step, LLVMBuildGEPWithNoWrapFlags(ir->builder, ir->i8, array, &offset, 1, "",
                                                      LLVMGEPGetNoWrapFlags(*step)));
    }
}

void long_code_simplify_steps(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        ir_values arrays = {0};
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMIsAAllocaInst(instruction))
                VECTOR_PUSH(ir->memory, &arrays, instruction);
        VECTOR_EACH (array, &arrays)
            simplify_steps_from(ir, *array);
    }
}

static bool becomes_branches(const ir_unit *ir, LLVMValueRef call)
{
    bool loads = ir_calls(call, "llvm.masked.load"), stores = ir_calls(call, "llvm.masked.store");
    bool scatters = ir_calls(call, "llvm.masked.scatter");
    if (ir->cpu->set->has_predicates || !(loads || stores || scatters) ||
        LLVMIsConstant(LLVMGetOperand(call, loads ? 1 : 2)))
        return false;
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(call, loads ? 2 : 0)));
    return scatters || !ir->cpu->set->has_masked_memory || ir_size(ir, element) < 4;
}

// The access in it assumes no alignment.
static LLVMValueRef shared_form(ir_unit *ir, LLVMValueRef intrinsic)
{
    const char *name = arena_printf(ir->memory, "weft.%s", ir_name(intrinsic));
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (function)
        return function;
    LLVMTypeRef type = LLVMGlobalGetValueType(intrinsic), result = LLVMGetReturnType(type);
    LLVMTypeRef types[3];
    LLVMValueRef parameters[COUNT_OF(types)];
    assert(LLVMCountParamTypes(type) == COUNT_OF(types));
    LLVMGetParamTypes(type, types);
    function = ir_begin_function(ir, name, result, types, COUNT_OF(types));
    LLVMGetParams(function, parameters);
    LLVMValueRef access = ir_call(ir, intrinsic, parameters);
    LLVMBuildRet(ir->builder, result == ir->none ? NULL : access);
    return function;
}

void long_code_share_masked_accesses(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        ir_values calls = {0};
        IR_EACH_IN_FUNCTION (instruction, function)
            if (becomes_branches(ir, instruction))
                VECTOR_PUSH(ir->memory, &calls, instruction);
        if (calls.count < MANY_MASKED_ACCESSES)
            continue;
        VECTOR_EACH (call, &calls) {
            LLVMValueRef shared = shared_form(ir, ir_callee(*call));
            LLVMValueRef inputs[] = {LLVMGetOperand(*call, 0), LLVMGetOperand(*call, 1),
                                     LLVMGetOperand(*call, 2)};
            LLVMPositionBuilderBefore(ir->builder, *call);
            ir_replace(*call, ir_call(ir, shared, inputs));
        }
    }
}

static unsigned block_length(LLVMBasicBlockRef block)
{
    unsigned length = 0;
    IR_EACH_INSTRUCTION (instruction, block)
        length++;
    return length;
}

// The code generator rejoins blocks unless their address is in use. It emits nothing of this
// section.
static void keep_apart(ir_unit *ir, LLVMBasicBlockRef block)
{
    LLVMValueRef holder = LLVMAddGlobal(ir->module, ir->pointer, "weft.piece");
    LLVMSetInitializer(holder, LLVMBlockAddress(LLVMGetBasicBlockParent(block), block));
    LLVMSetLinkage(holder, LLVMPrivateLinkage);
    LLVMSetSection(holder, "llvm.metadata");
}

// From the end, so that each cut moves only one piece.
static void cut_block(ir_unit *ir, LLVMBasicBlockRef block)
{
    unsigned length = 0;
    LLVMValueRef at = LLVMGetLastInstruction(block);
    for (LLVMValueRef before; (before = LLVMGetPreviousInstruction(at)); at = before) {
        if (LLVMIsAPHINode(before) || LLVMIsAAllocaInst(before))
            return;
        if (++length < PIECE)
            continue;
        keep_apart(ir, bridge_split_block(at));
        length = 0;
    }
}

void long_code_cut_blocks(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_BLOCK (block, function)
            if (block_length(block) > LONG_BLOCK)
                cut_block(ir, block);
}

typedef struct spiller {
    ir_unit *ir;
    map positions; // block -> the number of instructions before it
} spiller;

static unsigned position_of(const spiller *state, LLVMBasicBlockRef block)
{
    return (uintptr_t)map_get(&state->positions, block);
}

static bool is_far(const spiller *state, LLVMValueRef value, LLVMValueRef user)
{
    unsigned from = position_of(state, LLVMGetInstructionParent(value)),
             to = position_of(state, LLVMGetInstructionParent(user));
    return !LLVMIsAPHINode(user) && (from < to ? to - from : from - to) > FAR;
}

static bool is_worth_spilling(const spiller *state, LLVMValueRef value)
{
    unsigned far_uses = 0;
    IR_EACH_USE (use, value)
        far_uses += is_far(state, value, LLVMGetUser(use));
    return far_uses > 0 && far_uses < MANY_FAR_USES && !LLVMIsAAllocaInst(value);
}

static void spill(const spiller *state, LLVMValueRef value)
{
    ir_unit *ir = state->ir;
    LLVMValueRef after = LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(after))
        after = LLVMGetNextInstruction(after);
    LLVMPositionBuilderBefore(ir->builder, after);
    LLVMValueRef slot = ir_variable(ir, LLVMTypeOf(value));
    ir_write(ir, slot, value);
    ir_values users = {0};
    IR_EACH_USE (use, value)
        if (is_far(state, value, LLVMGetUser(use)))
            VECTOR_PUSH(ir->memory, &users, LLVMGetUser(use));
    VECTOR_EACH (user, &users) {
        LLVMPositionBuilderBefore(ir->builder, *user);
        for (int i = 0; i < LLVMGetNumOperands(*user); i++)
            if (LLVMGetOperand(*user, i) == value)
                LLVMSetOperand(*user, i, ir_read(ir, slot));
    }
}

void long_code_spill_values(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        spiller state = {ir, {0}};
        uintptr_t position = 0;
        IR_EACH_BLOCK (block, function) {
            map_put(ir->memory, &state.positions, block, (void *)position);
            position += block_length(block);
        }
        ir_values values = {0};
        IR_EACH_IN_FUNCTION (instruction, function)
            if (is_worth_spilling(&state, instruction))
                VECTOR_PUSH(ir->memory, &values, instruction);
        if ((uint64_t)values.count * LLVMCountBasicBlocks(function) > MOST_LIVENESS_WORK)
            VECTOR_EACH (value, &values)
                spill(&state, *value);
    }
}
