// The head of a module: what it requires, its names and its decorations.
#include "compiler/frontend/spirv/reader.h"
#include "protocol/spirv_support.h"

static LLVMValueRef check_capability(spirv_reader *reader)
{
    uint32_t capability = spirv_word(reader, 0);
    if (!spirv_supports_capability(capability))
        spirv_fail(reader, "the capability %s is not supported",
                   spirv_capability_name(reader, capability));
    return NULL;
}

static LLVMValueRef check_extension(spirv_reader *reader)
{
    const char *name = spirv_string_of(reader, reader->current, 0);
    if (!spirv_supports_extension(name))
        spirv_fail(reader, "the extension %s is not supported", name);
    return NULL;
}

static LLVMValueRef check_memory_model(spirv_reader *reader)
{
    spirv_require(reader,
                  spirv_word(reader, 0) == SpvAddressingModelPhysical64 &&
                      spirv_word(reader, 1) == SpvMemoryModelOpenCL,
                  "only the models Physical64 and OpenCL are supported");
    return NULL;
}

// Kernels may share functions, so one that forbids contraction forbids it for all.
static LLVMValueRef note_execution_mode(spirv_reader *reader)
{
    if (spirv_word(reader, 1) == SpvExecutionModeContractionOff)
        reader->may_contract = false;
    return NULL;
}

static LLVMValueRef add_name(spirv_reader *reader)
{
    spirv_entity_of(reader, spirv_word(reader, 0))->name =
        spirv_string_of(reader, reader->current, 1);
    return NULL;
}

static LLVMValueRef decorate(spirv_reader *reader)
{
    const spirv_instruction *at = reader->current;
    spirv_entity *target = spirv_entity_of(reader, spirv_word(reader, 0));
    VECTOR_PUSH(reader->memory, &target->decorations,
                (spirv_decoration){spirv_word(reader, 1),
                                   {.operands = at->operands + 2, .count = at->count - 2}});
    return NULL;
}

static LLVMValueRef decorate_from_group(spirv_reader *reader)
{
    spirv_entity group = *spirv_entity_of(reader, spirv_word(reader, 0));
    for (uint32_t i = 1; i < reader->current->count; i++) {
        spirv_entity *target = spirv_entity_of(reader, spirv_word(reader, i));
        VECTOR_EACH (decoration, &group.decorations)
            VECTOR_PUSH(reader->memory, &target->decorations, *decoration);
    }
    return NULL;
}

const spirv_rule spirv_annotation_rules[] = {
    {SpvOpCapability, .translate = check_capability},
    {SpvOpExtension, .translate = check_extension},
    {SpvOpMemoryModel, .translate = check_memory_model},
    {SpvOpExecutionMode, .translate = note_execution_mode},
    {SpvOpName, .translate = add_name},
    {SpvOpDecorate, .translate = decorate},
    {SpvOpGroupDecorate, .translate = decorate_from_group},
    // These are read when the kernels are made.
    {.opcode = SpvOpEntryPoint},
    {.opcode = SpvOpExecutionModeId},
    {.opcode = SpvOpString}, // read where it is used
    // These are hints, or are for debuggers.
    {.opcode = SpvOpDecorationGroup},
    {.opcode = SpvOpDecorateId},
    {.opcode = SpvOpDecorateString},
    {.opcode = SpvOpMemberDecorate},
    {.opcode = SpvOpMemberDecorateString},
    {.opcode = SpvOpGroupMemberDecorate},
    {.opcode = SpvOpMemberName},
    {.opcode = SpvOpSource},
    {.opcode = SpvOpSourceContinued},
    {.opcode = SpvOpSourceExtension},
    {.opcode = SpvOpModuleProcessed},
    {0},
};
