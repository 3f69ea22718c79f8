// Operands and ids, with the checks that keep a faulty module from reaching LLVM.
#include "compiler/frontend/spirv/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void spirv_fail(spirv_reader *reader, const char *format, ...)
{
    char fault[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);

    const spirv_instruction *at = reader->current;
    const char *result = at->id ? arena_printf(reader->memory, "%%%u = ", at->id) : "";
    job_error(reader->job, NULL, "SPIR-V: %sOp%s: %s", result, spirv_opcode_name(at->opcode),
              fault);
    longjmp(reader->failure, 1);
}

void spirv_refuse(spirv_reader *reader, const char *fault)
{
    job_error(reader->job, NULL, "SPIR-V: the module is invalid: %s", fault);
    longjmp(reader->failure, 1);
}

void spirv_require(spirv_reader *reader, bool condition, const char *fault)
{
    if (!condition)
        spirv_fail(reader, "%s", fault);
}

uint32_t spirv_word_of(spirv_reader *reader, const spirv_instruction *instruction, uint32_t index)
{
    spirv_require(reader, index < instruction->count, "an operand is missing");
    return instruction->operands[index];
}

const char *spirv_string_of(spirv_reader *reader, const spirv_instruction *instruction,
                            uint32_t index)
{
    const char *text = (const char *)&instruction->operands[index];
    spirv_require(reader,
                  index < instruction->count &&
                      memchr(text, '\0', (instruction->count - index) * sizeof(uint32_t)),
                  "a string has no end");
    return text;
}

spirv_entity *spirv_entity_of(spirv_reader *reader, uint32_t id)
{
    const void *key = (const void *)((uintptr_t)id + 1);
    spirv_entity *entity = map_get(&reader->entities, key);
    if (!entity) {
        entity = ARENA_NEW(reader->memory, spirv_entity, 1);
        map_put(reader->memory, &reader->entities, key, entity);
    }
    return entity;
}

const spirv_instruction *spirv_definition(spirv_reader *reader, uint32_t id)
{
    const spirv_instruction *definition = spirv_entity_of(reader, id)->definition;
    if (!definition)
        spirv_fail(reader, "%%%u is never defined", id);
    return definition;
}

LLVMTypeRef spirv_type(spirv_reader *reader, uint32_t id)
{
    LLVMTypeRef type = spirv_entity_of(reader, id)->type;
    if (!type)
        spirv_fail(reader, "%%%u is not a type", id);
    return type;
}

LLVMValueRef spirv_value(spirv_reader *reader, uint32_t id)
{
    if (spirv_decoration_of(reader, id, SpvDecorationBuiltIn))
        return spirv_built_in_variable(reader, id);
    LLVMValueRef value = spirv_entity_of(reader, id)->value;
    if (!value || LLVMValueIsBasicBlock(value) || LLVMIsAFunction(value) ||
        LLVMTypeOf(value) == reader->none)
        spirv_fail(reader, "%%%u is not a value that has been defined", id);
    return value;
}

uint64_t spirv_number(spirv_reader *reader, uint32_t id)
{
    LLVMValueRef value = spirv_value(reader, id);
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        spirv_fail(reader, "%%%u is not an integer constant", id);
    return LLVMConstIntGetZExtValue(value);
}

const spirv_instruction *spirv_decoration_of(spirv_reader *reader, uint32_t id, SpvDecoration kind)
{
    spirv_entity *entity = spirv_entity_of(reader, id);
    VECTOR_EACH (decoration, &entity->decorations)
        if (decoration->kind == kind)
            return &decoration->rest;
    return NULL;
}

uint32_t spirv_word(spirv_reader *reader, uint32_t index)
{
    return spirv_word_of(reader, reader->current, index);
}

LLVMValueRef spirv_operand(spirv_reader *reader, uint32_t index)
{
    return spirv_value(reader, spirv_word(reader, index));
}

LLVMValueRef spirv_operand_of_type(spirv_reader *reader, uint32_t index, LLVMTypeRef type)
{
    LLVMValueRef value = spirv_operand(reader, index);
    if (LLVMTypeOf(value) != type)
        spirv_fail(reader, "%%%u has the wrong type", spirv_word(reader, index));
    return value;
}

const spirv_instruction *spirv_operand_type(spirv_reader *reader, uint32_t index)
{
    return spirv_definition(reader, spirv_definition(reader, spirv_word(reader, index))->type);
}

uint32_t spirv_pointee(spirv_reader *reader, uint32_t index)
{
    const spirv_instruction *type = spirv_operand_type(reader, index);
    spirv_require(reader, type->opcode == SpvOpTypePointer, "an operand is not a pointer");
    return spirv_word_of(reader, type, 1);
}

LLVMTypeRef spirv_result_type(spirv_reader *reader)
{
    return spirv_type(reader, reader->current->type);
}

bool spirv_result_has(spirv_reader *reader, SpvDecoration kind)
{
    return spirv_decoration_of(reader, reader->current->id, kind) != NULL;
}
