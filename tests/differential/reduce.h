// Shrinks a failing kernel.
#pragma once

#include <stdbool.h>

// Deletes marked units of `marked`, in place, for as long as `still_fails` says so of the result.
void reduce(char *marked, bool (*still_fails)(const char *marked, void *context), void *context);
