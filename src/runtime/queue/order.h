// The part of WEFT_CHECK=race that watches commands: what they write, and whether two that touch
// the same bytes are ordered. shadow/history.h says what that means.
//
// A command has a history entry only under that setting. Without one, these functions do nothing.
#pragma once

#include "runtime/queue/transfer.h"

// Does what queue_append does, and records what the command follows. Needs an entry.
void order_append(command *self, const command_request *request);
// Comes before the event tells that the command has ended, whether or not it ran. Returns the
// status that it then has. Needs an entry too.
cl_int order_close(command *self, cl_int status);

// The host can tell that the event has finished, or has started and so follows its past.
void order_observe(cl_event event);
// What clFinish would wait for, which the host has observed once it has.
void order_past_of_queue(cl_command_queue queue, lineage *past);

// For `run`. `from` is NULL for a fill.
void order_note_transfer(command *self, const transfer_place *to, const transfer_place *from,
                         const size_t region[3]);
// For `run` too. The host's function may do anything to the memory objects that the command holds.
void order_note_host_function(command *self);
// Before the command is submitted, which may be NULL. A mapping for writing counts as a write.
void order_note_map(command *self, const transfer_place *place, const size_t region[3],
                    cl_map_flags flags);
