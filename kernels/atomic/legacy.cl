// The atomic functions of OpenCL C 1.x (atomic_*) and of its extensions (atom_*). They order
// nothing.
#include "overloads.h"

// Being atomic gives all that `volatile` asks for, and leaves the back end free to merge updates.
#define DEFINE_UPDATE(space, T, name, operation)                 \
    OVERLOAD T name(volatile space T *p, T value)                \
    {                                                            \
        return operation((space T *)p, value, __ATOMIC_RELAXED); \
    }

#define DEFINE_ATOMICS(space, T, prefix)                                                     \
    DEFINE_UPDATE(space, T, prefix##_add, __atomic_fetch_add)                                \
    DEFINE_UPDATE(space, T, prefix##_sub, __atomic_fetch_sub)                                \
    DEFINE_UPDATE(space, T, prefix##_min, __atomic_fetch_min)                                \
    DEFINE_UPDATE(space, T, prefix##_max, __atomic_fetch_max)                                \
    DEFINE_UPDATE(space, T, prefix##_and, __atomic_fetch_and)                                \
    DEFINE_UPDATE(space, T, prefix##_or, __atomic_fetch_or)                                  \
    DEFINE_UPDATE(space, T, prefix##_xor, __atomic_fetch_xor)                                \
    DEFINE_UPDATE(space, T, prefix##_xchg, __atomic_exchange_n)                              \
    OVERLOAD T prefix##_inc(volatile space T *p)                                             \
    {                                                                                        \
        return __atomic_fetch_add((space T *)p, 1, __ATOMIC_RELAXED);                        \
    }                                                                                        \
    OVERLOAD T prefix##_dec(volatile space T *p)                                             \
    {                                                                                        \
        return __atomic_fetch_sub((space T *)p, 1, __ATOMIC_RELAXED);                        \
    }                                                                                        \
    OVERLOAD T prefix##_cmpxchg(volatile space T *p, T expected, T value)                    \
    {                                                                                        \
        __atomic_compare_exchange_n((space T *)p, &expected, value, false, __ATOMIC_RELAXED, \
                                    __ATOMIC_RELAXED);                                       \
        return expected;                                                                     \
    }

#define DEFINE_FLOAT_EXCHANGE(space, prefix)                                      \
    OVERLOAD float prefix##_xchg(volatile space float *p, float value)            \
    {                                                                             \
        return as_float(prefix##_xchg((volatile space uint *)p, as_uint(value))); \
    }

EACH_SHARED_SPACE(DEFINE_ATOMICS, int, atomic)
EACH_SHARED_SPACE(DEFINE_ATOMICS, uint, atomic)
EACH_SHARED_SPACE(DEFINE_FLOAT_EXCHANGE, atomic)
// The specification has these only as atom_*.
EACH_SHARED_SPACE(DEFINE_ATOMICS, long, atomic)
EACH_SHARED_SPACE(DEFINE_ATOMICS, ulong, atomic)

EACH_SHARED_SPACE(DEFINE_ATOMICS, int, atom)
EACH_SHARED_SPACE(DEFINE_ATOMICS, uint, atom)
EACH_SHARED_SPACE(DEFINE_ATOMICS, long, atom)
EACH_SHARED_SPACE(DEFINE_ATOMICS, ulong, atom)
