// Which object a pointer of a kernel was derived from, as values that the kernel computes.
//
// An object is a buffer, a variable or a `local` argument. Tying the pointer to it, rather than
// asking at run time what lies at an address, also catches an overrun into a neighbour.
#pragma once

#include "base/map.h"
#include "compiler/ir/address.h"
#include "protocol/signature.h"

// The size of what has no known bounds, such as shared virtual memory.
#define OBJECT_UNBOUNDED (-1)

typedef enum object_field {
    OBJECT_OFFSET,   // of the pointer
    OBJECT_BYTES,    // zero for a null pointer
    OBJECT_WRITABLE, // the same, or zero
    OBJECT_NAME,     // a string; the others are 64-bit numbers
    OBJECT_FIELD_COUNT,
} object_field;

typedef struct object_view {
    LLVMValueRef fields[OBJECT_FIELD_COUNT];
} object_view;

// Good until a pass changes the function.
typedef struct object_tracker {
    ir_unit *ir;
    const kernel_signature *kernel;
    bool small_buffers;
    uint64_t program_variable_bytes;
    LLVMValueRef function; // the kernel, with all that takes a pointer inlined
    LLVMValueRef launch;   // its weft_launch, a call in the entry block
    map views;
} object_tracker;

// Lets reports say where the function's private variables are declared. Runs before inlining.
void object_note_declarations(const ir_unit *ir, LLVMValueRef function);

// `base` is one that address_of gave. Moves the builder.
const object_view *object_of_base(object_tracker *tracker, LLVMValueRef base);

// Builds the distance of `place` from its base, in units that divide its offset and every scale.
LLVMValueRef object_distance(ir_unit *ir, const address *place, int64_t unit);
