#include "compiler/backend/lone_lanes.h"

enum {
    STORED_VALUE,
    STORED_ADDRESS,
    STORED_MASK,
    // Code generation splits no vector into narrower registers than these where it has the fault.
    REGISTER_BITS = 256,
};

static bool is_active(LLVMValueRef mask, unsigned lane)
{
    int64_t bit;
    LLVMValueRef element = LLVMGetAggregateElement(mask, lane);
    return element && ir_is_integer(element, &bit) && bit;
}

static bool has_lone_lane(const ir_unit *ir, LLVMValueRef store)
{
    LLVMValueRef mask = LLVMGetOperand(store, STORED_MASK);
    if (!LLVMIsAConstantVector(mask))
        return false;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(store, STORED_VALUE));
    unsigned lanes = LLVMGetVectorSize(type), active = 0;
    unsigned register_lanes = REGISTER_BITS / ir_bits(ir, LLVMGetElementType(type));
    for (unsigned lane = 0; lane < lanes; lane++) {
        active += is_active(mask, lane);
        if ((lane + 1) % register_lanes != 0 && lane + 1 != lanes)
            continue;
        if (active == 1)
            return true;
        active = 0;
    }
    return false;
}

static void store_as_scalars(ir_unit *ir, LLVMValueRef store)
{
    LLVMValueRef vector = LLVMGetOperand(store, STORED_VALUE);
    uint64_t size = ir_size(ir, LLVMGetElementType(LLVMTypeOf(vector)));
    LLVMPositionBuilderBefore(ir->builder, store);
    for (unsigned lane = 0; lane < LLVMGetVectorSize(LLVMTypeOf(vector)); lane++) {
        if (!is_active(LLVMGetOperand(store, STORED_MASK), lane))
            continue;
        LLVMValueRef element =
            LLVMBuildExtractElement(ir->builder, vector, ir_integer(ir->i32, lane), "");
        LLVMValueRef pointer = ir_byte_offset(ir, LLVMGetOperand(store, STORED_ADDRESS),
                                              ir_integer(ir->i64, (int64_t)(lane * size)));
        LLVMSetAlignment(LLVMBuildStore(ir->builder, element, pointer), 1);
    }
    LLVMInstructionEraseFromParent(store);
}

void lone_lanes_store_as_scalars(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (ir_calls(instruction, "llvm.masked.store") && has_lone_lane(ir, instruction))
                store_as_scalars(ir, instruction);
}
