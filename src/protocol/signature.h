// What the API must know about a kernel without generating its code.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The numbers are stored in program binaries: append only.
typedef enum argument_kind {
    ARGUMENT_VALUE,   // its own bytes in the argument block
    ARGUMENT_BUFFER,  // a weft_buffer_argument
    ARGUMENT_LOCAL,   // a weft_local_argument
    ARGUMENT_IMAGE,   // a weft_image; the kernel's parameter points to it
    ARGUMENT_SAMPLER, // 64 bits of CLK_* flags; the kernel's parameter is they, cast to a pointer
} argument_kind;

typedef struct kernel_argument {
    argument_kind kind;
    uint32_t size, alignment; // of a value
    uint32_t offset;          // in the argument block; set by signature_lay_out, never stored
} kernel_argument;

typedef struct kernel_signature {
    char *name;
    kernel_argument *arguments;
    uint32_t argument_count;
    uint32_t block_bytes;            // of the argument block; set by signature_lay_out
    uint32_t required_local_size[3]; // zero without reqd_work_group_size
} kernel_signature;

void signature_lay_out(kernel_signature *signature);
