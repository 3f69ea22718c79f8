// read_imagef, read_imageh, read_imagei and read_imageui, and constant samplers.
#include "image/sampling.h"

// Clang turns the initialiser of a sampler into a call of this function.
sampler_handle __translate_sampler_initializer(int bits)
{
    return (sampler_handle)(size_t)bits;
}

// Puts stored channels in the order red, green, blue, alpha.
HELPER uint4 colour_of(image_handle image, uint4 channels, uint opaque)
{
    int4 sources = component_sources(image);
    return sources == 0   ? channels.xxxx
           : sources == 1 ? channels.yyyy
           : sources == 2 ? channels.zzzz
           : sources == 3 ? channels.wwww
                          : (uint4)(0, 0, 0, opaque);
}

HELPER float4 float_colour(image_handle image, float4 channels)
{
    // Each unit times its reciprocal is exactly one. Floats pass untouched, NaNs included.
    if (format_field(image, WEFT_FORMAT_ENCODING) < WEFT_ENCODING_HALF)
        channels *= 1 / channel_units(image);
    return AS(float4, colour_of(image, AS(uint4, channels), AS(uint, 1.0f)));
}

// The format decides the sign, not the function's name: SPIR-V has one read for both.
HELPER uint4 integer_colour(image_handle image, uint4 words)
{
    bool is_signed = format_field(image, WEFT_FORMAT_ENCODING) == WEFT_ENCODING_SIGNED;
    return colour_of(
        image,
        is_signed ? AS(uint4, signed_channels(image, words)) : unsigned_channels(image, words), 1);
}

// Each of these takes an image, a sampler's bits, a coordinate, `dimensions` and `layered`.
#define READ_FLOAT(image, ...) float_colour(image, sample_channels(image, __VA_ARGS__))
#define READ_DEPTH(...) READ_FLOAT(__VA_ARGS__).x
#define READ_HALF(...) CAST(half4, 4, READ_FLOAT(__VA_ARGS__))
#define READ_UNSIGNED(image, ...) integer_colour(image, sample_words(image, __VA_ARGS__))
#define READ_SIGNED(...) AS(int4, READ_UNSIGNED(__VA_ARGS__))

#define DEFINE_SAMPLED(type, dimensions, layered, n, R, name, READ, T, element)            \
    BUILT_IN(R, name type "_ro11ocl_sampler" MANGLED(element, n), image_handle image,      \
             sampler_handle sampler, T##n coordinate)                                      \
    {                                                                                      \
        return READ(image, (uint)(size_t)sampler, widen(coordinate), dimensions, layered); \
    }

#define DEFINE_SAMPLERLESS(type, dimensions, layered, n, R, name, READ, access)             \
    BUILT_IN(R, name type access MANGLED("i", n), image_handle image, int##n coordinate)    \
    {                                                                                       \
        return READ(image, (uint)CLK_ADDRESS_NONE, widen(coordinate), dimensions, layered); \
    }

#define DEFINE_READS(EACH_SAMPLED_IMAGE, EACH_IMAGE, ...)       \
    EACH_SAMPLED_IMAGE(DEFINE_SAMPLED, __VA_ARGS__, int, "i")   \
    EACH_SAMPLED_IMAGE(DEFINE_SAMPLED, __VA_ARGS__, float, "f") \
    EACH_IMAGE(DEFINE_SAMPLERLESS, __VA_ARGS__, "_ro")          \
    EACH_IMAGE(DEFINE_SAMPLERLESS, __VA_ARGS__, "_rw")

DEFINE_READS(EACH_SAMPLED_COLOUR_IMAGE, EACH_COLOUR_IMAGE, float4, "11read_imagef", READ_FLOAT)
DEFINE_READS(EACH_SAMPLED_COLOUR_IMAGE, EACH_COLOUR_IMAGE, half4, "11read_imageh", READ_HALF)
DEFINE_READS(EACH_SAMPLED_COLOUR_IMAGE, EACH_COLOUR_IMAGE, int4, "11read_imagei", READ_SIGNED)
DEFINE_READS(EACH_SAMPLED_COLOUR_IMAGE, EACH_COLOUR_IMAGE, uint4, "12read_imageui", READ_UNSIGNED)
DEFINE_READS(EACH_DEPTH_IMAGE, EACH_DEPTH_IMAGE, float, "11read_imagef", READ_DEPTH)
