// What a seed decides before any statement is written: the features that the kernel may use, the
// shape of its launch, and which memory each work-item owns.
//
// Every kernel has the same parameters, in the order of `buffer_role` and then of `launch_scalars`.
// The items inside a box of w by h by d, which may be smaller than the range, own elements of
// `out`, `a` and `b`. Nothing else in those is ever touched, which is why there are no races.
#pragma once

#include "differential/random.h"

#include <stddef.h>

// Each kernel has only some features, so that rare combinations come up and kernels stay small.
enum feature {
    GROUPS = 1 << 0, // the kernel can tell its groups
    BARRIERS = 1 << 1,
    EARLY_EXITS = 1 << 2, // some items may end before a barrier that others reach
    FLOATS = 1 << 3,
    LONGS = 1 << 4,
    VECTORS = 1 << 5,
    ARRAYS = 1 << 6,
    STRUCTS = 1 << 7,
    ATOMICS = 1 << 8,
    JUMPS = 1 << 9,
    CALLS = 1 << 10,
    DIVISIONS = 1 << 11,
    OPENCL_3 = 1 << 12, // generic pointers, collectives, C11 atomics and non-uniform groups
    SUB_GROUPS = 1 << 13,
    MODES = 1 << 14, // it tests `mode` and `kind`, and is launched with several values of each
    MATH = 1 << 15,
    LOCKS = 1 << 16,
    UNALIGNED = 1 << 17, // words of private arrays, at any byte
    LAST_FEATURE = UNALIGNED,
};

typedef enum buffer_role {
    BUFFER_OUT,      // one checksum of the variables for each item
    BUFFER_A,        // owned
    BUFFER_B,        // owned, and perhaps overlapping `a`
    BUFFER_IN,       // read-only, and large enough for any `$index`
    BUFFER_EDGE,     // read-only, with `n` elements
    BUFFER_COUNTERS, // changed only by atomics that commute, or under a lock
    BUFFER_TILES,    // one word for each item, shared within the group
    BUFFER_COUNT
} buffer_role;

enum {
    ITEM_ROW_LENGTH = 320,
    LOCK_COUNTER = 18,
    COUNTER_COUNT = 20,
    MAX_BUFFER_BYTES = 64 << 20,
};

typedef struct element_type {
    const char *name;
    size_t size;
    size_t float_size; // of each component, or zero for integers
    unsigned needs;    // features
    const char *load;  // a template that turns `$element` into a uint
    const char *value; // a template for something to store
} element_type;

typedef struct owned_buffer {
    const element_type *type;
    const char *place; // a one-to-one function of the item
    unsigned fields;   // elements for each item
    bool interleaved;  // or else in planes `pitch` apart
} owned_buffer;

typedef enum overlap {
    DISJOINT,
    SAME_BUFFER,
    SUB_BUFFER
} overlap;
typedef enum tile_home {
    TILE_VARIABLE,
    TILE_ARGUMENT,
    TILE_GLOBAL
} tile_home;

typedef struct plan {
    uint64_t seed;
    unsigned features;
    bool is_one_tangle;        // and so small, and nearly all control flow
    bool is_item_loops;        // a few items, each with long loops over a row of its own
    const struct theme *theme; // or NULL
    bool rebuilds_ids;         // from the group's id and the local one
    unsigned repeats; // if not zero, the size of a second dimension that the kernel ignores
    const char *math_options;
    unsigned dimensions;
    size_t local[3], offset[3], group_size;
    unsigned sub_group_size;
    bool driver_picks_local_size;
    bool has_partial_groups;
    bool box_fills_range;
    bool guard_page_before; // or else after each buffer
    bool is_hot;            // large launches repeat until the driver compiles their arguments in
    size_t in_padding;      // unused bytes after `in`, which make the driver expect streaming
    owned_buffer owned[2];
    overlap overlap;
    const element_type *in_type, *edge_type;
    unsigned edge_stride; // `edge` ends just after the last item's element at this stride
    tile_home tile_home;
} plan;

typedef struct launch_scalars {
    int32_t w, h, d, count, n, pitch, zero, key, mode, kind;
} launch_scalars;

typedef struct launch_shape {
    size_t global[3];
    launch_scalars scalars;
    size_t bytes[BUFFER_COUNT];
    const element_type *types[BUFFER_COUNT];
    size_t b_offset; // in bytes from `a`, for a sub-buffer
} launch_shape;

// The driver compiles small launches quickly, and optimises large ones fully.
typedef enum launch_size {
    SMALL_LAUNCH,
    LARGE_LAUNCH
} launch_size;

const element_type *plan_type_named(const char *name);

plan plan_make(uint64_t seed);
launch_shape plan_launch(const plan *kernel, launch_size size);

// A kernel runs in rounds, each from the same buffers but with another `mode` and `kind`.
unsigned plan_round_count(const plan *kernel, launch_size size);
launch_scalars plan_round(const plan *kernel, launch_scalars scalars, unsigned round);

// Whether some items may end before a barrier. Weft allows that, but OpenCL does not.
static inline bool plan_leaves_barriers(const plan *kernel)
{
    return kernel->features & BARRIERS && kernel->features & EARLY_EXITS;
}

// Whether the kernel does nothing that only Weft allows, and WEFT_CHECK reports.
static inline bool plan_is_portable(const plan *kernel)
{
    return !plan_leaves_barriers(kernel) && !(kernel->features & UNALIGNED);
}
