// Entry points: each becomes a stub that calls its function, with the metadata that Clang gives a
// kernel.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"

#include <string.h>

// The lists of metadata that have an entry for each argument.
enum column {
    SPACE,
    ACCESS,
    TYPE,
    BASE_TYPE,
    QUALIFIERS,
    NAME,
    COLUMN_COUNT
};

static const char *const column_names[] = {
    "kernel_arg_addr_space", "kernel_arg_access_qual", "kernel_arg_type",
    "kernel_arg_base_type",  "kernel_arg_type_qual",   "kernel_arg_name",
};

static void attach(spirv_reader *reader, LLVMValueRef kernel, const char *kind,
                   LLVMMetadataRef *entries, size_t count)
{
    LLVMGlobalSetMetadata(kernel, LLVMGetMDKindIDInContext(reader->context, kind, strlen(kind)),
                          LLVMMDNodeInContext2(reader->context, entries, count));
}

static LLVMMetadataRef text(spirv_reader *reader, const char *string)
{
    return LLVMMDStringInContext2(reader->context, string, strlen(string));
}

static LLVMMetadataRef number(spirv_reader *reader, uint32_t value)
{
    return LLVMValueAsMetadata(LLVMConstInt(reader->i32, value, false));
}

// SPIR-V's integers have no sign, and its other types often no name.
static const char *type_name(spirv_reader *reader, uint32_t id, bool outermost)
{
    const spirv_instruction *type = spirv_definition(reader, id);
    const char *given = spirv_entity_of(reader, id)->name;
    switch (type->opcode) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
        return spirv_number_type_name(reader, spirv_type(reader, id), true);
    case SpvOpTypeImage:
        return arena_printf(reader->memory, "%s_t", spirv_image_type_name(reader, type));
    case SpvOpTypeSampler:
        return "sampler_t";
    case SpvOpTypeQueue:
        return "queue_t";
    case SpvOpTypeStruct:
        return arena_printf(reader->memory, "struct %s",
                            !given                              ? "unnamed"
                            : strncmp(given, "struct.", 7) == 0 ? given + 7
                                                                : given);
    case SpvOpTypePointer:
        return arena_printf(reader->memory, "%s*",
                            outermost ? type_name(reader, spirv_word_of(reader, type, 1), false)
                                      : "void");
    default:
        return "void";
    }
}

static const char *access_name(const spirv_instruction *type)
{
    enum {
        ACCESS_OPERAND = 7
    };
    static const char *const names[] = {"read_only", "write_only", "read_write"};
    if (type->opcode != SpvOpTypeImage && type->opcode != SpvOpTypePipe)
        return "none";
    uint32_t operand = type->opcode == SpvOpTypeImage ? ACCESS_OPERAND : 0;
    return names[type->count > operand ? type->operands[operand] % 3 : 0];
}

static const char *qualifiers(spirv_reader *reader, uint32_t id, unsigned space)
{
    bool constant = space == SPACE_CONSTANT ||
                    spirv_parameter_has(reader, id, SpvFunctionParameterAttributeNoWrite);
    return arena_printf(reader->memory, "%s%s%s", constant ? "const " : "",
                        spirv_is_restricted(reader, id) ? "restrict " : "",
                        spirv_decoration_of(reader, id, SpvDecorationVolatile) ? "volatile" : "");
}

static void describe_argument(spirv_reader *reader, uint32_t id, LLVMMetadataRef row[COLUMN_COUNT])
{
    uint32_t type_id = spirv_definition(reader, id)->type;
    const spirv_instruction *type = spirv_definition(reader, type_id);
    bool copied = spirv_parameter_has(reader, id, SpvFunctionParameterAttributeByVal);
    bool is_pointer = type->opcode == SpvOpTypePointer && !copied;
    bool is_pipe = type->opcode == SpvOpTypePipe;
    unsigned space = is_pointer || is_pipe || type->opcode == SpvOpTypeImage
                         ? LLVMGetPointerAddressSpace(spirv_type(reader, type_id))
                         : SPACE_PRIVATE;
    spirv_require(reader,
                  space != SPIRV_GENERIC_SPACE && type->opcode != SpvOpTypeSampledImage &&
                      spirv_scalar(spirv_type(reader, type_id)) != reader->i1,
                  "a kernel cannot have a parameter of this type");
    const char *name = spirv_entity_of(reader, id)->name;
    row[SPACE] = number(reader, space);
    row[ACCESS] = text(reader, access_name(type));
    row[TYPE] = row[BASE_TYPE] =
        text(reader, type_name(reader, copied ? spirv_word_of(reader, type, 1) : type_id, true));
    row[QUALIFIERS] = text(reader, is_pointer ? qualifiers(reader, id, space)
                                   : is_pipe  ? "pipe"
                                              : "");
    row[NAME] = text(reader, name ? name : "");
}

static void describe_arguments(spirv_reader *reader, const spirv_instruction *declaration,
                               LLVMValueRef kernel)
{
    unsigned count = LLVMCountParams(kernel);
    LLVMMetadataRef *columns = ARENA_NEW(reader->memory, LLVMMetadataRef, COLUMN_COUNT * count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef row[COLUMN_COUNT];
        describe_argument(reader, spirv_parameter(reader, declaration, i), row);
        for (unsigned column = 0; column < COLUMN_COUNT; column++)
            columns[column * count + i] = row[column];
    }
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        attach(reader, kernel, column_names[column], &columns[column * count], count);
}

// The mode's operands are numbers, or in OpExecutionModeId the ids of constants.
static void attach_sizes(spirv_reader *reader, LLVMValueRef kernel, const char *kind, size_t count)
{
    LLVMMetadataRef sizes[3];
    for (size_t i = 0; i < count; i++) {
        uint64_t size = spirv_word(reader, 2 + i);
        if (reader->current->opcode == SpvOpExecutionModeId)
            size = spirv_number(reader, size);
        spirv_require(reader, size > 0 && size <= INT32_MAX, "a size is out of range");
        sizes[i] = number(reader, size);
    }
    attach(reader, kernel, kind, sizes, count);
}

static void attach_type_hint(spirv_reader *reader, LLVMValueRef kernel)
{
    LLVMContextRef context = reader->context;
    const LLVMTypeRef scalars[] = {reader->i8,
                                   LLVMInt16TypeInContext(context),
                                   reader->i32,
                                   reader->i64,
                                   LLVMHalfTypeInContext(context),
                                   LLVMFloatTypeInContext(context),
                                   LLVMDoubleTypeInContext(context)};
    uint32_t scalar = spirv_word(reader, 2) & 0xffff, lanes = spirv_word(reader, 2) >> 16;
    spirv_require(reader, scalar < COUNT_OF(scalars), "VecTypeHint names no type");
    LLVMTypeRef type = lanes > 1 ? LLVMVectorType(scalars[scalar], lanes) : scalars[scalar];
    LLVMMetadataRef hint[] = {LLVMValueAsMetadata(LLVMGetPoison(type)), number(reader, true)};
    attach(reader, kernel, "vec_type_hint", hint, COUNT_OF(hint));
}

static void apply_execution_mode(spirv_reader *reader, LLVMValueRef kernel)
{
    switch (spirv_word(reader, 1)) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        attach_sizes(reader, kernel, "reqd_work_group_size", 3);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        attach_sizes(reader, kernel, "work_group_size_hint", 3);
        break;
    case SpvExecutionModeSubgroupSize:
        attach_sizes(reader, kernel, "intel_reqd_sub_group_size", 1);
        break;
    case SpvExecutionModeSubgroupsPerWorkgroup:
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        attach_sizes(reader, kernel, "required_num_sub_groups", 1);
        break;
    case SpvExecutionModeVecTypeHint:
        attach_type_hint(reader, kernel);
        break;
    case SpvExecutionModeContractionOff:
        break;
    default:
        spirv_fail(reader, "execution mode %u is not supported", spirv_word(reader, 1));
    }
}

static void define_stub(spirv_reader *reader, LLVMValueRef kernel, LLVMValueRef function)
{
    unsigned count = LLVMCountParams(kernel);
    LLVMValueRef *arguments = ARENA_NEW(reader->memory, LLVMValueRef, count);
    LLVMGetParams(kernel, arguments);
    LLVMPositionBuilderAtEnd(reader->builder,
                             LLVMAppendBasicBlockInContext(reader->context, kernel, ""));
    if (count) // a block's captures are always behind a generic pointer
        arguments[0] = LLVMBuildPointerCast(reader->builder, arguments[0],
                                            LLVMTypeOf(LLVMGetParam(function, 0)), "");
    LLVMSetInstructionCallConv(LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function),
                                              function, arguments, count, ""),
                               LLVMSPIRFUNCCallConv);
    LLVMBuildRetVoid(reader->builder);
}

LLVMValueRef spirv_block_kernel(spirv_reader *reader, uint32_t id)
{
    spirv_entity *entity = spirv_entity_of(reader, id);
    if (entity->block_kernel)
        return entity->block_kernel;
    LLVMValueRef function = entity->value;
    spirv_require(reader, function && LLVMIsAFunction(function) && LLVMCountParams(function),
                  "Invoke is not a function with a parameter");
    unsigned count = LLVMCountParams(function);
    LLVMTypeRef *types = ARENA_NEW(reader->memory, LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
    for (unsigned i = 0; i < count; i++)
        spirv_require(reader,
                      LLVMGetTypeKind(types[i]) == LLVMPointerTypeKind &&
                          (i == 0 || LLVMGetPointerAddressSpace(types[i]) == SPACE_LOCAL),
                      "Invoke must take a pointer, and then only Workgroup pointers");
    types[0] = LLVMPointerTypeInContext(reader->context, SPIRV_GENERIC_SPACE);

    // Internal, so that a link renames it if need be.
    LLVMValueRef kernel = LLVMAddFunction(reader->module, "__block_kernel",
                                          LLVMFunctionType(reader->none, types, count, false));
    LLVMSetLinkage(kernel, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
    define_stub(reader, kernel, function);
    LLVMPositionBuilderAtEnd(reader->builder, block);
    return entity->block_kernel = kernel;
}

void spirv_add_kernel(spirv_reader *reader, const spirv_instruction *entry_point)
{
    uint32_t id = spirv_word_of(reader, entry_point, 1);
    const char *name = spirv_string_of(reader, entry_point, 2);
    spirv_require(reader, spirv_word_of(reader, entry_point, 0) == SpvExecutionModelKernel,
                  "only the execution model Kernel is supported");
    if (!*name || strncmp(name, "llvm.", strlen("llvm.")) == 0 ||
        LLVMGetNamedFunction(reader->module, name) || LLVMGetNamedGlobal(reader->module, name))
        spirv_fail(reader, "the name '%s' is empty, reserved or already in use", name);

    LLVMValueRef function = spirv_entity_of(reader, id)->value;
    // Khronos's translator lists enqueued functions too. Each gets its kernel where it is enqueued.
    LLVMTypeRef generic = LLVMPointerTypeInContext(reader->context, SPIRV_GENERIC_SPACE);
    if (LLVMCountParams(function) && LLVMTypeOf(LLVMGetParam(function, 0)) == generic)
        return;
    LLVMValueRef kernel = LLVMAddFunction(reader->module, name, LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    if (reader->uniform_groups)
        LLVMAddTargetDependentFunctionAttr(kernel, "uniform-work-group-size", "true");
    spirv_describe_parameters(reader, spirv_definition(reader, id), kernel);
    describe_arguments(reader, spirv_definition(reader, id), kernel);
    define_stub(reader, kernel, function);

    // The modes come right after the entry points.
    for (const spirv_instruction *at = entry_point;
         at->opcode == SpvOpEntryPoint || at->opcode == SpvOpExecutionMode ||
         at->opcode == SpvOpExecutionModeId;
         at++) {
        reader->current = at;
        if (at->opcode != SpvOpEntryPoint && spirv_word(reader, 0) == id)
            apply_execution_mode(reader, kernel);
    }
}
