#include "compiler/backend/reference.h"

#include "compiler/backend/byte_extensions.h"
#include "compiler/backend/debugging.h"
#include "compiler/backend/info.h"
#include "compiler/backend/selects.h"
#include "compiler/lower/checks.h"
#include "compiler/lower/flatten.h"
#include "compiler/lower/floating_point.h"
#include "compiler/lower/item.h"
#include "compiler/lower/library.h"
#include "compiler/lower/math_forms.h"
#include "compiler/lower/printf.h"
#include "compiler/lower/sleef.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/lower/traps.h"
#include "compiler/races/accesses.h"
#include "compiler/races/cooperation.h"
#include "compiler/races/marks.h"
#include "compiler/races/variables.h"
#include "protocol/options.h"
#include "weft/launch.h"
#include "weft/reference.h"

#include <string.h>

enum {
    // A kernel of more instructions would take longer to optimise than most launches do to run.
    MOST_OPTIMISED = 20000
};

// libffi has no vector or half types, so values come by address. The call copies a struct, which
// gives each item its own.
static LLVMValueRef wrap_kernel(ir_unit *ir, LLVMValueRef kernel, const kernel_signature *signature)
{
    unsigned count = signature->argument_count;
    LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, count);
    LLVMValueRef *arguments = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef own = LLVMTypeOf(LLVMGetParam(kernel, i));
        types[i] = ir_is_kind(own, LLVMPointerTypeKind) ? own : ir->pointer;
    }
    LLVMValueRef wrapper = ir_begin_function(ir, WEFT_ITEM_SYMBOL, ir->none, types, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef own = LLVMTypeOf(LLVMGetParam(kernel, i));
        arguments[i] = LLVMGetParam(wrapper, i);
        if (own != types[i]) {
            arguments[i] = LLVMBuildLoad2(ir->builder, own, arguments[i], "");
            LLVMSetAlignment(arguments[i], 1);
        }
    }
    // Code generation takes attributes such as byval and signext from the callee.
    ir_loop items = ir_repeat(ir);
    ir_call(ir, kernel, arguments);
    ir_call_named(ir, WEFT_RETURN_SYMBOL, ir->none, NULL, 0);
    ir_end_repeat(ir, items);
    LLVMBuildUnreachable(ir->builder);
    return wrapper;
}

// A bound on the function's frame: its variables, its copies of structs, and a place for each
// value.
static uint64_t frame_bytes(const ir_unit *ir, LLVMValueRef function)
{
    uint64_t bytes = 0;
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(function, i + 1, byval);
        if (copied)
            bytes += ir_size(ir, LLVMGetTypeAttributeValue(copied));
    }
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (LLVMIsAAllocaInst(instruction))
            bytes += ir_size(ir, LLVMGetAllocatedType(instruction)) + LLVMGetAlignment(instruction);
        if (LLVMTypeIsSized(LLVMTypeOf(instruction)))
            bytes += 2 * ir_size(ir, LLVMTypeOf(instruction));
    }
    return bytes;
}

static void keep_as_written(const ir_unit *ir, LLVMValueRef function)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "optnone");
}

static site_table *prepare_to_watch(const backend_job *job, ir_unit *ir)
{
    site_table *sites = tables_open(ir, job->binary);
    accesses_separate_components(ir);
    marks_add(ir, job->binary);
    cooperation_watch(sites);
    return sites;
}

// Once every access is reported, no pass can hide a fault from the race checker. But within the
// wrapper's loop, LLVM would take the ids for constants.
static void optimise_watched(ir_unit *ir, LLVMValueRef kernel)
{
    ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(ir, kernel, LLVMAttributeFunctionIndex, "noinline");
    ir_run_passes(ir, NULL,
                  "always-inline,cgscc(inline),globaldce,function(sroa<modify-cfg>,early-cse,"
                  "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce)");
}

const char *reference_transform(const backend_job *job, ir_unit *ir)
{
    LLVMValueRef kernel = LLVMGetNamedFunction(job->module, job->kernel->name);
    if (!kernel || LLVMCountParams(kernel) != job->kernel->argument_count)
        return "the program has no kernel of this signature";
    item_hide_all_but(ir, wrap_kernel(ir, kernel, job->kernel));
    ir_run_passes(ir, NULL, "globaldce");
    if (job->facts->flags & VARIANT_CHECKED)
        flatten_mark_program(ir);
    lower_component_stores(ir);
    lower_math_forms(job->module);
    library_link(job->module);
    target_adopt_module(job->cpu, job->module);
    lower_divisions(ir);
    floating_point_settle(ir, job->binary->flags);

    bool is_watched = job->facts->flags & VARIANT_CHECK_RACES;
    site_table *sites = is_watched ? prepare_to_watch(job, ir) : NULL;
    bool is_checked = job->facts->flags & VARIANT_CHECKED;
    if (is_checked && !is_watched)
        variables_mark(ir, job->binary);
    lower_printf(ir);
    lower_cpu_questions(ir);
    if (is_checked)
        lower_checks(ir, job->binary, job->kernel, job->facts);
    if (is_watched) {
        accesses_watch(sites, kernel);
        tables_export(sites);
    } else if (is_checked) {
        variables_check(ir, job->binary, kernel);
    }
    if (job->binary->flags & OPTION_DEBUG)
        debugging_prepare(ir, job->binary, job->source_folder);
    lower_traps(ir, NULL);
    lower_static_local_tests(ir);
    lower_sub_group_meetings(ir, kernel, job->kernel->sub_group_size);
    bool optimises = is_watched && job->optimise && ir_instruction_count(kernel) < MOST_OPTIMISED;
    if (optimises)
        optimise_watched(ir, kernel);
    lower_sleef_calls(job->module, job->cpu);
    lower_alignment(ir);
    selects_keep_exact(ir);
    byte_extensions_isolate(ir);

    // There is no recursion, so no chain of calls has a function twice.
    weft_info info = {.width = 1, .block = {1, 1, 1}, .summary = "on the reference executor"};
    IR_EACH_FUNCTION (function, job->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (!optimises)
            keep_as_written(ir, function);
        info.scratch_item_bytes += frame_bytes(ir, function);
    }
    info_add_symbol(ir, &info);
    return NULL;
}
