#include "runtime/output/faults.h"

#include "base/numbers.h"
#include "base/text.h"
#include "runtime/output/findings.h"
#include "runtime/output/origins.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FAULTS = 64 // kept of one launch
};

// Faults of one kind, line and object are folded into that of the first work-item.
typedef struct launch_fault {
    finding_kind kind;
    weft_fault_site site; // for a barrier, `number` is the other item's weft_stop or line
    const weft_object *object;
    uint64_t values[3];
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

// What tells apart the faults of one kind and line.
static const char *subject_of(const launch_fault *found)
{
    if (found->object)
        return found->object->name;
    if (found->site.check == WEFT_CHECK_UNSET)
        return origin_variable(found->values[0]);
    if (found->site.number > WEFT_STOP_NONE)
        return (const char *)found->site.number;
    return found->site.number == WEFT_STOP_RETURNED ? "returns" : "goes on";
}

static void fold(fault_list *list, const launch_fault *found)
{
    for (launch_fault *each = list->faults; each < list->faults + list->count; each++) {
        if (each->kind != found->kind || !same_text(each->site.line, found->site.line) ||
            !same_text(subject_of(each), subject_of(found)))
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

static void add(const weft_launch *launch, finding_kinds kinds, launch_fault *found)
{
    fault_list *list = launch->faults;
    kinds &= ~list->objects.silenced;
    if (!kinds)
        return;
    lock_acquire(&list->guard);
    list->any = true;
    if (!list->faults)
        list->faults = calloc(MAX_FAULTS, sizeof *list->faults);
    for (; list->faults && kinds; kinds &= kinds - 1) {
        found->kind = __builtin_ctz(kinds);
        fold(list, found);
    }
    lock_release(&list->guard);
}

static bool is_within(const weft_object *record, uint64_t offset, uint64_t bytes)
{
    return offset <= record->bytes && bytes <= record->bytes - offset;
}

static finding_kinds judge_access(const launch_fault *found)
{
    const weft_object *record = found->object;
    uint64_t offset = found->values[0], alignment = found->site.number;
    if (!record->bytes)
        return 1U << FINDING_NULL_POINTER;
    if (!is_within(record, offset, found->values[1]))
        return 1U << FINDING_OUT_OF_BOUNDS;
    // Other drivers would copy host memory that is not aligned, so both must be amiss.
    bool is_misaligned = offset % alignment && (record->start + offset) % alignment;
    return objects_forbid(record, found->site.use) | (finding_kinds)is_misaligned
                                                         << FINDING_MISALIGNED;
}

static finding_kinds judge_texel(const launch_fault *found)
{
    bool is_outside = false;
    for (unsigned d = 0; d < found->site.number; d++)
        is_outside |= (uint32_t)found->values[d] >= found->values[d] >> 32;
    return objects_forbid(found->object, found->site.use) | (finding_kinds)is_outside
                                                                << FINDING_OUTSIDE_IMAGE;
}

static finding_kinds judge(const launch_fault *found)
{
    switch (found->site.check) {
    case WEFT_CHECK_SUBSCRIPT: // beyond the object, the access has a report of its own
        return (finding_kinds)is_within(found->object, found->values[0], found->values[1])
               << FINDING_ARRAY_OVERRUN;
    case WEFT_CHECK_TEXEL:
        return judge_texel(found);
    case WEFT_CHECK_DIVISOR:
        return 1U << FINDING_DIVISION_BY_ZERO;
    case WEFT_CHECK_UNSET:
        return 1U << FINDING_UNINITIALISED;
    default:
        return judge_access(found);
    }
}

uint32_t weft_fault(const weft_launch *launch, const weft_fault_site *site,
                    const weft_object *record, uint64_t value_0, uint64_t value_1, uint64_t value_2,
                    uint64_t x, uint64_t y, uint64_t z)
{
    launch_fault found = {.site = *site, record, {value_0, value_1, value_2}, .item = {x, y, z}};
    finding_kinds kinds = judge(&found);
    add(launch, kinds, &found);
    // These go ahead, so that what the kernel computes next causes no further reports.
    finding_kinds harmless = 1U << FINDING_WRITE_ONLY | 1U << FINDING_MAPPED;
    if (site->check != WEFT_CHECK_ATOMIC) // some CPUs trap
        harmless |= 1U << FINDING_MISALIGNED;
    return !(kinds & ~harmless);
}

const weft_object *weft_find_object(const weft_launch *launch, uint64_t address)
{
    return objects_find(&((fault_list *)launch->faults)->objects, address);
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
    launch_fault found = {.site = {(const char *)barrier, .number = elsewhere}};
    find_item(&group, waiting, found.item);
    find_item(&group, other, found.other_item);
    add(launch, 1U << FINDING_DIVERGENT_BARRIER, &found);
    return elsewhere != WEFT_STOP_RETURNED;
}

// Prints a half of each value: the coordinates, or their limits.
static void print_halves(byte_buffer *text, const launch_fault *found, unsigned shift,
                         const char *between)
{
    for (unsigned d = 0; d < found->site.number; d++)
        bytes_printf(text, "%s%" PRId32, d ? between : "", (int32_t)(found->values[d] >> shift));
}

static void print_place(byte_buffer *text, const launch_fault *found)
{
    const uint64_t *values = found->values;
    if (found->site.check == WEFT_CHECK_TEXEL) {
        bytes_printf(text, "  texel ");
        print_halves(text, found, 0, ",");
    } else {
        bytes_printf(text, "  %" PRIu64 " byte%s at offset %" PRId64, values[1],
                     values[1] == 1 ? "" : "s", (int64_t)values[0]);
    }
    bytes_printf(text, " of ");
    text_append_name(text, found->object->name);
}

static void print_cause(byte_buffer *text, const launch_fault *found)
{
    switch (found->kind) {
    case FINDING_OUT_OF_BOUNDS:
        bytes_printf(text, "which has %" PRIu64 " bytes", found->object->bytes);
        break;
    case FINDING_NULL_POINTER:
        bytes_printf(text, "which is null");
        break;
    case FINDING_ARRAY_OVERRUN:
        bytes_printf(text, "by index %" PRId64 " into an array of %" PRIu64,
                     (int64_t)found->values[2], found->site.number);
        break;
    case FINDING_MISALIGNED:
        bytes_printf(text, "which is not a multiple of %" PRIu64, found->site.number);
        break;
    case FINDING_OUTSIDE_IMAGE:
        bytes_printf(text, "which has ");
        print_halves(text, found, 32, "x");
        bytes_printf(text, " texels");
        break;
    default:
        bytes_printf(text, "which %s", objects_explain(found->object, found->kind));
    }
}

static void print_operation(byte_buffer *text, const weft_launch *launch, const launch_fault *found)
{
    static const char *const verbs[WEFT_USE_COUNT] = {"divides", "reads", "writes", "updates"};
    if (found->object) {
        print_place(text, found);
        bytes_printf(text, ", ");
        print_cause(text, found);
        bytes_printf(text, "\n");
    }
    bool is_unset = found->site.check == WEFT_CHECK_UNSET;
    if (is_unset)
        bytes_printf(text, "  it comes from %s\n", subject_of(found));
    findings_add_item(text, launch, found->item);
    bytes_printf(text, "%s at %s\n",
                 is_unset ? sink_verb(found->site.number) : verbs[found->site.use],
                 found->site.line);
}

static void print_barrier(byte_buffer *text, const weft_launch *launch, const launch_fault *found)
{
    findings_add_item(text, launch, found->item);
    bytes_printf(text, "waits at %s\n", found->site.line);
    findings_add_item(text, launch, found->other_item);
    if (found->site.number > WEFT_STOP_NONE)
        bytes_printf(text, "waits at %s\n", subject_of(found));
    else
        bytes_printf(text, "%s without reaching it\n", subject_of(found));
}

bool faults_open(fault_list *list, weft_launch *launch, const kernel_signature *kernel,
                 shared_memory *heap, object *const *memory, unsigned memory_count)
{
    *list = (fault_list){.objects = {kernel, heap, .silenced = findings_silenced(kernel->name)}};
    if (!objects_open(&list->objects, launch->arguments, memory, memory_count))
        return false;
    launch->faults = list;
    launch->objects = list->objects.arguments;
    return true;
}

bool faults_close(fault_list *list, const ndrange *range)
{
    weft_launch enqueued; // the code's own record may describe tiles instead of groups
    ndrange_describe(range, &enqueued);
    for (const launch_fault *each = list->faults; each < list->faults + list->count; each++) {
        finding found = {each->kind,
                         list->objects.kernel->name,
                         {each->site.line, subject_of(each)},
                         .repeats = each->repeats};
        (each->kind == FINDING_DIVERGENT_BARRIER ? print_barrier : print_operation)(
            &found.details, &enqueued, each);
        findings_report(&found);
    }
    free(list->faults);
    objects_close(&list->objects);
    return list->any;
}
