// Takes one kernel of an executable through the back end.
#pragma once

#include "compiler/frontend/job.h"
#include "protocol/binary.h"
#include "protocol/variant.h"

typedef enum output_form {
    OUTPUT_IR, // after the back end's transformation
    OUTPUT_ASSEMBLY,
    OUTPUT_REPORT, // on what the vectoriser makes of each line
    OUTPUT_SHARED_OBJECT,
} output_form;

typedef struct generate_order {
    const program_binary *binary;
    const char *kernel;
    const char *cpu;           // a name for target_open
    const char *source_folder; // for debug_source_path, or NULL
    variant facts;
    const variant_range *range; // these two as in backend_job; a declined order has no output
    byte_span arguments;
    output_form form;
} generate_order;

// Appends to `output`, or fails the job.
void generate_kernel(compiler_job *job, const generate_order *order, byte_buffer *output);

// Appends the module as text.
void generate_print_module(LLVMModuleRef module, byte_buffer *output);
