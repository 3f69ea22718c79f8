// cl_khr_integer_dot_product.
#include "overloads.h"

// Four products of bytes cannot overflow, so only the accumulation saturates.
#define DEFINE_DOT_PRODUCTS(R, A, B, signs)                               \
    OVERLOAD R dot(A a, B b)                                              \
    {                                                                     \
        int4 products = convert_int4(a) * convert_int4(b);                \
        return products.x + products.y + products.z + products.w;         \
    }                                                                     \
    OVERLOAD R dot_acc_sat(A a, B b, R sum)                               \
    {                                                                     \
        return add_sat(dot(a, b), sum);                                   \
    }                                                                     \
    OVERLOAD R dot_4x8packed_##signs##_##R(uint a, uint b)                \
    {                                                                     \
        return dot(AS(A, a), AS(B, b));                                   \
    }                                                                     \
    OVERLOAD R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) \
    {                                                                     \
        return dot_acc_sat(AS(A, a), AS(B, b), sum);                      \
    }
DEFINE_DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DEFINE_DOT_PRODUCTS(int, char4, char4, ss)
DEFINE_DOT_PRODUCTS(int, uchar4, char4, us)
DEFINE_DOT_PRODUCTS(int, char4, uchar4, su)
