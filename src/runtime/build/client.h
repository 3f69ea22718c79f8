// Puts requests to compiler processes: one for each concurrent request, kept for the next.
#pragma once

#include "base/bytes.h"
#include "protocol/status.h"

// Fills the empty `reply`. BUILD_OK means that there is one, whatever it says. The log explains
// BUILD_COMPILER_LOST.
build_status client_ask(byte_span request, byte_buffer *reply, byte_buffer *log);

// Whether this process, or the one that it was forked from, has needed a compiler.
bool client_has_been_used(void);

// Adds the reply's diagnostics to the log, and returns its verdict.
build_status client_read_reply(const byte_buffer *reply, byte_buffer *log);
