// Decides which calls to inline, and inlines them.
//
// Everything is inlined, because the vectoriser sees most that way, unless the library asked
// otherwise, a math function is called very often or the kernel would grow too large. What remains
// is vectorised as a function of its own, so it must not need the item's ids, local memory or much
// stack.
#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"
#include "compiler/lower/volatile.h"

#include <string.h>

enum {
    SIZE_BUDGET = 30000, // instructions in the kernel, above which large callees stay calls
    LARGE_CALLEE = 2048, // where the search for callees to keep begins
    SMALL_CALLEE = 32,   // and where it ends
    MANY_CALLS = 64,     // of one math function, from which its copies would be most of a kernel
    STACK_LIMIT = 2048,  // bytes of private arrays, per lane, in a function that stays
    IMAGE_FOLDING = 4,   // how many times smaller an image access gets once its format is known
};

typedef struct summary {
    uint64_t size; // with its callees inlined
    bool needs_item;
    bool stays;
} summary;

typedef struct planner {
    ir_unit *ir;
    map summaries;
    uint64_t keep_above; // the size from which a function with several callers stays
    bool formats_known;  // of all image arguments
} planner;

static bool mentions_local_memory(LLVMValueRef value)
{
    if (LLVMIsAGlobalVariable(value))
        return LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == IR_LOCAL;
    if (!LLVMIsAConstantExpr(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (mentions_local_memory(LLVMGetOperand(value, i)))
            return true;
    return false;
}

static bool needs_item(const ir_unit *ir, LLVMValueRef instruction)
{
    // A loop around it must be able to let other items run, and a reduction needs its window.
    if (ir_polls(instruction) || LLVMIsAAtomicRMWInst(instruction))
        return true;
    if (LLVMIsAAllocaInst(instruction))
        return ir_size(ir, LLVMGetAllocatedType(instruction)) > STACK_LIMIT;
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        if (mentions_local_memory(LLVMGetOperand(instruction, i)))
            return true;
    return ir_calls(instruction, "__weft_") && LLVMIsDeclaration(ir_callee(instruction)) &&
           !ir_calls(instruction, "__weft_lanewise_");
}

static bool takes_copies(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_has_attribute(function, i + 1, "byval"))
            return true;
    return false;
}

static bool has_several_callers(LLVMValueRef function)
{
    return ir_is_used(function) && LLVMGetNextUse(LLVMGetFirstUse(function));
}

static bool has_unknown_real_inputs(LLVMValueRef call)
{
    for (unsigned i = 0; i < ir_input_count(call); i++) {
        LLVMValueRef input = LLVMGetOperand(call, i);
        if (LLVMIsConstant(input) || !(ir_is_kind(LLVMTypeOf(input), LLVMFloatTypeKind) ||
                                       ir_is_kind(LLVMTypeOf(input), LLVMDoubleTypeKind)))
            return false;
    }
    return ir_input_count(call) > 0;
}

// Inlining such a function simplifies nothing, and so many calls hide each other's latency.
static bool is_repeated_math(LLVMValueRef function)
{
    unsigned calls = 0;
    IR_EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        calls += call && has_unknown_real_inputs(call);
    }
    return calls >= MANY_CALLS;
}

static bool accesses_image(LLVMValueRef function)
{
    return ir_name_starts_with(function, "_Z") &&
           (strstr(ir_name(function), "read_image") || strstr(ir_name(function), "write_image")) &&
           strstr(ir_name(function), "ocl_image");
}

static bool knows_formats(const item *work)
{
    for (uint32_t i = 0; i < work->kernel->argument_count; i++) {
        const kernel_argument *argument = &work->kernel->arguments[i];
        bool known = argument->kind != ARGUMENT_IMAGE;
        for (uint32_t word = 0; word < work->facts->word_count; word++)
            known |= work->facts->words[word].offset == argument->offset;
        if (!known)
            return false;
    }
    return true;
}

static const summary *summarise(planner *plan, LLVMValueRef function)
{
    summary *result = map_get(&plan->summaries, function);
    if (result)
        return result;
    result = ARENA_NEW(plan->ir->memory, summary, 1);
    map_put(plan->ir->memory, &plan->summaries, function, result);

    IR_EACH_IN_FUNCTION (instruction, function) {
        result->size++;
        result->needs_item |= needs_item(plan->ir, instruction);
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || LLVMIsDeclaration(callee))
            continue;
        const summary *inner = summarise(plan, callee);
        result->needs_item |= inner->needs_item;
        if (!inner->stays)
            result->size = min_u64(result->size + inner->size, UINT32_MAX);
    }
    bool wanted = ir_has_attribute(function, LLVMAttributeFunctionIndex, "noinline") ||
                  (result->size > plan->keep_above && has_several_callers(function)) ||
                  (result->size > SMALL_CALLEE && is_repeated_math(function));
    // A known format folds only where the access is inlined. Otherwise one copy is enough.
    if (accesses_image(function)) {
        wanted = !plan->formats_known;
        result->size /= IMAGE_FOLDING;
    }
    result->stays = wanted && !result->needs_item && !takes_copies(function);
    return result;
}

static planner plan_calls(const item *work)
{
    planner plan = {.ir = work->ir, .keep_above = UINT64_MAX, .formats_known = knows_formats(work)};
    while (summarise(&plan, work->function)->size > SIZE_BUDGET && plan.keep_above > SMALL_CALLEE) {
        plan.summaries = (map){0};
        plan.keep_above = min_u64(plan.keep_above / 4, LARGE_CALLEE);
    }
    return plan;
}

// `restrict` promises nothing about other work-items, whose stores a barrier stands for.
static void forget_restrict(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (!ir_has_attribute(function, i + 1, "sret"))
            ir_remove_attribute(function, i + 1, "noalias");
}

static void mark(const planner *plan, LLVMValueRef function)
{
    const summary *found = map_get(&plan->summaries, function);
    bool stays = found && found->stays;
    forget_restrict(function);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, stays ? "alwaysinline" : "noinline");
    ir_add_attribute(plan->ir, function, LLVMAttributeFunctionIndex,
                     stays ? "noinline" : "alwaysinline");
}

// Clang calls every function convergent, which stops loops with calls from being unrolled.
static void relax_calls(LLVMValueRef function)
{
    IR_EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call)
            continue;
        ir_remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
        ir_remove_attribute(call, LLVMAttributeFunctionIndex, "convergent");
    }
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "convergent");
}

static void answer(ir_unit *ir, const char *name, bool yes)
{
    LLVMValueRef question = LLVMGetNamedFunction(ir->module, name);
    if (question)
        IR_EACH_USE (use, question)
            ir_replace(LLVMGetUser(use), ir_integer(ir->i32, yes));
}

void lower_cpu_questions(ir_unit *ir)
{
    answer(ir, "__weft_has_fma", ir->cpu->set->has_fma);
    answer(ir, "__weft_has_avx512", ir->cpu->set->has_exponent_instructions);
    answer(ir, "__weft_has_rough_rsqrt", ir->cpu->set->rough_rsqrt != NULL);
}

void lower_calls(item *work)
{
    ir_unit *ir = work->ir;
    volatile_drop_private(ir);
    ir_run_passes(ir, NULL, "function(sroa<modify-cfg>,simplifycfg)");
    planner plan = plan_calls(work);
    IR_EACH_FUNCTION (function, ir->module) {
        if (function == work->function)
            continue;
        if (!LLVMIsDeclaration(function))
            mark(&plan, function);
        if (!LLVMIsDeclaration(function) || ir_name_starts_with(function, "__weft_lanewise_"))
            relax_calls(function);
    }
    ir_run_passes(ir, NULL,
                  "always-inline,globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg),"
                  "cgscc(function-attrs)");
    // Later passes give the item function's parameters uses that LLVM has not seen.
    ir_remove_attribute(work->function, LLVMAttributeFunctionIndex, "memory");
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++) {
        ir_remove_attribute(work->function, p + 1, "readnone");
        ir_remove_attribute(work->function, p + 1, "captures");
    }
    item_describe_parameters(work, work->function);
    // Inlining has shown which generic pointers are private.
    if (volatile_drop_private(ir))
        ir_run_passes(ir, NULL, "function(sroa<modify-cfg>,early-cse)");
}
