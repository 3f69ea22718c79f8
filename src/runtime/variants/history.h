// The variants of full code that processes have made of a kernel, or have set out to make.
//
// The list is an entry of the disk cache, so it may be lost at any time, and so may the code that
// it names. With it a process can start on the best code that an earlier one reached.
#pragma once

#include "protocol/binary.h"
#include "runtime/variants/policy.h"

enum history_flags {
    HISTORY_FINISHED = 1 << 0, // otherwise its process may have ended first
    HISTORY_IGNORES_GROUPS = 1 << 1,
    HISTORY_WON = 1 << 2,    // it was measured against the other schedules of its level
    HISTORY_FAILED = 1 << 3, // a process saw its compilation fail, so none should wait for it
};

typedef struct history_record {
    variant facts;
    specialisation level;
    uint64_t useful_fields;
    uint32_t instructions;
    uint32_t flags;
} history_record;

// Fills the empty `records` with an array of them, oldest first.
void history_read(const program_binary *binary, const kernel_signature *kernel,
                  byte_buffer *records);

// Adds the record, or merges it with the one that has the same facts.
void history_add(const program_binary *binary, const kernel_signature *kernel,
                 const history_record *record);
