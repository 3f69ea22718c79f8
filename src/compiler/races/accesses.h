// Makes a kernel report its accesses to the race checker, as weft/races.h describes.
#pragma once

#include "compiler/races/tables.h"

// Runs before lower_checks. Clang reads `v.x`, `v.xy` or `v[i]` by loading all of the vector, whose
// other components another item may be writing. This notes which ones are read.
void accesses_separate_components(ir_unit *ir);

// Runs after lower_checks, so that only accesses within bounds are reported, and before
// lower_static_local_tests.
void accesses_watch(site_table *sites, LLVMValueRef kernel);
