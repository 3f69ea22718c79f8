// Alias scopes: one for each memory object (effects.h).
//
// Scopes say that objects are disjoint, which holds across work-items and barriers too, so they
// stay true when the vectoriser copies them.
#pragma once

#include "base/map.h"
#include "compiler/ir/ir.h"

// The objects that every kernel has. Buffers and local variables follow.
typedef enum alias_object {
    ALIAS_PRIVATE_ARRAYS,
    ALIAS_SAVED_VALUES,   // that live across barriers
    ALIAS_WINDOW_RECORDS, // of privatised reductions
    ALIAS_FIRST_FREE,
    ALIAS_MAX_OBJECTS = 62,
} alias_object;

// Private arrays share a scope, and so do saved values. Accesses whose metadata of this name differ
// go to different ones.
#define ALIAS_ARRAY_TAG "weft.array"

typedef uint64_t object_set;

typedef struct memory_objects {
    unsigned count;
    object_set global, restricted;
    object_set overlaps[ALIAS_MAX_OBJECTS]; // by object: those that may share memory with it
    map by_key;                             // a local variable or an argument's offset -> its set
} memory_objects;

typedef struct alias_scopes {
    LLVMMetadataRef *nodes;         // by object
    LLVMValueRef *inside, *outside; // by object: its own scope, and those apart from it
} alias_scopes;

void alias_mark(const ir_unit *ir, const alias_scopes *scopes, LLVMValueRef access,
                unsigned object);
// For an access that may go to any of several objects.
struct item;
void alias_mark_objects(const struct item *work, LLVMValueRef access, object_set objects);
void alias_copy(const ir_unit *ir, LLVMValueRef to, LLVMValueRef from);
// Whether two accesses are known to go to different objects.
bool alias_are_apart(const ir_unit *ir, LLVMValueRef a, LLVMValueRef b);
