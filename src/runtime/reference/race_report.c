#include "runtime/reference/race_report.h"

#include "base/text.h"
#include "runtime/output/findings.h"
#include "runtime/output/origins.h"
#include "runtime/shadow/footprint.h"

#include <inttypes.h>

enum {
    MOST_FAULTS = 32
};

// For a fault that is not about accesses, what its parties do.
static const struct {
    finding_kind kind;
    const char *first, *second;
} kinds[] = {
    [FAULT_RACE] = {FINDING_DATA_RACE},
    [FAULT_UNFENCED] = {FINDING_BARRIER_FLAGS},
    [FAULT_UNAWAITED] = {FINDING_UNAWAITED_COPY},
    [FAULT_NEVER_AWAITED] = {FINDING_UNAWAITED_COPY, "starts it", "returns without waiting for it"},
    [FAULT_DIFFERENT_COPY] = {FINDING_DIVERGENT_COPY, "starts it", "gives other arguments"},
    [FAULT_MISSED_COPY] = {FINDING_DIVERGENT_COPY, "starts it", "goes on without reaching it"},
    [FAULT_DIFFERENT_BARRIER] = {FINDING_DIVERGENT_BARRIER, "waits", "waits"},
    [FAULT_MISSED_BARRIER] = {FINDING_DIVERGENT_BARRIER, "waits", "returns without reaching it"},
    [FAULT_UNSET] = {FINDING_UNINITIALISED},
};

// The reference executor's lock guards this.
static struct {
    watched_launch launch;
    const char *const *sites;
    finding_kinds silenced;
    fault faults[MOST_FAULTS];
    unsigned count;
} report;

void race_report_open(const watched_launch *launch)
{
    report.launch = *launch;
    report.sites = loader_symbol(launch->code, WEFT_SITES_SYMBOL);
    report.silenced = findings_silenced(launch->kernel->name);
    report.count = 0;
}

// The variable, or the line that read the memory.
static const char *origin_text(weft_origin origin)
{
    return origin_site(origin) ? report.sites[origin_site(origin)] : origin_variable(origin);
}

// Collecting

static bool is_alike(const fault *a, const fault *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == FAULT_UNSET)
        return a->first.site == b->first.site && origin_text(a->origin) == origin_text(b->origin);
    return (a->first.site == b->first.site && a->second.site == b->second.site) ||
           (a->first.site == b->second.site && a->second.site == b->first.site);
}

void race_report_add(const fault *found)
{
    // Even a silenced race may explain a read that came too early.
    if (finding_is_among(kinds[found->kind].kind, report.silenced) &&
        (found->kind != FAULT_RACE || report.count >= MOST_FAULTS / 2))
        return;
    for (fault *each = report.faults; each < report.faults + report.count; each++) {
        if (is_alike(each, found)) {
            each->repeats++;
            return;
        }
    }
    if (report.count < MOST_FAULTS)
        report.faults[report.count++] = *found;
}

// A read that comes too early for lack of a barrier is best explained by the race alone.
static bool is_explained_by_a_race(weft_origin origin)
{
    for (const fault *each = report.faults; each < report.faults + report.count; each++)
        if (each->kind == FAULT_RACE &&
            (each->first.site == origin_site(origin) || each->second.site == origin_site(origin)))
            return true;
    return false;
}

// Places

const weft_object *watched_argument(const watched_launch *launch, uint32_t index)
{
    return (const weft_object *)launch->record->objects + index;
}

static bool print_if_within(byte_buffer *text, const char *address, const char *name,
                            uintptr_t start, uint64_t bytes)
{
    uint64_t offset = (uintptr_t)address - start;
    if (offset >= bytes)
        return false;
    bytes_printf(text, "offset %" PRIu64 " of '", offset);
    text_append_name(text, name);
    bytes_printf(text, "'");
    return true;
}

static bool print_in_argument(byte_buffer *text, const char *address, uint32_t index)
{
    const kernel_argument *argument = &report.launch.kernel->arguments[index];
    const weft_object *whole = watched_argument(&report.launch, index);
    const void *record = (const char *)report.launch.record->arguments + argument->offset;
    uintptr_t start = whole->start;
    if (argument->kind == ARGUMENT_LOCAL)
        start = (uintptr_t)report.launch.local + ((const weft_local_argument *)record)->offset;
    else if (argument->kind == ARGUMENT_BUFFER &&
             start != (uintptr_t)((const weft_buffer_argument *)record)->address)
        return false; // it points into the middle of something
    return print_if_within(text, address, argument->name, start, whole->bytes);
}

static void print_place(byte_buffer *text, const char *address)
{
    for (uint32_t i = 0; i < report.launch.kernel->argument_count; i++)
        if (print_in_argument(text, address, i))
            return;
    const weft_local_variable *each =
        loader_symbol(report.launch.code, WEFT_LOCAL_VARIABLES_SYMBOL);
    for (; each->name; each++)
        if (print_if_within(text, address, each->name, (uintptr_t)each->address, each->bytes))
            return;
    const weft_object *found = weft_find_object(report.launch.record, (uintptr_t)address);
    if (found->start)
        bytes_printf(text, "offset %" PRIu64 " of %s of %" PRIu64 " bytes",
                     (uintptr_t)address - found->start, found->name, found->bytes);
    else
        bytes_printf(text, "address %p", (const void *)address);
}

// Printing

static void print_party(byte_buffer *text, const fault_party *party, const char *deed)
{
    const weft_launch *launch = report.launch.record;
    uint64_t group = party->group, item = party->item, ids[3];
    for (unsigned d = 0; d < 3; d++) {
        uint64_t passed = group % launch->group_count[d] * launch->local_size[d];
        uint64_t size = min_u64(launch->local_size[d], launch->global_size[d] - passed);
        ids[d] = launch->global_offset[d] + passed + item % size;
        group /= launch->group_count[d];
        item /= size;
    }
    if (party->item < PARTY_FIRST_COPY)
        findings_add_item(text, launch, ids);
    else
        bytes_printf(text, "  %s (group %" PRIu64 ") ",
                     party->item == PARTY_ANOTHER_ITEM ? "another work-item"
                                                       : "an asynchronous copy",
                     party->group);
    if (party->site == WEFT_NO_SITE)
        bytes_printf(text, "%s\n", deed);
    else
        bytes_printf(text, "%s at %s\n", deed, report.sites[party->site]);
}

void race_report_print_access(byte_buffer *text, const fault_party *party)
{
    print_party(text, party, access_kind_verb(party->flags));
}

static void print_accesses(byte_buffer *text, const fault *found)
{
    static const char *const spaces[] = {"local", "global", "image"};
    static const char *const flags[] = {"LOCAL", "GLOBAL", "IMAGE"};
    bytes_printf(text, "  %" PRIu64 " byte%s of %s memory at ", found->bytes,
                 found->bytes > 1 ? "s" : "", spaces[found->space]);
    print_place(text, found->address);
    bytes_printf(text, "\n");
    race_report_print_access(text, &found->first);
    if (found->kind == FAULT_UNFENCED)
        bytes_printf(text, "  the barrier lacks CLK_%s_MEM_FENCE at %s\n", flags[found->space],
                     report.sites[found->barrier_site]);
    race_report_print_access(text, &found->second);
}

static void print_unset(byte_buffer *text, const fault *found)
{
    bytes_printf(text, "  it comes from ");
    if (origin_site(found->origin)) {
        print_place(text, origin_address(found->origin));
        bytes_printf(text, ", which was unwritten when it was read at ");
    }
    bytes_printf(text, "%s\n", origin_text(found->origin));
    byte_buffer deed = {0};
    bytes_printf(&deed, "%s%s", sink_verb(found->sink), found->address ? " in " : "");
    if (found->address)
        print_place(&deed, found->address);
    print_party(text, &found->first, bytes_text(&deed));
    bytes_free(&deed);
}

static bool publish(const fault *each)
{
    bool is_unset = each->kind == FAULT_UNSET;
    finding found = {
        kinds[each->kind].kind,
        report.launch.kernel->name,
        {report.sites[each->first.site],
         is_unset ? origin_text(each->origin) : report.sites[each->second.site]},
        .repeats = each->repeats,
    };
    if (is_unset) {
        print_unset(&found.details, each);
    } else if (kinds[each->kind].first) {
        print_party(&found.details, &each->first, kinds[each->kind].first);
        print_party(&found.details, &each->second, kinds[each->kind].second);
    } else {
        print_accesses(&found.details, each);
    }
    return findings_report(&found);
}

bool race_report_close(void)
{
    bool fails = false;
    for (const fault *each = report.faults; each < report.faults + report.count; each++)
        if (each->kind != FAULT_UNSET || !is_explained_by_a_race(each->origin))
            fails |= publish(each);
    return fails;
}
