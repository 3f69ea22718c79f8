// The back end's stages, in order.
#include "compiler/backend/backend.h"

#include "compiler/backend/byte_extensions.h"
#include "compiler/backend/byte_masks.h"
#include "compiler/backend/debugging.h"
#include "compiler/backend/hoisted_loads.h"
#include "compiler/backend/index_pairs.h"
#include "compiler/backend/info.h"
#include "compiler/backend/lone_lanes.h"
#include "compiler/backend/long_code.h"
#include "compiler/backend/reference.h"
#include "compiler/backend/report.h"
#include "compiler/backend/scalable.h"
#include "compiler/backend/selects.h"
#include "compiler/backend/workload.h"
#include "compiler/canonical/canonical.h"
#include "compiler/group/bundles.h"
#include "compiler/group/group.h"
#include "compiler/group/implied_barriers.h"
#include "compiler/group/stops.h"
#include "compiler/ir/bridge.h"
#include "compiler/loops/loops.h"
#include "compiler/lower/checks.h"
#include "compiler/lower/effects.h"
#include "compiler/lower/flatten.h"
#include "compiler/lower/floating_point.h"
#include "compiler/lower/hoisting.h"
#include "compiler/lower/library.h"
#include "compiler/lower/locks.h"
#include "compiler/lower/math_forms.h"
#include "compiler/lower/polling.h"
#include "compiler/lower/printf.h"
#include "compiler/lower/privatisation.h"
#include "compiler/lower/records.h"
#include "compiler/lower/retry_loops.h"
#include "compiler/lower/rounding.h"
#include "compiler/lower/sleef.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/lower/traps.h"
#include "compiler/lower/volatile.h"
#include "compiler/lower/zeroing.h"
#include "compiler/races/variables.h"

#include <llvm-c/DebugInfo.h>

#define COMBINE "instcombine<no-verify-fixpoint>"

// Scalar code is optimised before it is split and widened, while it is still small. No pass here
// may copy a barrier or widen an induction variable: 32-bit indices make shorter vectors. Left to
// itself, LLVM would unroll loops of a bounded but unknown length for AArch64 alone.
static const char scalar_passes[] =
    "function(early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(licm,loop-rotate,licm),"
    "correlated-propagation,loop(loop-deletion),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa<modify-cfg>,gvn<no-pre;no-"
    "load-pre>"
    "," COMBINE ",dse,adce,simplifycfg)";
static const char quick_scalar_passes[] = "function(early-cse," COMBINE ",simplifycfg)";

// The vectoriser leaves variables for mem2reg and chains of tests for jump threading.
static const char vector_passes[] =
    "always-inline,globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg," COMBINE
    ",jump-threading,simplifycfg,reassociate,loop-mssa(licm,loop-rotate,licm),early-cse<memssa>"
    "," COMBINE ",adce,simplifycfg)";
static const char quick_vector_passes[] =
    "always-inline,globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg)";

// Where the items run one at a time, LLVM may still find vectors within one item's work.
static const char single_item_passes[] =
    "function(loop(indvars),loop-vectorize,slp-vectorizer," COMBINE
    ",loop-unroll<O2;no-runtime>,simplifycfg)";

const char backend_declined[] = "the launch has too much work for quick code";

static bool is_quick(const backend_job *job)
{
    return !job->optimise || (job->facts->flags & VARIANT_QUICK);
}

static bool wants_loops_in_lanes(const backend_job *job)
{
    return !is_quick(job) && !(job->facts->flags & VARIANT_CHECKED) &&
           job->facts->forced_width != 1 && !job->kernel->sub_group_size;
}

static bool has_single_items(const variant *facts)
{
    return facts->local_size[0] == 1 && facts->local_size[1] == 1 && facts->local_size[2] == 1;
}

// Turns the kernel into one plain function of an item's ids, with its barriers still in it.
static void lower(const backend_job *job, item *work)
{
    ir_unit *ir = work->ir;
    if (item_knows(work, VARIANT_CHECKED))
        variables_mark(ir, job->binary);
    lower_printf(ir);
    lower_cpu_questions(ir);
    if (item_knows(work, VARIANT_CHECKED)) {
        lower_checks(ir, job->binary, job->kernel, job->facts);
        variables_check(ir, job->binary, item_hidden_function(ir, job->kernel->name));
        LLVMStripModuleDebugInfo(job->module);
    }
    lower_calls(work);
    lower_traps(ir, work->function);
    effects_number_objects(work);
    retry_loops_simplify(ir, work->function);
    polling_mark(work);
    locks_order(work);
    volatile_drop_shared(work);
    lower_unused_sub_groups(work);
    lower_aliasing(work);
    if (wants_loops_in_lanes(job) && has_single_items(job->facts))
        records_split_local_arrays(ir);
    lower_locals(work);
    lower_space_tests(work);
    lower_primitives(work);
    lower_sub_group_primitives(work);
    lower_private_alignment(work);
    long_code_simplify_steps(ir);
    if (!is_quick(job) && rounding_may_apply(work)) {
        ir_run_passes(ir, NULL, scalar_passes);
        lower_rounded_range(work);
    }
    lower_known_facts(work);
    ir_run_passes(ir, NULL, is_quick(job) ? quick_scalar_passes : scalar_passes);
    if (!is_quick(job) && item_knows(work, VARIANT_CHECKED))
        for (unsigned round = 0;
             round < HOISTING_ROUNDS && hoisting_split_loops(ir, work->function); round++)
            ir_run_passes(ir, NULL, scalar_passes);
    lower_known_facts(work);
    IR_EACH_FUNCTION (function, ir->module)
        lower_block_copies(ir, function);
    if (!is_quick(job))
        canonical_form(work);
    lower_sub_group_waits(work);
    implied_barriers_add(work);
    if (!is_quick(job))
        bundles_form(work);
    stops_record(work);
    lower_private_arrays(work);
    effects found = effects_of(work);
    work->bypasses_buffers = found.bypasses_arguments;
    work->groups_may_communicate = effects_groups_may_communicate(work);
    if (!is_quick(job)) {
        effects_mark_streams(work, &found);
        privatisation_choose(work, &found);
    }
    volatile_drop_lockstep(work);
}

// The passes that follow take every vector to have a fixed length.
static void vectorise_within_items(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module)
        if (ir->cpu->set->vscale && !LLVMIsDeclaration(function))
            bridge_keep_vectors_fixed(function);
    ir_run_passes(ir, NULL, single_item_passes);
}

static void finish(const backend_job *job, ir_unit *ir, const group_plan *plan)
{
    ir_run_passes(ir, NULL, is_quick(job) ? quick_vector_passes : vector_passes);
    if (!is_quick(job) && plan->main_layout.width == 1)
        vectorise_within_items(ir);
    if (!is_quick(job))
        hoisted_loads_sink(ir);
    lower_sleef_calls(job->module, job->cpu);
    long_code_share_masked_accesses(ir);
    long_code_cut_blocks(ir);
    if (!is_quick(job) && !job->cpu->set->has_mask_registers)
        simd_widen_masks(ir);
    lower_alignment(ir);
    lone_lanes_store_as_scalars(ir);
    byte_masks_widen(ir);
    if (!is_quick(job)) {
        index_pairs_extract(ir);
        long_code_spill_values(ir);
    }
    selects_keep_exact(ir);
    byte_extensions_isolate(ir);
    scalable_accesses_make(ir);
    scalable_shuffles_make(ir);
}

static const char *transform(const backend_job *job, ir_unit *ir)
{
    item work = {.ir = ir, .kernel = job->kernel, .facts = job->facts};
    if (!item_create(&work))
        return arena_printf(job->memory, "the program has no kernel '%s' of this signature",
                            job->kernel->name);
    ir_run_passes(ir, NULL, "globaldce");
    if (item_knows(&work, VARIANT_CHECKED))
        flatten_mark_program(ir);
    lower_component_stores(ir);
    lower_math_forms(job->module);
    library_link(job->module);
    target_adopt_module(job->cpu, job->module);
    lower_divisions(ir);
    floating_point_settle(ir, job->binary->flags);

    lower(job, &work);
    if (job->range && !workload_is_small(&work, job->range, job->arguments))
        return backend_declined;
    // From here on the item function, and every copy of it, lasts only as long as it is called.
    LLVMSetLinkage(work.function, LLVMInternalLinkage);
    group_plan *plan = plan_groups(regions_split(&work), !job->optimise);
    if (job->report)
        report_plan(plan, job->binary, job->report);
    LLVMValueRef entry = group_build_entry(plan);
    info_export(plan);
    if (wants_loops_in_lanes(job))
        loops_vectorise(plan->split,
                        &(loop_options){plan->simd.small_objects, plan->main_layout.width == 1,
                                        job->binary, job->report});
    if (job->report)
        return NULL;

    privatisation_expand(&work, entry);
    retry_loops_skip_idle_updates(ir);
    lower_unshared_atomics(ir);
    ir_verify(entry);
    finish(job, ir, plan);
    debugging_name_entry(ir, job->kernel->name);
    return NULL;
}

const char *backend_transform(const backend_job *job)
{
    bool is_reference = job->facts->flags & VARIANT_REFERENCE;
    if (!is_reference && !job->report && !(job->facts->flags & VARIANT_CHECKED))
        LLVMStripModuleDebugInfo(job->module);
    target_adopt_module(job->cpu, job->module);
    ir_unit ir;
    ir_open(&ir, job->memory, job->cpu, job->module);
    lower_zeroing(&ir, job->kernel, job->binary->flags);
    const char *error = is_reference ? reference_transform(job, &ir) : transform(job, &ir);
    ir_close(&ir);
    return error;
}

const char *backend_emit(const backend_job *job, bool assembly, LLVMMemoryBufferRef *output)
{
    char *message = NULL;
    if (!LLVMTargetMachineEmitToMemoryBuffer(job->cpu->machine, job->module,
                                             assembly ? LLVMAssemblyFile : LLVMObjectFile, &message,
                                             output))
        return NULL;
    const char *error = arena_printf(job->memory, "%s", message);
    LLVMDisposeMessage(message);
    return error;
}
