// write_imagef, write_imageh, write_imagei and write_imageui. A write outside the image is dropped.
#include "image/texel.h"

// Gives each stored channel the first component that it holds.
HELPER uint4 channels_of(image_handle image, uint4 colour)
{
    int4 sources = component_sources(image);
    int4 channel = (int4)(0, 1, 2, 3);
    return channel == sources.x   ? colour.xxxx
           : channel == sources.y ? colour.yyyy
           : channel == sources.z ? colour.zzzz
                                  : colour.wwww;
}

// As for reads, the format decides the sign.
HELPER uint4 encode(image_handle image, uint4 colour)
{
    uint4 channels = channels_of(image, colour);
    if (format_field(image, WEFT_FORMAT_ENCODING) != WEFT_ENCODING_SIGNED)
        return __builtin_elementwise_min(channels, channel_masks(image));
    int4 greatest = AS(int4, channel_masks(image) >> 1);
    int4 raised = __builtin_elementwise_max(AS(int4, channels), ~greatest);
    return AS(uint4, __builtin_elementwise_min(raised, greatest));
}

HELPER uint4 encode(image_handle image, int4 colour)
{
    return encode(image, AS(uint4, colour));
}

// A search of the image's table, which rounds as clEnqueueFillImage does. A NaN becomes zero.
HELPER uint srgb_byte(image_handle image, float linear)
{
    const __global float *least = image->srgb_levels + 256;
    uint level = 0;
    for (uint step = 128; step; step /= 2)
        level += linear >= least[level + step] ? step : 0;
    return level;
}

HELPER uint4 encode(image_handle image, float4 colour)
{
    float4 channels = AS(float4, channels_of(image, AS(uint4, colour)));
    // The comparisons are so ordered that a NaN becomes zero.
    switch (format_field(image, WEFT_FORMAT_ENCODING)) {
    case WEFT_ENCODING_FLOAT:
        return AS(uint4, channels);
    case WEFT_ENCODING_HALF:
        return CAST(uint4, 4, AS(ushort4, CAST(half4, 4, channels)));
    case WEFT_ENCODING_SNORM:
        channels = channels >= -1 ? channels : channels < -1 ? (float4)-1 : (float4)0;
        break;
    default:
        channels = channels > 0 ? channels : (float4)0;
    }
    float4 scaled = (channels < 1 ? channels : (float4)1) * channel_units(image);
    uint4 stored = AS(uint4, CAST(int4, 4, __builtin_elementwise_roundeven(scaled)));
    if (format_field(image, WEFT_FORMAT_ENCODING) != WEFT_ENCODING_SRGB)
        return stored;
    return (uint4)(srgb_byte(image, channels.x), srgb_byte(image, channels.y),
                   srgb_byte(image, channels.z), stored.w);
}

HELPER uint4 encode(image_handle image, half4 colour)
{
    return encode(image, CAST(float4, 4, colour));
}

HELPER uint4 encode(image_handle image, float depth)
{
    return encode(image, (float4)depth);
}

// A mangled name refers back to a vector type that it has already spelt out.
#define SIGNED_COLOUR_AFTER_ "Dv4_i"
#define SIGNED_COLOUR_AFTER_2 "Dv4_i"
#define SIGNED_COLOUR_AFTER_4 "S0_"
#define SIGNED_COLOUR(n) SIGNED_COLOUR_AFTER_##n
#define UNSIGNED_COLOUR(n) "Dv4_j"
#define FLOAT_COLOUR(n) "Dv4_f"
#define HALF_COLOUR(n) "Dv4_Dh"
#define DEPTH(n) "f"

#define DEFINE_WRITE(type, dimensions, layered, n, T, name, COLOUR, access)        \
    BUILT_IN(void, name type access MANGLED("i", n) COLOUR(n), image_handle image, \
             int##n coordinate, T colour)                                          \
    {                                                                              \
        position at = position_of(widen(coordinate), dimensions, layered);         \
        if (is_inside(image, at, dimensions, layered))                             \
            store_channels(image, at, encode(image, colour));                      \
    }

#define DEFINE_WRITES(EACH_IMAGE, ...)           \
    EACH_IMAGE(DEFINE_WRITE, __VA_ARGS__, "_wo") \
    EACH_IMAGE(DEFINE_WRITE, __VA_ARGS__, "_rw")

DEFINE_WRITES(EACH_COLOUR_IMAGE, float4, "12write_imagef", FLOAT_COLOUR)
DEFINE_WRITES(EACH_COLOUR_IMAGE, half4, "12write_imageh", HALF_COLOUR)
DEFINE_WRITES(EACH_COLOUR_IMAGE, int4, "12write_imagei", SIGNED_COLOUR)
DEFINE_WRITES(EACH_COLOUR_IMAGE, uint4, "13write_imageui", UNSIGNED_COLOUR)
DEFINE_WRITES(EACH_DEPTH_IMAGE, float, "12write_imagef", DEPTH)
