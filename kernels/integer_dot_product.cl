// cl_khr_integer_dot_product.
#include "overloads.h"

// Shifts stay within each item's lane, where a vector of bytes would be shuffled across lanes.
#define BYTE(T, word, i) ((int)(T)(word >> 8 * i))
#define PRODUCT(A, B, i) BYTE(A, a, i) * BYTE(B, b, i)

// Four products of bytes cannot overflow, so only the accumulation saturates.
#define DEFINE_DOT_PRODUCTS(R, A, B, signs)                                               \
    OVERLOAD R dot_4x8packed_##signs##_##R(uint a, uint b)                                \
    {                                                                                     \
        return PRODUCT(A, B, 0) + PRODUCT(A, B, 1) + PRODUCT(A, B, 2) + PRODUCT(A, B, 3); \
    }                                                                                     \
    OVERLOAD R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum)                 \
    {                                                                                     \
        return add_sat(dot_4x8packed_##signs##_##R(a, b), sum);                           \
    }                                                                                     \
    OVERLOAD R dot(A##4 a, B##4 b)                                                        \
    {                                                                                     \
        return dot_4x8packed_##signs##_##R(as_uint(a), as_uint(b));                       \
    }                                                                                     \
    OVERLOAD R dot_acc_sat(A##4 a, B##4 b, R sum)                                         \
    {                                                                                     \
        return add_sat(dot(a, b), sum);                                                   \
    }
DEFINE_DOT_PRODUCTS(uint, uchar, uchar, uu)
DEFINE_DOT_PRODUCTS(int, char, char, ss)
DEFINE_DOT_PRODUCTS(int, uchar, char, us)
DEFINE_DOT_PRODUCTS(int, char, uchar, su)
