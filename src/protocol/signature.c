#include "protocol/signature.h"

#include "base/numbers.h"
#include "protocol/record.h"
#include "weft/image.h"
#include "weft/launch.h"
#include "weft/sub_group.h"

#include <stdalign.h>
#include <stdlib.h>

// The tags are stored in program binaries: append only.
enum kernel_tag {
    KERNEL_NAME = 1,
    KERNEL_ATTRIBUTES,
    KERNEL_ARGUMENT, // one list for each
    KERNEL_REQUIRED_LOCAL_SIZE,
    KERNEL_LOCAL_SIZE_HINT,
    KERNEL_FLAGS,
    KERNEL_LOCAL_BYTES,
    KERNEL_PRIVATE_BYTES,
    KERNEL_SUB_GROUP_SIZE,
    KERNEL_REQUIRED_SUB_GROUP_COUNT,
};

enum argument_tag {
    FIELD_KIND = 1,
    FIELD_SIZE,
    FIELD_ALIGNMENT,
    FIELD_SPACE,
    FIELD_ACCESS,
    FIELD_QUALIFIERS,
    FIELD_NAME,
    FIELD_TYPE_NAME,
    FIELD_BASE_TYPE_NAME,
};

typedef struct slot {
    uint32_t size, alignment;
} slot;

static slot slot_of(const kernel_argument *argument)
{
    static const slot slots[ARGUMENT_KIND_COUNT] = {
        [ARGUMENT_BUFFER] = {sizeof(weft_buffer_argument), alignof(weft_buffer_argument)},
        [ARGUMENT_LOCAL] = {sizeof(weft_local_argument), alignof(weft_local_argument)},
        [ARGUMENT_IMAGE] = {sizeof(weft_image), alignof(weft_image)},
        [ARGUMENT_SAMPLER] = {sizeof(uint64_t), alignof(uint64_t)},
        [ARGUMENT_PIPE] = {sizeof(void *), alignof(void *)},
        [ARGUMENT_QUEUE] = {sizeof(void *), alignof(void *)},
        [ARGUMENT_CAPTURES] = {sizeof(void *), alignof(void *)},
    };
    if (argument->kind != ARGUMENT_VALUE)
        return slots[argument->kind];
    // A variant names whole words, so no two arguments share one.
    return (slot){argument->size, max_u64(argument->alignment, sizeof(uint32_t))};
}

bool signature_allows_sub_group_size(uint64_t size)
{
    return is_power_of_two(size) && size >= WEFT_LEAST_SUB_GROUP_SIZE &&
           size <= WEFT_MOST_SUB_GROUP_SIZE;
}

bool signature_lay_out(kernel_signature *signature)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        slot place = slot_of(&signature->arguments[i]);
        end = round_up(end, place.alignment);
        signature->arguments[i].offset = (uint32_t)end;
        end += place.size;
        if (end > SIGNATURE_MAX_BLOCK_BYTES)
            return false;
    }
    signature->block_bytes = round_up(end, WEFT_ALIGNMENT);
    return true;
}

static void write_argument(byte_buffer *output, const kernel_argument *argument)
{
    size_t begun = record_begin(output, KERNEL_ARGUMENT);
    record_put_number(output, FIELD_KIND, argument->kind);
    record_put_number(output, FIELD_SIZE, argument->size);
    record_put_number(output, FIELD_ALIGNMENT, argument->alignment);
    record_put_number(output, FIELD_SPACE, argument->space);
    record_put_number(output, FIELD_ACCESS, argument->access);
    record_put_number(output, FIELD_QUALIFIERS, argument->qualifiers);
    record_put_string(output, FIELD_NAME, argument->name);
    record_put_string(output, FIELD_TYPE_NAME, argument->type_name);
    record_put_string(output, FIELD_BASE_TYPE_NAME, argument->base_type_name);
    record_end(output, begun);
}

void signature_write(byte_buffer *output, const kernel_signature *signature)
{
    record_put_string(output, KERNEL_NAME, signature->name);
    record_put_string(output, KERNEL_ATTRIBUTES, signature->attributes);
    record_put(output, KERNEL_REQUIRED_LOCAL_SIZE, SPAN_OF_OBJECT(signature->required_local_size));
    record_put(output, KERNEL_LOCAL_SIZE_HINT, SPAN_OF_OBJECT(signature->local_size_hint));
    record_put_number(output, KERNEL_FLAGS, signature->flags);
    record_put_number(output, KERNEL_LOCAL_BYTES, signature->local_bytes);
    record_put_number(output, KERNEL_PRIVATE_BYTES, signature->private_bytes);
    record_put_number(output, KERNEL_SUB_GROUP_SIZE, signature->sub_group_size);
    record_put_number(output, KERNEL_REQUIRED_SUB_GROUP_COUNT, signature->required_sub_group_count);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        write_argument(output, &signature->arguments[i]);
}

static bool read_argument(byte_span input, kernel_argument *argument)
{
    *argument = (kernel_argument){
        .kind = min_u64(record_get_number(input, FIELD_KIND), ARGUMENT_KIND_COUNT),
        .size = min_u64(record_get_number(input, FIELD_SIZE), UINT32_MAX),
        .alignment = min_u64(record_get_number(input, FIELD_ALIGNMENT), UINT32_MAX),
        .space = min_u64(record_get_number(input, FIELD_SPACE), SPACE_COUNT),
        .access = min_u64(record_get_number(input, FIELD_ACCESS), ACCESS_COUNT),
        .qualifiers = (uint32_t)record_get_number(input, FIELD_QUALIFIERS),
        .name = record_get_string(input, FIELD_NAME),
        .type_name = record_get_string(input, FIELD_TYPE_NAME),
        .base_type_name = record_get_string(input, FIELD_BASE_TYPE_NAME),
    };
    return record_list_is_readable(input) && argument->kind < ARGUMENT_KIND_COUNT &&
           argument->space < SPACE_COUNT && argument->access < ACCESS_COUNT &&
           (argument->kind != ARGUMENT_VALUE || is_power_of_two(argument->alignment));
}

static bool is_whole_or_absent(const uint32_t size[3])
{
    return !size[0] == !size[1] && !size[0] == !size[2];
}

build_status signature_read(byte_span input, kernel_signature *signature)
{
    *signature = (kernel_signature){
        .name = record_get_string(input, KERNEL_NAME),
        .attributes = record_get_string(input, KERNEL_ATTRIBUTES),
        .argument_count = record_count(input, KERNEL_ARGUMENT),
        .flags = (uint32_t)record_get_number(input, KERNEL_FLAGS),
        .local_bytes = record_get_number(input, KERNEL_LOCAL_BYTES),
        .private_bytes = record_get_number(input, KERNEL_PRIVATE_BYTES),
        .sub_group_size = (uint32_t)record_get_number(input, KERNEL_SUB_GROUP_SIZE),
        .required_sub_group_count =
            (uint32_t)record_get_number(input, KERNEL_REQUIRED_SUB_GROUP_COUNT),
    };
    record_get_object(input, KERNEL_REQUIRED_LOCAL_SIZE, signature->required_local_size,
                      sizeof signature->required_local_size);
    record_get_object(input, KERNEL_LOCAL_SIZE_HINT, signature->local_size_hint,
                      sizeof signature->local_size_hint);
    if (!record_list_is_readable(input) || !signature->name[0] ||
        (signature->sub_group_size &&
         !signature_allows_sub_group_size(signature->sub_group_size)) ||
        (signature->required_sub_group_count && !signature->sub_group_size) ||
        !is_whole_or_absent(signature->required_local_size))
        return BUILD_BAD_BINARY;

    signature->arguments = calloc(signature->argument_count + 1, sizeof(kernel_argument));
    if (!signature->arguments)
        return BUILD_NO_MEMORY;
    kernel_argument *argument = signature->arguments;
    for (byte_span fields; record_next(&input, KERNEL_ARGUMENT, &fields); argument++)
        if (!read_argument(fields, argument))
            return BUILD_BAD_BINARY;
    return signature_lay_out(signature) ? BUILD_OK : BUILD_BAD_BINARY;
}

void signature_free(kernel_signature *signature)
{
    free(signature->arguments);
}
