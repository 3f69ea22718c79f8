// The C11 atomic functions, with cl_ext_float_atomics. A CPU's caches are coherent, so every scope
// is the widest. An order is nearly always a constant, and the choice among them then folds away.
#include "atomic/forms.h"

#define DEFINE_ACCESSES(space, T)                                                       \
    OVERLOAD void atomic_init(OBJECT(space, T), T value)                                \
    {                                                                                   \
        *(space T *)object = value;                                                     \
    }                                                                                   \
    DEFINE_FORMS(T, atomic_load, (OBJECT(space, T)), (object),                          \
                 return AS(T, __atomic_load_n(BITS_OF(space, T, object), order)))       \
    DEFINE_FORMS(void, atomic_store, (OBJECT(space, T), T value), (object, value),      \
                 __atomic_store_n(BITS_OF(space, T, object), TO_BITS(T, value), order)) \
    DEFINE_FORMS(                                                                       \
        T, atomic_exchange, (OBJECT(space, T), T value), (object, value),               \
        return AS(T, __atomic_exchange_n(BITS_OF(space, T, object), TO_BITS(T, value), order)))

// V is the operand's type.
#define DEFINE_FETCH(space, T, V, key)                                                    \
    DEFINE_FORMS(T, atomic_fetch_##key, (OBJECT(space, T), V operand), (object, operand), \
                 return __atomic_fetch_##key((space T *)object, (T)operand, order))

#define DEFINE_ARITHMETIC(space, T) \
    DEFINE_FETCH(space, T, T, add)  \
    DEFINE_FETCH(space, T, T, sub) DEFINE_FETCH(space, T, T, min) DEFINE_FETCH(space, T, T, max)

#define DEFINE_BITWISE(space, T) \
    DEFINE_FETCH(space, T, T, and) DEFINE_FETCH(space, T, T, or) DEFINE_FETCH(space, T, T, xor)

// A strong exchange serves as a weak one, and the strongest order costs what any other does.
#define DEFINE_COMPARE_EXCHANGE(expected_space, space, T, name)                                   \
    OVERLOAD bool name(OBJECT(space, T), expected_space T *expected, T desired)                   \
    {                                                                                             \
        UNSIGNED(T, ) seen = TO_BITS(T, *expected);                                               \
        bool exchanged =                                                                          \
            __atomic_compare_exchange_n(BITS_OF(space, T, object), &seen, TO_BITS(T, desired),    \
                                        false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);               \
        if (!exchanged)                                                                           \
            *expected = AS(T, seen);                                                              \
        return exchanged;                                                                         \
    }                                                                                             \
    OVERLOAD bool name##_explicit(OBJECT(space, T), expected_space T *expected, T desired,        \
                                  memory_order success, memory_order failure)                     \
    {                                                                                             \
        return name(object, expected, desired);                                                   \
    }                                                                                             \
    OVERLOAD bool name##_explicit(OBJECT(space, T), expected_space T *expected, T desired,        \
                                  memory_order success, memory_order failure, memory_scope scope) \
    {                                                                                             \
        return name(object, expected, desired);                                                   \
    }

#define DEFINE_COMMON(space, T)                   \
    DEFINE_ACCESSES(space, T)                     \
    DEFINE_ARITHMETIC(space, T)                   \
    DEFINE_COMPARE_EXCHANGES(__private, space, T) \
    DEFINE_COMPARE_EXCHANGES(__global, space, T)  \
    DEFINE_COMPARE_EXCHANGES(__local, space, T)   \
    DEFINE_COMPARE_EXCHANGES(__generic, space, T)
#define DEFINE_COMPARE_EXCHANGES(...)                                    \
    DEFINE_COMPARE_EXCHANGE(__VA_ARGS__, atomic_compare_exchange_strong) \
    DEFINE_COMPARE_EXCHANGE(__VA_ARGS__, atomic_compare_exchange_weak)

#define DEFINE_INTEGER(space, T) DEFINE_COMMON(space, T) DEFINE_BITWISE(space, T)
EACH_SHARED_SPACE(DEFINE_INTEGER, int)
EACH_SHARED_SPACE(DEFINE_INTEGER, uint)
EACH_SHARED_SPACE(DEFINE_INTEGER, long)
EACH_SHARED_SPACE(DEFINE_INTEGER, ulong)
EACH_SHARED_SPACE(DEFINE_COMMON, half)
EACH_SHARED_SPACE(DEFINE_COMMON, float)
EACH_SHARED_SPACE(DEFINE_COMMON, double)

// An atomic_uintptr_t moves by a ptrdiff_t.
EACH_SHARED_SPACE(DEFINE_FETCH, ulong, long, add)
EACH_SHARED_SPACE(DEFINE_FETCH, ulong, long, sub)

#define DEFINE_FLAG(space, T)                                                  \
    DEFINE_FORMS(bool, atomic_flag_test_and_set, (OBJECT(space, T)), (object), \
                 return atomic_exchange_explicit(object, 1, order))            \
    DEFINE_FORMS(void, atomic_flag_clear, (OBJECT(space, T)), (object),        \
                 atomic_store_explicit(object, 0, order))
EACH_SHARED_SPACE(DEFINE_FLAG, flag)

// A group's items share a thread, so among them only the compiler could reorder anything.
OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                     memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_devices)
        __atomic_thread_fence(order);
    else
        __atomic_signal_fence(order);
}
