#include "runtime/core/overlaps.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "runtime/host/machine.h"

#include <string.h>

enum {
    // Buffers stream when they add up to this many times the last-level cache.
    STREAMING_CACHE_MULTIPLE = 2,
    MAX_REACHES = 256,
    // Pointers inside values leave some of the variant's entries to the arguments that overlap.
    MAX_INNER_POINTERS = VARIANT_MAX_POINTERS - 4,
};

typedef struct reach {
    uintptr_t start, end;
    uint32_t offset; // of the pointer in the argument block
    bool is_listed;
} reach;

typedef struct survey {
    cl_kernel kernel;
    shared_memory *heap;
    bool is_watched;
    uint32_t count, inner_count;
    reach *reaches;
} survey;

static shared_reach find_block(survey *self, const void *pointer, const kernel_slot *slot)
{
    shared_reach block = shared_reach_of(self->heap, pointer, &slot->reach);
    self->is_watched |= block.has_host_atomics;
    return block;
}

static void add(survey *self, uint32_t offset, const char *start, size_t size, bool is_listed)
{
    if (self->count < MAX_REACHES)
        self->reaches[self->count] =
            (reach){(uintptr_t)start, (uintptr_t)start + size, offset, is_listed};
    self->count++;
}

static const void *pointer_at(const survey *self, uint32_t offset)
{
    const void *pointer;
    memcpy(&pointer, self->kernel->block + offset, sizeof pointer);
    return pointer;
}

// Checked code for small buffers takes each argument to point to the start of its object.
static void add_address(survey *self, uint32_t offset, const kernel_slot *slot)
{
    const void *pointer = pointer_at(self, offset);
    shared_reach block = find_block(self, pointer, slot);
    bool is_known = block.start && (block.start == pointer || !settings_get()->check);
    self->is_watched |= !is_known;
    add(self, offset, is_known ? block.start : NULL, is_known ? block.size : SIZE_MAX, false);
}

static void add_inner_pointers(survey *self, const kernel_argument *value, const kernel_slot *slot)
{
    for (uint32_t at = round_up(value->offset, sizeof(void *));
         at + sizeof(void *) <= value->offset + value->size &&
         self->inner_count < MAX_INNER_POINTERS;
         at += sizeof(void *)) {
        shared_reach block = find_block(self, pointer_at(self, at), slot);
        if (block.start) {
            add(self, at, block.start, block.size, true);
            self->inner_count++;
        }
    }
}

static void add_arguments(survey *self)
{
    const kernel_signature *signature = self->kernel->signature;
    bool has_blocks = !shared_is_unused(self->heap);
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        const kernel_argument *argument = &signature->arguments[i];
        const kernel_slot *slot = &self->kernel->slots[i];
        cl_mem memory = slot->memory;
        if (memory) {
            add(self, argument->offset, memory->data, memory->size, false);
            if (has_blocks && memory->flags & CL_MEM_USE_HOST_PTR)
                find_block(self, memory->data, slot);
        } else if (slot->is_address) {
            add_address(self, argument->offset, slot);
        } else if (has_blocks && argument->kind == ARGUMENT_VALUE) {
            add_inner_pointers(self, argument, slot);
        }
    }
}

static bool overlap(const reach *a, const reach *b)
{
    return a->start < b->end && b->start < a->end;
}

// Returns false if the variant has too few entries.
static bool list_pointers(const survey *self, variant_overlaps *found)
{
    const reach *listed[VARIANT_MAX_POINTERS];
    uint32_t count = 0;
    for (const reach *each = self->reaches; each < self->reaches + self->count; each++) {
        if (!each->is_listed)
            continue;
        if (count == VARIANT_MAX_POINTERS)
            return false;
        found->pointers[count] = (variant_pointer){each->offset, 0};
        for (uint32_t other = 0; other < count; other++) {
            uint32_t meet = overlap(each, listed[other]);
            found->pointers[count].overlaps |= meet << other;
            found->pointers[other].overlaps |= meet << count;
        }
        listed[count++] = each;
    }
    found->count = count;
    found->is_watched = self->is_watched;
    return true;
}

uint32_t overlaps_find(cl_kernel kernel, variant_overlaps *found)
{
    reach reaches[MAX_REACHES];
    survey self = {kernel, &kernel->header.context->shared, .reaches = reaches};
    add_arguments(&self);
    found->count = found->is_watched = 0;
    if (self.count > MAX_REACHES)
        return 0;

    uint32_t flags = VARIANT_SMALL_BUFFERS;
    uint64_t total_bytes = 0;
    for (reach *each = reaches; each < reaches + self.count; each++) {
        uint64_t size = each->end - each->start;
        if (size >= VARIANT_SMALL_LIMIT)
            flags = 0;
        bool is_new = size != SIZE_MAX;
        for (reach *other = reaches; other < each; other++) {
            if (overlap(each, other)) {
                each->is_listed = other->is_listed = true;
                is_new = false;
            }
        }
        total_bytes += is_new ? size : 0;
    }
    if (total_bytes > STREAMING_CACHE_MULTIPLE * machine_get()->cache_bytes)
        flags |= VARIANT_STREAMING;
    return list_pointers(&self, found) ? flags | VARIANT_KNOWN_OVERLAPS : flags;
}
