#include "compiler/group/batches.h"

#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"

enum {
    MAX_ACCESSES = 1024 // each is compared with all before it
};

typedef struct node {
    LLVMValueRef instruction;
    VECTOR(struct node *) earlier; // what must come before it
    unsigned batch;                // from one; zero until a result needs it
} node;

// A block that gives up at an assumption starts again, so no effect may come before that.
static bool keeps_order_with_effects(const shapes *known, LLVMValueRef instruction)
{
    return bridge_has_effects(instruction) || bridge_reads_memory(instruction) ||
           shapes_assume(known, instruction);
}

static bool may_conflict(const shapes *known, LLVMValueRef a, LLVMValueRef b)
{
    const ir_unit *ir = known->ir;
    if (!bridge_has_effects(a) && !bridge_has_effects(b))
        return false;
    if (!ir_is_plain_access(a) || !ir_is_plain_access(b))
        return true;
    if (ir_metadata(ir, a, "invariant.load") || ir_metadata(ir, b, "invariant.load"))
        return false;
    return !alias_are_apart(ir, a, b);
}

// False if there are too many accesses.
static bool link(const shapes *known, node *nodes, unsigned count)
{
    arena *memory = known->ir->memory;
    map by_value = {0};
    VECTOR(node *) accesses = {0};
    for (node *each = nodes; each < nodes + count; each++) {
        map_put(memory, &by_value, each->instruction, each);
        for (unsigned i = 0; i < ir_input_count(each->instruction); i++) {
            node *input = map_get(&by_value, LLVMGetOperand(each->instruction, i));
            if (input)
                VECTOR_PUSH(memory, &each->earlier, input);
        }
        if (!keeps_order_with_effects(known, each->instruction))
            continue;
        if (accesses.count == MAX_ACCESSES)
            return false;
        VECTOR_EACH (other, &accesses)
            if (may_conflict(known, (*other)->instruction, each->instruction))
                VECTOR_PUSH(memory, &each->earlier, *other);
        VECTOR_PUSH(memory, &accesses, each);
    }
    return true;
}

static bool is_result(LLVMValueRef instruction)
{
    IR_EACH_USE (use, instruction) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user) || LLVMIsATerminatorInst(user) ||
            LLVMGetInstructionParent(user) != LLVMGetInstructionParent(instruction))
            return true;
    }
    return !ir_is_used(instruction) || bridge_has_effects(instruction);
}

// Each instruction joins the first batch that needs it. Returns how many there are.
static unsigned number_batches(const shapes *known, node *nodes, unsigned count, unsigned size)
{
    unsigned results = 0;
    for (node *each = nodes; each < nodes + count; each++) {
        if (!is_result(each->instruction))
            continue;
        each->batch = 1 + results / size;
        results += !shape_is_linear(shape_of(known, each->instruction));
    }
    for (node *each = nodes + count; each-- > nodes;)
        VECTOR_EACH (needed, &each->earlier)
            if (!(*needed)->batch || (*needed)->batch > each->batch)
                (*needed)->batch = each->batch;
    return results > size ? 1 + results / size : 0;
}

// The longest run of `code` that is in one block and has no phi.
static unsigned find_longest_run(const ir_values *code, unsigned *first)
{
    unsigned longest = 0;
    for (unsigned start = 0, at = 0; at < code->count; at++) {
        if (LLVMGetInstructionParent(code->items[at]) !=
            LLVMGetInstructionParent(code->items[start]))
            start = at;
        if (LLVMIsAPHINode(code->items[at])) {
            start = at + 1;
        } else if (at + 1 - start > longest) {
            longest = at + 1 - start;
            *first = start;
        }
    }
    return longest;
}

ir_values batches_order(const shapes *known, const ir_values *code, unsigned size)
{
    arena *memory = known->ir->memory;
    unsigned first = 0, count = find_longest_run(code, &first);
    node *nodes = ARENA_NEW(memory, node, count);
    for (unsigned i = 0; i < count; i++)
        nodes[i].instruction = code->items[first + i];
    unsigned batches = link(known, nodes, count) ? number_batches(known, nodes, count, size) : 0;

    ir_values order = {0};
    for (unsigned i = 0; batches && i < first; i++)
        VECTOR_PUSH(memory, &order, code->items[i]);
    for (unsigned batch = 1; batch <= batches; batch++)
        for (const node *each = nodes; each < nodes + count; each++)
            if (each->batch == batch)
                VECTOR_PUSH(memory, &order, each->instruction);
    for (unsigned i = first + count; batches && i < code->count; i++)
        VECTOR_PUSH(memory, &order, code->items[i]);
    return order;
}

void batches_apply(const ir_values *order)
{
    VECTOR_EACH (instruction, order)
        if (!LLVMIsAPHINode(*instruction))
            ir_move_before(*instruction,
                           LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(*instruction)));
}
