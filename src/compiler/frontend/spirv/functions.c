// Functions, their linkage, and the control flow inside them. No rule adds a block of its own, so
// each label is one LLVM block.
#include "compiler/frontend/spirv/reader.h"
#include "compiler/lower/traps.h"

#include <string.h>

void spirv_set_linkage(spirv_reader *reader, uint32_t id, LLVMValueRef global, bool defined)
{
    const spirv_instruction *linkage =
        spirv_decoration_of(reader, id, SpvDecorationLinkageAttributes);
    const char *name = linkage ? spirv_string_of(reader, linkage, 0) : NULL;
    // A kernel's function is often exported under the kernel's name, which the stub has taken.
    if (defined && (!name || LLVMGetNamedFunction(reader->module, name))) {
        LLVMSetLinkage(global, LLVMInternalLinkage);
        return;
    }
    if (!name)
        spirv_fail(reader, "a declaration has no linkage");
    bool is_llvms = strncmp(name, "llvm.", strlen("llvm.")) == 0;
    if (is_llvms && !defined && LLVMIsAFunction(global)) {
        spirv_entity_of(reader, id)->value = spirv_import_intrinsic(reader, name, global);
        return;
    }
    if (is_llvms || strncmp(name, "__weft_", strlen("__weft_")) == 0)
        spirv_fail(reader, "the name %s is reserved", name);
    LLVMValueRef namesake =
        LLVMIsAFunction(global) ? LLVMGetNamedFunction(reader->module, name) : NULL;
    if (namesake) {
        spirv_entity_of(reader, id)->value = namesake;
        return;
    }
    LLVMSetValueName2(global, name, strlen(name));
    if (defined && spirv_word_of(reader, linkage, linkage->count - 1) == SpvLinkageTypeLinkOnceODR)
        LLVMSetLinkage(global, LLVMWeakODRLinkage);
}

bool spirv_parameter_has(spirv_reader *reader, uint32_t id, SpvFunctionParameterAttribute wanted)
{
    spirv_entity *parameter = spirv_entity_of(reader, id);
    VECTOR_EACH (decoration, &parameter->decorations)
        if (decoration->kind == SpvDecorationFuncParamAttr &&
            spirv_word_of(reader, &decoration->rest, 0) == wanted)
            return true;
    return false;
}

// The validator has seen to it that every function has an end.
static const spirv_instruction *next_in_function(const spirv_instruction *at, SpvOp opcode)
{
    while ((++at)->opcode != SpvOpFunctionEnd)
        if (at->opcode == opcode)
            return at;
    return NULL;
}

uint32_t spirv_parameter(spirv_reader *reader, const spirv_instruction *declaration, unsigned index)
{
    const spirv_instruction *at = declaration;
    for (unsigned i = 0; i <= index; i++) {
        at = next_in_function(at, SpvOpFunctionParameter);
        spirv_require(reader, at, "a parameter is missing");
    }
    return at->id;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool spirv_is_restricted(spirv_reader *reader, uint32_t id)
{
    return spirv_decoration_of(reader, id, SpvDecorationRestrict) ||
           spirv_parameter_has(reader, id, SpvFunctionParameterAttributeNoAlias);
}

void spirv_describe_parameters(spirv_reader *reader, const spirv_instruction *declaration,
                               LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        uint32_t id = spirv_parameter(reader, declaration, i);
        const spirv_instruction *pointer =
            spirv_definition(reader, spirv_definition(reader, id)->type);
        if (pointer->opcode == SpvOpTypePointer && spirv_is_restricted(reader, id))
            LLVMAddAttributeAtIndex(
                function, i + 1,
                LLVMCreateEnumAttribute(reader->context, attribute_kind("noalias"), 0));
        if (!spirv_parameter_has(reader, id, SpvFunctionParameterAttributeByVal))
            continue;
        spirv_require(reader, pointer->opcode == SpvOpTypePointer, "ByVal needs a pointer");
        LLVMTypeRef type = spirv_type(reader, spirv_word_of(reader, pointer, 1));
        spirv_size(reader, type);
        LLVMAddAttributeAtIndex(
            function, i + 1,
            LLVMCreateTypeAttribute(reader->context, attribute_kind("byval"), type));
    }
}

static void declare_function(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_type(reader, spirv_word(reader, 1));
    LLVMValueRef function = LLVMAddFunction(reader->module, "", type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    spirv_describe_parameters(reader, reader->current, function);
    spirv_entity_of(reader, reader->current->id)->value = function;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        spirv_entity_of(reader, spirv_parameter(reader, reader->current, i))->value =
            LLVMGetParam(function, i);
}

static void link_function(spirv_reader *reader)
{
    spirv_entity *entity = spirv_entity_of(reader, reader->current->id);
    LLVMValueRef function = entity->value;
    spirv_set_linkage(reader, reader->current->id, function,
                      next_in_function(reader->current, SpvOpLabel));
    // DPC++ links a definition in, which only sets a flag, and counts on drivers to know the name.
    if (entity->name && strcmp(entity->name, TRAPS_DEVICE_ASSERT) == 0 &&
        LLVMGetLinkage(function) == LLVMInternalLinkage)
        LLVMSetValueName2(function, entity->name, strlen(entity->name));
    // A second import of one name stands for the first.
    if (entity->value != function) {
        LLVMReplaceAllUsesWith(function, entity->value);
        LLVMDeleteFunction(function);
    }
}

static void add_kernel(spirv_reader *reader)
{
    spirv_add_kernel(reader, reader->current);
}

static void for_each(spirv_reader *reader, SpvOp opcode, void (*action)(spirv_reader *))
{
    VECTOR_EACH (instruction, &reader->instructions) {
        reader->current = instruction;
        if (instruction->opcode == opcode)
            action(reader);
    }
}

void spirv_declare_functions(spirv_reader *reader)
{
    for_each(reader, SpvOpFunction, declare_function);
    for_each(reader, SpvOpEntryPoint, add_kernel);
    for_each(reader, SpvOpFunction, link_function);
}

static LLVMBasicBlockRef block_of(spirv_reader *reader, uint32_t label)
{
    LLVMValueRef value = spirv_entity_of(reader, label)->value;
    spirv_require(reader,
                  value && LLVMValueIsBasicBlock(value) &&
                      LLVMGetBasicBlockParent(LLVMValueAsBasicBlock(value)) == reader->function,
                  "an operand is not a label of this function");
    return LLVMValueAsBasicBlock(value);
}

static LLVMBasicBlockRef block_at(spirv_reader *reader, uint32_t index)
{
    return block_of(reader, spirv_word(reader, index));
}

static LLVMValueRef begin_function(spirv_reader *reader)
{
    reader->function = spirv_entity_of(reader, reader->current->id)->value;
    LLVMClearInsertionPosition(reader->builder);
    for (const spirv_instruction *at = reader->current; (at = next_in_function(at, SpvOpLabel));)
        spirv_entity_of(reader, at->id)->value = LLVMBasicBlockAsValue(
            LLVMAppendBasicBlockInContext(reader->context, reader->function, ""));
    return NULL;
}

// LLVM wants an input for each edge, where SPIR-V has one for each predecessor.
static void complete_phi(spirv_reader *reader)
{
    LLVMValueRef phi = spirv_entity_of(reader, reader->current->id)->value;
    for (uint32_t i = 0; i < reader->current->count; i += 2) {
        LLVMValueRef value = spirv_operand_of_type(reader, i, LLVMTypeOf(phi));
        LLVMBasicBlockRef from = block_at(reader, i + 1);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
        for (unsigned edge = 0; branch && edge < LLVMGetNumSuccessors(branch); edge++)
            if (LLVMGetSuccessor(branch, edge) == LLVMGetInstructionParent(phi))
                LLVMAddIncoming(phi, &value, &from, 1);
    }
}

static LLVMValueRef end_function(spirv_reader *reader)
{
    VECTOR_EACH (phi, &reader->phis) {
        reader->current = *phi;
        complete_phi(reader);
    }
    reader->phis.count = 0;
    reader->function = NULL;
    return NULL;
}

static LLVMValueRef call(spirv_reader *reader)
{
    LLVMValueRef function = spirv_entity_of(reader, spirv_word(reader, 0))->value;
    spirv_require(reader, function && LLVMIsAFunction(function), "the callee is not a function");
    unsigned count = LLVMCountParams(function);
    LLVMValueRef *arguments = ARENA_NEW(reader->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = spirv_operand_of_type(reader, i + 1, LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMValueRef result = LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function),
                                         function, arguments, count, "");
    LLVMSetInstructionCallConv(result, LLVMGetFunctionCallConv(function));
    return result;
}

static LLVMValueRef label(spirv_reader *reader)
{
    LLVMPositionBuilderAtEnd(reader->builder, block_of(reader, reader->current->id));
    return NULL;
}

static LLVMValueRef phi(spirv_reader *reader)
{
    VECTOR_PUSH(reader->memory, &reader->phis, reader->current);
    spirv_size(reader, spirv_result_type(reader));
    return LLVMBuildPhi(reader->builder, spirv_result_type(reader), "");
}

static LLVMValueRef branch(spirv_reader *reader)
{
    return LLVMBuildBr(reader->builder, block_at(reader, 0));
}

static LLVMValueRef branch_on_condition(spirv_reader *reader)
{
    return LLVMBuildCondBr(reader->builder, spirv_operand_of_type(reader, 0, reader->i1),
                           block_at(reader, 1), block_at(reader, 2));
}

static LLVMValueRef branch_on_number(spirv_reader *reader)
{
    LLVMValueRef selector = spirv_operand(reader, 0);
    LLVMValueRef result = LLVMBuildSwitch(reader->builder, selector, block_at(reader, 1), 0);
    spirv_require(reader, spirv_bits(reader, LLVMTypeOf(selector)) <= 64,
                  "the selector is too wide");
    bool wide = spirv_bits(reader, LLVMTypeOf(selector)) > 32;
    for (uint32_t i = 2; i < reader->current->count; i += 2 + wide) {
        uint64_t number =
            spirv_word(reader, i) | (wide ? (uint64_t)spirv_word(reader, i + 1) << 32 : 0);
        LLVMAddCase(result, spirv_integer(reader, LLVMTypeOf(selector), number),
                    block_at(reader, i + 1 + wide));
    }
    return result;
}

static LLVMValueRef leave(spirv_reader *reader)
{
    return reader->current->count ? LLVMBuildRet(reader->builder, spirv_operand(reader, 0))
                                  : LLVMBuildRetVoid(reader->builder);
}

// As in frontend/dead_ends.h, an item that comes here after all does no harm.
static LLVMValueRef never_reached(spirv_reader *reader)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(reader->function));
    if (result == reader->none)
        return LLVMBuildRetVoid(reader->builder);
    spirv_size(reader, result);
    return LLVMBuildRet(reader->builder, LLVMConstNull(result));
}

static LLVMValueRef first_operand(spirv_reader *reader)
{
    return spirv_operand(reader, 0);
}

const spirv_rule spirv_function_rules[] = {
    {SpvOpFunction, .translate = begin_function},
    {.opcode = SpvOpFunctionParameter},
    {SpvOpFunctionEnd, .translate = end_function},
    {SpvOpFunctionCall, .translate = call},
    {SpvOpLabel, .translate = label},
    {SpvOpPhi, .translate = phi},
    {SpvOpBranch, .translate = branch},
    {SpvOpBranchConditional, .translate = branch_on_condition},
    {SpvOpSwitch, .translate = branch_on_number},
    {SpvOpReturn, .translate = leave},
    {SpvOpReturnValue, .translate = leave},
    {SpvOpUnreachable, .translate = never_reached},
    {SpvOpCopyObject, .translate = first_operand},
    // Hints.
    {SpvOpExpectKHR, .translate = first_operand},
    {.opcode = SpvOpAssumeTrueKHR},
    {.opcode = SpvOpLoopMerge},
    {.opcode = SpvOpLoopControlINTEL},
    {.opcode = SpvOpSelectionMerge},
    {0},
};
