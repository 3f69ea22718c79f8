// Emits control flow in the order of schedule.h.
//
// An edge does not jump. It records, in variables of the node that it enters, the values of that
// node's phis and which lanes came. Whichever edge an item really takes is the last to record for
// it, so a phi needs no more than a blend under the block's mask, and only where ways join.
#include "compiler/simd/emitter.h"
#include "compiler/simd/schedule.h"
#include "compiler/simd/unanimity.h"

#include <assert.h>

typedef struct node_state {
    LLVMValueRef reached;                // a variable, for ENTRY_IF_REACHED
    LLVMValueRef lanes[SIMD_MAX_PARTS];  // variables, for a node with its own mask
    LLVMValueRef repeat[SIMD_MAX_PARTS]; // variables, for a divergent loop: the lanes still in it
    LLVMBasicBlockRef top;               // of a loop
    bool together; // this copy of a divergent loop repeats only while all lanes do
} node_state;

typedef struct lineariser {
    emitter *out;
    schedule order;
    node_state *states; // by block index
    map phi_variables;  // phi -> an array with one for each piece
    bool idle;          // the current node may run with no lane active
    bool is_partial;    // this code is only for blocks that lack some of their lanes
} lineariser;

static unsigned piece_count(const emitter *out, LLVMValueRef phi)
{
    shape form = shape_of(out->known, phi);
    return shape_is_linear(form) ? simd_rows_of(out, form) : simd_parts_of(out, form);
}

// Writing poison ends the life of what an earlier iteration, or block of items, left there.
static void create_phi_variables(lineariser *flow, LLVMValueRef phi)
{
    emitter *out = flow->out;
    LLVMTypeRef type = simd_piece_type(out, phi);
    LLVMValueRef *variables = ARENA_NEW(out->ir->memory, LLVMValueRef, piece_count(out, phi));
    for (unsigned i = 0; i < piece_count(out, phi); i++) {
        variables[i] = ir_variable(out->ir, type);
        ir_write(out->ir, variables[i], LLVMGetPoison(type));
    }
    map_put(out->ir->memory, &flow->phi_variables, phi, variables);
}

static void prepare(lineariser *flow, const schedule_node *node)
{
    emitter *out = flow->out;
    node_state *state = &flow->states[node->block->index];
    IR_EACH_PHI (phi, node->block->llvm)
        create_phi_variables(flow, phi);
    if (node->entry == ENTRY_IF_REACHED) {
        state->reached = ir_variable(out->ir, out->ir->i1);
        ir_write(out->ir, state->reached, ir_integer(out->ir->i1, 0));
    }
    for (unsigned p = 0; schedule_has_own_mask(node) && p < out->part_count; p++) {
        state->lanes[p] = ir_variable(out->ir, simd_type(out, out->ir->i1));
        ir_write(out->ir, state->lanes[p], LLVMConstNull(simd_type(out, out->ir->i1)));
    }
}

static LLVMValueRef block_lanes(const emitter *out, unsigned part)
{
    return out->mask ? out->mask->parts[part] : NULL;
}

static void record_phis(lineariser *flow, const cfg_block *from, const cfg_block *to)
{
    emitter *out = flow->out;
    bool blends = out->known->flow[to->index].joins && out->mask;
    IR_EACH_PHI (phi, to->llvm) {
        LLVMValueRef *variables = map_get(&flow->phi_variables, phi);
        LLVMValueRef source = ir_incoming(phi, from->llvm);
        shape form = shape_of(out->known, phi);
        for (unsigned i = 0; i < piece_count(out, phi); i++) {
            LLVMValueRef value = form.is_ramp ? simd_pack_ramp(out, form, simd_ramp(out, source, i))
                                 : shape_is_strided(form) ? simd_base(out, source, i)
                                                          : simd_vector(out, source, i);
            if (blends)
                value = simd_blend(out, block_lanes(out, i), value, ir_read(out->ir, variables[i]));
            ir_write(out->ir, variables[i], value);
        }
    }
}

// The lanes that take an edge.
static LLVMValueRef edge_lanes(emitter *out, const cfg_block *from, unsigned side, unsigned part)
{
    LLVMValueRef condition = ir_condition(from->llvm);
    if (!condition)
        return simd_lanes(out, block_lanes(out, part));
    LLVMValueRef taken = simd_vector(out, condition, part);
    return simd_restrict(out, block_lanes(out, part),
                         side ? LLVMBuildNot(out->builder, taken, "") : taken);
}

// For an edge into a node that all items reach or none. If the branch diverges, its other side
// leads there too.
static LLVMValueRef edge_is_taken(emitter *out, const cfg_block *from, unsigned side)
{
    LLVMValueRef condition = ir_condition(from->llvm);
    if (!condition || out->known->flow[from->index].branch_diverges)
        return ir_integer(out->ir->i1, 1);
    LLVMValueRef taken = simd_base(out, condition, 0);
    return side ? LLVMBuildNot(out->builder, taken, "") : taken;
}

static void record_forward_edge(lineariser *flow, const cfg_block *from, unsigned side)
{
    emitter *out = flow->out;
    const cfg_block *to = from->successors.items[side];
    const schedule_node *node = &flow->order.targets[to->index];
    const node_state *state = &flow->states[to->index];
    record_phis(flow, from, to);
    if (node->entry == ENTRY_IF_REACHED)
        ir_write(out->ir, state->reached, edge_is_taken(out, from, side));
    for (unsigned p = 0; schedule_has_own_mask(node) && p < out->part_count; p++) {
        LLVMValueRef earlier = ir_read(out->ir, state->lanes[p]);
        ir_write(out->ir, state->lanes[p],
                 LLVMBuildOr(out->builder, earlier, edge_lanes(out, from, side, p), ""));
    }
}

// The latch is the last of its loop to be emitted, so falling through from it leaves the loop.
static void jump_back(lineariser *flow, const cfg_block *latch, unsigned side)
{
    emitter *out = flow->out;
    const cfg_block *header = latch->successors.items[side];
    const node_state *state = &flow->states[header->index];
    record_phis(flow, latch, header);

    LLVMValueRef again;
    if (out->known->flow[header->index].loop_diverges) {
        lane_mask staying = {0};
        for (unsigned p = 0; p < out->part_count; p++) {
            staying.parts[p] = edge_lanes(out, latch, side, p);
            ir_write(out->ir, state->repeat[p], staying.parts[p]);
        }
        LLVMValueRef condition = ir_condition(latch->llvm);
        if (!state->together)
            again = simd_any_part(out, &staying);
        else if (unanimity_can_be_tested(out->known, condition, !side))
            again = unanimity_test(out, condition, !side);
        else
            again = simd_all_parts(out, &staying);
    } else {
        again = edge_is_taken(out, latch, side);
    }
    LLVMBasicBlockRef done = ir_add_block(out->ir, "done");
    LLVMMoveBasicBlockAfter(done, LLVMGetInsertBlock(out->builder));
    LLVMBuildCondBr(out->builder, again, state->top, done);
    LLVMPositionBuilderAtEnd(out->builder, done);
}

static void emit_block(lineariser *flow, const cfg_block *block)
{
    emitter *out = flow->out;
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        if (LLVMIsAPHINode(instruction)) {
            LLVMValueRef *variables = map_get(&flow->phi_variables, instruction);
            for (unsigned i = 0; i < piece_count(out, instruction); i++)
                simd_define(out, instruction, i, ir_read(out->ir, variables[i]));
        } else if (LLVMIsAReturnInst(instruction) && out->result) {
            ir_write(out->ir, out->result, simd_vector(out, LLVMGetOperand(instruction, 0), 0));
        } else if (!LLVMIsATerminatorInst(instruction)) {
            simd_emit_instruction(out, instruction);
        }
    }
    VECTOR_EACH (to, &block->successors)
        assert(!flow->idle || schedule_edge_is_masked(out->known, &flow->order, block, *to));
    for (unsigned side = 0; side < block->successors.count; side++)
        if (block->successors.items[side]->index > block->index)
            record_forward_edge(flow, block, side);
    for (unsigned side = 0; side < block->successors.count; side++)
        if (block->successors.items[side]->index <= block->index)
            jump_back(flow, block, side);
}

static const lane_mask *read_lanes(emitter *out, const LLVMValueRef *variables)
{
    lane_mask *mask = ARENA_NEW(out->ir->memory, lane_mask, 1);
    for (unsigned p = 0; p < out->part_count; p++)
        mask->parts[p] = ir_read(out->ir, variables[p]);
    return mask;
}

static void emit_node(lineariser *flow, const schedule_node *node, const lane_mask *mask);

static void emit_iterations(lineariser *flow, const schedule_node *node, bool masked)
{
    emitter *out = flow->out;
    node_state *state = &flow->states[node->block->index];
    state->top = ir_add_block(out->ir, "loop");
    LLVMMoveBasicBlockAfter(state->top, LLVMGetInsertBlock(out->builder));
    LLVMBuildBr(out->builder, state->top);
    LLVMPositionBuilderAtEnd(out->builder, state->top);
    emit_node(flow, node->body, masked ? read_lanes(out, state->repeat) : out->mask);
}

// Lanes often all enter a divergent loop and leave it at about the same time, as they do one that
// strides over the grid. A first copy of it needs no mask, and hands the stragglers to the second.
static void emit_loop(lineariser *flow, const schedule_node *node)
{
    emitter *out = flow->out;
    node_state *state = &flow->states[node->block->index];
    bool diverges = out->known->flow[node->block->index].loop_diverges;
    for (unsigned p = 0; diverges && p < out->part_count; p++) {
        state->repeat[p] = ir_variable(out->ir, simd_type(out, out->ir->i1));
        ir_write(out->ir, state->repeat[p], simd_lanes(out, block_lanes(out, p)));
    }
    if (!diverges || flow->is_partial || out->known->is_quick || !node->gains_without_mask) {
        emit_iterations(flow, node, diverges);
        return;
    }
    ir_choice all_enter =
        ir_if(out->ir, out->mask ? simd_all_parts(out, out->mask) : ir_integer(out->ir->i1, 1));
    out->mask = NULL;
    state->together = true;
    emit_iterations(flow, node, false);
    state->together = false;
    ir_end_if(out->ir, all_enter);
    ir_choice stragglers = ir_if(out->ir, simd_any_part(out, read_lanes(out, state->repeat)));
    bool was_partial = flow->is_partial;
    flow->is_partial = true;
    emit_iterations(flow, node, true);
    flow->is_partial = was_partial;
    ir_end_if(out->ir, stragglers);
}

static void enter_as_scheduled(lineariser *flow, const schedule_node *node,
                               const lane_mask *parent_mask)
{
    emitter *out = flow->out;
    const node_state *state = &flow->states[node->block->index];
    const lane_mask *mask =
        schedule_has_own_mask(node) ? read_lanes(out, state->lanes) : parent_mask;
    if (schedule_has_own_mask(node))
        flow->idle = node->entry == ENTRY_MASKED;
    if (node->entry == ENTRY_ALWAYS || node->entry == ENTRY_MASKED) {
        emit_node(flow, node, mask);
        return;
    }
    LLVMValueRef wanted = node->entry == ENTRY_IF_REACHED ? ir_read(out->ir, state->reached)
                                                          : simd_any_part(out, mask);
    ir_choice choice = node->is_rare ? ir_if_rarely(out->ir, wanted) : ir_if(out->ir, wanted);
    emit_node(flow, node, mask);
    ir_end_if(out->ir, choice);
}

// A bounds check in a loop usually lets all lanes pass, and a copy for that case needs no mask.
static void enter(lineariser *flow, const schedule_node *node, const lane_mask *parent_mask)
{
    emitter *out = flow->out;
    if (parent_mask || node->body || !node->gains_without_mask) {
        enter_as_scheduled(flow, node, parent_mask);
        return;
    }
    const cfg_block *from = node->block->dominator;
    ir_choice all = ir_if(out->ir, unanimity_test(out, ir_condition(from->llvm),
                                                  from->successors.items[0] == node->block));
    emit_node(flow, node, NULL);
    ir_else(out->ir, &all);
    flow->idle = false;
    enter_as_scheduled(flow, node, NULL);
    ir_end_if(out->ir, all);
}

static void emit_node(lineariser *flow, const schedule_node *node, const lane_mask *mask)
{
    VECTOR_EACH (child, &node->children)
        prepare(flow, *child);
    bool idle = flow->idle;
    flow->out->mask = mask;
    if (node->body)
        emit_loop(flow, node);
    else
        emit_block(flow, node->block);
    VECTOR_EACH (child, &node->children) {
        flow->idle = idle;
        enter(flow, *child, mask);
    }
}

void simd_emit_body(emitter *out)
{
    lineariser flow = {out, schedule_build(out->known),
                       .states = ARENA_NEW(out->ir->memory, node_state, out->known->graph->count),
                       .is_partial = out->mask};
    emit_node(&flow, &flow.order.targets[0], out->mask);
}
