// Messages on standard error. Silent unless WEFT_LOG asks for them, but for LOG_ALWAYS.
#pragma once

#include <stdbool.h>

typedef enum log_level {
    LOG_OFF,
    LOG_ALWAYS = LOG_OFF,
    LOG_ERROR, // refused calls and failed commands
    LOG_INFO,  // builds, cache hits and launches
    LOG_DEBUG,
} log_level;

bool log_enabled(log_level level);

// Writes one line, whole, if the level is enabled. `format` has no trailing newline.
void log_print(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
