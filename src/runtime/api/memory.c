// Entry points and checks for memory objects of every kind.
#include "runtime/api/memory.h"

#include "base/settings.h"
#include "runtime/api/info.h"
#include "runtime/api/properties.h"
#include "runtime/queue/order.h"

static bool at_most_one(cl_bitfield bits)
{
    return (bits & (bits - 1)) == 0;
}

bool check_memory_flags(api_call *call, cl_mem_flags flags)
{
    cl_mem_flags known = MEMORY_KERNEL_ACCESS | MEMORY_HOST_ACCESS | MEMORY_HOST_POINTER;
    return REQUIRE(call, !(flags & ~known), CL_INVALID_VALUE, "flags 0x%lx has unknown bits",
                   flags) &&
           REQUIRE(call, at_most_one(flags & MEMORY_KERNEL_ACCESS), CL_INVALID_VALUE,
                   "flags names more than one kind of access for kernels") &&
           REQUIRE(call, at_most_one(flags & MEMORY_HOST_ACCESS), CL_INVALID_VALUE,
                   "flags names more than one kind of access for the host") &&
           REQUIRE(call, !(flags & CL_MEM_USE_HOST_PTR) || at_most_one(flags & MEMORY_HOST_POINTER),
                   CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes allocating and copying");
}

bool check_allocation_size(api_call *call, size_t size)
{
    return REQUIRE(call, size > 0 && size <= device_max_allocation(), CL_INVALID_BUFFER_SIZE,
                   "size is %zu, not from 1 to %lu", size, device_max_allocation());
}

bool check_host_pointer(api_call *call, cl_mem_flags flags, const void *host_ptr)
{
    bool needed = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    return REQUIRE(call, needed == (host_ptr != NULL), CL_INVALID_HOST_PTR,
                   "host_ptr must be given exactly if flags says to use or copy it");
}

bool check_view_flags(api_call *call, cl_mem parent, cl_mem_flags flags)
{
    cl_mem_flags kernel = flags & MEMORY_KERNEL_ACCESS, host = flags & MEMORY_HOST_ACCESS;
    cl_mem_flags parent_kernel = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_flags parent_host = parent->flags & MEMORY_HOST_ACCESS;
    return check_memory_flags(call, flags) &&
           REQUIRE(call, !(flags & MEMORY_HOST_POINTER), CL_INVALID_VALUE,
                   "flags names a host pointer, which is inherited from the parent") &&
           REQUIRE(call, at_most_one(kernel | parent_kernel), CL_INVALID_VALUE,
                   "flags allows kernels more than the parent does") &&
           REQUIRE(call, host == CL_MEM_HOST_NO_ACCESS || at_most_one(host | parent_host),
                   CL_INVALID_VALUE, "flags allows the host more than the parent does");
}

bool check_memory_properties(api_call *call, const cl_mem_properties *properties)
{
    size_t length;
    return properties_read(call, properties, NULL, 0, CL_INVALID_PROPERTY, &length);
}

void memory_keep_properties(cl_mem memory, const cl_mem_properties *properties)
{
    if (!properties)
        return;
    size_t length = 0;
    for (; properties[length]; length += 2) {
        memory->properties[length] = properties[length];
        memory->properties[length + 1] = properties[length + 1];
    }
    memory->property_length = length + 1;
}

bool check_buffer(api_call *call, cl_mem buffer, const char *argument)
{
    return check_object_in_context(call, buffer, OBJECT_MEMORY, argument) &&
           REQUIRE(call, buffer->type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT,
                   "%s is not a buffer", argument);
}

bool check_buffer_range(api_call *call, cl_mem buffer, size_t offset, size_t size)
{
    return REQUIRE(call, offset <= buffer->size && size <= buffer->size - offset, CL_INVALID_VALUE,
                   "%zu bytes at offset %zu are outside the buffer of %zu", size, offset,
                   buffer->size);
}

bool check_host_may_read(api_call *call, cl_mem memory)
{
    return REQUIRE(call, !(memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)),
                   CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
}

bool check_host_may_write(api_call *call, cl_mem memory)
{
    return REQUIRE(call, !(memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)),
                   CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
}

bool check_map_flags(api_call *call, cl_mem memory, cl_map_flags flags)
{
    bool valid = flags == CL_MAP_WRITE_INVALIDATE_REGION ||
                 !(flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE));
    return REQUIRE(call, valid, CL_INVALID_VALUE, "map_flags 0x%lx is not valid", flags) &&
           (!memory || !(flags & CL_MAP_READ) || check_host_may_read(call, memory)) &&
           (!memory || !(flags & ~CL_MAP_READ) || check_host_may_write(call, memory));
}

typedef struct mapping_change {
    cl_mem memory;
    bool writes;
    int change;
} mapping_change;

// Even if the command is cancelled, since the application cannot make the same call again.
static void apply_mapping_change(command *self)
{
    const mapping_change *work = self->payload;
    memory_count_mapping(work->memory, work->writes, work->change);
}

// Nothing is copied, so only the checker needs to know when a mapping starts and ends.
static command *create_mapping_command(const command_request *request, cl_mem memory)
{
    static const command_kind kind = {.dispose = apply_mapping_change};
    if (!settings_get()->check)
        return command_create_empty(request, &memory->header);
    command *self = command_create(request, &kind, sizeof(mapping_change), 1);
    if (self) {
        *(mapping_change *)self->payload = (mapping_change){.memory = memory};
        command_hold(self, &memory->header);
        self->tiny = true;
    }
    return self;
}

static void set_mapping_change(command *self, memory_mapping mapping, int change)
{
    mapping_change *work = self ? self->payload : NULL;
    if (work)
        *work = (mapping_change){work->memory, mapping.writes, change};
}

void *enqueue_map(api_call *call, const command_request *request, transfer_place place,
                  const size_t region[3], cl_map_flags flags)
{
    cl_mem memory = place.memory;
    void *pointer = place.start;
    memory_mapping mapping = {pointer, flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)};
    if (!memory_add_mapping(memory, mapping)) {
        api_out_of_memory(call);
        return NULL;
    }
    command *work = create_mapping_command(request, memory);
    bool is_counted = work && work->payload;
    set_mapping_change(work, mapping, 1);
    order_note_map(work, &place, region, flags);
    if (enqueue_submit(call, request, work) == CL_SUCCESS)
        return pointer;
    memory_count_mapping(memory, mapping.writes, -is_counted);
    memory_remove_mapping(memory, &mapping);
    return NULL;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) ||
        !check_object_in_context(&call, memobj, OBJECT_MEMORY, "memobj"))
        return call.error;
    command *work = create_mapping_command(&request, memobj);
    memory_mapping mapping = {.pointer = mapped_ptr};
    if (work && !memory_remove_mapping(memobj, &mapping)) {
        command_discard(work);
        return api_fail(&call, CL_INVALID_VALUE, "mapped_ptr is not a mapping of memobj");
    }
    set_mapping_change(work, mapping, -1);
    return enqueue_submit(&call, &request, work);
}

bool check_migration_flags(api_call *call, cl_mem_migration_flags flags)
{
    cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    return REQUIRE(call, !(flags & ~known), CL_INVALID_VALUE, "flags 0x%lx has unknown bits",
                   flags);
}

// The objects are already where every device wants them.
cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem *mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_MIGRATE_MEM_OBJECTS,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               false};
    if (!check_request(&call, &request) || !check_migration_flags(&call, flags) ||
        !REQUIRE(&call, num_mem_objects > 0 && mem_objects, CL_INVALID_VALUE,
                 "mem_objects is empty"))
        return call.error;
    for (cl_uint i = 0; i < num_mem_objects; i++)
        if (!check_object_in_context(&call, mem_objects[i], OBJECT_MEMORY,
                                     "an entry of mem_objects"))
            return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}

cl_int clRetainMemObject(cl_mem memobj)
{
    return api_retain(__func__, memobj, OBJECT_MEMORY);
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    return api_release(__func__, memobj, OBJECT_MEMORY);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj,
                                        void(CL_CALLBACK *pfn_notify)(cl_mem, void *),
                                        void *user_data)
{
    api_call call = API_CALL;
    if (!check_object(&call, memobj, OBJECT_MEMORY, "memobj"))
        return call.error;
    return api_add_destructor(&call, &memobj->destructors, (destructor_function)pfn_notify,
                              user_data);
}

static bool uses_shared_memory(cl_mem memory)
{
    return memory->flags & CL_MEM_USE_HOST_PTR &&
           shared_find(&memory->header.context->shared, memory->data).start;
}

static cl_int info_device_addresses(const info_reply *reply, cl_mem memory)
{
    if (!memory_has_device_address(memory))
        return api_fail(reply->call, CL_INVALID_OPERATION,
                        "memobj was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    cl_uint count = memory->header.context->device_count;
    cl_int error = info_reserve(reply, count * sizeof(cl_mem_device_address_ext));
    for (cl_uint i = 0; error == CL_SUCCESS && reply->value && i < count; i++)
        ((cl_mem_device_address_ext *)reply->value)[i] = (uintptr_t)memory->data;
    return error;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, memobj, OBJECT_MEMORY, "memobj"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MEM_TYPE:
        return info_uint(&reply, memobj->type);
    case CL_MEM_FLAGS:
        return info_ulong(&reply, memobj->flags);
    case CL_MEM_SIZE:
        return info_size(&reply, memobj->size);
    case CL_MEM_HOST_PTR:
        return info_pointer(&reply, memobj->flags & CL_MEM_USE_HOST_PTR ? memobj->data : NULL);
    case CL_MEM_MAP_COUNT:
        return info_uint(&reply, memory_mapping_count(memobj));
    case CL_MEM_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&memobj->header));
    case CL_MEM_CONTEXT:
        return info_pointer(&reply, memobj->header.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return info_pointer(&reply, memobj->parent);
    case CL_MEM_OFFSET:
        return info_size(&reply, memobj->offset);
    case CL_MEM_USES_SVM_POINTER:
        return info_uint(&reply, uses_shared_memory(memobj));
    case CL_MEM_DEVICE_ADDRESS_EXT:
        return info_device_addresses(&reply, memobj);
    case CL_MEM_PROPERTIES:
        return info_bytes(&reply, memobj->properties,
                          memobj->property_length * sizeof(cl_mem_properties));
    default:
        return info_unknown(&reply, param_name);
    }
}
