// The source text of a seed's kernel, which is named "generated".
#pragma once

#include "base/arena.h"
#include "differential/plan.h"

// The text holds the marks of grammar.h around what may be deleted.
char *program_generate(arena *memory, const plan *kernel);
// Returns plain, indented OpenCL C.
char *program_render(arena *memory, const char *marked);
