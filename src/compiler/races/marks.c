#include "compiler/races/marks.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/lower/sites.h"
#include "compiler/lower/sub_groups.h"
#include "weft/races.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct marker {
    ir_unit *ir;
    const program_binary *binary;
    map use_names; // by type
} marker;

bool marks_is_own(LLVMValueRef function)
{
    return strstr(ir_name(function), ".own") != NULL;
}

bool marks_is_built_in(LLVMValueRef function, const char *prefix)
{
    if (!function || !ir_name_starts_with(function, "_Z") || marks_is_own(function))
        return false;
    const char *name = ir_name(function) + strlen("_Z");
    return strncmp(name + strspn(name, "0123456789"), prefix, strlen(prefix)) == 0;
}

static bool has_lifetime(LLVMValueRef variable)
{
    IR_EACH_USE (use, variable)
        if (ir_calls(LLVMGetUser(use), "llvm.lifetime.start"))
            return true;
    return false;
}

static void mark_unset(const marker *pass, LLVMValueRef variable, LLVMValueRef start)
{
    ir_unit *ir = pass->ir;
    const char *line = site_describe(ir, pass->binary, start);
    const char *description =
        line ? arena_printf(ir->memory, "a private variable declared at %s", line)
             : "a private variable";
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(start));
    LLVMValueRef source =
        ir_call_named(ir, MARK_UNSET, ir->pointer, &(LLVMValueRef){ir_string(ir, description)}, 1);
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (ir_is_scalar(ir_element_type(type))) {
        LLVMValueRef value = LLVMBuildLoad2(ir->builder, type, source, "");
        LLVMSetAlignment(value, 1);
        ir_write(ir, variable, value);
    } else {
        LLVMBuildMemCpy(ir->builder, variable, 1, source, 1,
                        ir_integer(ir->i64, (int64_t)ir_size(ir, type)));
    }
}

static void mark_use(marker *pass, LLVMValueRef user, LLVMValueRef value, enum weft_sink sink)
{
    ir_unit *ir = pass->ir;
    if (LLVMIsConstant(value) && !LLVMIsUndef(value))
        return;
    char *name = map_get(&pass->use_names, LLVMTypeOf(value));
    if (!name) {
        name = arena_printf(ir->memory, MARK_USE "%zu", pass->use_names.count);
        map_put(ir->memory, &pass->use_names, LLVMTypeOf(value), name);
    }
    LLVMPositionBuilderBefore(ir->builder, user);
    ir_call_named(ir, name, ir->none, (LLVMValueRef[]){value, ir_integer(ir->i32, sink)}, 2);
}

static void mark_own(marker *pass, LLVMValueRef instruction)
{
    if (LLVMIsAAllocaInst(instruction) && !has_lifetime(instruction))
        mark_unset(pass, instruction, instruction);
    else if (ir_calls(instruction, "llvm.lifetime.start") &&
             LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)))
        mark_unset(pass, LLVMGetOperand(instruction, 0), instruction);
    else if (LLVMIsASwitchInst(instruction))
        mark_use(pass, instruction, LLVMGetOperand(instruction, 0), WEFT_SINK_BRANCH);
    else if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))
        mark_use(pass, instruction, LLVMGetCondition(instruction), WEFT_SINK_BRANCH);
    else if (ir_callee(instruction) && strcmp(ir_name(ir_callee(instruction)), "printf") == 0)
        for (unsigned i = 1; i < ir_input_count(instruction); i++)
            mark_use(pass, instruction, LLVMGetOperand(instruction, i), WEFT_SINK_PRINT);
}

static void inline_callers(const ir_unit *ir, LLVMValueRef function, map *seen)
{
    IR_EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        LLVMValueRef caller = call ? ir_function_of(call) : NULL;
        if (!caller || marks_is_own(caller) || map_get(seen, caller))
            continue;
        map_put(ir->memory, seen, caller, caller);
        ir_demand_inlining(ir, caller);
        inline_callers(ir, caller, seen);
    }
}

// A built-in that stays a call spoils each lane of its result in which an argument is unset. These
// choose among bits, lanes or items, so they are followed step by step.
static void inline_choosers(const ir_unit *ir)
{
    static const char *const choosers[] = {"select", "bitselect", "shuffle", "any", "all"};
    map seen = {0};
    IR_EACH_FUNCTION (function, ir->module) {
        for (size_t i = 0; i < COUNT_OF(choosers); i++)
            if (marks_is_built_in(function, choosers[i]))
                ir_demand_inlining(ir, function);
        if (ir_name_starts_with(function, COLLECTIVE))
            inline_callers(ir, function, &seen);
    }
}

void marks_add(ir_unit *ir, const program_binary *binary)
{
    marker pass = {.ir = ir, .binary = binary};
    IR_EACH_FUNCTION (function, ir->module) {
        bool is_own = marks_is_own(function);
        IR_EACH_IN_FUNCTION (instruction, function) {
            if (LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction))
                ir_tag(ir, instruction, MARK_WHOLE_TAG);
            else if (is_own)
                mark_own(&pass, instruction);
        }
    }
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    inline_choosers(ir);
}
