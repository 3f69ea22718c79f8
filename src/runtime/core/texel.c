#include "runtime/core/texel.h"

#include "isa/cpu.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

typedef union component {
    float real;
    int32_t integer;
    uint32_t bits;
} component;

// From an sRGB byte, or a point between two, to a linear value from 0 to 1.
static double srgb_decode(double level)
{
    double value = level / (SRGB_LEVELS - 1);
    if (value <= 0.04045)
        return value / 12.92;
    // The power 2.4 is a square times its fifth root. Newton's method spares the driver libm.
    double base = (value + 0.055) / 1.055, square = base * base, root = 1;
    for (int step = 0; step < 12; step++)
        root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

void texel_srgb_levels(float levels[2 * SRGB_LEVELS])
{
    cpu_float_state saved = cpu_float_enter();
    for (int level = 0; level < SRGB_LEVELS; level++) {
        levels[level] = srgb_decode(level) * (SRGB_LEVELS - 1);
        levels[SRGB_LEVELS + level] = srgb_decode(level - 0.5);
    }
    cpu_float_leave(saved);
}

static uint32_t srgb_encode(float linear)
{
    uint32_t level = 0;
    for (uint32_t step = SRGB_LEVELS / 2; step; step /= 2)
        if (isgreaterequal(linear, srgb_decode(level + step - 0.5)))
            level += step;
    return level;
}

// Scales a value from 0 to 1, and rounds it to the nearest integer, or on a tie to the even one.
static uint32_t normalise(float value, uint32_t unit)
{
    if (!isgreater(value, 0))
        return 0;
    float scaled = (value < 1 ? value : 1) * unit;
    uint32_t whole = scaled;
    float rest = scaled - whole;
    return whole + (rest > 0.5f || (rest == 0.5f && whole % 2));
}

static uint32_t encode_channel(enum weft_encoding encoding, component value, uint32_t mask)
{
    int32_t greatest = mask >> 1;
    switch (encoding) {
    case WEFT_ENCODING_UNORM:
        return normalise(value.real, mask);
    case WEFT_ENCODING_SNORM:
        return normalise(value.real, greatest) - normalise(-value.real, greatest);
    case WEFT_ENCODING_SRGB:
        return srgb_encode(value.real);
    case WEFT_ENCODING_HALF:
        return cl_half_from_float(value.real, CL_HALF_RTE);
    case WEFT_ENCODING_UNSIGNED:
        return value.bits < mask ? value.bits : mask;
    case WEFT_ENCODING_SIGNED:
        return value.integer > greatest    ? greatest
               : value.integer < ~greatest ? ~greatest
                                           : value.integer;
    default:
        return value.bits;
    }
}

void texel_encode(const texel_layout *layout, const void *colour, uint8_t texel[TEXEL_MAX_BYTES])
{
    enum {
        ALPHA = 3
    };
    uint32_t words[TEXEL_CHANNELS] = {0};
    unsigned start = 0;
    cpu_float_state saved = cpu_float_enter();
    for (unsigned channel = 0; channel < TEXEL_CHANNELS && layout->bits[channel]; channel++) {
        unsigned index = 0;
        while (layout->sources[index] != channel)
            index++;
        component value;
        memcpy(&value, (const char *)colour + index * sizeof value, sizeof value);

        bool linear_alpha = layout->encoding == WEFT_ENCODING_SRGB && index == ALPHA;
        uint32_t mask = UINT32_MAX >> (32 - layout->bits[channel]);
        uint32_t stored =
            encode_channel(linear_alpha ? WEFT_ENCODING_UNORM : layout->encoding, value, mask);
        words[start / 32] |= (stored & mask) << start % 32;
        start += layout->bits[channel];
    }
    memcpy(texel, words, sizeof words);
    cpu_float_leave(saved);
}
