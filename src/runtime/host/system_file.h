// The small text files of /proc and /sys.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Reads as much as fits of the file that `format` names. Without the file, `text` is empty.
bool system_file_read(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
