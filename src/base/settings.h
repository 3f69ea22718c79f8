// The WEFT_* environment variables, read once. docs/settings.md describes them.
//
// To add one, add a field here, a row in settings.c and a row in the document.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum settings_device_type {
    SETTINGS_CPU,
    SETTINGS_GPU,
    SETTINGS_ACCELERATOR
};
enum settings_executor {
    SETTINGS_COMPILED,
    SETTINGS_REFERENCE
};
enum settings_code {
    SETTINGS_ADAPTIVE_CODE,
    SETTINGS_QUICK_CODE,
    SETTINGS_FULL_CODE
};
enum settings_check {
    SETTINGS_UNCHECKED,
    SETTINGS_CHECK_ACCESSES,
    SETTINGS_CHECK_RACES
};

// A variable that is unset, empty or invalid leaves its field zero or NULL.
typedef struct settings {
    uint64_t log;         // a log_level
    uint64_t device_type; // a settings_device_type
    uint64_t executor;    // a settings_executor
    uint64_t code;        // a settings_code
    uint64_t profile;     // 0 or 1
    uint64_t check;       // a settings_check
    uint64_t threads;
    uint64_t width;
    uint64_t schedule;
    uint64_t build_memory;
    uint64_t build_seconds;
    uint64_t cache_bytes;
    const char *cache_dir;
    const char *check_ignore; // a list for base/finding_kinds.h
    const char *check_log;
    const char *trace; // a file
    const char *cpu;   // a name for target_open
} settings;

// The first call warns, on standard error, of each name and value that it does not understand.
const settings *settings_get(void);

// Whether every launch is to get one kind of code, and wait for it.
bool settings_force_code(void);
