// Makes a program tell the race checker of its barriers' flags and its asynchronous copies.
#pragma once

#include "compiler/races/tables.h"

// Runs while the built-ins are still calls: after they are linked, and before lower_checks.
void cooperation_watch(site_table *sites);
