// The part of SPIR-V that the device takes: what the compiler enforces and the device reports.
//
// An optional capability or extension follows the row of protocol/capabilities.h that it needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPIRV_INSTRUCTION_SET "OpenCL.std"

enum {
    SPIRV_NEWEST_MINOR = 6,
    SPIRV_NEWEST_VERSION = 1 << 16 | SPIRV_NEWEST_MINOR << 8, // as in a module's header
    SPIRV_MAX_LISTED = 96,
};

// Numbers that older headers lack, or that newer ones have renamed.
enum {
    SPIRV_CAPABILITY_FAST_MATH = 5837,
    SPIRV_CAPABILITY_ANY_WIDTH = 5844,
    SPIRV_CAPABILITY_LOOP_CONTROLS = 5886,
    SPIRV_CAPABILITY_ALIAS_SCOPES = 5910,
    SPIRV_CAPABILITY_LONG_COMPOSITES = 6089,
    SPIRV_CAPABILITY_BFLOAT16 = 6115,
    SPIRV_CAPABILITY_VARIABLE_DECORATIONS = 6146,
    SPIRV_CAPABILITY_HOST_ACCESS = 6187,
    SPIRV_CAPABILITY_CACHE_CONTROLS = 6441,

    SPIRV_OP_CONSTRUCT_CONTINUED = 6096,
    SPIRV_OP_TO_BFLOAT16 = 6116,
    SPIRV_OP_FROM_BFLOAT16 = 6117,

    SPIRV_DECORATION_FIRST_HOST_ACCESS = 6147, // of SPV_INTEL_global_variable_decorations
    SPIRV_DECORATION_INIT_MODE = 6148,
    SPIRV_DECORATION_IN_REGISTER = 6149,
    SPIRV_DECORATION_HOST_ACCESS = 6188,
    SPIRV_DECORATION_LOAD_CACHE = 6442,
    SPIRV_DECORATION_STORE_CACHE = 6443,
};

// Each fills a list and returns its length.
size_t spirv_list_capabilities(uint32_t list[SPIRV_MAX_LISTED]);
size_t spirv_list_extensions(const char *list[SPIRV_MAX_LISTED]);

bool spirv_supports_capability(uint32_t number);
bool spirv_supports_extension(const char *name);
