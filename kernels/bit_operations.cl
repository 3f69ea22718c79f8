// cl_khr_extended_bit_ops.
#include "overloads.h"

// A field may be empty or fill its type, and no single shift does both.
#define DEFINE_FIELD_MASK(T)                                      \
    HELPER T low_bits_of_##T(uint count)                          \
    {                                                             \
        return count == 0 ? 0 : GREATEST(T) >> (BITS(T) - count); \
    }
EACH_UNSIGNED(DEFINE_FIELD_MASK)

#define DEFINE_BIT_OPERATIONS(T, n) \
    DEFINE_WITH_TYPES(T, n, UNSIGNED(T, ), UNSIGNED(T, n), SIGNED(T, n))
#define DEFINE_WITH_TYPES(T, n, U, Un, Sn)                                         \
    OVERLOAD T##n bitfield_insert(T##n base, T##n insert, uint offset, uint count) \
    {                                                                              \
        T field = PASTE(low_bits_of_, U)(count) << offset;                         \
        return (base & (T)~field) | (insert << offset & field);                    \
    }                                                                              \
    OVERLOAD Un bitfield_extract_unsigned(T##n base, uint offset, uint count)      \
    {                                                                              \
        return AS(Un, base) >> offset & PASTE(low_bits_of_, U)(count);             \
    }                                                                              \
    OVERLOAD Sn bitfield_extract_signed(T##n base, uint offset, uint count)        \
    {                                                                              \
        Sn at_top = AS(Sn, base) << (BITS(T) - offset - count);                    \
        return count == 0 ? (Sn)0 : (Sn)(at_top >> (BITS(T) - count));             \
    }                                                                              \
    OVERLOAD T##n bit_reverse(T##n base)                                           \
    {                                                                              \
        return __builtin_elementwise_bitreverse(base);                             \
    }
EACH_INTEGER(EACH_SIZE, DEFINE_BIT_OPERATIONS)
