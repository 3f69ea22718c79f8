#include "runtime/reference/race_report.h"

#include "base/text.h"
#include "runtime/output/findings.h"

#include <inttypes.h>

static const finding_kind kinds[] = {
    [FAULT_RACE] = FINDING_DATA_RACE,
    [FAULT_UNWRITTEN_READ] = FINDING_UNINITIALISED,
    [FAULT_DIFFERENT_BARRIER] = FINDING_DIVERGENT_BARRIER,
    [FAULT_MISSED_BARRIER] = FINDING_DIVERGENT_BARRIER,
};

void race_report_add(race_report *report, const fault *found)
{
    // Even a silenced race in local memory may explain a read that came too early.
    bool may_explain = found->kind == FAULT_RACE && found->first.access & WEFT_ACCESS_LOCAL;
    if (finding_is_among(kinds[found->kind], report->silenced) && !may_explain)
        return;
    for (fault *each = report->faults; each < report->faults + report->count; each++) {
        uint32_t a = each->first.site, b = each->second.site;
        if (each->kind == found->kind && ((a == found->first.site && b == found->second.site) ||
                                          (b == found->first.site && a == found->second.site))) {
            each->repeats++;
            return;
        }
    }
    if (report->count < REPORT_MAX_FAULTS)
        report->faults[report->count++] = *found;
}

// A read that comes too early for lack of a barrier is best explained by the race alone.
static bool is_explained_by_a_race(const race_report *report, const fault *read)
{
    for (const fault *each = report->faults; each < report->faults + report->count; each++)
        if (each->kind == FAULT_RACE && each->first.access & WEFT_ACCESS_LOCAL &&
            (each->first.site == read->first.site || each->second.site == read->first.site))
            return true;
    return false;
}

static bool print_if_within(byte_buffer *text, const fault *found, const char *name,
                            const void *start, uint64_t bytes)
{
    uint64_t offset = (uintptr_t)found->address - (uintptr_t)start;
    if (offset >= bytes)
        return false;
    bytes_printf(text, "offset %" PRIu64 " of '", offset);
    text_append_name(text, name);
    bytes_printf(text, "'\n");
    return true;
}

static void print_place(byte_buffer *text, const race_report *report, const fault *found)
{
    bytes_printf(text, "  %" PRIu64 " byte%s of %s memory at ", found->bytes,
                 found->bytes > 1 ? "s" : "",
                 found->first.access & WEFT_ACCESS_LOCAL ? "local" : "global");
    for (uint32_t i = 0; i < report->kernel->argument_count; i++) {
        const kernel_argument *argument = &report->kernel->arguments[i];
        const void *record = (const char *)report->launch->arguments + argument->offset;
        const weft_buffer_argument *buffer = record;
        const weft_local_argument *local = record;
        if ((argument->kind == ARGUMENT_BUFFER &&
             print_if_within(text, found, argument->name, buffer->address, buffer->bytes)) ||
            (argument->kind == ARGUMENT_LOCAL &&
             print_if_within(text, found, argument->name, report->local + local->offset,
                             local->bytes)))
            return;
    }
    const weft_local_variable *each = loader_symbol(report->code, WEFT_LOCAL_VARIABLES_SYMBOL);
    for (; each->name; each++)
        if (print_if_within(text, found, each->name, each->address, each->bytes))
            return;
    bytes_printf(text, "address %p\n", (const void *)found->address);
}

static void print_item(byte_buffer *text, const weft_launch *launch, const fault_party *party)
{
    uint64_t group = party->group, item = party->item, ids[3];
    for (unsigned d = 0; d < 3; d++) {
        uint64_t size = launch->local_size[d], count = launch->group_count[d];
        ids[d] = launch->global_offset[d] + group % count * size + item % size;
        group /= count;
        item /= size;
    }
    findings_add_item(text, launch, ids);
}

static void print_fault(byte_buffer *text, const race_report *report, const weft_site *sites,
                        const fault *found)
{
    static const char *const verbs[] = {"reads", "writes", "atomically reads", "atomically writes"};
    if (found->bytes)
        print_place(text, report, found);
    for (unsigned i = 0; i < (found->kind == FAULT_UNWRITTEN_READ ? 1 : 2); i++) {
        const fault_party *party = i ? &found->second : &found->first;
        const char *verb = verbs[party->access & (WEFT_ACCESS_WRITES | WEFT_ACCESS_ATOMIC)];
        print_item(text, report->launch, party);
        if (i && found->kind == FAULT_MISSED_BARRIER)
            bytes_printf(text, "returns without reaching it\n");
        else
            bytes_printf(text, "%s at %s\n", found->bytes ? verb : "waits",
                         sites[party->site].description);
    }
}

bool race_report_print(const race_report *report)
{
    bool fails = false;
    const weft_site *sites = loader_symbol(report->code, WEFT_SITES_SYMBOL);
    for (const fault *each = report->faults; each < report->faults + report->count; each++) {
        if (each->kind == FAULT_UNWRITTEN_READ && is_explained_by_a_race(report, each))
            continue;
        finding found = {
            kinds[each->kind],
            report->kernel->name,
            {sites[each->first.site].description, sites[each->second.site].description},
            .repeats = each->repeats,
        };
        print_fault(&found.details, report, sites, each);
        fails |= findings_report(&found);
    }
    return fails;
}
