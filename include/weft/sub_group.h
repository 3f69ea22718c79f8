// What the built-in library, the compiler and the reference executor agree on about sub-groups.
#pragma once

// A sub-group's size is a power of two. The default is the same on every CPU, so that results are.
enum {
    WEFT_LEAST_SUB_GROUP_SIZE = 4,
    WEFT_DEFAULT_SUB_GROUP_SIZE = 16,
    // The default of kernels that call Intel's functions. OpenCV's and CLBlast's take it for
    // granted.
    WEFT_INTEL_SUB_GROUP_SIZE = 8,
    WEFT_MOST_SUB_GROUP_SIZE = 64,
};

// How two values combine. Floating-point ones travel as their bits.
enum weft_operation {
    WEFT_ADD,
    WEFT_MULTIPLY,
    WEFT_AND,
    WEFT_OR,
    WEFT_XOR,
    WEFT_SIGNED_MIN,
    WEFT_SIGNED_MAX,
    WEFT_UNSIGNED_MIN,
    WEFT_UNSIGNED_MAX,
    WEFT_FLOAT_ADD, // from here on, of floating-point values
    WEFT_FLOAT_MULTIPLY,
    WEFT_FLOAT_MIN,
    WEFT_FLOAT_MAX,
};

// Whose values an item receives the combination of. In both executors a reduction pairs lanes at
// halving distances and a scan at doubling ones, so they round alike.
enum weft_span {
    WEFT_SPAN_ALL,
    WEFT_SPAN_CLUSTER,
    WEFT_SPAN_INCLUSIVE,
    WEFT_SPAN_EXCLUSIVE,
};
