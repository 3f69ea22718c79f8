#include "compiler/frontend/recursion.h"

#include "base/map.h"
#include "compiler/frontend/calls.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"

#include <llvm-c/Analysis.h>

enum {
    MAX_DEPTH = 100,    // of calls that are inlined to see whether they end
    MAX_GROWTH = 20000, // instructions that this may add to a kernel
};

static const char simplifying_passes[] =
    "sroa<modify-cfg>,early-cse,sccp,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";

// The calls of the module at one moment. An obstacle is a call that would fail the build.
typedef struct survey {
    arena *memory;
    map nodes;
    ir_values obstructed; // the definitions that lead to an obstacle, callees first
} survey;

typedef struct node {
    bool is_open, is_obstructed;
} node;

static bool is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) &&
           LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

static bool leads_to_obstacle(survey *calls, LLVMValueRef function)
{
    node *found = map_get(&calls->nodes, function);
    if (found)
        return found->is_open || found->is_obstructed;
    found = ARENA_NEW(calls->memory, node, 1);
    *found = (node){.is_open = true, .is_obstructed = calls_is_undefined(function)};
    map_put(calls->memory, &calls->nodes, function, found);
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_callee(instruction) && leads_to_obstacle(calls, ir_callee(instruction)))
            found->is_obstructed = true;
    found->is_open = false;
    if (found->is_obstructed && !LLVMIsDeclaration(function))
        VECTOR_PUSH(calls->memory, &calls->obstructed, function);
    return found->is_obstructed;
}

static survey survey_kernels(arena *memory, LLVMModuleRef module)
{
    survey calls = {.memory = memory};
    IR_EACH_FUNCTION (function, module)
        if (is_kernel(function))
            leads_to_obstacle(&calls, function);
    return calls;
}

static bool reaches(arena *memory, LLVMValueRef from, LLVMValueRef to, map *seen)
{
    IR_EACH_IN_FUNCTION (instruction, from) {
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || map_get(seen, callee))
            continue;
        map_put(memory, seen, callee, callee);
        if (callee == to || reaches(memory, callee, to, seen))
            return true;
    }
    return false;
}

static bool calls_itself(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_callee(instruction) == function)
            return true;
    return false;
}

static bool returns(LLVMValueRef function)
{
    IR_EACH_BLOCK (block, function)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            return true;
    return false;
}

// LLVM inlines no function that calls itself, so each call gets a copy, which calls the original.
static void inline_calls(ir_unit *ir, const ir_values *calls)
{
    map copies = {0};
    VECTOR_EACH (call, calls) {
        LLVMValueRef callee = ir_callee(*call), copy = map_get(&copies, callee);
        if (!copy) {
            copy = bridge_clone_function(callee);
            map_put(ir->memory, &copies, callee, copy);
            LLVMSetLinkage(copy, LLVMInternalLinkage);
            ir_demand_inlining(ir, copy);
            for (unsigned i = 0; i < LLVMCountParams(copy); i++) // it would reach across barriers
                ir_remove_attribute(copy, i + 1, "noalias");
        }
    }
    VECTOR_EACH (call, calls) {
        ir_remove_attribute(*call, LLVMAttributeFunctionIndex, "noinline");
        LLVMSetOperand(*call, ir_input_count(*call), map_get(&copies, ir_callee(*call)));
    }
    job_run_passes(ir->module, "always-inline");
}

static void inline_everywhere(ir_unit *ir, LLVMValueRef function)
{
    ir_values calls = {0};
    IR_EACH_USE (use, function)
        if (ir_callee(LLVMGetUser(use)) == function)
            VECTOR_PUSH(ir->memory, &calls, LLVMGetUser(use));
    inline_calls(ir, &calls);
}

static void simplify(LLVMValueRef function, const char *passes)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    job_run_passes_on(function, passes);
}

// Shortens each cycle of calls until a function calls itself, and turns tail calls into loops.
// Returns false for recursion that could never end: an error serves better than a hang.
static bool make_loops(ir_unit *ir)
{
    survey calls = survey_kernels(ir->memory, ir->module);
    VECTOR_EACH (function, &calls.obstructed) {
        if (!reaches(ir->memory, *function, *function, &(map){0}))
            continue;
        simplify(*function, simplifying_passes);
        simplify(*function, "reassociate,tailcallelim,simplifycfg");
        if (!returns(*function))
            return false;
        if (!calls_itself(*function) && ir_instruction_count(*function) < MAX_GROWTH / 10 &&
            reaches(ir->memory, *function, *function, &(map){0}))
            inline_everywhere(ir, *function);
    }
    return true;
}

// Inlines the calls that lead to obstacles, level by level, for their constants may end them.
static bool unfold(ir_unit *ir, survey *known, LLVMValueRef kernel)
{
    unsigned limit = 0;
    for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
        simplify(kernel, simplifying_passes);
        ir_values calls = {0};
        uint64_t size = ir_instruction_count(kernel);
        bool is_obstructed = false;
        IR_EACH_IN_FUNCTION (instruction, kernel) {
            LLVMValueRef callee = ir_callee(instruction);
            if (!callee || !leads_to_obstacle(known, callee))
                continue;
            is_obstructed = true;
            size += ir_instruction_count(callee);
            if (!LLVMIsDeclaration(callee))
                VECTOR_PUSH(ir->memory, &calls, instruction);
        }
        limit = depth ? limit : size + MAX_GROWTH;
        if (!calls.count || size > limit)
            return !is_obstructed;
        inline_calls(ir, &calls);
    }
    return false;
}

static bool remove_obstacles(ir_unit *ir)
{
    // Optimising would hide the pattern that this looks for.
    lower_component_stores(ir);
    // Only the copies are to be inlined, and no function may vanish under a survey.
    IR_EACH_FUNCTION (function, ir->module)
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    if (!make_loops(ir))
        return false;
    survey calls = survey_kernels(ir->memory, ir->module);
    VECTOR_EACH (function, &calls.obstructed)
        if (is_kernel(*function) && !unfold(ir, &calls, *function))
            return false;
    return true;
}

LLVMModuleRef recursion_remove(compiler_job *job, LLVMModuleRef module)
{
    if (!survey_kernels(&job->memory, module).obstructed.count ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
        return module;
    LLVMModuleRef optimised = LLVMCloneModule(module);
    ir_unit ir;
    ir_open(&ir, &job->memory, NULL, optimised);
    bool removed = remove_obstacles(&ir);
    ir_close(&ir);
    LLVMDisposeModule(removed ? module : optimised);
    return removed ? optimised : module;
}
