#include "compiler/backend/workload.h"

#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/ir/cfg.h"
#include "weft/launch.h"

#include <string.h>

static weft_launch describe_launch(const variant_range *range)
{
    weft_launch launch = {.work_dim = 3};
    for (unsigned d = 0; d < 3; d++) {
        launch.global_offset[d] = range->offset[d];
        launch.global_size[d] = range->global[d];
        launch.local_size[d] = range->local[d];
        launch.group_count[d] = (range->global[d] + range->local[d] - 1) / range->local[d];
    }
    return launch;
}

static void fold_loads(const ir_unit *ir, LLVMValueRef record, byte_span contents)
{
    IR_EACH_IN_FUNCTION (load, LLVMGetParamParent(record)) {
        if (!LLVMIsALoadInst(load) || !ir_is_kind(LLVMTypeOf(load), LLVMIntegerTypeKind))
            continue;
        address place = address_of(ir, LLVMGetOperand(load, 0));
        uint64_t size = ir_size(ir, LLVMTypeOf(load)), value = 0;
        if (place.base != record || place.terms.count || size > sizeof value || place.offset < 0 ||
            place.offset + size > contents.size)
            continue;
        memcpy(&value, (const char *)contents.data + place.offset, size);
        ir_replace(load, ir_integer(LLVMTypeOf(load), (int64_t)value));
    }
}

// A copy of the item function that knows all but which item it is.
static LLVMValueRef specialise(const item *work, const variant_range *range, byte_span arguments)
{
    ir_unit *ir = work->ir;
    LLVMValueRef copy = bridge_clone_function(work->function);
    weft_launch launch = describe_launch(range);
    fold_loads(ir, LLVMGetParam(copy, ITEM_LAUNCH), SPAN_OF_OBJECT(launch));
    fold_loads(ir, LLVMGetParam(copy, ITEM_ARGUMENTS), arguments);
    for (unsigned d = 0; d < 3; d++) {
        LLVMReplaceAllUsesWith(LLVMGetParam(copy, ITEM_LOCAL_SIZE + d),
                               ir_integer(ir->i32, (int64_t)range->local[d]));
        item_limit_range(ir, copy, ITEM_GROUP_ID + d, 0, launch.group_count[d]);
        item_limit_range(ir, copy, ITEM_GLOBAL_ID + d, range->offset[d],
                         range->offset[d] + range->global[d]);
        if (!work->kernel->sub_group_size)
            item_limit_range(ir, copy, ITEM_LOCAL_ID + d, 0, range->local[d]);
    }
    ir_run_passes(ir, copy, "instsimplify,simplifycfg");
    return copy;
}

// How many instructions one item may run.
static double count_instructions(ir_unit *ir, LLVMValueRef function)
{
    const cfg *graph = cfg_build(ir, function);
    cfg_measure_loops(graph);
    double *runs = ARENA_NEW(ir->memory, double, graph->count), total = 0;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        const cfg_loop *begun = cfg_is_header(block) ? block->loop : NULL;
        const cfg_loop *around = begun ? begun->parent : block->loop;
        double *own = &runs[block->index];
        *own = around ? runs[around->header->index] : 1;
        if (cfg_is_rare(ir, block) || (block->dominator && runs[block->dominator->index] == 0))
            *own = 0;
        else if (begun)
            *own *= (double)begun->most_trips;
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            total += *own;
    }
    return total;
}

bool workload_is_small(const item *work, const variant_range *range, byte_span arguments)
{
    if (!cfg_has_cycles(work->ir->memory, work->function))
        return true; // the runtime has counted the items
    LLVMValueRef copy = specialise(work, range, arguments);
    double instructions = count_instructions(work->ir, copy);
    LLVMDeleteFunction(copy);
    for (unsigned d = 0; d < 3; d++)
        instructions *= (double)range->global[d];
    return instructions < (double)VARIANT_QUICK_RUNS * ir_instruction_count(work->function);
}
