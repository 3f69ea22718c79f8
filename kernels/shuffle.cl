// Miscellaneous vector functions. With a constant mask they fold to plain permutations.
#include "overloads.h"

#define PICK_LANE(lane, m) x[mask lane & (m - 1)]

// From vectors of m lanes to one of n.
#define DEFINE_SHUFFLES(T, m, n)                                                 \
    OVERLOAD T##n shuffle(T##m x, UNSIGNED(T, n) mask)                           \
    {                                                                            \
        return (T##n)(LANES(n, PICK_LANE, m));                                   \
    }                                                                            \
    OVERLOAD T##n shuffle2(T##m x, T##m y, UNSIGNED(T, n) mask)                  \
    {                                                                            \
        return (mask & (UNSIGNED(T, ))m) != (UNSIGNED(T, ))0 ? shuffle(y, mask)  \
                                                             : shuffle(x, mask); \
    }

#define EACH_RESULT_SIZE(T, m, M) M(T, m, 2) M(T, m, 4) M(T, m, 8) M(T, m, 16)
EACH_TYPE(EACH_RESULT_SIZE, 2, DEFINE_SHUFFLES)
EACH_TYPE(EACH_RESULT_SIZE, 4, DEFINE_SHUFFLES)
EACH_TYPE(EACH_RESULT_SIZE, 8, DEFINE_SHUFFLES)
EACH_TYPE(EACH_RESULT_SIZE, 16, DEFINE_SHUFFLES)
