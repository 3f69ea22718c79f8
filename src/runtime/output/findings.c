#include "runtime/output/findings.h"

#include "base/settings.h"
#include "base/text.h"
#include "base/write_guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

void findings_add_heading(byte_buffer *text, const char *title, const char *kernel,
                          uint64_t repeats)
{
    bytes_printf(text, "weft: %s in kernel ", title);
    text_append_name(text, kernel);
    if (repeats)
        bytes_printf(text, " (and %" PRIu64 " more like it)", repeats);
    bytes_printf(text, "\n");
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

void findings_publish(byte_buffer *text)
{
    if (!text->size)
        return;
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
