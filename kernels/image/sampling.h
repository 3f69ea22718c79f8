// Addressing and filtering: from a coordinate to the texels that it reads.
//
// A border texel is one whose stored bits are all zero: it then has the colour that the
// specification asks for, as a format without alpha reads an alpha of one.
#pragma once

#include "image/texel.h"

#pragma OPENCL FP_CONTRACT ON

enum {
    ADDRESS_MODE_BITS = 14
};

// One texel of one dimension.
typedef struct tap {
    int index; // always inside the image
    uint keep; // zero for a border texel, else all ones
    float weight;
} tap;

// The two texels around a coordinate. A nearest sample uses only the first.
typedef struct axis {
    tap first, second;
} axis;

typedef struct footprint {
    axis x, y, z;
} footprint;

// A NaN gives `least`.
HELPER float clamp_coordinate(float value, float least, float greatest)
{
    value = value > least ? value : least;
    return value < greatest ? value : greatest;
}

// Where `coordinate` lies, in texels.
HELPER float unnormalise(uint sampler, float coordinate, int size)
{
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return coordinate;
    if ((sampler & ADDRESS_MODE_BITS) == CLK_ADDRESS_REPEAT) {
        coordinate -= __builtin_elementwise_floor(coordinate);
    } else if ((sampler & ADDRESS_MODE_BITS) == CLK_ADDRESS_MIRRORED_REPEAT) {
        float nearest_even = 2 * __builtin_elementwise_roundeven(coordinate * 0.5f);
        coordinate = __builtin_elementwise_abs(coordinate - nearest_even);
    }
    return coordinate * size;
}

HELPER tap tap_at(uint sampler, int index, int size, float weight)
{
    uint mode = sampler & ADDRESS_MODE_BITS;
    if (mode == CLK_ADDRESS_REPEAT)
        index = index < 0 ? size - 1 : index >= size ? 0 : index;
    int clamped = clamp_index(index, size);
    return (tap){clamped, mode == CLK_ADDRESS_CLAMP && clamped != index ? 0 : UINT_MAX, weight};
}

HELPER axis axis_at(uint sampler, float coordinate, int size)
{
    float place = unnormalise(sampler, coordinate, size);
    if (sampler & CLK_FILTER_LINEAR)
        place -= 0.5f;
    // Farther out nothing changes, and the conversion could overflow.
    place = clamp_coordinate(place, -2, size);
    float whole = __builtin_elementwise_floor(place);
    float fraction = place - whole;
    return (axis){tap_at(sampler, (int)whole, size, 1 - fraction),
                  tap_at(sampler, (int)whole + 1, size, fraction)};
}

HELPER axis fixed_axis(int index)
{
    return (axis){{index, UINT_MAX, 1}, {index, UINT_MAX, 0}};
}

HELPER footprint footprint_at(image_handle image, uint sampler, float4 coordinate, int dimensions,
                              bool layered)
{
    footprint taps = {axis_at(sampler, coordinate.x, image->width), fixed_axis(0), fixed_axis(0)};
    if (dimensions > 1)
        taps.y = axis_at(sampler, coordinate.y, image->height);
    if (dimensions > 2)
        taps.z = axis_at(sampler, coordinate.z, image->depth);
    if (layered) {
        float layer = __builtin_elementwise_roundeven(dimensions > 1 ? coordinate.z : coordinate.y);
        int layers = image->depth;
        taps.z = fixed_axis(clamp_index((int)clamp_coordinate(layer, 0, layers), layers));
    }
    return taps;
}

HELPER uint4 tap_words(image_handle image, tap x, tap y, tap z)
{
    return load_words(image, (position){x.index, y.index, z.index}) & (x.keep & y.keep & z.keep);
}

// The nearest texel, whatever filter the sampler names.
HELPER uint4 sample_words(image_handle image, uint sampler, float4 coordinate, int dimensions,
                          bool layered)
{
    footprint taps =
        footprint_at(image, sampler & ~CLK_FILTER_LINEAR, coordinate, dimensions, layered);
    return tap_words(image, taps.x.first, taps.y.first, taps.z.first);
}

// Integer coordinates are never normalised or filtered. Unless they are clamped they reach the
// load unchanged, so that neighbouring work-items share one vector load.
HELPER uint4 sample_words(image_handle image, uint sampler, int4 coordinate, int dimensions,
                          bool layered)
{
    position at = position_of(coordinate, dimensions, layered);
    uint mode = sampler & ADDRESS_MODE_BITS;
    bool to_edge = mode != CLK_ADDRESS_NONE && mode != CLK_ADDRESS_CLAMP;
    if (to_edge)
        at.x = clamp_index(at.x, image->width);
    if (to_edge && dimensions > 1)
        at.y = clamp_index(at.y, image->height);
    if (layered || (to_edge && dimensions > 2))
        at.z = clamp_index(at.z, image->depth);
    return to_edge || is_inside(image, at, dimensions, false) ? load_words(image, at) : 0;
}

HELPER float4 sample_channels(image_handle image, uint sampler, int4 coordinate, int dimensions,
                              bool layered)
{
    return float_channels(image, sample_words(image, sampler, coordinate, dimensions, layered));
}

HELPER float4 tap_channels(image_handle image, tap x, tap y, tap z)
{
    return float_channels(image, tap_words(image, x, y, z));
}

HELPER float4 blend(axis along, float4 first, float4 second)
{
    return first * along.first.weight + second * along.second.weight;
}

HELPER float4 filter_row(image_handle image, axis x, tap y, tap z)
{
    return blend(x, tap_channels(image, x.first, y, z), tap_channels(image, x.second, y, z));
}

HELPER float4 sample_channels(image_handle image, uint sampler, float4 coordinate, int dimensions,
                              bool layered)
{
    footprint taps = footprint_at(image, sampler, coordinate, dimensions, layered);
    axis x = taps.x, y = taps.y, z = taps.z;
    float4 sum = tap_channels(image, x.first, y.first, z.first);
    if (!(sampler & CLK_FILTER_LINEAR))
        return sum;
    sum = blend(x, sum, tap_channels(image, x.second, y.first, z.first));
    if (dimensions > 1)
        sum = blend(y, sum, filter_row(image, x, y.second, z.first));
    if (dimensions > 2)
        sum = blend(z, sum,
                    blend(y, filter_row(image, x, y.first, z.second),
                          filter_row(image, x, y.second, z.second)));
    return sum;
}
