#include "compiler/group/plan.h"

group_plan *plan_groups(const partition *split)
{
    ir_unit *ir = split->work->ir;
    group_plan *plan = ARENA_NEW(ir->memory, group_plan, 1);
    *plan = (group_plan){split, .row_dimension = 1, .main_layout = {1, 1, 1},
                         .scalar_reason = "no vectoriser", .item_cost = 10};
    plan->regions = ARENA_NEW(ir->memory, region_plan, split->regions.count);
    VECTOR_EACH (part, &split->regions) {
        cfg_normalise(ir, (*part)->function);
        plan->regions[(*part)->number] = (region_plan){
            *part, .guards = guards_find(ir, cfg_build(ir->memory, (*part)->function)),
            .layout = {1, 1, 1}};
    }
    return plan;
}
