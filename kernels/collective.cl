// Work-group collective functions.
//
// Each item leaves its value in a slot of local memory, and between two barriers the first item
// combines them in order. After the second barrier an item reads only what no other item will write
// before the next collective's first, so none is needed at the end.
#include "overloads.h"
#include "work_group.h"

// Slot i is item i's, and the one past the last item's holds the total.
#define DEFINE_SLOTS(T)                                                        \
    static __local T *slots_of_##T(void)                                       \
    {                                                                          \
        return __weft_local_variable((WEFT_MOST_GROUP_ITEMS + 1) * sizeof(T)); \
    }
DEFINE_SLOTS(ushort)
DEFINE_SLOTS(uint)
DEFINE_SLOTS(ulong)
#define SLOTS(T) ((__local T *)PASTE(slots_of_, UNSIGNED(T, ))())

#define DEFINE_COMBINING(T, name, combine, identity)          \
    OVERLOAD T work_group_reduce_##name(T x)                  \
    {                                                         \
        __local T *slots = SLOTS(T);                          \
        size_t count = items_in_group();                      \
        slots[item_in_group()] = x;                           \
        __weft_barrier();                                     \
        if (item_in_group() == 0) {                           \
            T total = slots[0];                               \
            for (size_t i = 1; i < count; i++)                \
                total = combine(total, slots[i]);             \
            slots[count] = total;                             \
        }                                                     \
        __weft_barrier();                                     \
        return slots[count];                                  \
    }                                                         \
    OVERLOAD T work_group_scan_exclusive_##name(T x)          \
    {                                                         \
        __local T *slots = SLOTS(T);                          \
        slots[item_in_group()] = x;                           \
        __weft_barrier();                                     \
        if (item_in_group() == 0) {                           \
            T total = slots[0];                               \
            slots[0] = identity;                              \
            for (size_t i = 1; i < items_in_group(); i++) {   \
                T next = slots[i];                            \
                slots[i] = total;                             \
                total = combine(total, next);                 \
            }                                                 \
        }                                                     \
        __weft_barrier();                                     \
        return slots[item_in_group()];                        \
    }                                                         \
    OVERLOAD T work_group_scan_inclusive_##name(T x)          \
    {                                                         \
        T before = work_group_scan_exclusive_##name(x);       \
        return item_in_group() == 0 ? x : combine(before, x); \
    }

#define DEFINE_BROADCASTS(T)                                               \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z) \
    {                                                                      \
        __local T *total = SLOTS(T) + items_in_group();                    \
        __weft_barrier();                                                  \
        if (item_in_group() == item_at(x, y, z))                           \
            *total = value;                                                \
        __weft_barrier();                                                  \
        return *total;                                                     \
    }                                                                      \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y)           \
    {                                                                      \
        return work_group_broadcast(value, x, y, 0);                       \
    }                                                                      \
    OVERLOAD T work_group_broadcast(T value, size_t x)                     \
    {                                                                      \
        return work_group_broadcast(value, x, 0, 0);                       \
    }

#define SUM(a, b) ((a) + (b))
#define DEFINE_COLLECTIVES(T, lesser, greater, least, greatest) \
    DEFINE_BROADCASTS(T)                                        \
    DEFINE_COMBINING(T, add, SUM, 0)                            \
    DEFINE_COMBINING(T, min, lesser, greatest)                  \
    DEFINE_COMBINING(T, max, greater, least)

#define DEFINE_INTEGER(T) DEFINE_COLLECTIVES(T, min, max, LEAST(T), GREATEST(T))
DEFINE_INTEGER(int)
DEFINE_INTEGER(uint)
DEFINE_INTEGER(long)
DEFINE_INTEGER(ulong)
EACH_FLOAT(DEFINE_COLLECTIVES, fmin, fmax, -INFINITY, INFINITY)

OVERLOAD int work_group_any(int predicate)
{
    return work_group_reduce_max((int)(predicate != 0));
}

OVERLOAD int work_group_all(int predicate)
{
    return work_group_reduce_min((int)(predicate != 0));
}
