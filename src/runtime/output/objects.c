#include "runtime/output/objects.h"

#include "weft/image.h"

#include <stdlib.h>
#include <string.h>

// The low word of weft_object.limits has the kinds of fault that a read is, and the high word those
// that a write is.
#define ON_READ(kind) (UINT64_C(1) << (kind))
#define ON_WRITE(kind) (ON_READ(kind) << 32)
#define ON_ANY(kind) (ON_READ(kind) | ON_WRITE(kind))

static const weft_object null_pointer = {.name = "a pointer"};
// Kernels may use all of the host's memory, of which the driver knows nothing.
static const weft_object system_memory = {
    "the host's memory", WEFT_UNBOUNDED,
    .reach = {WEFT_UNBOUNDED, WEFT_UNBOUNDED, WEFT_UNBOUNDED, WEFT_UNBOUNDED}};

finding_kinds objects_forbid(const weft_object *record, unsigned use)
{
    return (use & WEFT_READS ? (finding_kinds)record->limits : 0) |
           (use & WEFT_WRITES ? record->limits >> 32 : 0);
}

const char *objects_explain(const weft_object *record, finding_kind kind)
{
    if (kind == FINDING_MAPPED)
        return record->limits & ON_READ(kind) ? "is mapped for writing" : "is mapped for reading";
    if (kind == FINDING_USE_AFTER_FREE)
        return "has been freed";
    return kind == FINDING_READ_ONLY ? "is CL_MEM_READ_ONLY" : "is CL_MEM_WRITE_ONLY";
}

static weft_object describe(const object_table *table, const void *start, uint64_t bytes,
                            uint64_t limits)
{
    limits &= ~(table->silenced | (uint64_t)table->silenced << 32);
    weft_object record = {.bytes = bytes, .start = (uintptr_t)start, .limits = limits};
    for (unsigned use = 0; use < WEFT_USE_COUNT; use++)
        if (!objects_forbid(&record, use) && !(limits & ON_READ(FINDING_USE_AFTER_FREE)))
            record.reach[use] = bytes;
    return record;
}

static uint64_t limits_of_flags(cl_mem_flags flags)
{
    return (flags & CL_MEM_READ_ONLY ? ON_WRITE(FINDING_READ_ONLY) : 0) |
           (flags & CL_MEM_WRITE_ONLY ? ON_READ(FINDING_WRITE_ONLY) : 0);
}

// Allocations

const char *objects_name_block(const shared_block *block)
{
    if (!block->storage.data)
        return "a buffer with a device address";
    return block->type == CL_MEM_TYPE_UNKNOWN_INTEL ? "an SVM allocation" : "a USM allocation";
}

static void add_allocation(const shared_block *block, void *data)
{
    object_table *table = data;
    weft_object record =
        describe(table, block->start, block->size,
                 block->is_freed ? ON_ANY(FINDING_USE_AFTER_FREE) : limits_of_flags(block->access));
    record.name = objects_name_block(block);
    bytes_append(&table->allocations, &record, sizeof record);
}

static int compare_starts(const void *left, const void *right)
{
    const weft_object *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

// Without memory for the list, the launch just knows fewer bounds.
static void list_allocations(object_table *table)
{
    lock_acquire(&table->listing);
    if (!table->is_listed) {
        shared_list(table->heap, add_allocation, table);
        if (table->allocations.size)
            qsort(table->allocations.data, table->allocations.size / sizeof(weft_object),
                  sizeof(weft_object), compare_starts);
    }
    table->is_listed = true;
    lock_release(&table->listing);
}

// The byte after an allocation is padding of its own, so a pointer to its end still belongs to it.
static int compare_with_address(const void *key, const void *member)
{
    uint64_t address = *(const uint64_t *)key;
    const weft_object *record = member;
    return address < record->start ? -1 : address - record->start > record->bytes;
}

static const weft_object *find_allocation(object_table *table, uint64_t address)
{
    if (!shared_may_hold(table->heap, (const void *)address))
        return NULL;
    if (!table->is_listed)
        list_allocations(table);
    size_t count = table->allocations.size / sizeof(weft_object);
    return count ? bsearch(&address, table->allocations.data, count, sizeof(weft_object),
                           compare_with_address)
                 : NULL;
}

// Where buffers overlap, or one ends and the next starts, a pointer may belong to either.
static const weft_object *find_buffer(const object_table *table, uint64_t address)
{
    const weft_object *found = NULL;
    for (unsigned i = 0; i < table->kernel->argument_count; i++) {
        const weft_object *each = &table->arguments[i];
        if (table->kernel->arguments[i].kind != ARGUMENT_BUFFER || !each->start ||
            compare_with_address(&address, each))
            continue;
        if (found && (found->start != each->start || found->bytes != each->bytes ||
                      found->limits != each->limits))
            return NULL;
        found = found ? found : each;
    }
    // What follows a part of a buffer, or of the host's memory, is another's.
    return found && address - found->start < found->bytes ? found : NULL;
}

const weft_object *objects_find(object_table *table, uint64_t address)
{
    if (address < WEFT_NULL_PAGE_BYTES)
        return &null_pointer;
    const weft_object *found = find_allocation(table, address);
    if (!found)
        found = find_buffer(table, address);
    return found ? found : &system_memory;
}

// Arguments

typedef struct memory_cursor {
    object *const *next, *const *end;
} memory_cursor;

static weft_object describe_memory(const object_table *table, memory_cursor *memory,
                                   const void *start)
{
    while (memory->next < memory->end) {
        cl_mem each = (cl_mem)*memory->next++;
        if (each->data != start)
            continue;
        uint64_t mapped = memory_is_mapped(each, true)    ? ON_ANY(FINDING_MAPPED)
                          : memory_is_mapped(each, false) ? ON_WRITE(FINDING_MAPPED)
                                                          : 0;
        return describe(table, start, each->size,
                        mapped | (each->image ? 0 : limits_of_flags(each->flags)));
    }
    return system_memory;
}

// The record has a name only if the argument is a part of something else.
static weft_object describe_argument(object_table *table, argument_kind kind, const void *value,
                                     memory_cursor *memory)
{
    if (kind == ARGUMENT_LOCAL)
        return describe(table, NULL, ((const weft_local_argument *)value)->bytes, 0);
    if (kind == ARGUMENT_IMAGE)
        return describe_memory(table, memory, ((const weft_image *)value)->texels);
    const weft_buffer_argument *buffer = value;
    if (kind != ARGUMENT_BUFFER || !buffer->address)
        return (weft_object){0};
    if (buffer->bytes != UINT64_MAX)
        return describe_memory(table, memory, buffer->address);
    const weft_object *allocation = find_allocation(table, (uintptr_t)buffer->address);
    return allocation ? *allocation : system_memory;
}

bool objects_open(object_table *table, const char *block, object *const *memory,
                  unsigned memory_count)
{
    unsigned count = table->kernel->argument_count;
    memory_cursor cursor = {memory, memory + memory_count};
    table->arguments = calloc(count + 1, sizeof *table->arguments);
    for (unsigned i = 0; table->arguments && i < count; i++) {
        const kernel_argument *argument = &table->kernel->arguments[i];
        weft_object *record = &table->arguments[i];
        *record = describe_argument(table, argument->kind, block + argument->offset, &cursor);
        if (record->name)
            bytes_printf(&table->names, "%s, through ", record->name);
        bytes_printf(&table->names, *argument->name ? "argument %u '%s'" : "argument %u", i,
                     argument->name);
        bytes_append(&table->names, "", 1);
    }
    if (!table->arguments || table->names.failed) {
        objects_close(table);
        return false;
    }
    const char *name = table->names.data;
    for (unsigned i = 0; i < count; i++, name += strlen(name) + 1)
        table->arguments[i].name = name;
    return true;
}

void objects_close(object_table *table)
{
    free(table->arguments);
    bytes_free(&table->names);
    bytes_free(&table->allocations);
}
