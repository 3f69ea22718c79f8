// The head of a module: what it requires, its names and its decorations.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"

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

void spirv_require_capability(spirv_reader *reader, uint32_t capability)
{
    if (!spirv_declares(reader, capability))
        spirv_fail(reader, "the module does not declare capability %u", capability);
}

static void require_opcode(spirv_reader *reader, uint32_t id, SpvOp opcode)
{
    if (spirv_definition(reader, id)->opcode != opcode)
        spirv_fail(reader, "%%%u is not an Op%s", id, spirv_opcode_name(opcode));
}

void spirv_check_alias_scopes(spirv_reader *reader, uint32_t id)
{
    require_opcode(reader, id, SpvOpAliasScopeListDeclINTEL);
}

// Alias scopes are checked and then dropped. They hold only within one work-item, and the
// vectoriser needs facts that hold between items, which lower/alias.h finds for itself.
static LLVMValueRef declare_aliases(spirv_reader *reader)
{
    const spirv_instruction *at = reader->current;
    spirv_require_capability(reader, SPIRV_CAPABILITY_ALIAS_SCOPES);
    if (at->opcode == SpvOpAliasScopeDeclINTEL)
        require_opcode(reader, spirv_word(reader, 0), SpvOpAliasDomainDeclINTEL);
    for (uint32_t i = 0; at->opcode == SpvOpAliasScopeListDeclINTEL && i < at->count; i++)
        require_opcode(reader, at->operands[i], SpvOpAliasScopeDeclINTEL);
    return NULL;
}

typedef enum decoration_form {
    SCOPE_LIST,
    ACCESS_AND_NAME, // of a variable
    ONE_NUMBER,      // likewise; hints for FPGAs
    TWO_NUMBERS,     // hints for a GPU's caches
} decoration_form;

static const struct newer_decoration {
    uint32_t kind, capability;
    decoration_form form;
} newer_decorations[] = {
    {SpvDecorationAliasScopeINTEL, SPIRV_CAPABILITY_ALIAS_SCOPES, SCOPE_LIST},
    {SpvDecorationNoAliasINTEL, SPIRV_CAPABILITY_ALIAS_SCOPES, SCOPE_LIST},
    {SPIRV_DECORATION_FIRST_HOST_ACCESS, SPIRV_CAPABILITY_VARIABLE_DECORATIONS, ACCESS_AND_NAME},
    {SPIRV_DECORATION_INIT_MODE, SPIRV_CAPABILITY_VARIABLE_DECORATIONS, ONE_NUMBER},
    {SPIRV_DECORATION_IN_REGISTER, SPIRV_CAPABILITY_VARIABLE_DECORATIONS, ONE_NUMBER},
    {SPIRV_DECORATION_HOST_ACCESS, SPIRV_CAPABILITY_HOST_ACCESS, ACCESS_AND_NAME},
    {SPIRV_DECORATION_LOAD_CACHE, SPIRV_CAPABILITY_CACHE_CONTROLS, TWO_NUMBERS},
    {SPIRV_DECORATION_STORE_CACHE, SPIRV_CAPABILITY_CACHE_CONTROLS, TWO_NUMBERS},
};

static const struct newer_decoration *find_newer(uint32_t kind)
{
    for (size_t i = 0; i < COUNT_OF(newer_decorations); i++)
        if (newer_decorations[i].kind == kind)
            return &newer_decorations[i];
    return NULL;
}

bool spirv_checks_decoration(uint32_t kind)
{
    return find_newer(kind);
}

static LLVMValueRef check_decoration(spirv_reader *reader)
{
    enum {
        READ_AND_WRITE = 3
    };
    const struct newer_decoration *row = find_newer(spirv_word(reader, 1));
    if (!row)
        return NULL;
    spirv_require_capability(reader, row->capability);
    const spirv_instruction *target = spirv_definition(reader, spirv_word(reader, 0));
    if (row->form == ACCESS_AND_NAME || row->form == ONE_NUMBER)
        spirv_require(reader,
                      target->opcode == SpvOpVariable &&
                          spirv_word_of(reader, target, 0) != SpvStorageClassFunction,
                      "the target is not a variable of the module");
    if (row->form == ACCESS_AND_NAME)
        spirv_require(reader,
                      spirv_word(reader, 2) <= READ_AND_WRITE &&
                          *spirv_string_of(reader, reader->current, 3),
                      "the access is unknown, or the name is empty");
    else
        spirv_require(reader, reader->current->count == (row->form == TWO_NUMBERS ? 4 : 3),
                      "the decoration has the wrong number of operands");
    if (row->form == SCOPE_LIST)
        spirv_check_alias_scopes(reader, spirv_word(reader, 2));
    return NULL;
}

static LLVMValueRef decorate(spirv_reader *reader)
{
    check_decoration(reader);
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
    {SpvOpDecorateId, .translate = check_decoration},
    {SpvOpAliasDomainDeclINTEL, .translate = declare_aliases},
    {SpvOpAliasScopeDeclINTEL, .translate = declare_aliases},
    {SpvOpAliasScopeListDeclINTEL, .translate = declare_aliases},
    // These are read when the kernels are made.
    {.opcode = SpvOpEntryPoint},
    {.opcode = SpvOpExecutionModeId},
    {.opcode = SpvOpString}, // read where it is used
    // These are hints, or are for debuggers.
    {.opcode = SpvOpDecorationGroup},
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
