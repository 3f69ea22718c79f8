// Setting a kernel's arguments.
#include "runtime/api/image.h"
#include "runtime/api/kernel.h"
#include "runtime/core/memory_records.h"
#include "runtime/core/sampler.h"
#include "runtime/queue/queue.h"

#include <string.h>

// One call of clSetKernelArg.
typedef struct setting {
    api_call *call;
    cl_kernel kernel;
    cl_uint index;
    const kernel_argument *argument;
    size_t size;
    const void *value;
} setting;

// As REQUIRE, with a message that starts by naming the argument.
#define REQUIRE_OF(given, condition, error, format, ...)                                          \
    REQUIRE((given)->call, condition, error, "argument %u of %s (%s %s) " format, (given)->index, \
            (given)->kernel->signature->name, (given)->argument->type_name,                       \
            (given)->argument->name, ##__VA_ARGS__)

static bool check_size(const setting *given, size_t expected)
{
    return REQUIRE_OF(given, given->size == expected, CL_INVALID_ARG_SIZE,
                      "takes %zu bytes, but arg_size is %zu", expected, given->size);
}

// The handle that `arg_value` points to, or NULL. When arguments are mixed up it is any eight
// bytes, so it must be found among the live objects before it is followed.
static void *given_handle(const setting *given)
{
    void *handle = NULL;
    if (given->value)
        memcpy(&handle, given->value, sizeof handle);
    return handle;
}

static bool check_memory(const setting *given, cl_mem memory)
{
    return REQUIRE_OF(given, memory_record_exists(memory), CL_INVALID_MEM_OBJECT,
                      "takes a memory object, and %p is none", (void *)memory) &&
           check_object_in_context(given->call, memory, OBJECT_MEMORY, "*arg_value");
}

static bool set_value(const setting *given)
{
    if (!REQUIRE_OF(given, given->value, CL_INVALID_ARG_VALUE, "needs a value") ||
        !check_size(given, given->argument->size))
        return false;
    kernel_set_bytes(given->kernel, given->index, given->value, given->size);
    return true;
}

static bool set_buffer(const setting *given)
{
    if (!check_size(given, sizeof(cl_mem)))
        return false;
    cl_mem buffer = given_handle(given);
    weft_buffer_argument record = {0};
    if (buffer) {
        if (!check_memory(given, buffer) ||
            !REQUIRE_OF(given, buffer->type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT,
                        "takes a buffer, not an image or a pipe"))
            return false;
        record = (weft_buffer_argument){buffer->data, buffer->size};
    }
    kernel_set_memory(given->kernel, given->index, buffer, &record, sizeof record);
    return true;
}

static bool set_local(const setting *given)
{
    if (!REQUIRE_OF(given, !given->value, CL_INVALID_ARG_VALUE,
                    "is in local memory, so arg_value must be NULL"))
        return false;
    kernel_set_local(given->kernel, given->index, given->size);
    return true;
}

static bool set_image(const setting *given)
{
    if (!check_size(given, sizeof(cl_mem)))
        return false;
    cl_mem image = given_handle(given);
    argument_access access = given->argument->access;
    if (!check_memory(given, image) ||
        !REQUIRE_OF(given, image->image && image_has_type(image, given->argument->base_type_name),
                    CL_INVALID_MEM_OBJECT, "takes another type of memory object") ||
        !REQUIRE_OF(given, access != ACCESS_READ_ONLY || !(image->flags & CL_MEM_WRITE_ONLY),
                    CL_INVALID_ARG_VALUE, "is read, but the image is CL_MEM_WRITE_ONLY") ||
        !REQUIRE_OF(given, access != ACCESS_WRITE_ONLY || !(image->flags & CL_MEM_READ_ONLY),
                    CL_INVALID_ARG_VALUE, "is written, but the image is CL_MEM_READ_ONLY"))
        return false;
    weft_image record;
    image_describe(image, &record);
    kernel_set_memory(given->kernel, given->index, image, &record, sizeof record);
    return true;
}

static bool set_sampler(const setting *given)
{
    if (!check_size(given, sizeof(cl_sampler)))
        return false;
    cl_sampler sampler = given_handle(given);
    if (!REQUIRE_OF(given, sampler_exists(sampler), CL_INVALID_SAMPLER,
                    "takes a sampler, and %p is none", (void *)sampler) ||
        !check_object_in_context(given->call, sampler, OBJECT_SAMPLER, "*arg_value"))
        return false;
    uint64_t bits = sampler_bits(sampler);
    kernel_set_bytes(given->kernel, given->index, &bits, sizeof bits);
    return true;
}

static bool set_pipe(const setting *given)
{
    if (!check_size(given, sizeof(cl_mem)))
        return false;
    cl_mem pipe = given_handle(given);
    if (!check_memory(given, pipe) ||
        !REQUIRE_OF(given, pipe->type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "takes a pipe"))
        return false;
    kernel_set_memory(given->kernel, given->index, pipe, &pipe->data, sizeof pipe->data);
    return true;
}

static bool set_queue(const setting *given)
{
    if (!check_size(given, sizeof(cl_command_queue)))
        return false;
    cl_command_queue queue = given_handle(given);
    if (!REQUIRE_OF(given,
                    queue_is_in_context(given->call->context, queue) &&
                        queue->flags & CL_QUEUE_ON_DEVICE,
                    CL_INVALID_DEVICE_QUEUE, "takes a queue on a device of its context"))
        return false;
    kernel_set_bytes(given->kernel, given->index, &queue, sizeof queue);
    return true;
}

static bool (*const setters[ARGUMENT_KIND_COUNT])(const setting *given) = {
    [ARGUMENT_VALUE] = set_value, [ARGUMENT_BUFFER] = set_buffer,   [ARGUMENT_LOCAL] = set_local,
    [ARGUMENT_IMAGE] = set_image, [ARGUMENT_SAMPLER] = set_sampler, [ARGUMENT_PIPE] = set_pipe,
    [ARGUMENT_QUEUE] = set_queue,
};

bool check_argument_index(api_call *call, cl_kernel kernel, cl_uint index)
{
    const kernel_signature *signature = kernel->signature;
    return REQUIRE(call, index < signature->argument_count, CL_INVALID_ARG_INDEX,
                   "arg_index is %u, but kernel %s has %u arguments", index, signature->name,
                   signature->argument_count);
}

bool set_kernel_argument(api_call *call, cl_kernel kernel, cl_uint index, size_t size,
                         const void *value)
{
    if (!check_argument_index(call, kernel, index))
        return false;
    setting given = {call, kernel, index, &kernel->signature->arguments[index], size, value};
    return setters[given.argument->kind](&given);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    api_call call = API_CALL;
    if (check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        set_kernel_argument(&call, kernel, arg_index, arg_size, arg_value);
    return call.error;
}
