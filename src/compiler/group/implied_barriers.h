// Adds the barriers that others imply, where the branches that lead to those seem to diverge.
//
// Every item that enters the arm or the loop that holds a barrier comes to that barrier, so the
// whole group enters it together. Programs for GPUs rely on that: they read local memory after one
// barrier, and write it again in the arm of the next. A branch that is provably uniform is cut
// anyway. This gives the same order where it is not, such as when it tests a loaded value.
#pragma once

#include "compiler/lower/item.h"

// Runs before the item function is split into regions.
void implied_barriers_add(const item *work);
