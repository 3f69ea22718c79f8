// Asks the ICD loader which platforms a program would see, and explains why Weft is not among them.
#pragma once

#include "base/bytes.h"
#include "cli/verdict.h"

// These run the code of every driver on the machine.
verdict loader_check(byte_buffer *report);
// For the loaders of cli/environments.h. Where there is none they report nothing.
verdict loader_check_conda(byte_buffer *report);
verdict loader_check_pyopencl(byte_buffer *report);
