// What the device can do: the one table behind the extension strings, the compiler's macros and
// the device queries, so that they cannot disagree.
#pragma once

#include "weft/launch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Packed as a cl_version is.
#define CAPABILITY_VERSION(major, minor, patch) ((major) << 22 | (minor) << 12 | (patch))

typedef enum capability_kind {
    CAPABILITY_API_EXTENSION,      // listed by the device; kernels do not see it
    CAPABILITY_LANGUAGE_EXTENSION, // listed by the device, and a macro in kernels
    CAPABILITY_MACRO_ONLY,         // an extension whose name the CTS does not let a device list
    CAPABILITY_FEATURE,            // an optional feature of OpenCL C 3.0, and its macro
    CAPABILITY_UNLISTED,           // has no name in OpenCL; only a device query shows it
} capability_kind;

typedef struct capability {
    const char *name;
    capability_kind kind;
    uint32_t version;
} capability;

extern const capability capabilities[];
extern const size_t capability_count;

bool capability_present(const char *name);

enum device_limits {
    LIMIT_WORK_GROUP_ITEMS = WEFT_MOST_GROUP_ITEMS, // in all, and in each dimension
    LIMIT_LOCAL_BYTES = 512 << 10,
    LIMIT_PARAMETER_BYTES = 4096,
    LIMIT_CONSTANT_ARGUMENTS = 256,
    LIMIT_CONSTANT_BYTES = 16 << 20,
    LIMIT_PRINTF_BYTES = 16 << 20,
    LIMIT_GLOBAL_VARIABLE_BYTES = 16 << 20,
    LIMIT_PIPE_ARGUMENTS = 128,
    LIMIT_PIPE_PACKET_BYTES = 64 << 10,
    LIMIT_DEVICE_QUEUE_BYTES = 256 << 20, // for all that one launch of the host's has pending
    LIMIT_SAMPLERS = 128,
    LIMIT_IMAGE_ARGUMENTS = 128, // of each access qualifier
    LIMIT_IMAGE_2D_SIDE = 16384,
    LIMIT_IMAGE_3D_SIDE = 2048,
    LIMIT_IMAGE_ARRAY_LAYERS = 2048,
    LIMIT_IMAGE_BUFFER_PIXELS = 1 << 27,
    LIMIT_IMAGE_ALIGNMENT_PIXELS = 1, // of the pitch and base of a 2-D image made from a buffer
};
