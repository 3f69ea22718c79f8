// The interface between the runtime and a compiled kernel.
//
// A compiled kernel is a shared object that exports WEFT_ENTRY_SYMBOL and WEFT_INFO_SYMBOL. Such
// objects live only in the disk cache, so these records may change with every build of the driver.
#pragma once

#include "weft/abi_types.h"

// The alignment of the argument block, local memory, scratch memory and the driver's own buffers.
#define WEFT_ALIGNMENT 128

#define WEFT_MOST_GROUP_ITEMS 4096

// What every work-item of one NDRange shares. Constant while the kernel runs. Dimensions past
// `work_dim` have sizes of one and an offset of zero.
typedef struct weft_launch {
    weft_u64 global_offset[3];
    weft_u64 global_size[3];
    weft_u64 local_size[3]; // as enqueued: the last group of a dimension may be smaller
    weft_u64 group_count[3];
    weft_u32 work_dim;
    weft_u32 is_transposed; // if one, consecutive group numbers run along dimension 1 first
    weft_u64 flat_size;     // the enqueued size, if the fields above are for weft_info.row_length
    weft_u64 local_argument_bytes;     // local memory of all `local` pointer arguments
    weft_u64 local_bytes;              // of one group, in the `local` that weft_entry is given
    weft_u64 scratch_bytes;            // and of its `scratch`
    const WEFT_GLOBAL void *arguments; // laid out by protocol/signature.h
    WEFT_GLOBAL void *program_data;    // the program-scope variables
    WEFT_GLOBAL void *command;         // the runtime's own, for imports such as printf
    WEFT_GLOBAL void *parent;          // likewise, for those of weft/enqueue.h
    WEFT_GLOBAL void *faults;          // likewise, for those of weft/faults.h
    const WEFT_GLOBAL void *objects;   // for checked code: a weft_object for each argument
} weft_launch;

// A `global` or `constant` pointer in the argument block.
typedef struct weft_buffer_argument {
    WEFT_GLOBAL void *address;
    weft_u64 bytes; // all ones for a plain address
} weft_buffer_argument;

// A `local` pointer in the argument block.
typedef struct weft_local_argument {
    weft_u64 offset; // from the end of the kernel's own local variables
    weft_u64 bytes;
} weft_local_argument;

#ifndef __OPENCL_C_VERSION__

#include "weft/windows.h"

#define WEFT_ENTRY_SYMBOL "weft_entry"
#define WEFT_INFO_SYMBOL "weft_info"

// Runs the groups [first, end), numbered with dimension 0 fastest. The calling thread owns `local`
// and `scratch`, whose contents do not matter but for the windows that weft_info names:
//   local    weft_info.local_bytes + weft_launch.local_argument_bytes
//   scratch  weft_info.scratch_bytes
//            + weft_info.scratch_item_bytes * (the group's items, rounded up to WEFT_ALIGNMENT)
typedef void weft_entry(const weft_launch *launch, void *local, void *scratch, uint64_t first,
                        uint64_t end);

enum weft_info_flags {
    // The kernel cannot tell how its NDRange is cut into groups. This code takes any local size
    // below 2^24 items, whether or not it divides the global size, whatever its variant named.
    WEFT_INFO_IGNORES_GROUPS = 1 << 0,
    // An item's time is bounded by `item_cost`: there is no loop of unknown length and no import.
    WEFT_INFO_BOUNDED = 1 << 1,
    // The code works out the ids of the variant's groups from the global ones. It needs that local
    // size to have been enqueued, but may then be run with any other, as above.
    WEFT_INFO_MERGES_GROUPS = 1 << 2,
    // A group may spin until another group has acted.
    WEFT_INFO_MAY_WAIT = 1 << 3,
    // The code is hardly optimised.
    WEFT_INFO_QUICK = 1 << 4,
    // Groups may use the same memory, so it may matter which of them starts first.
    WEFT_INFO_MAY_COMMUNICATE = 1 << 5,
};

#define WEFT_MOST_SCHEDULES 4

// What the compiler tells the runtime about the code that it made.
typedef struct weft_info {
    uint64_t local_bytes; // a multiple of WEFT_ALIGNMENT
    uint64_t scratch_bytes;
    uint64_t scratch_item_bytes;
    uint64_t steady_fields; // bit i: knowing the value of value_field i would give better code
    uint32_t flags;
    uint32_t item_cost;    // a rough count of cycles
    uint32_t instructions; // of one item, or more if the code is long: full code's price
    uint32_t width;        // SIMD lanes
    uint32_t block[3];     // items that run together: the best local sizes are multiples of these
    // Unless zero, the code wants dimension 0 folded into rows of this many items, and leaves out
    // those that the last row has too many. Any other items, which only repeat those, go in
    // dimension 2.
    uint32_t row_length;
    // Unless zero, the code runs up to this many groups at once, and `local` is an array of theirs.
    uint32_t bundle;
    uint8_t order[3];  // the dimensions, from that of the lanes outwards
    uint8_t schedules; // that are worth trying for this variant, the first included
    char summary[200]; // the width chosen, or the reason for staying scalar
    uint32_t window_count;
    weft_window_form windows[WEFT_MOST_WINDOWS];
} weft_info;

#endif
