#include "compiler/canonical/canonical.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"

#define TIDY "early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce"

// Narrowing comes early, since the others read indices. Flat ids are looked for among the global
// ones. Inductions come last, so that their first values are in terms of the final ids.
static bool (*const passes[])(item *work) = {
    canonical_fields,     canonical_flags,      canonical_coordinates, canonical_narrowing,
    canonical_global_ids, canonical_flat_ids,   canonical_differences, canonical_shared_loads,
    canonical_forwarding, canonical_inductions, canonical_searches,
};

void canonical_form(item *work)
{
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (passes[i](work))
            ir_run_passes(work->ir, work->function, TIDY);
}

static bool has_wide_choices(const ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (each, function)
        if (LLVMIsASelectInst(each) &&
            (ir_is_kind(LLVMTypeOf(each), LLVMPointerTypeKind) ||
             (LLVMTypeOf(each) == ir->i64 && ir_metadata(ir, each, CANONICAL_SEARCH_TAG))))
            return true;
    return false;
}

// LLVM would join the loads of a choice again, so they are split last.
const cfg *canonical_for_lanes(ir_unit *ir, const cfg *graph)
{
    bool has_choices = has_wide_choices(ir, graph->function);
    if (!has_choices && !canonical_may_have_counters(graph->function))
        return graph;
    LLVMValueRef copy = bridge_clone_function(graph->function);
    bool changed = has_choices && canonical_narrow_searches(ir, copy);
    if (changed)
        ir_run_passes(ir, copy, TIDY);
    changed |= has_choices && canonical_choices(ir, copy);
    changed |= canonical_counters(ir, copy);
    return changed ? cfg_build(ir, copy) : graph;
}
