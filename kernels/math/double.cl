// The double math functions.

#define REAL_BITS 64
#include "math/templates.h"
