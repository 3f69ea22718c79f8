// Which object a pointer of a kernel was derived from, as values that the kernel computes.
//
// An object is a buffer, a shared allocation, a variable or a `local` argument. Tying the pointer
// to it, rather than asking at run time what lies at an address, also catches an overrun into a
// neighbour.
#pragma once

#include "base/map.h"
#include "compiler/ir/address.h"
#include "protocol/signature.h"
#include "weft/faults.h"

// All but the record are 64-bit numbers.
typedef enum object_field {
    OBJECT_RECORD, // its weft_object
    OBJECT_OFFSET, // of the pointer
    OBJECT_REACH,  // one for each weft_use, as in the record
    OBJECT_FIELD_COUNT = OBJECT_REACH + WEFT_USE_COUNT,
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

// Whether nothing can be said of any access through the view.
bool object_is_unbounded(const object_view *view);
// Builds a load of a record's reach.
LLVMValueRef object_load_reach(ir_unit *ir, LLVMValueRef record, unsigned use, LLVMTypeRef type);

// Whether the instruction is a load from a record of the runtime's. That is safe anywhere and
// always gives the same, but LLVM cannot tell without a place to move it to.
bool object_loads_record(const ir_unit *ir, LLVMValueRef instruction, LLVMValueRef launch);

// Builds the distance of `place` from its base, in units that divide its offset and every scale.
LLVMValueRef object_distance(ir_unit *ir, const address *place, int64_t unit);
