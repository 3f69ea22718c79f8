// Broadcasts, shuffles and rotations, Khronos's and Intel's.
#include "sub_group/lanes.h"

// A function of `x` and of `parameters` that returns the `x` of lane `source`.
#define DEFINE_SHUFFLE(T, name, source, ...)        \
    OVERLOAD T name(T x __VA_OPT__(, ) __VA_ARGS__) \
    {                                               \
        return from_lane(x, source);                \
    }

#define DEFINE_BROADCASTS(T, n)                                            \
    DEFINE_SHUFFLE(T##n, sub_group_broadcast, lane, uint lane)             \
    DEFINE_SHUFFLE(T##n, sub_group_non_uniform_broadcast, lane, uint lane) \
    DEFINE_SHUFFLE(T##n, sub_group_broadcast_first, first_active_lane())
EACH_TYPE(EACH_SIZE, DEFINE_BROADCASTS)

HELPER uint rotated_lane(uint delta, uint cluster_size)
{
    return (LANE & -cluster_size) | ((LANE + delta) & (cluster_size - 1));
}

#define DEFINE_SHUFFLES(T)                                              \
    DEFINE_SHUFFLE(T, sub_group_shuffle, lane, uint lane)               \
    DEFINE_SHUFFLE(T, sub_group_shuffle_xor, LANE ^ mask, uint mask)    \
    DEFINE_SHUFFLE(T, sub_group_shuffle_up, LANE - delta, uint delta)   \
    DEFINE_SHUFFLE(T, sub_group_shuffle_down, LANE + delta, uint delta) \
    DEFINE_SHUFFLE(T, sub_group_rotate, LANE + delta, int delta)        \
    DEFINE_SHUFFLE(T, sub_group_clustered_rotate, rotated_lane(delta, size), int delta, uint size)
EACH_TYPE(DEFINE_SHUFFLES)

// Intel's relative shuffles reach into a second value, as if its lanes came after the first's.
#define DEFINE_INTEL_SHUFFLES(T, n)                                                   \
    DEFINE_SHUFFLE(T##n, intel_sub_group_shuffle, lane, uint lane)                    \
    DEFINE_SHUFFLE(T##n, intel_sub_group_shuffle_xor, LANE ^ mask, uint mask)         \
    OVERLOAD T##n intel_sub_group_shuffle_down(T##n current, T##n next, uint delta)   \
    {                                                                                 \
        uint source = LANE + delta;                                                   \
        T##n near = from_lane(current, source), far = from_lane(next, source);        \
        return source < WIDTH ? near : far;                                           \
    }                                                                                 \
    OVERLOAD T##n intel_sub_group_shuffle_up(T##n previous, T##n current, uint delta) \
    {                                                                                 \
        return intel_sub_group_shuffle_down(previous, current, WIDTH - delta);        \
    }
#define DEFINE_INTEL_NARROW(T)          \
    EACH_SIZE(T, DEFINE_INTEL_SHUFFLES) \
    DEFINE_SHUFFLE(T, intel_sub_group_broadcast, lane, uint lane)

DEFINE_INTEL_NARROW(char)
DEFINE_INTEL_NARROW(uchar)
DEFINE_INTEL_NARROW(short)
DEFINE_INTEL_NARROW(ushort)
EACH_SIZE(int, DEFINE_INTEL_SHUFFLES)
EACH_SIZE(uint, DEFINE_INTEL_SHUFFLES)
EACH_SIZE(float, DEFINE_INTEL_SHUFFLES)
DEFINE_INTEL_SHUFFLES(long, )
DEFINE_INTEL_SHUFFLES(ulong, )
DEFINE_INTEL_SHUFFLES(half, )
DEFINE_INTEL_SHUFFLES(double, )
