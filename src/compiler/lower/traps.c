#include "compiler/lower/traps.h"

#include "base/map.h"
#include "base/numbers.h"
#include "weft/traps.h"

#include <string.h>

// Values of LLVM's `memory` attribute.
enum {
    NO_MEMORY = 0,
    INACCESSIBLE_MEMORY = 3 << 2,
};

static LLVMValueRef call_limited(ir_unit *ir, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *arguments, unsigned count, uint64_t memory)
{
    LLVMValueRef call = ir_call_named(ir, name, result, arguments, count), callee = ir_callee(call);
    LLVMAddAttributeAtIndex(callee, LLVMAttributeFunctionIndex, ir_attribute(ir, "memory", memory));
    ir_add_attribute(ir, callee, LLVMAttributeFunctionIndex, "nounwind");
    if (memory == NO_MEMORY)
        ir_add_attribute(ir, callee, LLVMAttributeFunctionIndex, "willreturn");
    return call;
}

static LLVMValueRef launch_record(ir_unit *ir)
{
    return call_limited(ir, "__weft_launch", LLVMPointerTypeInContext(ir->context, IR_GLOBAL), NULL,
                        0, NO_MEMORY);
}

// The cost model then leaves the block out.
static void mark_as_rare(const ir_unit *ir, LLVMBasicBlockRef block)
{
    static const char kind[] = "branch_weights";
    IR_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
        LLVMValueRef branch = LLVMIsABranchInst(LLVMGetUser(use));
        if (!branch || !LLVMIsConditional(branch))
            continue;
        LLVMValueRef fields[3] = {LLVMMDStringInContext(ir->context, kind, strlen(kind))};
        for (unsigned side = 0; side < 2; side++)
            fields[1 + side] =
                ir_integer(ir->i32, LLVMGetSuccessor(branch, side) == block ? 1 : 1 << 20);
        ir_set_metadata(ir, branch, "prof", LLVMMDNodeInContext(ir->context, fields, 3));
    }
}

static void lower_trap(ir_unit *ir, LLVMValueRef call, const char *symbol)
{
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef arguments[8] = {launch_record(ir)};
    unsigned count = 1;
    for (unsigned i = 0; i < min_u64(LLVMGetNumArgOperands(call), 4); i++)
        arguments[count++] = LLVMGetOperand(call, i);
    for (unsigned d = 0; d < 3; d++)
        arguments[count++] = call_limited(ir, "__weft_global_id", ir->i64,
                                          &(LLVMValueRef){ir_integer(ir->i32, d)}, 1, NO_MEMORY);
    call_limited(ir, symbol, ir->none, arguments, count, INACCESSIBLE_MEMORY);
    mark_as_rare(ir, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

static bool leads_to(arena *memory, LLVMBasicBlockRef from, LLVMBasicBlockRef to, map *seen)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(end, i);
        if (map_get(seen, next))
            continue;
        map_put(memory, seen, next, next);
        if (next == to || leads_to(memory, next, to, seen))
            return true;
    }
    return false;
}

static bool polls_other_threads(LLVMBasicBlockRef block)
{
    IR_EACH_INSTRUCTION (access, block) {
        if (!ir_polls(access))
            continue;
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_accessed_address(access)));
        if (space == IR_GLOBAL || space == IR_GENERIC)
            return true;
    }
    return false;
}

// An item that traps may hold a lock, or be awaited by another group.
static void free_waiting_loops(ir_unit *ir, LLVMValueRef kernel)
{
    IR_EACH_BLOCK (block, kernel) {
        if (!polls_other_threads(block) || !leads_to(ir->memory, block, block, &(map){0}))
            continue;
        LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(block));
        call_limited(ir, WEFT_FOLLOW_TRAP_SYMBOL, ir->none, &(LLVMValueRef){launch_record(ir)}, 1,
                     INACCESSIBLE_MEMORY);
    }
}

// Returns whether there were any.
static bool lower_calls_of(ir_unit *ir, const char *name, const char *symbol)
{
    LLVMValueRef trap = LLVMGetNamedFunction(ir->module, name);
    if (!trap || !ir_is_used(trap))
        return false;
    IR_EACH_USE (use, trap)
        lower_trap(ir, LLVMGetUser(use), symbol);
    return true;
}

void lower_traps(ir_unit *ir, LLVMValueRef kernel)
{
    bool traps = lower_calls_of(ir, TRAPS_FUNCTION, WEFT_TRAP_SYMBOL);
    bool asserts = lower_calls_of(ir, TRAPS_ASSERTION, WEFT_ASSERTION_SYMBOL);
    if (!traps && !asserts)
        return;
    if (kernel)
        free_waiting_loops(ir, kernel);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
