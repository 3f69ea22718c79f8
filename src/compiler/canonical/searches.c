// A step of a search loads a key, and chooses from it where the next step loads. That choice goes
// either way as often, but in scalar code LLVM would make a branch of it. In lanes, a search on
// 64-bit indices takes twice as long as one on 32.
#include "compiler/canonical/canonical.h"

#include "compiler/canonical/narrow_loops.h"

enum {
    MAX_CYCLE = 64,    // instructions that are looked at
    MAX_NARROWED = 32, // loops, since each is copied
};

typedef struct trail {
    const cfg *graph;
    const cfg_loop *loop;
    arena *memory;
    map seen[2]; // before and after passing a load
} trail;

// Whether, within the loop, the value comes from a load whose address comes from the choice.
static bool follows_from(trail *state, LLVMValueRef value, LLVMValueRef choice, bool has_loaded)
{
    if (value == choice)
        return has_loaded;
    map *seen = &state->seen[has_loaded];
    if (!LLVMIsAInstruction(value) || cfg_block_of(state->graph, value)->loop != state->loop ||
        seen->count == MAX_CYCLE || map_get(seen, value))
        return false;
    map_put(state->memory, seen, value, value);
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (follows_from(state, LLVMGetOperand(value, i), choice,
                         has_loaded || LLVMIsALoadInst(value)))
            return true;
    return false;
}

static bool steers_search(const ir_unit *ir, const cfg *graph, LLVMValueRef choice)
{
    trail state = {graph, cfg_block_of(graph, choice)->loop, .memory = ir->memory};
    return state.loop && follows_from(&state, LLVMGetOperand(choice, 0), choice, false);
}

bool canonical_searches(item *work)
{
    ir_unit *ir = work->ir;
    if (!cfg_has_cycles(ir->memory, work->function))
        return false;
    const cfg *graph = cfg_build(ir, work->function);
    IR_EACH_IN_FUNCTION (choice, work->function)
        if (LLVMIsASelectInst(choice) && steers_search(ir, graph, choice))
            ir_tag(ir, choice, CANONICAL_SEARCH_TAG);
    return false;
}

bool canonical_narrow_searches(ir_unit *ir, LLVMValueRef function)
{
    const cfg *graph = cfg_build(ir, function);
    ir_values choices = {0};
    IR_EACH_IN_FUNCTION (choice, function)
        if (ir_metadata(ir, choice, CANONICAL_SEARCH_TAG))
            VECTOR_PUSH(ir->memory, &choices, choice);
    map tried = {0};
    unsigned narrowed = 0;
    VECTOR_EACH (choice, &choices) {
        const cfg_loop *loop = cfg_block_of(graph, *choice)->loop;
        if (!loop || map_get(&tried, loop->header->llvm) || narrowed == MAX_NARROWED)
            continue;
        map_put(ir->memory, &tried, loop->header->llvm, *choice);
        if (narrow_loop(ir, graph, loop)) {
            graph = cfg_as_it_is(ir->memory, function);
            narrowed++;
        }
    }
    return narrowed;
}
