#include "compiler/backend/steady.h"

#include "compiler/ir/address.h"
#include "compiler/ir/cfg.h"
#include "protocol/value_fields.h"

enum {
    MAX_STEPS = 5 // of arithmetic between an argument and a use that gains from knowing it
};

static bool depends_on(LLVMValueRef value, LLVMValueRef parameter, unsigned steps)
{
    if (value == parameter)
        return true;
    bool is_arithmetic =
        LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || ir_is_extremum(value);
    for (unsigned i = 0; steps && is_arithmetic && i < ir_input_count(value); i++)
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
        if ((ir_is_division(user) && LLVMGetOperand(user, 1) == value) ||
            (opcode == LLVMMul && scales_first_id(work, user)) ||
            (opcode == LLVMBr && ends_loop(graph, user)))
            return true;
        if (steps && ir_is_kind(LLVMTypeOf(user), LLVMIntegerTypeKind) &&
            matters(work, graph, user, steps - 1))
            return true;
    }
    return false;
}

static uint64_t fields_read(const item *work, const value_fields *fields, LLVMValueRef load)
{
    if (item_argument_at(work, LLVMGetOperand(load, 0)) < 0)
        return 0;
    int64_t start = address_of(work->ir, LLVMGetOperand(load, 0)).offset;
    int64_t end = start + (int64_t)ir_size(work->ir, LLVMTypeOf(load));
    uint64_t read = 0;
    for (unsigned i = 0; i < fields->count; i++) {
        value_field field = fields->items[i];
        read |= (uint64_t)(field.offset < end && start < field.offset + 4 * field.words) << i;
    }
    return read;
}

uint64_t steady_fields(const item *work)
{
    const cfg *graph = cfg_build(work->ir, work->function);
    value_fields fields;
    value_fields_list(work->kernel, &fields);
    uint64_t found = 0;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load) || !ir_is_kind(LLVMTypeOf(load), LLVMIntegerTypeKind))
            continue;
        uint64_t read = fields_read(work, &fields, load);
        if (read && matters(work, graph, load, MAX_STEPS))
            found |= read;
    }
    return found;
}
