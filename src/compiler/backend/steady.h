// Finds the arguments, and the parts of structs, whose values would be worth compiling in.
#pragma once

#include "compiler/lower/item.h"

// A bit for each value_field that sets a divisor, the length of a loop, or the distance between the
// elements of neighbouring items.
uint64_t steady_fields(const item *work);
