// OpenCL C that every program sees first: the built-ins that Clang does not declare.
#pragma once

extern const char extra_declarations[];

// Intel's sub-group functions. These are too many to parse for a program that calls none.
#define INTEL_PREFIX "intel_sub_group_"
extern const char intel_declarations[];
