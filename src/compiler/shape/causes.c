#include "compiler/shape/causes.h"

static const char *describe(const shapes *known, LLVMValueRef origin)
{
    switch (ir_opcode(origin)) {
    case LLVMMul:
    case LLVMShl:
        for (unsigned i = 0; i < 2; i++)
            if (shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(origin, i))))
                return "multiplies the item's id by a number that is large or unknown";
        break;
    case LLVMICmp:
        return "depends on the item's id";
    case LLVMSIToFP:
    case LLVMUIToFP:
        return "depends on the item's id, as a floating-point number";
    default:
        break;
    }
    return "is not linear in the item's id";
}

// What differs between lanes whatever its operands are.
static const char *describe_source(const shapes *known, LLVMValueRef value)
{
    if (ir_accessed_address(value) && shape_is_hinted(known->ir, value))
        return "depends on a value that each item keeps across a barrier";
    if (ir_accessed_address(value))
        return LLVMIsAtomic(value) ? "depends on the result of an atomic operation"
                                   : "depends on data that each item loads";
    return NULL;
}

// Depth first, to a value that varies although no operand does. Loops may lead nowhere.
static cause search(const shapes *known, LLVMValueRef value, map *seen)
{
    if (shape_is_strided(shape_of(known, value)) || !LLVMIsAInstruction(value) ||
        map_get(seen, value))
        return (cause){0};
    map_put(known->ir->memory, seen, value, value);
    if (describe_source(known, value))
        return (cause){describe_source(known, value), value};

    bool in_cycle = false;
    for (unsigned i = 0; i < ir_input_count(value); i++) {
        LLVMValueRef input = LLVMGetOperand(value, i);
        cause found = search(known, input, seen);
        if (found.text)
            return found;
        in_cycle |= !shape_is_strided(shape_of(known, input));
    }
    if (!LLVMIsAPHINode(value))
        return in_cycle ? (cause){0} : (cause){describe(known, value), value};
    if (known->flow[cfg_block_of(known->graph, value)->index].joins)
        return (cause){"depends on which way each item came", value};
    return in_cycle ? (cause){0} : (cause){"moves by a different step for each item", value};
}

cause cause_of(const shapes *known, LLVMValueRef value)
{
    map seen = {0};
    cause found = search(known, value, &seen);
    return found.text ? found : (cause){"depends on the item's id", NULL};
}
