// Vector overloads of functions that are too long to inline eight or sixteen times. Those sizes
// call one shared copy of the scalar function for each lane.
#pragma once

#include "math/real.h"

// `realn name(realn)`
#define VECTORISE_LONG_1(name) VECTORISE_LONG_1_AS(real, name)
#define VECTORISE_LONG_1_AS(T, name)   \
    NOINLINE HELPER T name##_lane(T a) \
    {                                  \
        return name(a);                \
    }                                  \
    EACH_LONG_SIZE(DEFINE_LONG_1, T, name)

// `realn name(realn, Bn)`
#define VECTORISE_LONG_2(name, B) VECTORISE_LONG_2_AS(real, name, B)
#define VECTORISE_LONG_2_AS(T, name, B)     \
    NOINLINE HELPER T name##_lane(T a, B b) \
    {                                       \
        return name(a, b);                  \
    }                                       \
    EACH_LONG_SIZE(DEFINE_LONG_2, T, name, B)

// `Tn name(Tn, Tn *)`, in every address space. The caller supplies name##_lane.
#define VECTORISE_LONG_OUT(T, name)          \
    EACH_LONG_SIZE(DEFINE_LONG_OUT, T, name) \
    EACH_SIZE(T, EACH_OUT_SPACE, DEFINE_SHARED_OUT_1, name, T, T)

// M(n, callee, T, name, ...)
#define EACH_LONG_SIZE(M, T, name, ...)     \
    M(2, name, T, name, __VA_ARGS__)        \
    M(3, name, T, name, __VA_ARGS__)        \
    M(4, name, T, name, __VA_ARGS__)        \
    M(8, name##_lane, T, name, __VA_ARGS__) \
    M(16, name##_lane, T, name, __VA_ARGS__)

#define DEFINE_LONG_1(n, callee, T, name, ...)        \
    OVERLOAD T##n name(T##n a)                        \
    {                                                 \
        return (T##n)(LANES(n, CALL_LANE_1, callee)); \
    }

#define DEFINE_LONG_2(n, callee, T, name, B)          \
    OVERLOAD T##n name(T##n a, B##n b)                \
    {                                                 \
        return (T##n)(LANES(n, CALL_LANE_2, callee)); \
    }

#define DEFINE_LONG_OUT(n, callee, T, name, ...)             \
    OVERLOAD T##n name(T##n a, __private T##n *out)          \
    {                                                        \
        COMPUTE_LANES_OUT(T, n, T, CALL_LANE_OUT_1, callee); \
        return result;                                       \
    }
