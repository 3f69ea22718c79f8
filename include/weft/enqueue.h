// What the built-ins for device-side enqueue ask of the runtime.
//
// A block that is enqueued is a kernel of the program, known by its place among them. Its first
// argument points to a copy of what the block captured, and the others are `local` pointers.
#pragma once

#include "weft/abi_types.h"

#ifdef __OPENCL_C_VERSION__
#define WEFT_GENERIC __generic
#else
#define WEFT_GENERIC
#endif

// The values of OpenCL C's CLK_* results.
enum weft_enqueue_result {
    WEFT_ENQUEUED = 0,
    WEFT_ENQUEUE_FAILURE = -101,
    WEFT_ENQUEUE_INVALID_QUEUE = -102,
    WEFT_ENQUEUE_INVALID_NDRANGE = -160,
    WEFT_ENQUEUE_QUEUE_FULL = -161,
    WEFT_ENQUEUE_INVALID_WAIT_LIST = -57,
    WEFT_ENQUEUE_INVALID_ARG_SIZE = -51,
    WEFT_ENQUEUE_OUT_OF_RESOURCES = -5,
};

// OpenCL C's ndrange_t. A local size of zero is left to the runtime.
typedef struct weft_ndrange {
    weft_u32 dimensions;
    weft_u64 offset[3], global_size[3], local_size[3];
} weft_ndrange;

typedef struct weft_block {
    weft_u64 number; // of its kernel
    const WEFT_GENERIC weft_ndrange *range;
    const WEFT_GENERIC void *captures;
    weft_u32 capture_bytes, capture_alignment;
    const WEFT_GENERIC weft_u64 *local_bytes;
    weft_u32 local_count;
} weft_block;

// The running kernel, from weft_launch.parent.
typedef struct weft_parent weft_parent;

// Queues and events are numbers here. An event that could not be made is all ones.
#define WEFT_NO_EVENT (~(weft_u64)0)

// Enqueues a marker if `block` is null. Returns a weft_enqueue_result.
int weft_enqueue(WEFT_GLOBAL weft_parent *parent, weft_u64 queue,
                 const WEFT_GENERIC weft_block *block, weft_u32 wait_count,
                 const WEFT_GENERIC weft_u64 *wait_list, WEFT_GENERIC weft_u64 *event);
weft_u64 weft_default_queue(WEFT_GLOBAL weft_parent *parent);
// The number of items in each group that the block would run in. Only its kernel and range matter.
weft_u32 weft_block_group_items(WEFT_GLOBAL weft_parent *parent,
                                const WEFT_GENERIC weft_block *block);

weft_u64 weft_event_create(WEFT_GLOBAL weft_parent *parent);
void weft_event_retain(WEFT_GLOBAL weft_parent *parent, weft_u64 event);
void weft_event_release(WEFT_GLOBAL weft_parent *parent, weft_u64 event);
void weft_event_set_status(WEFT_GLOBAL weft_parent *parent, weft_u64 event, int status);
void weft_event_capture_times(WEFT_GLOBAL weft_parent *parent, weft_u64 event,
                              WEFT_GLOBAL weft_u64 *times);
