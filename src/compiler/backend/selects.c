#include "compiler/backend/selects.h"

// Frozen, an operand of the comparison no longer looks like one of the choices. That costs nothing.
static void hide_operand(ir_unit *ir, LLVMValueRef comparison)
{
    unsigned index = LLVMIsConstant(LLVMGetOperand(comparison, 0)) ? 1 : 0;
    LLVMPositionBuilderBefore(ir->builder, comparison);
    LLVMSetOperand(comparison, index,
                   LLVMBuildFreeze(ir->builder, LLVMGetOperand(comparison, index), ""));
}

void selects_keep_exact(ir_unit *ir)
{
    if (!ir->cpu->set->has_minimum_number)
        return;
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (select, function)
            if (LLVMIsASelectInst(select) && LLVMIsAFCmpInst(LLVMGetOperand(select, 0)))
                hide_operand(ir, LLVMGetOperand(select, 0));
}
