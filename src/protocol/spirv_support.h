// The part of SPIR-V that the device takes: what the compiler enforces and the device reports.
//
// An optional capability or extension follows the row of protocol/capabilities.h that it needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPIRV_INSTRUCTION_SET "OpenCL.std"

enum {
    SPIRV_NEWEST_MINOR = 4,
    SPIRV_NEWEST_VERSION = 1 << 16 | SPIRV_NEWEST_MINOR << 8, // as in a module's header
    SPIRV_MAX_LISTED = 64,
};

// Each fills a list and returns its length.
size_t spirv_list_capabilities(uint32_t list[SPIRV_MAX_LISTED]);
size_t spirv_list_extensions(const char *list[SPIRV_MAX_LISTED]);

bool spirv_supports_capability(uint32_t number);
bool spirv_supports_extension(const char *name);
