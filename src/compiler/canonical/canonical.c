#include "compiler/canonical/canonical.h"

#include "base/numbers.h"

// Narrowing comes early, since the others read indices. Flat ids are looked for among the global
// ones. Inductions come last, so that their first values are in terms of the final ids.
static bool (*const passes[])(item *work) = {
    canonical_fields,     canonical_flags,    canonical_coordinates, canonical_narrowing,
    canonical_global_ids, canonical_flat_ids, canonical_differences, canonical_shared_loads,
    canonical_forwarding, canonical_choices,  canonical_inductions,  canonical_searches,
};

void canonical_form(item *work)
{
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (passes[i](work))
            ir_run_passes(work->ir, work->function,
                          "early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce");
}
