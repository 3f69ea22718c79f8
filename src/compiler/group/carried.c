// Finds the values that live across cuts, and gives storage to those that cannot be recomputed.
//
// Storage is read where a region starts and written where it ends. Two values can therefore share
// it unless both are live at one cut, and a phi that shares with its inputs costs no copies.
#include "base/numbers.h"
#include "compiler/group/regions.h"
#include "compiler/ir/bridge.h"

enum {
    MAX_VARYING_STEPS = 16,   // to recompute a value, for each item
    MAX_CONDITION_STEPS = 32, // it may then be a guard, and cost nothing
    MAX_UNIFORM_STEPS = 200,
    DIVISION_STEPS = 8,
};

typedef struct facts {
    unsigned varying_steps, uniform_steps;
    bool recomputable;
    cfg_blocks needed_at; // cuts at which a recomputed user needs it
} facts;

typedef struct finder {
    partition *split;
    arena *memory;
    map facts;
    LLVMValueRef *last_live_in; // by block index: the value that was last found live there
} finder;

static bool is_uniform(const finder *find, LLVMValueRef value)
{
    return shape_is_uniform(shape_of(find->split->uniformity, value));
}

static bool is_pure(const ir_unit *ir, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return ir_metadata(ir, instruction, "invariant.load");
    // A second freeze of the same poison could give another value, but so could a second item.
    return !LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction) &&
           !bridge_has_effects(instruction) && !bridge_reads_memory(instruction) &&
           (!LLVMIsACallInst(instruction) || LLVMIsAIntrinsicInst(instruction));
}

static unsigned steps_of(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
    case LLVMFDiv:
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1)) ? 2 : DIVISION_STEPS;
    default:
        return 1;
    }
}

static void judge(finder *find, LLVMValueRef instruction)
{
    facts *own = ARENA_NEW(find->memory, facts, 1);
    map_put(find->memory, &find->facts, instruction, own);
    if (!is_pure(find->split->work->ir, instruction))
        return;
    *(is_uniform(find, instruction) ? &own->uniform_steps : &own->varying_steps) =
        steps_of(instruction);
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        LLVMValueRef input = LLVMGetOperand(instruction, i);
        const facts *other = map_get(&find->facts, input);
        if (other && other->recomputable) {
            own->varying_steps += other->varying_steps;
            own->uniform_steps += other->uniform_steps;
        } else if (!is_uniform(find, input)) {
            if (!LLVMIsAArgument(input))
                return;
        }
    }
    bool is_condition = LLVMTypeOf(instruction) == find->split->work->ir->i1;
    own->recomputable =
        own->varying_steps <= (is_condition ? MAX_CONDITION_STEPS : MAX_VARYING_STEPS) &&
        own->uniform_steps <= MAX_UNIFORM_STEPS;
}

static void note_live_at_cut(finder *find, LLVMValueRef value, region *part)
{
    partition *split = find->split;
    carried *entry = map_get(&split->carried, value);
    if (!entry) {
        const facts *own = map_get(&find->facts, value);
        entry = ARENA_NEW(find->memory, carried, 1);
        *entry = (carried){value, is_uniform(find, value), own->recomputable,
                           .live_at = ARENA_NEW(find->memory, bool, split->regions.count)};
        map_put(find->memory, &split->carried, value, entry);
    }
    entry->live_at[part->number] = true;
    for (unsigned i = 0; entry->recomputed && i < ir_input_count(value); i++) {
        facts *input = map_get(&find->facts, LLVMGetOperand(value, i));
        if (input)
            VECTOR_PUSH(find->memory, &input->needed_at, part->start);
    }
}

// Marks `value` live from its definition to a use in `block`.
static void extend_life(finder *find, LLVMValueRef value, const cfg_block *block)
{
    bool defines = block->llvm == LLVMGetInstructionParent(value);
    if (defines && !LLVMIsAPHINode(value))
        return;
    if (find->last_live_in[block->index] == value)
        return;
    find->last_live_in[block->index] = value;
    if (find->split->starting_at[block->index])
        note_live_at_cut(find, value, find->split->starting_at[block->index]);
    if (!defines)
        VECTOR_EACH (from, &block->predecessors)
            extend_life(find, value, *from);
}

static void trace_life(finder *find, LLVMValueRef value)
{
    const cfg *graph = find->split->graph;
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user)) {
            extend_life(find, value, cfg_block_of(graph, user));
            continue;
        }
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value)
                extend_life(find, value, cfg_find(graph, LLVMGetIncomingBlock(user, i)));
    }
    const facts *own = map_get(&find->facts, value);
    VECTOR_EACH (cut, &own->needed_at)
        extend_life(find, value, *cut);
}

const carried *regions_storage(const carried *value)
{
    while (value->shares_with)
        value = value->shares_with;
    return value;
}

static void try_to_share(const partition *split, const carried *phi, const carried *input)
{
    if (!input || input->recomputed || input->uniform != phi->uniform)
        return;
    carried *a = (carried *)regions_storage(phi), *b = (carried *)regions_storage(input);
    for (unsigned i = 0; i < split->regions.count; i++)
        if (a->live_at[i] && b->live_at[i])
            return;
    for (unsigned i = 0; i < split->regions.count; i++)
        a->live_at[i] |= b->live_at[i];
    b->shares_with = a;
}

static void allocate(partition *split, carried *value)
{
    ir_unit *ir = split->work->ir;
    LLVMTypeRef type = LLVMTypeOf(value->value);
    uint64_t size = ir_size(ir, type), alignment = LLVMABIAlignmentOfType(ir->layout, type);
    if (value->uniform) {
        value->offset = round_up(split->state_bytes, alignment);
        split->state_bytes = value->offset + size;
    } else {
        value->offset = item_reserve(split->work, size, alignment);
    }
}

static void give_storage(partition *split, const carried_list *all)
{
    VECTOR_EACH (entry, all)
        VECTOR_EACH (part, &split->regions)
            if ((*entry)->live_at[(*part)->number])
                VECTOR_PUSH(split->work->ir->memory, &(*part)->live, *entry);
    VECTOR_EACH (entry, all) {
        LLVMValueRef phi = LLVMIsAPHINode((*entry)->value);
        for (unsigned i = 0; phi && i < LLVMCountIncoming(phi); i++)
            try_to_share(split, *entry, map_get(&split->carried, LLVMGetIncomingValue(phi, i)));
    }
    VECTOR_EACH (entry, all)
        if (!(*entry)->recomputed && !(*entry)->shares_with)
            allocate(split, *entry);
}

void regions_find_carried(partition *split)
{
    arena *memory = split->work->ir->memory;
    finder find = {split, memory, {0}, ARENA_NEW(memory, LLVMValueRef, split->graph->count)};
    ir_values values = {0};
    for (unsigned i = 0; i < split->graph->count; i++) {
        IR_EACH_INSTRUCTION (instruction, split->graph->blocks[i].llvm) {
            judge(&find, instruction);
            VECTOR_PUSH(memory, &values, instruction);
        }
    }
    // Users first: recomputing a value at a cut keeps its inputs alive until there.
    for (unsigned i = values.count; i-- > 0;)
        trace_life(&find, values.items[i]);

    carried_list all = {0};
    VECTOR_EACH (value, &values)
        if (map_get(&split->carried, *value))
            VECTOR_PUSH(memory, &all, map_get(&split->carried, *value));
    give_storage(split, &all);
}
