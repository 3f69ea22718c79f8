// The commands that have finished, for as long as a command may come that is not ordered after
// them.
//
// One command is ordered after another if events and queues lead from that one to it, or if it was
// enqueued after the host had seen that one finish. Neither depends on when they happen to run. All
// of the host's threads count as one, which can hide a fault but never invents one.
#pragma once

#include "runtime/shadow/footprint.h"

enum {
    // Commands that are enqueued further apart than this count as ordered.
    HISTORY_SPAN = 1024
};

// A set of commands, which are numbered as they are enqueued. All zero is empty.
typedef struct lineage {
    uint64_t newest;
    uint64_t members[HISTORY_SPAN / 64]; // by number, modulo the span
    bool is_gated;                       // one of them waits for a user event
} lineage;

void lineage_join(lineage *into, const lineage *other);

typedef struct history_entry {
    uint64_t number;
    lineage past; // the command itself, and those that events and queues put before it
    unsigned queue;
    uint64_t ticket;
    footprint *footprints;
    struct history_entry *older, *newer; // among the unfinished
} history_entry;

// Is told of the two in the order in which they were enqueued. Returns whether that is a fault.
typedef bool history_listener(const history_entry *const entries[2],
                              const footprint *const parts[2], const footprint_clash *clash);

// Numbers a command that is being enqueued. All zero is a new entry.
void history_open(history_entry *entry);
// Takes the footprints of a command that has ended, and compares them with all that are not ordered
// before it. Returns whether the listener found a fault.
bool history_close(history_entry *entry, history_listener *listener);

// The host has learnt that these commands have finished, as far as they have.
void history_observe(const lineage *seen);
// The host is setting a user event.
void history_open_gate(void);
// This memory is being freed or allocated, so what touched it does not concern its next user.
void history_forget(const void *start, size_t bytes);
