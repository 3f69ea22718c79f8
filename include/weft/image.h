// An image as a kernel sees it.
//
// The record lies by value in the argument block, and the kernel's parameter points to it. Its two
// format words describe a texel as data, so that one short routine decodes every format, and folds
// to a few instructions in a variant that knows them.
//
// A sampler needs no record: it is its CLK_* bits, cast to a pointer.
#pragma once

#include "weft/abi_types.h"

// What the bits of a stored channel mean.
enum weft_encoding {
    WEFT_ENCODING_UNORM,
    WEFT_ENCODING_SNORM,
    WEFT_ENCODING_SRGB, // three channels of sRGB bytes, then one of UNORM
    WEFT_ENCODING_HALF,
    WEFT_ENCODING_FLOAT,
    WEFT_ENCODING_UNSIGNED,
    WEFT_ENCODING_SIGNED,
};

// Where the four-bit fields of weft_image.format start. A texel's stored channels are numbered from
// its lowest bits up; a colour's components are red, green, blue and alpha.
enum weft_format_field {
    WEFT_FORMAT_SOURCES = 0,      // four fields: each component's channel, or WEFT_NO_CHANNEL
    WEFT_FORMAT_ENCODING = 16,    // a weft_encoding
    WEFT_FORMAT_TEXEL_SHIFT = 20, // log2 of a texel's bytes
    WEFT_FORMAT_LARGE = 24,       // 1 where a texel's offset may not fit in an int
};

enum {
    WEFT_NO_CHANNEL = 4,
    WEFT_IMAGE_FORMAT_WORDS = 2, // at the start of the record; variants specialise on them
};

// Every image has three dimensions here. The layers of an array, of either kind, are its depth.
typedef struct weft_image {
    weft_u32 format;
    weft_u32 channel_bits; // a byte for each stored channel: its width, or zero
    WEFT_GLOBAL unsigned char *texels;
    // For each sRGB byte, its linear value from 0 to 255. Then for each, the least linear value
    // from 0 to 1 that is written as it.
    const WEFT_GLOBAL float *srgb_levels;
    weft_u64 row_pitch, slice_pitch;
    weft_u32 width, height, depth;
    weft_u32 channel_order, channel_data_type; // the API's tokens
} weft_image;

#ifndef __OPENCL_C_VERSION__

// The values of OpenCL C's CLK_* constants.
enum weft_sampler_bits {
    WEFT_SAMPLER_NORMALIZED = 1,
    WEFT_SAMPLER_ADDRESS_STEP = 2, // times the mode's distance from CL_ADDRESS_NONE
    WEFT_SAMPLER_NEAREST = 0x10,
    WEFT_SAMPLER_LINEAR = 0x20,
};

#endif
