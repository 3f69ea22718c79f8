// Short ways to build programs whose kernel `k` writes one int, and to see how a build ended.
#pragma once

#include "support/fixture.h"

// A kernel that writes the value of an expression.
#define WRITES(expression) "kernel void k(global int *out) { *out = " expression "; }\n"

// A size of zero means up to the NUL.
cl_program programs_create(const char *source, size_t size);
cl_program programs_compile(const char *source, const char *options);
cl_program programs_link(const cl_program *inputs, cl_uint count, const char *options,
                         cl_int expected);
// Returns NULL, and the error, for a binary that is refused.
cl_program programs_load(const void *image, size_t size, cl_int *error);
// The image is to free.
unsigned char *programs_save(cl_program program, size_t *size);

// Valid until the next call.
const char *programs_log(cl_program program);

// Runs `k` once, releases the program, and returns what the kernel wrote.
int programs_run(cl_program program);
// The same for a source, whose build must be clean.
int programs_evaluate(const char *source, const char *options);

// The build must end with this error and these words in its log.
void programs_expect_refusal(const char *source, const char *options, cl_int error,
                             const char *words);

void assert_contains(const char *text, const char *words);
