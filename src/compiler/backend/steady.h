// Finds the scalar arguments whose values would be worth compiling in.
#pragma once

#include "compiler/lower/item.h"

// A bit for each of the first 64 arguments that sets a divisor, the length of a loop, or the
// distance between the elements of neighbouring items.
uint64_t steady_arguments(const item *work);
