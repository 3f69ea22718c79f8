// The image formats that the device supports, and how each stores a texel.
#pragma once

#include "weft/image.h"
#include "weft/opencl.h"

#include <stdbool.h>

enum {
    TEXEL_MAX_BYTES = 16,
    TEXEL_CHANNELS = 4,
    SRGB_LEVELS = 256
};

// Stored channels are numbered from a texel's lowest bits up.
typedef struct texel_layout {
    enum weft_encoding encoding;
    unsigned bytes;                  // a power of two
    uint8_t bits[TEXEL_CHANNELS];    // of each stored channel; zero past the last
    uint8_t sources[TEXEL_CHANNELS]; // the channel of red, green, blue, alpha, or WEFT_NO_CHANNEL
} texel_layout;

// Whether the specification allows the format, supported or not.
bool image_format_is_valid(cl_image_format format);

// Returns false if images of this type cannot have the format.
bool image_format_layout(cl_image_format format, cl_mem_object_type type, texel_layout *layout);

// Stores at most `capacity` of the formats that image_format_layout accepts, and counts them all.
cl_uint image_format_list(cl_mem_object_type type, cl_image_format *formats, cl_uint capacity);

// Whether an image of format `view` may share the texels of one of format `parent`.
bool image_format_can_view(cl_image_format view, cl_image_format parent);
