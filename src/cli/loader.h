// Asks the ICD loader which platforms a program would see, and explains why Weft is not among them.
#pragma once

#include "base/bytes.h"
#include "cli/verdict.h"

// This runs the code of every driver on the machine.
verdict loader_check(byte_buffer *report);
