// Reductions and scans. The uniform ones are the non-uniform ones with every lane active.
#include "sub_group/lanes.h"

#define DEFINE_COMBINE(T, Wide, bits, kind)                                                   \
    HELPER T combine(T x, T neutral, uint operation, uint span, uint cluster_size)            \
    {                                                                                         \
        return AS(Wide, __weft_collective_combine_##bits(AS(UNSIGNED(Wide, ), (Wide)x),       \
                                                         AS(UNSIGNED(Wide, ), (Wide)neutral), \
                                                         operation, span, cluster_size));     \
    }
EACH_CARRIED_INTEGER(DEFINE_COMBINE)
EACH_CARRIED_FLOAT(DEFINE_COMBINE)

// `value` is what the parameter `x` contributes. An exclusive scan starts with `identity`, which
// for floating point is not quite neutral: 0 + -0 is 0, and fmin(INFINITY, NAN) is not NAN.
#define DEFINE_SPANS(prefix, T, name, value, operation, neutral, identity)                   \
    OVERLOAD T prefix##reduce_##name(T x)                                                    \
    {                                                                                        \
        return combine((T)(value), (T)(neutral), operation, WEFT_SPAN_ALL, WIDTH);           \
    }                                                                                        \
    OVERLOAD T prefix##scan_inclusive_##name(T x)                                            \
    {                                                                                        \
        return combine((T)(value), (T)(neutral), operation, WEFT_SPAN_INCLUSIVE, WIDTH);     \
    }                                                                                        \
    OVERLOAD T prefix##scan_exclusive_##name(T x)                                            \
    {                                                                                        \
        T before = combine((T)(value), (T)(neutral), operation, WEFT_SPAN_EXCLUSIVE, WIDTH); \
        bool starts = operation >= WEFT_FLOAT_ADD && LANE == first_active_lane();            \
        return starts ? (T)(identity) : before;                                              \
    }

#define DEFINE_NON_UNIFORM(T, name, value, operation, neutral, identity)               \
    DEFINE_SPANS(sub_group_non_uniform_, T, name, value, operation, neutral, identity) \
    OVERLOAD T sub_group_clustered_reduce_##name(T x, uint size)                       \
    {                                                                                  \
        return combine((T)(value), (T)(neutral), operation, WEFT_SPAN_CLUSTER, size);  \
    }

#define DEFINE_BOTH(...) DEFINE_SPANS(sub_group_, __VA_ARGS__) DEFINE_NON_UNIFORM(__VA_ARGS__)
#define DEFINE_INTEL(...) DEFINE_SPANS(intel_sub_group_, __VA_ARGS__)

#define EACH_COMMON_OPERATION(M, T, kind)                     \
    M(T, add, x, WEFT_ADD, 0, 0)                              \
    M(T, min, x, WEFT_##kind##_MIN, GREATEST(T), GREATEST(T)) \
    M(T, max, x, WEFT_##kind##_MAX, LEAST(T), LEAST(T))

#define DEFINE_INTEGER(T, Wide, bits, kind)            \
    EACH_COMMON_OPERATION(DEFINE_BOTH, T, kind)        \
    DEFINE_NON_UNIFORM(T, mul, x, WEFT_MULTIPLY, 1, 1) \
    DEFINE_NON_UNIFORM(T, and, x, WEFT_AND, -1, -1)    \
    DEFINE_NON_UNIFORM(T, or, x, WEFT_OR, 0, 0)        \
    DEFINE_NON_UNIFORM(T, xor, x, WEFT_XOR, 0, 0)
EACH_CARRIED_INTEGER(DEFINE_INTEGER)

#define DEFINE_FLOAT(T, Wide, bits, kind)                  \
    DEFINE_BOTH(T, add, x, WEFT_FLOAT_ADD, -0.0f, 0)       \
    DEFINE_BOTH(T, min, x, WEFT_FLOAT_MIN, NAN, INFINITY)  \
    DEFINE_BOTH(T, max, x, WEFT_FLOAT_MAX, NAN, -INFINITY) \
    DEFINE_NON_UNIFORM(T, mul, x, WEFT_FLOAT_MULTIPLY, 1, 1)
EACH_CARRIED_FLOAT(DEFINE_FLOAT)

DEFINE_NON_UNIFORM(int, logical_and, x != 0, WEFT_AND, 1, 1)
DEFINE_NON_UNIFORM(int, logical_or, x != 0, WEFT_OR, 0, 0)
DEFINE_NON_UNIFORM(int, logical_xor, x != 0, WEFT_XOR, 0, 0)

EACH_COMMON_OPERATION(DEFINE_INTEL, char, SIGNED)
EACH_COMMON_OPERATION(DEFINE_INTEL, uchar, UNSIGNED)
EACH_COMMON_OPERATION(DEFINE_INTEL, short, SIGNED)
EACH_COMMON_OPERATION(DEFINE_INTEL, ushort, UNSIGNED)
