// A program in the making: a spir64 module, and what its program binary will say about it.
//
// A function that fails says why in the job's log.
#pragma once

#include "base/vector.h"
#include "compiler/frontend/job.h"
#include "protocol/binary.h"
#include "protocol/options.h"

typedef struct program_unit {
    LLVMModuleRef module;
    binary_kind kind;
    uint32_t flags; // option_flags
    VECTOR(source_file) sources;
    kernel_signature *kernels; // of an executable
    uint32_t kernel_count;
    variable_block variables; // of an executable
} program_unit;

// Compiles source text to an object (source.c). Its name is empty unless it came from a file.
bool unit_compile(compiler_job *job, source_file source, const source_file *headers,
                  size_t header_count, const build_options *options, program_unit *unit);

// Translates a SPIR-V module to an object (intermediate.c).
bool unit_translate(compiler_job *job, byte_span spirv, const build_options *options,
                    program_unit *unit);

// Math options that come after compilation reach objects, and the libraries that asked for them.
void unit_apply_math_options(program_unit *input, uint32_t flags);

// Reads an object or a library back. The unit does not point into `binary`.
bool unit_read(compiler_job *job, const program_binary *binary, program_unit *unit);

// Joins at least one input into a library, and uses the inputs up. `flags` are the link options.
bool unit_link(compiler_job *job, program_unit *inputs, size_t count, uint32_t flags,
               program_unit *unit);

// Checks that every kernel can run, and describes each.
bool unit_make_executable(compiler_job *job, program_unit *unit);

// Appends the program binary.
void unit_write(const program_unit *unit, const char *options, byte_buffer *output);

// Returns NULL if the bitcode is damaged.
LLVMModuleRef unit_parse_bitcode(compiler_job *job, byte_span bitcode);
// The same for just what one kernel of an executable uses, at a cost that others hardly add to.
LLVMModuleRef unit_parse_kernel(compiler_job *job, byte_span bitcode, const char *name);
