// Where each group reads a column, neighbours in memory are items of neighbouring groups. A
// *bundle* of such groups then runs as one, with a second dimension that numbers them and holds the
// lanes. Each keeps its own local memory, and their barriers become the bundle's.
#pragma once

#include "compiler/lower/item.h"

// Sets `work->bundle` if that is possible and pays. Runs once all barriers are in place.
void bundles_form(item *work);
