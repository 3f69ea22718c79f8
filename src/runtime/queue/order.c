#include "runtime/queue/order.h"

#include "base/text.h"
#include "runtime/core/memory.h"
#include "runtime/output/findings.h"
#include "runtime/shadow/unwritten.h"

#include <inttypes.h>
#include <stdio.h>

// Guards the lineages of all queues, and makes the commands' numbers rise with their tickets.
static lock append_lock;

// Order

void order_append(command *self, const command_request *request)
{
    cl_command_queue queue = self->event.queue;
    history_entry *entry = self->event.history;
    lock_acquire(&append_lock);
    history_open(entry);
    for (cl_uint i = 0; i < request->wait_count; i++) {
        cl_event awaited = request->wait_list[i];
        if (awaited->history)
            lineage_join(&entry->past, &awaited->history->past);
        else
            entry->past.is_gated |= !event_finished(awaited);
    }
    lineage_join(&entry->past, self->after_all_earlier ? &queue->past : &queue->past_of_barrier);
    lineage_join(&queue->past, &entry->past);
    if (self->before_all_later)
        queue->past_of_barrier = entry->past;
    queue_append(self);
    entry->queue = queue->number;
    entry->ticket = self->ticket;
    lock_release(&append_lock);
}

void order_observe(cl_event event)
{
    if (event->history)
        history_observe(&event->history->past);
}

void order_past_of_queue(cl_command_queue queue, lineage *past)
{
    lock_acquire(&append_lock);
    *past = queue->past;
    lock_release(&append_lock);
}

// Reports

// A kernel's name for the object says more than a transfer's.
static void print_place(byte_buffer *text, const footprint *const parts[2],
                        const footprint_clash *clash)
{
    uint64_t offset;
    const char *name = NULL;
    for (unsigned i = 0; i < 2 && !name; i++)
        name = footprint_find_object(parts[i ^ !parts[0]->is_kernel], clash->first, &offset);
    bytes_printf(text, "  %" PRIu64 " byte%s ", clash->bytes, clash->bytes == 1 ? "" : "s");
    if (name)
        bytes_printf(text, "from offset %" PRIu64 " of %s\n", offset, name);
    else
        bytes_printf(text, "from address %#" PRIxPTR "\n", clash->first);
}

static bool report(const history_entry *const entries[2], const footprint *const parts[2],
                   const footprint_clash *clash)
{
    finding found = {.kind = FINDING_UNORDERED_COMMANDS};
    for (unsigned i = 0; i < 2; i++) {
        found.places[i] = bytes_text(&parts[i]->text);
        if (parts[i]->is_kernel)
            found.kernel = found.places[i];
        if (finding_is_among(found.kind, findings_silenced(found.kernel)))
            return false;
    }
    print_place(&found.details, parts, clash);
    for (unsigned i = 0; i < 2; i++) {
        bytes_printf(&found.details, "  %s", parts[i]->is_kernel ? "kernel " : "");
        text_append_name(&found.details, found.places[i]);
        bytes_printf(
            &found.details, " (command %" PRIu64 " of queue %u) %s them\n%s", entries[i]->ticket,
            entries[i]->queue, access_kind_verb(clash->kinds[i]),
            footprint_find_example(parts[i], clash->kinds[i], parts[!i], clash->kinds[!i]));
    }
    return findings_report(&found);
}

// Effects

static cl_mem held_memory(const command *self, unsigned index)
{
    return object_is(self->held[index], OBJECT_MEMORY) ? (cl_mem)self->held[index] : NULL;
}

static void assume_held_memory_written(const command *self)
{
    for (unsigned i = 0; i < self->held_count; i++)
        if (held_memory(self, i))
            unwritten_clear(held_memory(self, i)->data, held_memory(self, i)->size);
}

cl_int order_close(command *self, cl_int status)
{
    history_entry *entry = self->event.history;
    bool maps =
        self->event.type == CL_COMMAND_MAP_BUFFER || self->event.type == CL_COMMAND_MAP_IMAGE;
    if (maps && entry->footprints)
        footprint_mark_written(entry->footprints);
    // What it would have written must not set off reports of its own.
    if (status != CL_SUCCESS && status != COMMAND_HAS_FINDINGS)
        assume_held_memory_written(self);
    if (!history_close(entry, report) || status != CL_SUCCESS)
        return status;
    context_report(self->event.header.context, "a command failed: " FINDINGS_FAILURE);
    return COMMAND_HAS_FINDINGS;
}

void order_note_host_function(command *self)
{
    if (!self->event.history)
        return;
    order_observe(&self->event);
    assume_held_memory_written(self);
}

static char *row_of(const transfer_place *place, const size_t region[3], size_t row)
{
    return place->start + row % region[1] * place->row_pitch + row / region[1] * place->slice_pitch;
}

static footprint *begin_footprint(command *self)
{
    return footprint_prepend(&self->event.history->footprints, command_name(self), false);
}

static void add_box(footprint *touched, unsigned kind, const transfer_place *place,
                    const size_t region[3])
{
    for (size_t row = 0; touched && row < region[1] * region[2]; row++)
        footprint_add_range(touched, kind, row_of(place, region, row), region[0]);
    cl_mem memory = place->memory;
    if (!touched || !memory)
        return;
    char name[64];
    snprintf(name, sizeof name, "%s of %zu bytes", memory->image ? "an image" : "a buffer",
             memory->size);
    footprint_name_object(touched, memory->data, memory->size, name);
}

void order_note_transfer(command *self, const transfer_place *to, const transfer_place *from,
                         const size_t region[3])
{
    if (!self->event.history)
        return;
    footprint *touched = begin_footprint(self);
    add_box(touched, WEFT_ACCESS_WRITES, to, region);
    if (from)
        add_box(touched, 0, from, region);
    // A plain pointer may be into a mapping, to which the host writes unseen.
    bool carries = from && from->memory && to->memory;
    for (size_t row = 0; row < region[1] * region[2]; row++)
        if (carries)
            unwritten_copy(row_of(to, region, row), row_of(from, region, row), region[0]);
        else
            unwritten_clear(row_of(to, region, row), region[0]);
}

void order_note_map(command *self, const transfer_place *place, const size_t region[3],
                    cl_map_flags flags)
{
    if (self && self->event.history)
        add_box(begin_footprint(self), flags == CL_MAP_READ ? 0 : WEFT_ACCESS_WRITES, place,
                region);
}
