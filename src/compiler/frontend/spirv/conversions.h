// What conversions and the stores of halves share.
#pragma once

#include "compiler/frontend/spirv/reader.h"

// The end of a built-in's name, such as "_rtz", for an FPRoundingMode.
const char *spirv_rounding_suffix(spirv_reader *reader, uint32_t mode);
