#include "compiler/backend/reference.h"

#include "compiler/backend/debugging.h"
#include "compiler/backend/info.h"
#include "compiler/lower/checks.h"
#include "compiler/lower/flatten.h"
#include "compiler/lower/floating_point.h"
#include "compiler/lower/item.h"
#include "compiler/lower/library.h"
#include "compiler/lower/math_forms.h"
#include "compiler/lower/printf.h"
#include "compiler/lower/races.h"
#include "compiler/lower/sleef.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/lower/traps.h"
#include "protocol/options.h"
#include "weft/launch.h"
#include "weft/reference.h"

#include <string.h>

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
    ir_call(ir, kernel, arguments);
    LLVMBuildRetVoid(ir->builder);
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

    lower_printf(ir);
    lower_cpu_questions(ir);
    if (job->facts->flags & VARIANT_CHECK_RACES)
        lower_race_checks(ir, job->binary);
    if (job->facts->flags & VARIANT_CHECKED)
        lower_checks(ir, job->binary, job->kernel, job->facts);
    if (job->binary->flags & OPTION_DEBUG)
        debugging_prepare(ir, job->binary, job->source_folder);
    lower_traps(ir, NULL);
    lower_static_local_tests(ir);
    lower_sub_group_meetings(ir, kernel, job->kernel->sub_group_size);
    lower_sleef_calls(job->module, job->cpu);
    lower_alignment(ir);

    // There is no recursion, so no chain of calls has a function twice.
    weft_info info = {.width = 1, .block = {1, 1, 1}, .summary = "on the reference executor"};
    IR_EACH_FUNCTION (function, job->module) {
        if (LLVMIsDeclaration(function))
            continue;
        keep_as_written(ir, function);
        info.scratch_item_bytes += frame_bytes(ir, function);
    }
    info_add_symbol(ir, &info);
    return NULL;
}
