#include "compiler/ir/cfg.h"

#include "compiler/ir/evolution_bridge.h"

#include <assert.h>

typedef VECTOR(LLVMBasicBlockRef) llvm_blocks;

// An item that reaches undefined behaviour may as well return.
static void return_from_dead_ends(ir_unit *ir, LLVMValueRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    IR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAUnreachableInst(end))
            continue;
        LLVMInstructionEraseFromParent(end);
        LLVMPositionBuilderAtEnd(ir->builder, block);
        if (result == ir->none)
            LLVMBuildRetVoid(ir->builder);
        else
            LLVMBuildRet(ir->builder, LLVMConstNull(result));
    }
}

static void visit_post_order(arena *memory, LLVMBasicBlockRef block, map *seen, llvm_blocks *order)
{
    if (map_get(seen, block))
        return;
    map_put(memory, seen, block, block);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = LLVMGetNumSuccessors(end); i-- > 0;)
        visit_post_order(memory, LLVMGetSuccessor(end, i), seen, order);
    VECTOR_PUSH(memory, order, block);
}

static bool add_once(arena *memory, cfg_blocks *blocks, cfg_block *block)
{
    VECTOR_EACH (present, blocks)
        if (*present == block)
            return false;
    VECTOR_PUSH(memory, blocks, block);
    return true;
}

static void find_edges(arena *memory, cfg *graph)
{
    for (cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block->llvm);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            cfg_block *successor = cfg_find(graph, LLVMGetSuccessor(end, i));
            if (add_once(memory, &block->successors, successor))
                VECTOR_PUSH(memory, &successor->predecessors, block);
        }
    }
}

static cfg_block *common_dominator(cfg_block *a, cfg_block *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

// In a reducible graph back edges do not affect dominance, so one pass over forward edges does.
static void find_dominators(cfg *graph)
{
    for (cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        VECTOR_EACH (from, &block->predecessors)
            if ((*from)->index < block->index)
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, *from) : *from;
}

// Adds to `loop` all that reaches `block` without passing the header. Inner loops exist already.
static void claim_backwards(cfg_loop *loop, cfg_block *block)
{
    if (!block->loop) {
        block->loop = loop;
    } else {
        cfg_loop *inner = block->loop;
        while (inner->parent)
            inner = inner->parent;
        if (inner == loop)
            return;
        inner->parent = loop;
        block = inner->header;
    }
    VECTOR_EACH (from, &block->predecessors)
        claim_backwards(loop, *from);
}

static void find_loops(arena *memory, cfg *graph)
{
    for (unsigned i = graph->count; i-- > 0;) {
        cfg_block *header = &graph->blocks[i];
        VECTOR_EACH (latch, &header->predecessors) {
            if ((*latch)->index < i)
                continue;
            if (!header->loop) {
                header->loop = ARENA_NEW(memory, cfg_loop, 1);
                header->loop->header = header;
                graph->has_loops = true;
            }
            claim_backwards(header->loop, *latch);
        }
    }
    for (cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (cfg_is_header(block))
            block->loop->depth = block->loop->parent ? block->loop->parent->depth + 1 : 1;
        VECTOR_EACH (to, &block->successors)
            for (cfg_loop *loop = block->loop; !cfg_contains(loop, *to); loop = loop->parent)
                add_once(memory, &loop->exits, *to);
    }
}

static cfg *order_blocks(arena *memory, LLVMValueRef function)
{
    map seen = {0};
    llvm_blocks order = {0};
    visit_post_order(memory, LLVMGetEntryBasicBlock(function), &seen, &order);

    cfg *graph = ARENA_NEW(memory, cfg, 1);
    graph->function = function;
    graph->count = order.count;
    graph->blocks = ARENA_NEW(memory, cfg_block, order.count);
    for (unsigned i = 0; i < order.count; i++) {
        graph->blocks[i] = (cfg_block){.llvm = order.items[order.count - 1 - i], .index = i};
        map_put(memory, &graph->by_llvm, graph->blocks[i].llvm, &graph->blocks[i]);
    }
    find_edges(memory, graph);
    return graph;
}

bool cfg_has_cycles(arena *memory, LLVMValueRef function)
{
    const cfg *graph = order_blocks(memory, function);
    for (unsigned i = 0; i < graph->count; i++)
        VECTOR_EACH (to, &graph->blocks[i].successors)
            if ((*to)->index <= i)
                return true;
    return false;
}

// Whether every edge that goes back in the order does so to a block that dominates its source.
static bool is_reducible(const cfg *graph)
{
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        VECTOR_EACH (to, &block->successors)
            if ((*to)->index <= block->index && !cfg_dominates(*to, block))
                return false;
    return true;
}

static cfg *order_with_dominators(arena *memory, LLVMValueRef function)
{
    cfg *graph = order_blocks(memory, function);
    find_dominators(graph);
    return graph;
}

static void normalise(ir_unit *ir, LLVMValueRef function)
{
    return_from_dead_ends(ir, function);
    if (LLVMCountBasicBlocks(function) == 1)
        return;
    // LLVM 22's fix-irreducible breaks the phis at the end of critical edges, so it gets neither.
    ir_run_passes(ir, function,
                  is_reducible(order_with_dominators(ir->memory, function))
                      ? "lower-switch,unreachableblockelim,mergereturn,loop-simplify,lcssa"
                      : "lower-switch,unreachableblockelim,mergereturn,break-crit-edges,reg2mem,"
                        "fix-irreducible,mem2reg,loop-simplify,lcssa");
}

cfg *cfg_as_it_is(arena *memory, LLVMValueRef function)
{
    cfg *graph = order_with_dominators(memory, function);
    if (!is_reducible(graph))
        return NULL;
    find_loops(memory, graph);
    return graph;
}

cfg *cfg_build(ir_unit *ir, LLVMValueRef function)
{
    normalise(ir, function);
    cfg *graph = cfg_as_it_is(ir->memory, function);
    assert(graph);
    return graph;
}

void cfg_measure_loops(const cfg *graph)
{
    evolution *lengths = NULL;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (!cfg_is_header(block) || block->loop->most_trips)
            continue;
        lengths = lengths ? lengths : evolution_open(graph->function);
        block->loop->most_trips = evolution_most_trips(lengths, block->llvm);
    }
    evolution_close(lengths);
}

cfg_block *cfg_find(const cfg *graph, LLVMBasicBlockRef block)
{
    return map_get(&graph->by_llvm, block);
}

cfg_block *cfg_block_of(const cfg *graph, LLVMValueRef instruction)
{
    return cfg_find(graph, LLVMGetInstructionParent(instruction));
}

bool cfg_dominates(const cfg_block *above, const cfg_block *below)
{
    while (below->index > above->index)
        below = below->dominator;
    return below == above;
}

bool cfg_contains(const cfg_loop *loop, const cfg_block *block)
{
    for (const cfg_loop *around = block->loop; around; around = around->parent)
        if (around == loop)
            return true;
    return !loop;
}

bool cfg_is_header(const cfg_block *block)
{
    return block->loop && block->loop->header == block;
}

const cfg_block *cfg_latch(const cfg_loop *loop)
{
    const cfg_blocks *sources = &loop->header->predecessors;
    assert(sources->count == 2);
    return sources->items[cfg_contains(loop, sources->items[1])];
}

const cfg_block *cfg_next_in_loop(const cfg *graph, const cfg_loop *loop, const cfg_block *block)
{
    for (unsigned i = block->index + 1; i < graph->count; i++)
        if (cfg_contains(loop, &graph->blocks[i]))
            return &graph->blocks[i];
    return NULL;
}

bool cfg_is_simple_loop(const cfg *graph, const cfg_loop *loop)
{
    CFG_EACH_IN_LOOP (block, graph, loop) {
        bool leaves = false;
        VECTOR_EACH (to, &block->successors)
            leaves |= !cfg_contains(loop, *to);
        if (block->loop != loop || leaves != (block == cfg_latch(loop)))
            return false;
    }
    return true;
}

unsigned cfg_depth(const cfg_block *block)
{
    return block->loop ? block->loop->depth : 0;
}

bool cfg_is_rare(const ir_unit *ir, const cfg_block *block)
{
    if (block->predecessors.count != 1 || block->predecessors.items[0]->successors.count != 2)
        return false;
    const cfg_block *from = block->predecessors.items[0];
    LLVMValueRef profile = ir_metadata(ir, LLVMGetBasicBlockTerminator(from->llvm), "prof");
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (count < 3)
        return false;
    LLVMValueRef *fields = ARENA_NEW(ir->memory, LLVMValueRef, count);
    LLVMGetMDNodeOperands(profile, fields);
    unsigned side = from->successors.items[1] == block;
    return 100 * LLVMConstIntGetZExtValue(fields[count - 2 + side]) <
           LLVMConstIntGetZExtValue(fields[count - 1 - side]);
}
