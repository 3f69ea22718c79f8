// The host's share of colour conversion: fill colours, and the table that converts sRGB.
//
// The host's rounding mode and floating-point traps have no effect on either.
#pragma once

#include "runtime/core/image_format.h"

// `colour` is four floats, ints or unsigned ints, as suits the encoding. Only the components that
// the texel stores are read, so a depth is a single float.
void texel_encode(const texel_layout *layout, const void *colour, uint8_t texel[TEXEL_MAX_BYTES]);

// Fills the table of weft_image.srgb_levels.
void texel_srgb_levels(float levels[2 * SRGB_LEVELS]);
