#include "runtime/output/faults.h"

#include "base/numbers.h"
#include "base/text.h"
#include "runtime/output/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FAULTS = 64 // kept of one launch
};

// Faults of one kind, line and object are folded into that of the first work-item.
typedef struct launch_fault {
    finding_kind kind;
    const char *line;
    const char *object; // or the line of the other barrier, if there is one
    uint32_t flags;     // or else the other item's weft_stop
    uint64_t bytes, object_bytes;
    int64_t offset;
    uint64_t item[3], other_item[3];
    uint64_t repeats;
} launch_fault;

static bool comes_first(const uint64_t a[3], const uint64_t b[3])
{
    unsigned d = a[2] != b[2] ? 2 : a[1] != b[1];
    return a[d] < b[d];
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void fold(fault_list *list, const launch_fault *found)
{
    for (launch_fault *each = list->faults; each < list->faults + list->count; each++) {
        if (each->kind != found->kind || each->flags != found->flags ||
            !same_text(each->line, found->line) || !same_text(each->object, found->object))
            continue;
        uint64_t repeats = each->repeats + 1;
        if (comes_first(found->item, each->item))
            *each = *found;
        each->repeats = repeats;
        return;
    }
    if (list->count < MAX_FAULTS)
        list->faults[list->count++] = *found;
}

static void add(const weft_launch *launch, const launch_fault *found)
{
    fault_list *list = launch->faults;
    if (finding_is_among(found->kind, list->silenced))
        return;
    lock_acquire(&list->guard);
    list->any = true;
    if (!list->faults)
        list->faults = calloc(MAX_FAULTS, sizeof *list->faults);
    if (list->faults)
        fold(list, found);
    lock_release(&list->guard);
}

void weft_bad_access(const weft_launch *launch, const char *line, uint32_t flags, uint64_t bytes,
                     const char *object, uint64_t object_bytes, int64_t offset, uint64_t x,
                     uint64_t y, uint64_t z)
{
    finding_kind kind = FINDING_READ_ONLY;
    if (!object_bytes)
        kind = FINDING_NULL_POINTER;
    else if ((uint64_t)offset > object_bytes || bytes > object_bytes - offset)
        kind = FINDING_OUT_OF_BOUNDS;
    else if (offset % (flags >> WEFT_BAD_ACCESS_ALIGNMENT_SHIFT))
        kind = FINDING_MISALIGNED;
    add(launch,
        &(launch_fault){kind, line, object, flags, bytes, object_bytes, offset, .item = {x, y, z}});
}

typedef struct group_extent {
    uint64_t start[3], size[3];
    unsigned lane_dimension;
} group_extent;

static void find_item(const group_extent *group, uint64_t slot, uint64_t ids[3])
{
    for (unsigned i = 0; i < 3; i++) {
        unsigned d = i < 2 ? i ^ group->lane_dimension : i;
        ids[d] = group->start[d] + slot % group->size[d];
        slot /= group->size[d];
    }
}

bool weft_items_parted(const weft_launch *launch, uintptr_t *stops, uint32_t lane_dimension,
                       uint64_t group_x, uint64_t group_y, uint64_t group_z)
{
    group_extent group = {{group_x, group_y, group_z}, .lane_dimension = lane_dimension};
    uint64_t items = 1;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t passed = group.start[d] * launch->local_size[d];
        group.start[d] = launch->global_offset[d] + passed;
        group.size[d] = min_u64(launch->local_size[d], launch->global_size[d] - passed);
        items *= group.size[d];
    }
    uint64_t waiting = 0;
    while (waiting < items && stops[waiting] <= WEFT_STOP_NONE)
        waiting++;
    if (waiting == items)
        return false;

    uintptr_t barrier = stops[waiting], elsewhere = WEFT_STOP_RETURNED;
    uint64_t other = items;
    for (uint64_t i = 0; i < items; i++) {
        // The group survives a return, so any other stop matters more.
        if (stops[i] != barrier && elsewhere == WEFT_STOP_RETURNED &&
            (other == items || stops[i] != WEFT_STOP_RETURNED)) {
            elsewhere = stops[i];
            other = i;
        }
        if (stops[i] != WEFT_STOP_RETURNED)
            stops[i] = WEFT_STOP_NONE;
    }
    if (other == items)
        return false;
    launch_fault found = {FINDING_DIVERGENT_BARRIER, .line = (const char *)barrier};
    if (elsewhere > WEFT_STOP_NONE)
        found.object = (const char *)elsewhere;
    else
        found.flags = elsewhere;
    find_item(&group, waiting, found.item);
    find_item(&group, other, found.other_item);
    add(launch, &found);
    return elsewhere != WEFT_STOP_RETURNED;
}

static void print_access(byte_buffer *text, const weft_launch *launch, const launch_fault *found)
{
    bytes_printf(text, "  %" PRIu64 " byte%s at offset %" PRId64 " of ", found->bytes,
                 found->bytes == 1 ? "" : "s", found->offset);
    text_append_name(text, found->object);
    if (found->kind == FINDING_OUT_OF_BOUNDS)
        bytes_printf(text, ", which has %" PRIu64 " bytes\n", found->object_bytes);
    else if (found->kind == FINDING_MISALIGNED)
        bytes_printf(text, ", which is not a multiple of %u\n",
                     found->flags >> WEFT_BAD_ACCESS_ALIGNMENT_SHIFT);
    else
        bytes_printf(text, ", which is %s\n",
                     found->kind == FINDING_READ_ONLY ? "CL_MEM_READ_ONLY" : "null");
    findings_add_item(text, launch, found->item);
    bytes_printf(text, "%s at %s\n", found->flags & WEFT_BAD_ACCESS_WRITES ? "writes" : "reads",
                 found->line);
}

static void print_barrier(byte_buffer *text, const weft_launch *launch, const launch_fault *found)
{
    findings_add_item(text, launch, found->item);
    bytes_printf(text, "waits at %s\n", found->line);
    findings_add_item(text, launch, found->other_item);
    if (found->object)
        bytes_printf(text, "waits at %s\n", found->object);
    else
        bytes_printf(text, "%s without reaching it\n",
                     found->flags == WEFT_STOP_RETURNED ? "returns" : "goes on");
}

void faults_close(fault_list *list, const ndrange *range, const char *kernel)
{
    weft_launch enqueued; // the code's own record may describe tiles instead of groups
    ndrange_describe(range, &enqueued);
    for (const launch_fault *each = list->faults; each < list->faults + list->count; each++) {
        finding found = {each->kind, kernel, {each->line, each->object}, .repeats = each->repeats};
        (each->kind == FINDING_DIVERGENT_BARRIER ? print_barrier : print_access)(&found.details,
                                                                                 &enqueued, each);
        findings_report(&found);
    }
    free(list->faults);
}
