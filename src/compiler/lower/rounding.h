// A SYCL runtime rounds an odd range up, passes the true one as the first argument, and wraps the
// kernel in a loop that steps by the global size. Where the variant says that the launch covers the
// true range, that loop runs once.
#pragma once

#include "compiler/lower/item.h"

// Whether the variant says so, and the function, however unoptimised, may have such a loop.
bool rounding_may_apply(const item *work);

// Removes such loops. Runs on optimised code, but before lower_known_facts hides the sizes.
void lower_rounded_range(const item *work);
