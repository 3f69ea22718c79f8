// Makes a module report its accesses to local and global memory, as weft/races.h describes.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"

// Runs after the built-ins are linked, and before lower_static_local_tests.
void lower_race_checks(ir_unit *ir, const program_binary *binary);
