// What the API must know about a kernel without generating its code.
//
// The numbers of every enum here are stored in program binaries: append only.
#pragma once

#include "base/bytes.h"
#include "protocol/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum argument_kind {
    ARGUMENT_VALUE,    // its own bytes in the argument block
    ARGUMENT_BUFFER,   // a weft_buffer_argument
    ARGUMENT_LOCAL,    // a weft_local_argument
    ARGUMENT_IMAGE,    // a weft_image; the kernel's parameter points to it
    ARGUMENT_SAMPLER,  // 64 bits of CLK_* flags; the kernel's parameter is they, cast to a pointer
    ARGUMENT_PIPE,     // a pointer to a weft_pipe
    ARGUMENT_QUEUE,    // the handle of a queue on the device
    ARGUMENT_CAPTURES, // a pointer to what an enqueued block captured
    ARGUMENT_KIND_COUNT
} argument_kind;

// These are also the address spaces of the front end's modules.
typedef enum address_space {
    SPACE_PRIVATE,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_LOCAL,
    SPACE_COUNT
} address_space;

// In the order of CL_KERNEL_ARG_ACCESS_*.
typedef enum argument_access {
    ACCESS_READ_ONLY,
    ACCESS_WRITE_ONLY,
    ACCESS_READ_WRITE,
    ACCESS_NONE, // not an image
    ACCESS_COUNT
} argument_access;

// The same bits as CL_KERNEL_ARG_TYPE_*.
enum argument_qualifiers {
    QUALIFIER_CONST = 1 << 0,
    QUALIFIER_RESTRICT = 1 << 1,
    QUALIFIER_VOLATILE = 1 << 2,
    QUALIFIER_PIPE = 1 << 3,
};

typedef struct kernel_argument {
    argument_kind kind;
    uint32_t size, alignment; // of a value
    uint32_t offset;          // in the argument block; set by signature_lay_out, never stored
    address_space space;
    argument_access access;
    uint32_t qualifiers;
    const char *name;
    const char *type_name;      // as written, such as "real*"
    const char *base_type_name; // without typedefs, such as "float*" or "image2d_t"
} kernel_argument;

enum kernel_flags {
    KERNEL_USES_PRINTF = 1 << 0,
    KERNEL_UNIFORM_GROUPS = 1 << 1, // the local size must divide the global size
    KERNEL_USES_BARRIERS = 1 << 2,  // or other functions that a whole group calls together
    KERNEL_USES_SUB_GROUPS = 1 << 3,
    KERNEL_REQUIRES_SUB_GROUP_SIZE = 1 << 4,
    KERNEL_MAY_TRAP = 1 << 5,
};

typedef struct kernel_signature {
    const char *name;
    const char *attributes; // for CL_KERNEL_ATTRIBUTES
    kernel_argument *arguments;
    uint32_t argument_count;
    uint32_t block_bytes;            // of the argument block; set by signature_lay_out
    uint32_t required_local_size[3]; // zero without reqd_work_group_size
    uint32_t local_size_hint[3];     // zero without work_group_size_hint
    uint32_t flags;
    uint32_t sub_group_size; // zero if it neither uses sub-groups nor requires anything of them
    uint32_t required_sub_group_count; // in a work-group, or zero
    uint64_t local_bytes;              // of the `local` variables that it and its callees declare
    uint64_t private_bytes;            // of one item's variables, along the deepest chain of calls
} kernel_signature;

enum {
    SIGNATURE_MAX_BLOCK_BYTES = 1 << 20
};

bool signature_allows_sub_group_size(uint64_t size);

// Places each argument in the argument block, whose size becomes a multiple of WEFT_ALIGNMENT.
// Returns false if it would pass SIGNATURE_MAX_BLOCK_BYTES.
bool signature_lay_out(kernel_signature *signature);

// Whether the kernel is a block that other kernels enqueue, which applications cannot see.
static inline bool signature_is_block(const kernel_signature *signature)
{
    return signature->argument_count && signature->arguments[0].kind == ARGUMENT_CAPTURES;
}

void signature_write(byte_buffer *output, const kernel_signature *signature);
// Reads and lays out what signature_write wrote. The strings point into `input`, and none is NULL.
// Call signature_free afterwards, whatever the result.
build_status signature_read(byte_span input, kernel_signature *signature);
void signature_free(kernel_signature *signature);
