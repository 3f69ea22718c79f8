#include "compiler/frontend/calls.h"

#include "base/map.h"
#include "base/numbers.h"
#include "base/vector.h"
#include "compiler/frontend/operations.h"
#include "compiler/ir/ir.h"
#include "compiler/lower/library.h"
#include "compiler/lower/traps.h"
#include "weft/sub_group.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

typedef struct call_node {
    VECTOR(struct call_node *) callees;
    enum {
        NODE_NEW,
        NODE_OPEN,
        NODE_DONE
    } state;
    uint32_t kernel_flags;                   // for what it uses, itself or through a callee
    bool calls_intel;                        // a function of cl_intel_subgroups, likewise
    uint64_t private_bytes;                  // with its deepest callee's
    uint64_t local_bytes;                    // of its own variables
    LLVMValueRef last_variable, last_kernel; // so that each counts once
} call_node;

struct call_graph {
    compiler_job *job;
    LLVMTargetDataRef layout;
    map nodes;
};

static call_node *node_of(call_graph *graph, LLVMValueRef function)
{
    call_node *node = map_get(&graph->nodes, function);
    if (!node) {
        node = ARENA_NEW(&graph->job->memory, call_node, 1);
        map_put(&graph->job->memory, &graph->nodes, function, node);
    }
    return node;
}

// Charges a `local` variable to each function that uses `value`, its address or a part of it.
static void charge_users(call_graph *graph, LLVMValueRef variable, LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user)) {
            if (!LLVMIsAGlobalValue(user))
                charge_users(graph, variable, user);
            continue;
        }
        call_node *node = node_of(graph, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
        if (node->last_variable == variable)
            continue;
        node->last_variable = variable;
        node->local_bytes = round_up(node->local_bytes, max_u64(LLVMGetAlignment(variable), 1)) +
                            LLVMABISizeOfType(graph->layout, LLVMGlobalGetValueType(variable));
    }
}

call_graph *calls_open(compiler_job *job, LLVMModuleRef module)
{
    call_graph *graph = ARENA_NEW(&job->memory, call_graph, 1);
    *graph = (call_graph){.job = job, .layout = LLVMGetModuleDataLayout(module)};
    IR_EACH_GLOBAL (variable, module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SPACE_LOCAL)
            charge_users(graph, variable, variable);
    return graph;
}

// The name as the source spells it.
static const char *source_name(call_graph *graph, LLVMValueRef function)
{
    static const char body_prefix[] = "__clang_ocl_kern_imp_";
    const char *name = ir_name(function);
    if (strncmp(name, body_prefix, strlen(body_prefix)) == 0)
        return name + strlen(body_prefix);
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    char *start;
    size_t length = strtoul(name + 2 + (name[2] == 'L'), &start, 10);
    return length ? job_copy(graph->job, (byte_span){start, strnlen(start, length)}) : name;
}

bool calls_is_undefined(LLVMValueRef function)
{
    const char *name = ir_name(function);
    return LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
           strcmp(name, "printf") != 0 && !ir_name_starts_with(function, TRAPS_FUNCTION) &&
           !library_defines(name);
}

static void check_declaration(call_graph *graph, LLVMValueRef call, LLVMValueRef function)
{
    const char *name = ir_name(function);
    call_node *node = node_of(graph, function);
    node->state = NODE_DONE;
    if (strcmp(name, "printf") == 0)
        node->kernel_flags = KERNEL_USES_PRINTF;
    if (ir_name_starts_with(function, TRAPS_FUNCTION))
        node->kernel_flags = KERNEL_MAY_TRAP;
    if (strstr(name, "barrier") || strstr(name, "work_group_") || strstr(name, "wait_group_events"))
        node->kernel_flags = KERNEL_USES_BARRIERS;
    if (strstr(name, "sub_group") && !strstr(name, "clock_read"))
        node->kernel_flags |= KERNEL_USES_SUB_GROUPS;
    node->calls_intel = strstr(name, "intel_sub_group");
    if (LLVMGetIntrinsicID(function))
        operations_check_intrinsic(graph->job, call);
    else if (calls_is_undefined(function))
        job_error(graph->job, call, "the function '%s' is declared but never defined",
                  source_name(graph, function));
}

static void visit_function(call_graph *graph, LLVMValueRef function);

// Returns the callee, or NULL after an error.
static call_node *visit_call(call_graph *graph, LLVMValueRef call)
{
    LLVMValueRef function = LLVMGetCalledValue(call);
    while (LLVMIsAGlobalAlias(function))
        function = LLVMAliasGetAliasee(function);
    if (!LLVMIsAFunction(function)) {
        job_error(graph->job, call, "%s not supported",
                  LLVMIsAInlineAsm(function) ? "inline assembly is" : "indirect calls are");
        return NULL;
    }
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function)) {
        job_error(graph->job, call, "the call of '%s' does not match its definition",
                  source_name(graph, function));
        return NULL;
    }
    call_node *callee = node_of(graph, function);
    if (callee->state == NODE_OPEN) {
        job_error(graph->job, call,
                  "the call of '%s' is recursive, which OpenCL C does not allow, and it cannot be "
                  "optimised away",
                  source_name(graph, function));
        return NULL;
    }
    if (callee->state == NODE_NEW && LLVMIsDeclaration(function))
        check_declaration(graph, call, function);
    else if (callee->state == NODE_NEW)
        visit_function(graph, function);
    return callee;
}

static void visit_function(call_graph *graph, LLVMValueRef function)
{
    call_node *node = node_of(graph, function);
    node->state = NODE_OPEN;
    uint64_t deepest = 0;
    bool supported = true; // one such error in a function is enough
    IR_EACH_IN_FUNCTION (instruction, function) {
        supported = supported && operations_check_instruction(graph->job, instruction);
        if (LLVMIsAAllocaInst(instruction))
            node->private_bytes +=
                LLVMABISizeOfType(graph->layout, LLVMGetAllocatedType(instruction));
        call_node *callee = LLVMIsACallInst(instruction) ? visit_call(graph, instruction) : NULL;
        if (!callee)
            continue;
        VECTOR_PUSH(&graph->job->memory, &node->callees, callee);
        node->kernel_flags |= callee->kernel_flags;
        node->calls_intel |= callee->calls_intel;
        deepest = max_u64(deepest, callee->private_bytes);
    }
    node->private_bytes += deepest;
    node->state = NODE_DONE;
}

static uint64_t sum_local_bytes(call_node *node, LLVMValueRef kernel)
{
    if (node->last_kernel == kernel)
        return 0;
    node->last_kernel = kernel;
    uint64_t sum = node->local_bytes;
    VECTOR_EACH (callee, &node->callees)
        sum += sum_local_bytes(*callee, kernel);
    return sum;
}

void calls_follow(call_graph *graph, LLVMValueRef kernel, kernel_signature *signature)
{
    call_node *node = node_of(graph, kernel);
    if (node->state == NODE_NEW)
        visit_function(graph, kernel);
    signature->private_bytes = node->private_bytes;
    signature->local_bytes = sum_local_bytes(node, kernel);
    signature->flags |= node->kernel_flags;
    if (!signature->sub_group_size &&
        (signature->flags & KERNEL_USES_SUB_GROUPS || signature->required_sub_group_count))
        signature->sub_group_size =
            node->calls_intel ? WEFT_INTEL_SUB_GROUP_SIZE : WEFT_DEFAULT_SUB_GROUP_SIZE;
}
