// Alias scopes: one for each object that the kernel is known to reach in one way only.
//
// Scopes say that objects are disjoint, which holds across work-items and barriers too, so they
// stay true when the vectoriser copies them.
#pragma once

#include "compiler/ir/ir.h"

// The objects that every kernel has. Buffers and local variables follow.
typedef enum alias_object {
    ALIAS_PRIVATE_ARRAYS,
    ALIAS_SAVED_VALUES, // that live across barriers
    ALIAS_TALLY_HEADERS,
    ALIAS_ANY_BUFFER, // those that may overlap one another
    ALIAS_FIRST_FREE,
} alias_object;

// Private arrays share a scope. Accesses whose metadata of this name differ go to different ones.
#define ALIAS_ARRAY_TAG "weft.array"

typedef struct alias_scopes {
    unsigned count;
    LLVMValueRef *inside, *outside; // by object: its own scope, and the list of all others
} alias_scopes;

void alias_mark(const ir_unit *ir, const alias_scopes *scopes, LLVMValueRef access,
                unsigned object);
void alias_copy(const ir_unit *ir, LLVMValueRef to, LLVMValueRef from);
// Whether two accesses are known to go to different objects.
bool alias_are_apart(const ir_unit *ir, LLVMValueRef a, LLVMValueRef b);
