// Work-group collective functions.
//
// Each item leaves its value in a slot of local memory, and between two barriers the first item
// combines them, in an order that depends only on their number. After the second barrier an item
// reads only what no other item will write before the next collective's first, so none is needed at
// the end.
#include "overloads.h"
#include "work_group.h"

// Slot i is item i's, and the one past the last item's holds the total.
#define DEFINE_SLOTS(T)                                                        \
    static __local T *slots_of_##T(void)                                       \
    {                                                                          \
        return __weft_local_variable((WEFT_MOST_GROUP_ITEMS + 1) * sizeof(T)); \
    }
DEFINE_SLOTS(uchar)
DEFINE_SLOTS(ushort)
DEFINE_SLOTS(uint)
DEFINE_SLOTS(ulong)
#define SLOTS(T) ((__local T *)PASTE(slots_of_, UNSIGNED(T, ))())

// Combines the lanes that the numbers from 8 up choose with the earlier lanes that `sources` names.
#define SCAN_STEP(row, combine, sources, ...) \
    row = __builtin_shufflevector(row, combine(row.sources, row), __VA_ARGS__)
// Scans pairs and then fours, and the second then all eight.
#define SCAN_FOURS(row, combine)                                   \
    SCAN_STEP(row, combine, s00224466, 0, 9, 2, 11, 4, 13, 6, 15); \
    SCAN_STEP(row, combine, s11115555, 0, 1, 10, 11, 4, 5, 14, 15)
#define SCAN_ROW(row, combine) \
    SCAN_FOURS(row, combine);  \
    SCAN_STEP(row, combine, s33333333, 0, 1, 2, 3, 12, 13, 14, 15)

// Replaces each slot with the total of those before it. After the first eight, it takes eight at a
// time, so that only one step a row waits for the last row.
#define DEFINE_SCAN(T, name, combine, identity)                                            \
    static T scan_singly_##name##_##T(__local T *slots, size_t first, size_t end, T total) \
    {                                                                                      \
        for (size_t i = first; i < end; i++) {                                             \
            T next = slots[i];                                                             \
            slots[i] = total;                                                              \
            total = combine(total, next);                                                  \
        }                                                                                  \
        return total;                                                                      \
    }                                                                                      \
    static void scan_##name##_##T(__local T *slots, size_t count)                          \
    {                                                                                      \
        typedef T##8 unaligned __attribute__((aligned(sizeof(T))));                        \
        T total = scan_singly_##name##_##T(slots, 1, count < 8 ? count : 8, slots[0]);     \
        slots[0] = identity;                                                               \
        for (size_t i = 1; i < count / 8; i++) {                                           \
            T##8 row = ((__local unaligned *)slots)[i], before = total;                    \
            SCAN_ROW(row, combine);                                                        \
            ((__local unaligned *)slots)[i] = __builtin_shufflevector(                     \
                before, combine(before, row), 0, 8, 9, 10, 11, 12, 13, 14);                \
            total = combine(total, row.s7);                                                \
        }                                                                                  \
        scan_singly_##name##_##T(slots, count < 8 ? count : count / 8 * 8, count, total);  \
    }

// The same, but a slot's total includes its own value.
#define DEFINE_INCLUSIVE_SCAN(T, name, combine)                                                  \
    static void scan_through_##name##_##T(__local T *slots, size_t count)                        \
    {                                                                                            \
        typedef T##8 unaligned __attribute__((aligned(sizeof(T))));                              \
        if (count >= 8) {                                                                        \
            T##8 row = *(__local unaligned *)slots;                                              \
            SCAN_ROW(row, combine);                                                              \
            *(__local unaligned *)slots = row;                                                   \
            T##8 before = row.s77777777;                                                         \
            for (size_t i = 1; i < count / 8; i++) {                                             \
                row = ((__local unaligned *)slots)[i];                                           \
                SCAN_FOURS(row, combine);                                                        \
                T##8 own = row.s33337777, other = own.s44440000;                                 \
                T##8 start = __builtin_shufflevector(before, combine(before, other), 0, 1, 2, 3, \
                                                     12, 13, 14, 15);                            \
                ((__local unaligned *)slots)[i] = combine(start, row);                           \
                before = combine(before, combine(own, other));                                   \
            }                                                                                    \
        }                                                                                        \
        for (size_t i = count < 8 ? 1 : count / 8 * 8; i < count; i++)                           \
            slots[i] = combine(slots[i - 1], slots[i]);                                          \
    }

#define DEFINE_GROUP_SCAN(T, name, scan)   \
    OVERLOAD T work_group_scan_##name(T x) \
    {                                      \
        __local T *slots = SLOTS(T);       \
        slots[item_in_group()] = x;        \
        __weft_barrier();                  \
        if (item_in_group() == 0)          \
            scan(slots, items_in_group()); \
        __weft_barrier();                  \
        return slots[item_in_group()];     \
    }

// A reduction takes the slots 16 at a time, combines the halves of that, and then what is left
// over.
#define DEFINE_COMBINING(T, name, combine, identity)                   \
    static T reduce_##name##_##T(const __local T *slots, size_t count) \
    {                                                                  \
        typedef T##16 row __attribute__((aligned(sizeof(T))));         \
        T total = slots[0];                                            \
        size_t rows = count / 16;                                      \
        if (rows) {                                                    \
            T##16 of_16 = *(const __local row *)slots;                 \
            for (size_t i = 1; i < rows; i++) {                        \
                T##16 next = ((const __local row *)slots)[i];          \
                of_16 = combine(of_16, next);                          \
            }                                                          \
            T##8 of_8 = combine(of_16.lo, of_16.hi);                   \
            T##4 of_4 = combine(of_8.lo, of_8.hi);                     \
            T##2 of_2 = combine(of_4.lo, of_4.hi);                     \
            total = combine(of_2.lo, of_2.hi);                         \
        }                                                              \
        for (size_t i = rows ? rows * 16 : 1; i < count; i++)          \
            total = combine(total, slots[i]);                          \
        return total;                                                  \
    }                                                                  \
    OVERLOAD T work_group_reduce_##name(T x)                           \
    {                                                                  \
        __local T *slots = SLOTS(T);                                   \
        size_t count = items_in_group();                               \
        slots[item_in_group()] = x;                                    \
        __weft_barrier();                                              \
        if (item_in_group() == 0)                                      \
            slots[count] = reduce_##name##_##T(slots, count);          \
        __weft_barrier();                                              \
        return slots[count];                                           \
    }                                                                  \
    DEFINE_SCAN(T, name, combine, identity)                            \
    DEFINE_INCLUSIVE_SCAN(T, name, combine)                            \
    DEFINE_GROUP_SCAN(T, exclusive_##name, scan_##name##_##T)          \
    DEFINE_GROUP_SCAN(T, inclusive_##name, scan_through_##name##_##T)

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
#define PRODUCT(a, b) ((a) * (b))
#define BITS_AND(a, b) ((a) & (b))
#define BITS_OR(a, b) ((a) | (b))
#define BITS_XOR(a, b) ((a) ^ (b))
#define DEFINE_COLLECTIVES(T, lesser, greater, least, greatest) \
    DEFINE_BROADCASTS(T)                                        \
    DEFINE_COMBINING(T, add, SUM, 0)                            \
    DEFINE_COMBINING(T, mul, PRODUCT, 1)                        \
    DEFINE_COMBINING(T, min, lesser, greatest)                  \
    DEFINE_COMBINING(T, max, greater, least)

// Only SPIR-V can ask for integers of 8 and 16 bits.
#define DEFINE_INTEGER(T)                                  \
    DEFINE_COLLECTIVES(T, min, max, LEAST(T), GREATEST(T)) \
    DEFINE_COMBINING(T, and, BITS_AND, -1)                 \
    DEFINE_COMBINING(T, or, BITS_OR, 0) DEFINE_COMBINING(T, xor, BITS_XOR, 0)
EACH_INTEGER(DEFINE_INTEGER)
EACH_FLOAT(DEFINE_COLLECTIVES, fmin, fmax, -INFINITY, INFINITY)

#define DEFINE_LOGICAL(span, name)                                    \
    OVERLOAD int work_group_##span##_logical_##name(int predicate)    \
    {                                                                 \
        return work_group_##span##_##name((int)(predicate != 0)) & 1; \
    }
#define DEFINE_LOGICAL_SPANS(name) \
    DEFINE_LOGICAL(reduce, name)   \
    DEFINE_LOGICAL(scan_inclusive, name) DEFINE_LOGICAL(scan_exclusive, name)
DEFINE_LOGICAL_SPANS(and)
DEFINE_LOGICAL_SPANS(or)
DEFINE_LOGICAL_SPANS(xor)

OVERLOAD int work_group_any(int predicate)
{
    return work_group_reduce_max((int)(predicate != 0));
}

OVERLOAD int work_group_all(int predicate)
{
    return work_group_reduce_min((int)(predicate != 0));
}
