// OpenCL C that every program sees first: the built-ins that Clang does not declare.
#pragma once

extern const char extra_declarations[];
