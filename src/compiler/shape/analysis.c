// Finds every value's shape by optimistic iteration: shapes only ever become less precise.
#include "compiler/lower/item.h"
#include "compiler/shape/shape.h"

shape shape_of(const shapes *known, LLVMValueRef value)
{
    const shape *found = map_get(&known->values, value);
    if (found)
        return *found;
    return LLVMIsAInstruction(value) ? (shape){0} : shape_strided(0, false);
}

static bool are_equal(shape a, shape b)
{
    return a.kind == b.kind && a.stride == b.stride && a.exact == b.exact &&
           a.per_row == b.per_row && a.is_ramp == b.is_ramp;
}

// Returns whether the value's shape changed.
static bool widen_shape(shapes *known, LLVMValueRef value, shape wider)
{
    shape *current = map_get(&known->values, value);
    if (!current) {
        current = ARENA_NEW(known->ir->memory, shape, 1);
        map_put(known->ir->memory, &known->values, value, current);
    }
    shape before = *current;
    *current = shape_join(before, wider);
    current->is_ramp = wider.is_ramp && (before.kind == SHAPE_UNDEFINED || shape_is_linear(before));
    return !are_equal(before, *current);
}

static bool visit_block(shapes *known, const cfg_block *block)
{
    bool changed = false;
    unsigned work = known->flow[block->index].work_so_far;
    ramps_begin_block(known, block);
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        if (LLVMIsATerminatorInst(instruction))
            break;
        changed |= widen_shape(known, instruction,
                               ramps_refine(known, instruction, shape_infer(known, instruction)));
        ramps_count_work(known, block, instruction);
    }
    changed |= work != known->flow[block->index].work_so_far;

    LLVMValueRef condition = ir_condition(block->llvm);
    if (condition && !known->flow[block->index].branch_diverges &&
        !shape_is_uniform(shape_of(known, condition))) {
        shapes_diverge(known, block);
        changed = true;
    }
    return changed;
}

bool shapes_have_divergent_loop(const shapes *known)
{
    for (unsigned i = 0; i < known->graph->count; i++)
        if (known->flow[i].loop_diverges)
            return true;
    return false;
}

shapes *shapes_analyse_items(const ir_unit *ir, const cfg *graph, const shape *parameters,
                             bool small_objects, shapes_detail detail)
{
    shapes *known = ARENA_NEW(ir->memory, shapes, 1);
    *known = (shapes){ir,
                      graph,
                      small_objects,
                      detail,
                      .flow = ARENA_NEW(ir->memory, shape_flow, graph->count),
                      .addresses = affine_analyse(ir, graph, small_objects),
                      .access_plans = ARENA_NEW(ir->memory, map, 1)};
    for (unsigned i = 0; i < LLVMCountParams(graph->function); i++)
        widen_shape(known, LLVMGetParam(graph->function, i), parameters[i]);

    bool changed;
    do {
        changed = false;
        for (unsigned i = 0; i < graph->count; i++)
            changed |= visit_block(known, &graph->blocks[i]);
    } while (changed && graph->has_loops);
    if (detail != SHAPES_PLAIN)
        ramps_prune(known);
    // Giving up takes a second copy of the code, and such a loop would dwarf what is gained.
    if (known->may_give_up && shapes_have_divergent_loop(known))
        return shapes_analyse_items(ir, graph, parameters, small_objects, SHAPES_WITH_RAMPS);
    return known;
}

shapes *shapes_analyse(const ir_unit *ir, const cfg *graph, const shape *parameters,
                       bool small_objects)
{
    return shapes_analyse_items(ir, graph, parameters, small_objects, SHAPES_PLAIN);
}

shapes *shapes_across_group(const ir_unit *ir, const cfg *graph)
{
    unsigned count = LLVMCountParams(graph->function);
    shape *seeds = ARENA_NEW(ir->memory, shape, count);
    for (unsigned p = 0; p < count; p++)
        seeds[p] = p < ITEM_LOCAL_ID || p >= ITEM_PARAMETER_COUNT ? shape_strided(0, false)
                                                                  : shape_varying(false);
    return shapes_analyse(ir, graph, seeds, false);
}

shapes *shapes_along_first_dimension(const ir_unit *ir, const cfg *graph)
{
    unsigned count = LLVMCountParams(graph->function);
    shape *seeds = ARENA_NEW(ir->memory, shape, count);
    for (unsigned p = 0; p < count; p++)
        seeds[p] =
            shape_strided(p == ITEM_LOCAL_ID || p == ITEM_GLOBAL_ID || p == ITEM_SLOT, false);
    return shapes_analyse(ir, graph, seeds, false);
}

static bool is_looked_up(const shapes *known, LLVMValueRef value, unsigned *budget)
{
    if (shape_is_strided(shape_of(known, value)) || !LLVMIsAInstruction(value) ||
        LLVMIsAPHINode(value))
        return false;
    if (*budget == 0 || LLVMIsALoadInst(value))
        return true;
    --*budget;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (is_looked_up(known, LLVMGetOperand(value, i), budget))
            return true;
    return false;
}

bool shapes_is_looked_up(const shapes *known, LLVMValueRef value)
{
    unsigned budget = 32;
    return is_looked_up(known, value, &budget);
}

bool shapes_all_reach(const shapes *known, const cfg_block *block)
{
    for (const cfg_loop *loop = block->loop; loop; loop = loop->parent) {
        const shape_flow *header = &known->flow[loop->header->index];
        if (header->loop_diverges || header->split_by)
            return false;
    }
    return !known->flow[block->index].split_by;
}

bool shapes_in_divergent_loop(const shapes *known, const cfg_block *block)
{
    for (const cfg_loop *loop = block->loop; loop; loop = loop->parent)
        if (known->flow[loop->header->index].loop_diverges)
            return true;
    return false;
}
