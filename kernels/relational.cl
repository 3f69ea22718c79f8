// Relational functions. OpenCL C's operators already give 1 for scalars and -1 for vector lanes.
#include "overloads.h"

#define TRUTH(T, n) IF_SCALAR(n, int, SIGNED(T, n))
#define MAGNITUDE(x) __builtin_elementwise_abs(x)

#define LEAST_NORMAL_half HALF_MIN
#define LEAST_NORMAL_float FLT_MIN
#define LEAST_NORMAL_double DBL_MIN

#define DEFINE_COMPARISON(T, n, name, test)   \
    OVERLOAD TRUTH(T, n) name(T##n x, T##n y) \
    {                                         \
        return test;                          \
    }

#define DEFINE_CLASS_TEST(T, n, name, test) \
    OVERLOAD TRUTH(T, n) name(T##n x)       \
    {                                       \
        return test;                        \
    }

#define DEFINE_TESTS(T, n)                                                               \
    DEFINE_COMPARISON(T, n, isequal, x == y)                                             \
    DEFINE_COMPARISON(T, n, isnotequal, x != y)                                          \
    DEFINE_COMPARISON(T, n, isgreater, x > y)                                            \
    DEFINE_COMPARISON(T, n, isgreaterequal, x >= y)                                      \
    DEFINE_COMPARISON(T, n, isless, x < y)                                               \
    DEFINE_COMPARISON(T, n, islessequal, x <= y)                                         \
    DEFINE_COMPARISON(T, n, islessgreater, (x < y) | (x > y))                            \
    DEFINE_COMPARISON(T, n, isordered, (x == x) & (y == y))                              \
    DEFINE_COMPARISON(T, n, isunordered, (x != x) | (y != y))                            \
    DEFINE_CLASS_TEST(T, n, isnan, x != x)                                               \
    DEFINE_CLASS_TEST(T, n, isinf, MAGNITUDE(x) == (T)INFINITY)                          \
    DEFINE_CLASS_TEST(T, n, isfinite, MAGNITUDE(x) < (T)INFINITY)                        \
    DEFINE_CLASS_TEST(T, n, isnormal,                                                    \
                      (MAGNITUDE(x) < (T)INFINITY) & (MAGNITUDE(x) >= LEAST_NORMAL_##T)) \
    DEFINE_CLASS_TEST(T, n, signbit, AS(SIGNED(T, n), x) < (SIGNED(T, ))0)
EACH_FLOAT(EACH_SIZE, DEFINE_TESTS)

#define FOLD_LANE(lane, assignment) (folded assignment x lane)
#define DEFINE_ANY_ALL(T, n)     \
    OVERLOAD int any(T##n x)     \
    {                            \
        T folded = 0;            \
        LANES(n, FOLD_LANE, |=); \
        return folded < 0;       \
    }                            \
    OVERLOAD int all(T##n x)     \
    {                            \
        T folded = -1;           \
        LANES(n, FOLD_LANE, &=); \
        return folded < 0;       \
    }
EACH_SIGNED(EACH_SIZE, DEFINE_ANY_ALL)

// Like select, `?:` tests a scalar for zero and a vector's lanes for their top bit.
#define DEFINE_SELECTS(T, n)                                                      \
    OVERLOAD T##n select(T##n a, T##n b, SIGNED(T, n) c)                          \
    {                                                                             \
        return c ? b : a;                                                         \
    }                                                                             \
    OVERLOAD T##n select(T##n a, T##n b, UNSIGNED(T, n) c)                        \
    {                                                                             \
        return AS(SIGNED(T, n), c) ? b : a;                                       \
    }                                                                             \
    OVERLOAD T##n bitselect(T##n a, T##n b, T##n c)                               \
    {                                                                             \
        typedef UNSIGNED(T, n) bits;                                              \
        bits chosen = (AS(bits, a) & ~AS(bits, c)) | (AS(bits, b) & AS(bits, c)); \
        return AS(T##n, chosen);                                                  \
    }
EACH_TYPE(EACH_SIZE, DEFINE_SELECTS)
