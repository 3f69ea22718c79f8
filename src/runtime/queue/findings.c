#include "runtime/queue/findings.h"

#include "base/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

void findings_publish(const byte_buffer *text)
{
    if (!text->size)
        return;
    fputs(bytes_text(text), stderr);
    const char *path = settings_get()->check_log;
    int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    span_write_file(bytes_span(text), file);
    close(file);
}
