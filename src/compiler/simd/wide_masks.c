// Without mask registers, LLVM packs a vector of bits into narrow elements wherever it crosses
// between blocks or meets another, and unpacks it for each use. Kept as wide as the data, where
// only each lane's top bit counts, a mask needs neither. This runs last, as LLVM would undo it.
#include "compiler/simd/simd.h"

#include "base/numbers.h"

typedef struct widener {
    ir_unit *ir;
    map wide; // mask -> its wide form
} widener;

static bool is_mask(const ir_unit *ir, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_kind(type, LLVMVectorTypeKind) && LLVMGetElementType(type) == ir->i1 &&
           is_power_of_two(LLVMGetVectorSize(type));
}

// Whether the instruction makes a mask from masks alone.
static bool is_logic(const ir_unit *ir, LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect ||
            opcode == LLVMPHI || opcode == LLVMFreeze) &&
           is_mask(ir, value);
}

static LLVMTypeRef wide_type(const ir_unit *ir, LLVMValueRef mask)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(mask));
    unsigned bytes = min_u64(max_u64(ir->cpu->vector_bytes / lanes, 1), sizeof(uint64_t));
    return LLVMVectorType(LLVMIntTypeInContext(ir->context, 8 * bytes), lanes);
}

static LLVMValueRef widen(widener *state, LLVMValueRef mask);

static LLVMValueRef widen_phi(widener *state, LLVMValueRef mask)
{
    ir_unit *ir = state->ir;
    LLVMPositionBuilderBefore(ir->builder, mask);
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, wide_type(ir, mask), "");
    map_put(ir->memory, &state->wide, mask, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(mask); i++) {
        LLVMValueRef value = widen(state, LLVMGetIncomingValue(mask, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(mask, i);
        LLVMAddIncoming(phi, &value, &from, 1);
    }
    return phi;
}

static LLVMValueRef widen_logic(widener *state, LLVMValueRef mask)
{
    LLVMBuilderRef builder = state->ir->builder;
    LLVMValueRef inputs[3] = {0};
    for (unsigned i = 0; i < ir_input_count(mask); i++) {
        inputs[i] = LLVMGetOperand(mask, i);
        if (is_mask(state->ir, inputs[i]))
            inputs[i] = widen(state, inputs[i]);
    }
    // A loop may have led back to this very instruction.
    if (map_get(&state->wide, mask))
        return map_get(&state->wide, mask);
    LLVMPositionBuilderBefore(builder, mask);
    if (LLVMIsAFreezeInst(mask))
        return LLVMBuildFreeze(builder, inputs[0], "");
    if (!LLVMIsASelectInst(mask))
        return LLVMBuildBinOp(builder, ir_opcode(mask), inputs[0], inputs[1], "");
    if (LLVMTypeOf(inputs[0]) == state->ir->i1)
        return LLVMBuildSelect(builder, inputs[0], inputs[1], inputs[2], "");
    LLVMValueRef yes =
        LLVMBuildAnd(builder, inputs[0], LLVMBuildFreeze(builder, inputs[1], ""), "");
    if (LLVMIsNull(inputs[2]))
        return yes;
    LLVMValueRef no = LLVMBuildAnd(builder, LLVMBuildNot(builder, inputs[0], ""),
                                   LLVMBuildFreeze(builder, inputs[2], ""), "");
    return LLVMBuildOr(builder, yes, no, "");
}

static LLVMValueRef widen(widener *state, LLVMValueRef mask)
{
    ir_unit *ir = state->ir;
    LLVMValueRef wide = map_get(&state->wide, mask);
    if (wide)
        return wide;
    if (LLVMIsAPHINode(mask))
        return widen_phi(state, mask);
    if (is_logic(ir, mask)) {
        wide = widen_logic(state, mask);
    } else {
        if (LLVMIsAInstruction(mask))
            LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(mask));
        else if (LLVMIsAArgument(mask))
            ir_position_at_entry(ir, LLVMGetParamParent(mask));
        wide = LLVMBuildSExt(ir->builder, mask, wide_type(ir, mask), "");
    }
    map_put(ir->memory, &state->wide, mask, wide);
    return wide;
}

static void widen_inputs(widener *state, LLVMValueRef user)
{
    ir_unit *ir = state->ir;
    for (unsigned i = 0; i < ir_input_count(user); i++) {
        LLVMValueRef mask = LLVMIsAInstruction(LLVMGetOperand(user, i));
        if (!mask || !is_mask(ir, mask) ||
            (!is_logic(ir, mask) &&
             LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
            continue;
        LLVMValueRef wide = widen(state, mask);
        LLVMPositionBuilderBefore(ir->builder, user);
        LLVMSetOperand(
            user, i,
            LLVMBuildICmp(ir->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), ""));
    }
}

void simd_widen_masks(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        widener state = {ir, {0}};
        ir_values users = {0};
        IR_EACH_IN_FUNCTION (instruction, function)
            if (!is_logic(ir, instruction))
                VECTOR_PUSH(ir->memory, &users, instruction);
        VECTOR_EACH (user, &users)
            widen_inputs(&state, *user);
        if (state.wide.count)
            ir_run_passes(ir, function, "adce");
    }
}
