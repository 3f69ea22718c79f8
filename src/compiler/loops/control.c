// The post-dominators come from the iteration of Cooper, Harvey and Kennedy, on the reversed graph.
#include "compiler/loops/control.h"

#include <assert.h>

typedef struct reversal {
    arena *memory;
    const loop_control *control;
    unsigned *numbers; // by block index: the place in `post_order`, from one
    cfg_blocks post_order;
} reversal;

static void visit_backwards(reversal *walk, cfg_block *block)
{
    if (walk->numbers[block->index])
        return;
    walk->numbers[block->index] = UINT32_MAX;
    if (block != walk->control->loop->header)
        VECTOR_EACH (from, &block->predecessors)
            visit_backwards(walk, *from);
    VECTOR_PUSH(walk->memory, &walk->post_order, block);
    walk->numbers[block->index] = walk->post_order.count;
}

static cfg_block *meeting_point(const reversal *walk, cfg_block *a, cfg_block *b)
{
    while (a != b) {
        cfg_block **earlier = walk->numbers[a->index] < walk->numbers[b->index] ? &a : &b;
        *earlier = walk->control->post_dominators[(*earlier)->index];
    }
    return a;
}

static void find_post_dominators(arena *memory, loop_control *control)
{
    reversal walk = {memory, control,
                     .numbers = ARENA_NEW(memory, unsigned, control->graph->count)};
    visit_backwards(&walk, control->latch);
    assert(walk.post_order.items && walk.post_order.count == control->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = walk.post_order.count - 1; i-- > 0;) {
            const cfg_block *block = walk.post_order.items[i];
            cfg_block *common = NULL;
            VECTOR_EACH (to, &block->successors)
                if (*to == control->latch || control->post_dominators[(*to)->index])
                    common = common ? meeting_point(&walk, common, *to) : *to;
            changed |= control->post_dominators[block->index] != common;
            control->post_dominators[block->index] = common;
        }
    }
}

static void find_controllers(arena *memory, loop_control *control)
{
    VECTOR_EACH (block, &control->blocks) {
        const cfg_block *join = control->post_dominators[(*block)->index];
        if (!join)
            continue;
        VECTOR_EACH (to, &(*block)->successors)
            for (const cfg_block *at = *to; at != join; at = control->post_dominators[at->index])
                VECTOR_PUSH(memory, &control->controllers[at->index], *block);
    }
}

const loop_control *control_analyse(arena *memory, const cfg *graph, const cfg_loop *loop)
{
    loop_control *control = ARENA_NEW(memory, loop_control, 1);
    *control = (loop_control){.graph = graph, .loop = loop};
    VECTOR_EACH (from, &loop->header->predecessors)
        *(cfg_contains(loop, *from) ? &control->latch : &control->preheader) = *from;
    assert(loop->header->predecessors.count == 2 && control->latch && control->preheader);

    for (cfg_block *block = loop->header; block < graph->blocks + graph->count; block++)
        if (cfg_contains(loop, block))
            VECTOR_PUSH(memory, &control->blocks, block);

    control->ends_at_latch = loop->exits.count == 1 &&
                             loop->exits.items[0]->predecessors.count == 1 &&
                             loop->exits.items[0]->predecessors.items[0] == control->latch;
    if (!control->ends_at_latch)
        return control;
    control->post_dominators = ARENA_NEW(memory, cfg_block *, graph->count);
    control->controllers = ARENA_NEW(memory, cfg_blocks, graph->count);
    find_post_dominators(memory, control);
    find_controllers(memory, control);
    return control;
}

bool control_defines(const loop_control *control, LLVMValueRef value)
{
    const cfg_block *block = LLVMIsAInstruction(value) ? cfg_block_of(control->graph, value) : NULL;
    return block && cfg_contains(control->loop, block);
}

bool control_is_carried(const loop_control *control, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == control->loop->header->llvm;
}
