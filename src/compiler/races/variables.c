#include "compiler/races/variables.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/fault_calls.h"
#include "compiler/races/marks.h"
#include "compiler/races/shadows.h"

// On an array: no element ever gets a value that does not depend on an element's.
#define NEVER_SET_TAG "weft.never_set"

enum {
    MOST_STEPS = 4 // of arithmetic between an element's load and its store
};

typedef struct follower {
    shadow_model model; // first, since its functions find the follower by it
    checker checks;
    map origins; // by array that is never set
} follower;

// Arrays

static bool is_arithmetic(LLVMValueRef value)
{
    static const char *const names[] = {"fma", "mad", "min", "max", "fmin"};
    bool found = ir_opcode(value) == LLVMAdd || ir_opcode(value) == LLVMSub ||
                 ir_opcode(value) == LLVMFAdd || ir_opcode(value) == LLVMFSub ||
                 ir_opcode(value) == LLVMFMul || LLVMIsACastInst(value) ||
                 ir_calls(value, "llvm.fmuladd.") || ir_calls(value, "llvm.fma.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        found |= marks_is_built_in(ir_callee(value), names[i]);
    return found;
}

static bool depends_on(const ir_unit *ir, LLVMValueRef value, LLVMValueRef array, unsigned steps)
{
    if (LLVMIsALoadInst(value))
        return address_of(ir, ir_accessed_address(value)).base == array;
    for (unsigned i = 0; steps && is_arithmetic(value) && i < ir_input_count(value); i++)
        if (depends_on(ir, LLVMGetOperand(value, i), array, steps - 1))
            return true;
    return false;
}

static bool may_set(const ir_unit *ir, LLVMValueRef pointer, LLVMValueRef array)
{
    IR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || ir_calls(user, "llvm.lifetime."))
            continue;
        if (address_is_step(user) || address_is_cast(user)
                ? may_set(ir, user, array)
                : !LLVMIsAStoreInst(user) ||
                      !depends_on(ir, LLVMGetOperand(user, 0), array, MOST_STEPS))
            return true;
    }
    return false;
}

void variables_mark(ir_unit *ir, const program_binary *binary)
{
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (array, function)
            if (LLVMIsAAllocaInst(array) && !may_set(ir, array, array))
                ir_tag(ir, array, NEVER_SET_TAG);
    marks_add(ir, binary);
}

// NULL unless the instruction loads from an array that is never set.
static LLVMValueRef array_behind(const ir_unit *ir, LLVMValueRef instruction)
{
    LLVMValueRef array =
        LLVMIsALoadInst(instruction)
            ? LLVMIsAAllocaInst(address_of(ir, ir_accessed_address(instruction)).base)
            : NULL;
    return array && ir_metadata(ir, array, NEVER_SET_TAG) ? array : NULL;
}

// Buffers

// See runtime/reference/values.h for what is a fault.
static void test_store(follower *pass, LLVMValueRef store, shadow stored)
{
    ir_unit *ir = pass->checks.ir;
    LLVMTypeRef type = ir_accessed_type(store);
    stored = shadow_settled(ir, type, stored);
    LLVMValueRef zero = ir_integer(ir->i64, 0);
    LLVMValueRef is_computed = LLVMBuildICmp(ir->builder, LLVMIntSLT, stored.origin, zero, "");
    bool is_whole = ir_is_scalar(ir_element_type(type)) && ir_metadata(ir, store, MARK_WHOLE_TAG);
    shadows_require(ir, &pass->model, store, WEFT_SINK_STORE,
                    LLVMBuildSelect(ir->builder, is_computed, stored.origin,
                                    is_whole ? shadow_origin_if_all(ir, stored) : zero, ""));
}

// The model

static bool follows(shadow_model *model, LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) ||
           array_behind(((follower *)model)->checks.ir, instruction);
}

static shadow follow(shadow_model *model, LLVMValueRef instruction, const shadow *inputs)
{
    follower *pass = (follower *)model;
    ir_unit *ir = pass->checks.ir;
    LLVMValueRef base = address_of(ir, ir_accessed_address(instruction)).base;
    if (LLVMIsALoadInst(instruction) && map_get(&pass->origins, base))
        return shadow_spoiled(ir, LLVMTypeOf(instruction), map_get(&pass->origins, base));
    if (LLVMIsAStoreInst(instruction) && inputs[0].bits &&
        LLVMGetPointerAddressSpace(LLVMTypeOf(base)) == IR_GLOBAL)
        test_store(pass, instruction, inputs[0]);
    return (shadow){0};
}

static void unset(shadow_model *model, LLVMValueRef variable, LLVMValueRef bytes,
                  LLVMValueRef origin)
{
    follower *pass = (follower *)model;
    ir_unit *ir = pass->checks.ir;
    if (!LLVMIsAAllocaInst(variable) || !ir_metadata(ir, variable, NEVER_SET_TAG))
        return;
    map_put(ir->memory, &pass->origins, variable, origin);
    // LLVM would take whatever it computes from the array for undefined, and drop the tests with
    // it.
    LLVMBuildMemSet(ir->builder, variable, ir_integer(ir->i8, 0), bytes, 1);
}

static void report(shadow_model *model, LLVMValueRef user, enum weft_sink sink, LLVMValueRef origin)
{
    follower *pass = (follower *)model;
    pass->checks.objects.launch = fault_launch(pass->checks.ir);
    fault_report(&pass->checks,
                 &(fault_call){user, WEFT_CHECK_UNSET, .number = sink, .values = {origin}});
}

void variables_check(ir_unit *ir, const program_binary *binary, LLVMValueRef kernel)
{
    follower pass = {{follows, follow, unset, .report = report}, .checks = {ir, .binary = binary}};
    shadows_compute(ir, kernel, &pass.model);
}
