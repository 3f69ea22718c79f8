// What the pipe built-ins ask of the runtime. A kernel's pipe is a pointer to the runtime's record.
#pragma once

#include "weft/abi_types.h"

enum weft_pipe_end {
    WEFT_PIPE_READ,
    WEFT_PIPE_WRITE,
};

// The same bits as CLK_NULL_RESERVE_ID.
#define WEFT_NO_RESERVATION (~(weft_u64)0)

typedef struct weft_pipe weft_pipe;

// Never waits: returns WEFT_NO_RESERVATION if there are too few packets, or too little room.
weft_u64 weft_pipe_reserve(WEFT_GLOBAL weft_pipe *ring, weft_u32 end, weft_u32 packets);
void weft_pipe_commit(WEFT_GLOBAL weft_pipe *ring, weft_u32 end, weft_u64 reservation);

// Returns null unless the reservation has such a packet, with room for `bytes`.
WEFT_GLOBAL void *weft_pipe_packet(WEFT_GLOBAL weft_pipe *ring, weft_u64 reservation,
                                   weft_u32 index, weft_u32 bytes);

weft_u32 weft_pipe_count(WEFT_GLOBAL weft_pipe *ring);
weft_u32 weft_pipe_capacity(WEFT_GLOBAL weft_pipe *ring);
