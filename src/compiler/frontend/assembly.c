#include "compiler/frontend/assembly.h"

#include "base/numbers.h"
#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

typedef struct output {
    LLVMValueRef address; // NULL if it is a part of the call's result
    LLVMValueRef value;   // NULL if no input is tied to it
} output;

typedef struct statement {
    VECTOR(output) outputs;
    unsigned result_count;
    bool touches_memory;
} statement;

// The length of the separator, comment or mere pause at the start of the text, or else zero.
static size_t idle_length(const char *text)
{
    static const char *const pauses[] = {"nop", "pause", "yield"};
    if (*text == '#' || strncmp(text, "//", 2) == 0)
        return strcspn(text, "\n");
    if (strncmp(text, "/*", 2) == 0 && strstr(text + 2, "*/"))
        return strstr(text + 2, "*/") + 2 - text;
    for (size_t i = 0; i < COUNT_OF(pauses); i++)
        if (strncmp(text, pauses[i], strlen(pauses[i])) == 0)
            return strlen(pauses[i]);
    return strspn(text, " \t\r\n;");
}

bool assembly_is_empty(compiler_job *job, byte_span text)
{
    const char *rest = job_copy(job, text);
    while (idle_length(rest))
        rest += idle_length(rest);
    return !*rest;
}

// LLVM lists the outputs ("=r", or "=*m" through a pointer), the inputs ("r", or the number of an
// output) and the clobbers ("~{memory}").
static statement read_constraints(compiler_job *job, LLVMValueRef call)
{
    size_t size;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &size);
    char *rest = (char *)job_copy(job, (byte_span){text, size});
    statement found = {.touches_memory = strchr(rest, '*') || strstr(rest, "~{memory}")};
    unsigned next = 0;
    for (const char *each; (each = strsep(&rest, ",")) && *each && *each != '~';) {
        bool is_result = *each == '=' && !strchr(each, '*');
        LLVMValueRef operand = is_result ? NULL : LLVMGetOperand(call, next++);
        const char *digits = strpbrk(each, "0123456789");
        found.result_count += is_result;
        if (*each == '=')
            VECTOR_PUSH(&job->memory, &found.outputs, (output){operand, NULL});
        else if (digits && !strchr(each, '{') && strtoul(digits, NULL, 10) < found.outputs.count)
            found.outputs.items[strtoul(digits, NULL, 10)].value = operand;
    }
    return found;
}

// As a register would hold it. Clang has already made the two sizes equal.
static LLVMValueRef reinterpret(ir_unit *ir, LLVMValueRef value, LLVMTypeRef type)
{
    if (!value)
        return LLVMConstNull(type);
    if (LLVMTypeOf(value) == type)
        return value;
    bool is_input_larger = ir_size(ir, LLVMTypeOf(value)) > ir_size(ir, type);
    LLVMValueRef slot = ir_variable(ir, is_input_larger ? LLVMTypeOf(value) : type);
    LLVMSetAlignment(LLVMBuildStore(ir->builder, value, slot), 1);
    LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, slot, "");
    LLVMSetAlignment(load, 1);
    return load;
}

static void replace_statement(ir_unit *ir, LLVMValueRef call, const statement *found)
{
    LLVMPositionBuilderBefore(ir->builder, call);
    if (found->touches_memory)
        LLVMBuildFence(ir->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef result = found->result_count ? LLVMGetPoison(type) : NULL;
    unsigned field = 0;
    VECTOR_EACH (each, &found->outputs) {
        if (each->address && each->value) {
            LLVMSetAlignment(LLVMBuildStore(ir->builder, each->value, each->address), 1);
        } else if (!each->address && found->result_count == 1) {
            result = reinterpret(ir, each->value, type);
        } else if (!each->address) {
            LLVMValueRef part = reinterpret(ir, each->value, LLVMStructGetTypeAtIndex(type, field));
            result = LLVMBuildInsertValue(ir->builder, result, part, field++, "");
        }
    }
    if (result)
        LLVMReplaceAllUsesWith(call, result);
    LLVMInstructionEraseFromParent(call);
}

static bool is_empty_statement(compiler_job *job, LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return false;
    byte_span text;
    text.data = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &text.size);
    return assembly_is_empty(job, text);
}

void assembly_remove_empty(compiler_job *job, LLVMModuleRef module)
{
    ir_unit ir;
    ir_open(&ir, &job->memory, NULL, module);
    IR_EACH_FUNCTION (function, module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            if (!is_empty_statement(job, instruction))
                continue;
            statement found = read_constraints(job, instruction);
            replace_statement(&ir, instruction, &found);
        }
    }
    ir_close(&ir);
}
