#include "compiler/backend/steady.h"

#include "compiler/ir/cfg.h"

enum {
    MAX_STEPS = 5 // of arithmetic between an argument and a use that gains from knowing it
};

static bool depends_on(LLVMValueRef value, LLVMValueRef parameter, unsigned steps)
{
    if (value == parameter)
        return true;
    for (unsigned i = 0; steps && (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)) &&
                         i < ir_input_count(value);
         i++)
        if (depends_on(LLVMGetOperand(value, i), parameter, steps - 1))
            return true;
    return false;
}

static bool scales_first_id(const item *work, LLVMValueRef product)
{
    return depends_on(product, LLVMGetParam(work->function, ITEM_GLOBAL_ID), MAX_STEPS) ||
           depends_on(product, LLVMGetParam(work->function, ITEM_LOCAL_ID), MAX_STEPS);
}

static bool ends_loop(const cfg *graph, LLVMValueRef branch)
{
    const cfg_block *block = cfg_block_of(graph, branch);
    VECTOR_EACH (to, &block->successors)
        if (!cfg_contains(block->loop, *to))
            return true;
    return false;
}

static bool matters(const item *work, const cfg *graph, LLVMValueRef value, unsigned steps)
{
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = ir_opcode(user);
        bool divides =
            opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
        if ((divides && LLVMGetOperand(user, 1) == value) ||
            (opcode == LLVMMul && scales_first_id(work, user)) ||
            (opcode == LLVMBr && ends_loop(graph, user)))
            return true;
        if (steps && ir_is_kind(LLVMTypeOf(user), LLVMIntegerTypeKind) &&
            matters(work, graph, user, steps - 1))
            return true;
    }
    return false;
}

uint64_t steady_arguments(const item *work)
{
    const cfg *graph = cfg_build(work->ir, work->function);
    uint64_t found = 0;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load) || !ir_is_kind(LLVMTypeOf(load), LLVMIntegerTypeKind))
            continue;
        int argument = item_argument_at(work, LLVMGetOperand(load, 0));
        if (argument >= 0 && argument < 64 &&
            work->kernel->arguments[argument].kind == ARGUMENT_VALUE &&
            matters(work, graph, load, MAX_STEPS))
            found |= UINT64_C(1) << argument;
    }
    return found;
}
