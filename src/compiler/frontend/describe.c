#include "compiler/frontend/describe.h"

#include "base/numbers.h"
#include "compiler/frontend/blocks.h"
#include "compiler/ir/ir.h"
#include "weft/sub_group.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

static const char *metadata_text(compiler_job *job, LLVMValueRef kernel, const char *kind,
                                 unsigned index)
{
    LLVMValueRef operand = ir_global_metadata(kernel, kind, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return job_copy(job, (byte_span){text, length});
}

static uint32_t metadata_number(LLVMValueRef kernel, const char *kind, unsigned index)
{
    LLVMValueRef operand = ir_global_metadata(kernel, kind, index);
    return operand ? (uint32_t)LLVMConstIntGetZExtValue(operand) : 0;
}

static argument_access read_access(const char *text)
{
    static const char *const names[] = {
        [ACCESS_READ_ONLY] = "read_only",
        [ACCESS_WRITE_ONLY] = "write_only",
        [ACCESS_READ_WRITE] = "read_write",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    return ACCESS_NONE;
}

static uint32_t read_qualifiers(const char *text)
{
    return (strstr(text, "const") ? QUALIFIER_CONST : 0) |
           (strstr(text, "restrict") ? QUALIFIER_RESTRICT : 0) |
           (strstr(text, "volatile") ? QUALIFIER_VOLATILE : 0) |
           (strstr(text, "pipe") ? QUALIFIER_PIPE : 0);
}

// The type of what the host passes: for a struct, the parameter is a pointer to a copy.
static LLVMTypeRef value_type(LLVMValueRef kernel, unsigned index)
{
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(kernel, index + 1, by_value);
    return attribute ? LLVMGetTypeAttributeValue(attribute)
                     : LLVMTypeOf(LLVMGetParam(kernel, index));
}

static void describe_value(LLVMValueRef kernel, unsigned index, kernel_argument *argument)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    LLVMTypeRef type = value_type(kernel, index);
    unsigned align = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef stated = LLVMGetEnumAttributeAtIndex(kernel, index + 1, align);
    argument->kind = ARGUMENT_VALUE;
    argument->size = min_u64(LLVMABISizeOfType(layout, type), UINT32_MAX);
    argument->alignment =
        stated ? LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(layout, type);
}

static kernel_argument describe_argument(compiler_job *job, LLVMValueRef kernel, unsigned index)
{
    kernel_argument argument = {
        .space = metadata_number(kernel, "kernel_arg_addr_space", index),
        .access = read_access(metadata_text(job, kernel, "kernel_arg_access_qual", index)),
        .qualifiers = read_qualifiers(metadata_text(job, kernel, "kernel_arg_type_qual", index)),
        .name = metadata_text(job, kernel, "kernel_arg_name", index),
        .type_name = metadata_text(job, kernel, "kernel_arg_type", index),
        .base_type_name = metadata_text(job, kernel, "kernel_arg_base_type", index),
    };
    if (LLVMGetTypeKind(value_type(kernel, index)) != LLVMPointerTypeKind)
        describe_value(kernel, index, &argument);
    else if (strcmp(argument.base_type_name, "sampler_t") == 0)
        argument.kind = ARGUMENT_SAMPLER;
    else if (blocks_is_block(kernel))
        argument.kind = index == 0 ? ARGUMENT_CAPTURES : ARGUMENT_LOCAL;
    else if (argument.qualifiers & QUALIFIER_PIPE)
        argument.kind = ARGUMENT_PIPE;
    else if (strcmp(argument.base_type_name, "queue_t") == 0)
        argument.kind = ARGUMENT_QUEUE;
    else if (argument.space == SPACE_PRIVATE)
        job_error(job, kernel, "the type of the kernel argument '%s' is not supported",
                  argument.name);
    else if (argument.access != ACCESS_NONE)
        argument.kind = ARGUMENT_IMAGE;
    else
        argument.kind = argument.space == SPACE_LOCAL ? ARGUMENT_LOCAL : ARGUMENT_BUFFER;
    return argument;
}

static void read_size_attribute(LLVMValueRef kernel, const char *name, uint32_t size[3],
                                byte_buffer *attributes)
{
    for (unsigned i = 0; i < 3; i++)
        size[i] = metadata_number(kernel, name, i);
    if (size[0])
        bytes_printf(attributes, " %s(%u,%u,%u)", name, size[0], size[1], size[2]);
}

static const char *scalar_name(LLVMTypeRef type, bool is_signed)
{
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"};
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return "half";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMIntegerTypeKind:
        for (unsigned i = 0; i < COUNT_OF(integers); i++)
            if (LLVMGetIntTypeWidth(type) == 8U << i)
                return integers[i] + is_signed; // without its "u"
        return "int";
    default:
        return "double";
    }
}

static void read_type_hint(LLVMValueRef kernel, byte_buffer *attributes)
{
    LLVMValueRef sample = ir_global_metadata(kernel, "vec_type_hint", 0);
    if (!sample)
        return;
    LLVMTypeRef type = LLVMTypeOf(sample);
    bool is_signed = metadata_number(kernel, "vec_type_hint", 1);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        bytes_printf(attributes, " vec_type_hint(%s%u)",
                     scalar_name(LLVMGetElementType(type), is_signed), LLVMGetVectorSize(type));
    else
        bytes_printf(attributes, " vec_type_hint(%s)", scalar_name(type, is_signed));
}

static void read_sub_group_attributes(compiler_job *job, LLVMValueRef kernel,
                                      kernel_signature *signature, byte_buffer *attributes)
{
    signature->required_sub_group_count = metadata_number(kernel, "required_num_sub_groups", 0);
    uint32_t size = metadata_number(kernel, "intel_reqd_sub_group_size", 0);
    if (!size)
        return;
    if (!signature_allows_sub_group_size(size))
        job_error(job, kernel,
                  "'%s' requires a sub-group size of %u, which is not a power of two from %d to %d",
                  signature->name, size, WEFT_LEAST_SUB_GROUP_SIZE, WEFT_MOST_SUB_GROUP_SIZE);
    signature->sub_group_size = size;
    signature->flags |= KERNEL_REQUIRES_SUB_GROUP_SIZE;
    bytes_printf(attributes, " intel_reqd_sub_group_size(%u)", size);
}

static void describe_attributes(compiler_job *job, LLVMValueRef kernel, kernel_signature *signature)
{
    byte_buffer text = {0};
    read_size_attribute(kernel, "reqd_work_group_size", signature->required_local_size, &text);
    read_size_attribute(kernel, "work_group_size_hint", signature->local_size_hint, &text);
    read_type_hint(kernel, &text);
    read_sub_group_attributes(job, kernel, signature, &text);
    signature->attributes = job_copy(job, bytes_span(&text)) + (text.size > 0); // past a space
    bytes_free(&text);

    static const char uniform[] = "uniform-work-group-size";
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, uniform, strlen(uniform));
    unsigned length;
    if (attribute && LLVMGetStringAttributeValue(attribute, &length)[0] == 't')
        signature->flags |= KERNEL_UNIFORM_GROUPS;
}

kernel_signature describe_kernel(compiler_job *job, LLVMValueRef kernel)
{
    byte_span name;
    name.data = LLVMGetValueName2(kernel, &name.size);
    kernel_signature signature = {.name = job_copy(job, name),
                                  .argument_count = LLVMCountParams(kernel)};
    signature.arguments = ARENA_NEW(&job->memory, kernel_argument, signature.argument_count);
    for (unsigned i = 0; i < signature.argument_count; i++)
        signature.arguments[i] = describe_argument(job, kernel, i);
    describe_attributes(job, kernel, &signature);
    if (!signature_lay_out(&signature))
        job_error(job, kernel, "the arguments of '%s' take more than the limit of %d bytes",
                  signature.name, SIGNATURE_MAX_BLOCK_BYTES);
    return signature;
}
