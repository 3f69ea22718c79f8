// The math functions that are written once for float and double.
#pragma once

#include "math/exponent.h"
#include "math/exponential.h"
#include "math/inverse_trigonometric.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/remainder.h"
#include "math/special.h"
#include "math/trigonometric.h"
