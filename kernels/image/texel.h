// Finds, loads and stores texels, and converts between their bits and their channels.
//
// Every branch here is on the format words of weft/image.h, which all work-items share.
#pragma once

#include "image/types.h"

typedef uint2 word_pair __attribute__((aligned(4)));
typedef uint4 word_quad __attribute__((aligned(4)));

// A texel's place. Dimensions that the image lacks are zero.
typedef struct position {
    int x, y, z;
} position;

HELPER uint format_field(image_handle image, enum weft_format_field field)
{
    return image->format >> field & 15;
}

// For red, green, blue and alpha: the channel that holds it, or WEFT_NO_CHANNEL.
HELPER int4 component_sources(image_handle image)
{
    return (int4)(image->format >> WEFT_FORMAT_SOURCES) >> (int4)(0, 4, 8, 12) & 15;
}

HELPER uint4 channel_bits(image_handle image)
{
    return (uint4)image->channel_bits >> (uint4)(0, 8, 16, 24) & 255;
}

// The greatest unsigned value of each channel.
HELPER uint4 channel_masks(image_handle image)
{
    uint4 bits = channel_bits(image);
    return bits == 0 ? (uint4)0 : (uint4)UINT_MAX >> (32 - bits);
}

// Where each channel starts in the 32-bit word that holds it.
HELPER uint4 channel_shifts(image_handle image)
{
    // The product's bytes are the sums of the widths before them.
    return (uint4)(image->channel_bits * 0x01010100) >> (uint4)(0, 8, 16, 24) & 31;
}

// The stored value that stands for 1.0 in each channel.
HELPER float4 channel_units(image_handle image)
{
    uint encoding = format_field(image, WEFT_FORMAT_ENCODING);
    if (encoding >= WEFT_ENCODING_HALF)
        return 1.0f;
    return CAST(float4, 4, channel_masks(image) >> (encoding == WEFT_ENCODING_SNORM));
}

HELPER int clamp_index(int index, int size)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(index, 0), size - 1);
}

// The layer of an array is the coordinate after its last dimension.
HELPER position position_of(int4 coordinate, int dimensions, bool layered)
{
    int z = dimensions == 1 ? coordinate.y : coordinate.z;
    return (position){coordinate.x, dimensions > 1 ? coordinate.y : 0,
                      layered || dimensions == 3 ? z : 0};
}

HELPER bool is_inside(image_handle image, position at, int dimensions, bool layered)
{
    return ((uint)at.x < image->width) & ((dimensions < 2) | ((uint)at.y < image->height)) &
           ((dimensions < 3 && !layered) | ((uint)at.z < image->depth));
}

// `at` must be inside the image.
HELPER __global uchar *texel_address(image_handle image, position at)
{
    int texel_bytes = 1 << format_field(image, WEFT_FORMAT_TEXEL_SHIFT);
    if (format_field(image, WEFT_FORMAT_LARGE))
        return image->texels +
               (at.z * image->slice_pitch + at.y * image->row_pitch + (long)at.x * texel_bytes);
    return image->texels +
           (at.z * (int)image->slice_pitch + at.y * (int)image->row_pitch + at.x * texel_bytes);
}

// Returns, for each channel, the word that holds it.
HELPER uint4 load_words(image_handle image, position at)
{
    const __global uchar *texel = texel_address(image, at);
    switch (format_field(image, WEFT_FORMAT_TEXEL_SHIFT)) {
    case 0:
        return *texel;
    case 1:
        return *(const __global ushort *)texel;
    case 2:
        return *(const __global uint *)texel;
    case 3: {
        uint2 words = *(const __global word_pair *)texel;
        return channel_bits(image).x == 32 ? words.xyyy : words.xxyy;
    }
    default:
        return *(const __global word_quad *)texel;
    }
}

HELPER uint4 unsigned_channels(image_handle image, uint4 words)
{
    return words >> channel_shifts(image) & channel_masks(image);
}

HELPER int4 signed_channels(image_handle image, uint4 words)
{
    uint4 spare = 32 - channel_bits(image);
    return AS(int4, words << (spare - channel_shifts(image))) >> AS(int4, spare);
}

// Normalised channels are left in channel_units, so that a filter scales once for all its taps.
HELPER float4 float_channels(image_handle image, uint4 words)
{
    int4 stored = AS(int4, unsigned_channels(image, words));
    switch (format_field(image, WEFT_FORMAT_ENCODING)) {
    case WEFT_ENCODING_UNORM:
        return CAST(float4, 4, stored);
    case WEFT_ENCODING_SNORM: {
        int4 least = -AS(int4, channel_masks(image) >> 1);
        return CAST(float4, 4, __builtin_elementwise_max(signed_channels(image, words), least));
    }
    case WEFT_ENCODING_SRGB: {
        const __global float *levels = image->srgb_levels;
        return (float4)(levels[stored.x], levels[stored.y], levels[stored.z], stored.w);
    }
    case WEFT_ENCODING_HALF:
        return CAST(float4, 4, AS(half4, CAST(ushort4, 4, stored)));
    default:
        return AS(float4, words);
    }
}

// Stores the low bits of each channel. `at` must be inside the image.
HELPER void store_channels(image_handle image, position at, uint4 channels)
{
    __global uchar *texel = texel_address(image, at);
    uint4 fields = (channels & channel_masks(image)) << channel_shifts(image);
    uint2 pairs = fields.even | fields.odd;
    switch (format_field(image, WEFT_FORMAT_TEXEL_SHIFT)) {
    case 0:
        *texel = fields.x;
        break;
    case 1:
        *(__global ushort *)texel = pairs.x | pairs.y;
        break;
    case 2:
        *(__global uint *)texel = pairs.x | pairs.y;
        break;
    case 3:
        *(__global word_pair *)texel = channel_bits(image).x == 32 ? fields.xy : pairs;
        break;
    default:
        *(__global word_quad *)texel = fields;
    }
}
