#include "base/log.h"

#include "base/settings.h"
#include "base/text.h"
#include "base/write_guard.h"

#include <stdarg.h>
#include <stdio.h>

bool log_enabled(log_level level)
{
    return level <= settings_get()->log;
}

void log_print(log_level level, const char *format, ...)
{
    if (!log_enabled(level))
        return;
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    write_guard_print("weft: %s%s\n", level == LOG_ERROR ? "error: " : "", line);
}
