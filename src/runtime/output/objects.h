// What one checked launch may do with each piece of memory: the weft_object of each argument, and
// of each allocation that a pointer in memory may lead to.
#pragma once

#include "base/finding_kinds.h"
#include "protocol/signature.h"
#include "runtime/core/memory.h"
#include "weft/faults.h"

typedef struct object_table {
    // The caller sets these.
    const kernel_signature *kernel;
    shared_memory *heap;
    finding_kinds silenced;

    weft_object *arguments;
    byte_buffer names; // of those
    // The context's allocations, by address, as they were when the launch first needed one.
    lock listing;
    atomic_bool is_listed;
    byte_buffer allocations;
} object_table;

// `block` is the argument block. Returns false, and needs no closing, when memory runs out.
bool objects_open(object_table *table, const char *block, object *const *memory,
                  unsigned memory_count);
void objects_close(object_table *table);

// Never NULL, and good until the table is closed. Any thread may call it.
const weft_object *objects_find(object_table *table, uint64_t address);

// The kinds of fault that such a use of the object's own bytes is.
finding_kinds objects_forbid(const weft_object *record, unsigned use);
// Why, for one of those kinds: such as "is mapped for writing".
const char *objects_explain(const weft_object *record, finding_kind kind);
// Such as "an SVM allocation".
const char *objects_name_block(const shared_block *block);
