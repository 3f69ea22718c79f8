#include "runtime/host/debugger.h"

#include "runtime/host/system_file.h"

#include <stdlib.h>
#include <string.h>

bool debugger_is_attached(void)
{
    static const char field[] = "TracerPid:";
    char text[1024];
    system_file_read(text, sizeof text, "/proc/self/status");
    const char *line = strstr(text, field);
    long tracer = line ? strtol(line + strlen(field), NULL, 10) : 0;
    return tracer && system_file_read(text, sizeof text, "/proc/%ld/comm", tracer) &&
           (strstr(text, "gdb") || strstr(text, "lldb"));
}
