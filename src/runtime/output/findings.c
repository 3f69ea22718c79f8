#include "runtime/output/findings.h"

#include "base/settings.h"
#include "base/text.h"
#include "base/write_guard.h"
#include "protocol/digest.h"
#include "runtime/host/lock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_REMEMBERED = 1024 // after so many reports, the process may repeat itself
};

finding_kinds findings_silenced(const char *kernel)
{
    const char *list = settings_get()->check_ignore;
    return list ? finding_list_match(list, kernel ? kernel : "") : 0;
}

void findings_add_item(byte_buffer *text, const weft_launch *launch, const uint64_t ids[3])
{
    uint64_t group = 0;
    for (unsigned d = launch->work_dim; d-- > 0;)
        group = group * launch->group_count[d] +
                (ids[d] - launch->global_offset[d]) / launch->local_size[d];
    bytes_printf(text, "  work-item ");
    for (unsigned d = 0; d < launch->work_dim; d++)
        bytes_printf(text, "%s%" PRIu64, d ? "," : "", ids[d]);
    bytes_printf(text, " (group %" PRIu64 ") ", group);
}

// By content, since one kernel's variants each have their own strings.
static bool is_news(const finding *found)
{
    static lock guard;
    static digest printed[MAX_REMEMBERED];
    static unsigned count;

    digest key = digest_of(SPAN_OF_OBJECT(found->kind));
    key = digest_extend(key, span_of_string(found->kernel));
    key = digest_extend(key, span_of_string(found->places[0]));
    key = digest_extend(key, span_of_string(found->places[1]));
    lock_acquire(&guard);
    bool known = false;
    for (unsigned i = 0; i < count; i++)
        known |= digest_equals(printed[i], key);
    if (!known && count < MAX_REMEMBERED)
        printed[count++] = key;
    lock_release(&guard);
    return !known;
}

static void publish(byte_buffer *text)
{
    text_clean_buffer(text, TEXT_LINES);
    write_guard guard = write_guard_begin();
    fputs(bytes_text(text), stderr);
    const char *path = settings_get()->check_log;
    int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file >= 0) {
        span_write_file(bytes_span(text), file);
        close(file);
    }
    write_guard_end(&guard);
}

static void print(const finding *found)
{
    byte_buffer text = {0};
    bytes_printf(&text, "weft: %s", finding_title(found->kind));
    if (found->kernel) {
        bytes_printf(&text, " in kernel ");
        text_append_name(&text, found->kernel);
    }
    if (found->repeats)
        bytes_printf(&text, " (and %" PRIu64 " more like it)", found->repeats);
    bytes_printf(&text, " [%s]\n%s", finding_name(found->kind), bytes_text(&found->details));
    publish(&text);
    bytes_free(&text);
}

bool findings_report(finding *found)
{
    bool counts = !finding_is_among(found->kind, findings_silenced(found->kernel));
    if (counts && is_news(found))
        print(found);
    bytes_free(&found->details);
    return counts;
}
