// Effects: which memory objects a pointer may point into, and what the kernel does with each.
//
// An object is a buffer or image argument, a pointer inside a by-value argument that the variant
// lists, or a `local` variable. Only the variant can say that two of the first kinds do not
// overlap.
#pragma once

#include "compiler/lower/item.h"

// These two members of an object_set stand for memory that has no number.
#define EFFECTS_UNNUMBERED (UINT64_C(1) << ALIAS_MAX_OBJECTS)
// The kernel loads or makes up the pointer, which may therefore point anywhere.
#define EFFECTS_FOREIGN (EFFECTS_UNNUMBERED << 1)
#define EFFECTS_UNKNOWN (EFFECTS_UNNUMBERED | EFFECTS_FOREIGN)

// An object in none of the sets is unused. One whose address escapes counts as read and written.
typedef struct effects {
    object_set read, written;
    object_set reduced; // by atomics that can be reordered, and whose results are unused
    // Some pointer is foreign. What the variant says of the arguments then says nothing of all
    // that the kernel touches, and the sets above are incomplete.
    bool bypasses_arguments;
} effects;

// Fills in `work->objects`. Runs once the kernel is inlined.
void effects_number_objects(item *work);

// Local variables are told apart only until lower_locals.
object_set effects_origins(const item *work, LLVMValueRef pointer);
// The objects themselves, and all that they may overlap.
object_set effects_overlapping(const item *work, object_set objects);
// Whether an argument may share memory with another, though it is declared `restrict`.
bool effects_restricted_may_overlap(const item *work);
// Whether other groups or the host could reach what the access does.
bool effects_may_be_global(const item *work, LLVMValueRef access);
// Whether the host may use atomics on the arguments' memory while the kernel runs.
bool effects_may_be_watched(const item *work);
bool effects_only_reduces(LLVMValueRef access);

effects effects_of(const item *work);
// Whether it could matter which group starts first. The signs are an atomic on global memory, a
// store to a fixed place, an object that two basic blocks write, and one that is both written and
// read. An update in place is none: if two groups did that to one element, no order would make it
// right.
bool effects_groups_may_communicate(const item *work);

// Tags the stores to buffers that the kernel never reads, in a launch too large for the caches.
#define BUFFERS_STREAMING_TAG "weft.streaming"
void effects_mark_streams(const item *work, const effects *found);
