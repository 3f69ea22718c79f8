#include "compiler/lower/polling.h"

#include "compiler/ir/bridge.h"
#include "compiler/lower/effects.h"
#include "compiler/lower/retry_loops.h"

// All that decides, inside one loop, whether that loop ends.
typedef struct slice {
    const item *work;
    const cfg *graph;
    const cfg_loop *loop;
    arena memory;
    map members;
    ir_values pending;
    bool has_branches;   // all of the loop's
    object_set searched; // whose writers are members
} slice;

static void add(slice *self, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || map_get(&self->members, value))
        return;
    const cfg_block *block = cfg_block_of(self->graph, value);
    if (!block || !cfg_contains(self->loop, block))
        return;
    map_put(&self->memory, &self->members, value, value);
    VECTOR_PUSH(&self->memory, &self->pending, value);
}

static void add_inputs(slice *self, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        add(self, LLVMGetOperand(instruction, i));
}

static void add_branches(slice *self)
{
    for (unsigned i = self->loop->header->index; i < self->graph->count && !self->has_branches; i++)
        add(self, LLVMGetBasicBlockTerminator(self->graph->blocks[i].llvm));
    self->has_branches = true;
}

object_set polling_reach(const item *work, LLVMValueRef instruction)
{
    LLVMValueRef pointer = ir_accessed_address(instruction);
    object_set objects = pointer ? effects_origins(work, pointer) : EFFECTS_UNKNOWN;
    return objects & EFFECTS_UNKNOWN ? ~(object_set)0 : effects_overlapping(work, objects);
}

static bool may_write(LLVMValueRef instruction)
{
    return bridge_has_effects(instruction) && !LLVMIsALoadInst(instruction) &&
           !LLVMIsAFenceInst(instruction) && !ir_calls(instruction, ITEM_BARRIER) &&
           !ir_calls(instruction, "llvm.lifetime");
}

static void add_writers(slice *self, LLVMValueRef reader)
{
    object_set objects = polling_reach(self->work, reader) & ~self->searched;
    self->searched |= objects;
    for (unsigned i = self->loop->header->index; objects && i < self->graph->count; i++) {
        if (!cfg_contains(self->loop, &self->graph->blocks[i]))
            continue;
        IR_EACH_INSTRUCTION (writer, self->graph->blocks[i].llvm) {
            if (may_write(writer) && polling_reach(self->work, writer) & objects) {
                add_inputs(self, writer);
                add_branches(self);
            }
        }
    }
}

static bool runs_in_every_iteration(const cfg_loop *loop, const cfg_block *block)
{
    VECTOR_EACH (latch, &loop->header->predecessors)
        if (cfg_contains(loop, *latch) && !cfg_dominates(block, *latch))
            return false;
    return block->loop == loop;
}

static void add_exits(slice *self)
{
    VECTOR_EACH (exit, &self->loop->exits) {
        VECTOR_EACH (from, &(*exit)->predecessors) {
            if (!cfg_contains(self->loop, *from))
                continue;
            add(self, LLVMGetBasicBlockTerminator((*from)->llvm));
            if (!runs_in_every_iteration(self->loop, *from))
                add_branches(self);
        }
    }
    if (!self->loop->exits.count)
        add_branches(self);
}

static void find_polls(const item *work, const cfg *graph, const cfg_loop *loop, map *polls)
{
    slice self = {work, graph, loop, .has_branches = false};
    add_exits(&self);
    while (self.pending.count) {
        LLVMValueRef member = self.pending.items[--self.pending.count];
        add_inputs(&self, member);
        if (LLVMIsAPHINode(member) && LLVMGetInstructionParent(member) != loop->header->llvm)
            add_branches(&self);
        if (bridge_reads_memory(member))
            add_writers(&self, member);
        if (ir_polls(member))
            map_put(work->ir->memory, polls, member, member);
    }
    arena_free(&self.memory);
}

void polling_mark(const item *work)
{
    ir_unit *ir = work->ir;
    bool has_suspects = false;
    IR_EACH_IN_FUNCTION (access, work->function)
        has_suspects |= ir_polls(access);
    if (!has_suspects)
        return;
    map polls = {0};
    if (cfg_has_cycles(ir->memory, work->function)) {
        const cfg *graph = cfg_build(ir, work->function);
        for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
            if (cfg_is_header(block) && !retry_loop_is_lock_free(ir, graph, block->loop))
                find_polls(work, graph, block->loop, &polls);
    }
    IR_EACH_IN_FUNCTION (access, work->function)
        if (ir_polls(access) && !map_get(&polls, access))
            ir_tag(ir, access, IR_NEVER_POLLS_TAG);
}
