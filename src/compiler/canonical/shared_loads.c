#include "compiler/canonical/canonical.h"

#include "compiler/ir/cfg.h"

enum {
    MAX_GROUP_ITEMS = 256,
    MIN_SHARED_LOADS = 4, // one in a loop counts for as many
};

static void mark_dependants(const ir_unit *ir, LLVMValueRef origin, map *marked)
{
    ir_values pending = {0};
    VECTOR_PUSH(ir->memory, &pending, origin);
    for (unsigned i = 0; i < pending.count; i++) {
        IR_EACH_USE (use, pending.items[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (map_get(marked, user))
                continue;
            map_put(ir->memory, marked, user, user);
            VECTOR_PUSH(ir->memory, &pending, user);
        }
    }
}

// Whether every group loads the same vectors, as from a table that the local id indexes.
static bool groups_share_loads(const item *work)
{
    ir_unit *ir = work->ir;
    map by_item = {0}, by_group = {0};
    mark_dependants(ir, LLVMGetParam(work->function, ITEM_LOCAL_ID), &by_item);
    mark_dependants(ir, LLVMGetParam(work->function, ITEM_GROUP_ID), &by_group);
    mark_dependants(ir, LLVMGetParam(work->function, ITEM_GLOBAL_ID), &by_group);
    const cfg *graph = cfg_build(ir, work->function);
    unsigned shared = 0;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        IR_EACH_INSTRUCTION (load, block->llvm)
            if (LLVMIsALoadInst(load) && map_get(&by_item, load) && !map_get(&by_group, load) &&
                LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(load, 0))) != IR_PRIVATE)
                shared += block->loop ? MIN_SHARED_LOADS : 1;
    return shared >= MIN_SHARED_LOADS;
}

static void compute_from_global_id(const item *work, item_parameter id, LLVMOpcode operation)
{
    ir_unit *ir = work->ir;
    LLVMPositionBuilderBefore(ir->builder, ir_first_instruction(work->function));
    LLVMValueRef value =
        LLVMBuildBinOp(ir->builder, operation, LLVMGetParam(work->function, ITEM_GLOBAL_ID),
                       ir_integer(ir->i32, work->local_size[0]), "");
    LLVMReplaceAllUsesWith(LLVMGetParam(work->function, id), value);
}

bool canonical_shared_loads(item *work)
{
    const uint32_t *size = work->local_size;
    if (size[0] > MAX_GROUP_ITEMS || size[1] != 1 || size[2] != 1 || item_cooperates(work) ||
        ir_is_used(LLVMGetParam(work->function, ITEM_GROUP_ID + 1)) ||
        ir_is_used(LLVMGetParam(work->function, ITEM_GROUP_ID + 2)) ||
        !canonical_may_fold(work, size[0]) || !groups_share_loads(work))
        return false;
    compute_from_global_id(work, ITEM_LOCAL_ID, LLVMURem);
    compute_from_global_id(work, ITEM_GROUP_ID, LLVMUDiv);
    item_merge_groups_if_unnamed(work);
    canonical_flat_ids(work);
    return true;
}
