// Chooses how each load and store is made. The cost model, the emitter and the report all read the
// choice from here.
#include "compiler/simd/access.h"

enum {
    MIN_SHARERS = 3
};

static access_plan *plan_group(const shapes *known, const field_group *group)
{
    access_plan *plan = ARENA_NEW(known->ir->memory, access_plan, 1);
    *plan = (access_plan){*group, access_form_of(known, ir_accessed_address(group->leader)),
                          .strategy = ACCESS_SPARSE};
    shape lanes = plan->form.lanes;
    bool has_stride = shape_is_strided(lanes) || (lanes.kind == SHAPE_LIKELY && !known->is_quick);
    if (lanes.is_ramp && !known->is_quick && group->count == group->span)
        plan->strategy = ACCESS_RAMP;
    else if (has_stride && lanes.stride == 0)
        plan->strategy = ACCESS_SHARED;
    else if (has_stride && fields_are_dense(known->ir, group, lanes.stride))
        plan->strategy = ACCESS_DENSE;
    plan->is_tested = plan->strategy != ACCESS_SPARSE && plan->strategy != ACCESS_RAMP &&
                      !shape_is_strided(lanes);
    plan->is_transposed = group->count == 1 && access_is_transposed(known, group->leader);
    return plan;
}

static LLVMValueRef only_index_of_load(const access_plan *plan)
{
    const address *part = &plan->form.index_part;
    return LLVMIsALoadInst(plan->group.leader) && part->terms.count == 1
               ? part->terms.items[0].index
               : NULL;
}

static void find_shared_indices(const shapes *known, LLVMBasicBlockRef block)
{
    map counts = {0};
    for (unsigned pass = 0; pass < 2; pass++) {
        IR_EACH_INSTRUCTION (load, block) {
            access_plan *plan = map_get(known->access_plans, load);
            LLVMValueRef index = plan ? only_index_of_load(plan) : NULL;
            if (!index)
                continue;
            uintptr_t count = (uintptr_t)map_get(&counts, index);
            if (pass == 0)
                map_put(known->ir->memory, &counts, index, (void *)(count + 1));
            else
                plan->shares_indices = count >= MIN_SHARERS;
        }
    }
}

const access_plan *access_plan_of(const shapes *known, LLVMValueRef access)
{
    if (!access_widens(known->ir, access) || shape_is_strided(shape_of(known, access)))
        return NULL;
    if (!map_get(known->access_plans, access)) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(access);
        map groups = {0};
        fields_find(known, block, &groups);
        IR_EACH_INSTRUCTION (leader, block) {
            const field_group *group = map_get(&groups, leader);
            access_plan *plan = group && group->leader == leader ? plan_group(known, group) : NULL;
            for (unsigned i = 0; plan && i < group->span; i++)
                if (group->fields[i])
                    map_put(known->ir->memory, known->access_plans, group->fields[i], plan);
        }
        find_shared_indices(known, block);
    }
    return map_get(known->access_plans, access);
}
