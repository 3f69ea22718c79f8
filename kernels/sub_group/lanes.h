// The primitives that sub-groups are made of, and values of every type on top of them.
//
// A sub-group is a run of items in order of linear local id, and an item's place in it is its lane.
// The items that make one call of a convergent primitive together are its active lanes.
#pragma once

#include "overloads.h"
#include "weft/sub_group.h"
#include "work_group.h"

#define PRIMITIVE_CONVERGENT __attribute__((convergent, nothrow, nomerge))

// The size of a whole sub-group. Folds to a constant.
PRIMITIVE_CONST uint __weft_sub_group_width(void);
PRIMITIVE_CONST uint __weft_sub_group_id(void);
PRIMITIVE_CONST uint __weft_sub_group_lane(void);

// Orders memory accesses among the active lanes.
PRIMITIVE_CONVERGENT void __weft_collective_barrier(void);
// A bit for each active lane whose `vote` is not zero.
PRIMITIVE_CONVERGENT ulong __weft_collective_ballot(uint vote);
// The `x` of another lane, modulo the width. Any value if that lane is not active.
PRIMITIVE_CONVERGENT uint __weft_collective_shuffle_32(uint x, uint lane);
PRIMITIVE_CONVERGENT ulong __weft_collective_shuffle_64(ulong x, uint lane);
// Lanes that are not active contribute `neutral`. It, `operation` and `span` are constants.
PRIMITIVE_CONVERGENT uint __weft_collective_combine_32(uint x, uint neutral, uint operation,
                                                       uint span, uint cluster_size);
PRIMITIVE_CONVERGENT ulong __weft_collective_combine_64(ulong x, ulong neutral, uint operation,
                                                        uint span, uint cluster_size);

#define WIDTH __weft_sub_group_width()
#define LANE __weft_sub_group_lane()

HELPER uint first_active_lane(void)
{
    return __builtin_ctzl(__weft_collective_ballot(true));
}

// Narrow types travel in 32 bits, which more CPUs can permute.
#define DEFINE_FROM_LANE(T, bits)                                                                  \
    HELPER T from_lane(T x, uint lane)                                                             \
    {                                                                                              \
        return AS(T, (UNSIGNED(T, ))__weft_collective_shuffle_##bits(AS(UNSIGNED(T, ), x), lane)); \
    }                                                                                              \
    EACH_VECTOR_SIZE(T, DEFINE_VECTOR_FROM_LANE)
#define COMPONENT_FROM_LANE(component, source) from_lane(x component, source)
#define DEFINE_VECTOR_FROM_LANE(T, n)                       \
    HELPER T##n from_lane(T##n x, uint lane)                \
    {                                                       \
        return (T##n)(LANES(n, COMPONENT_FROM_LANE, lane)); \
    }

// M(T, the type that it is computed in, the bits of that, its kind of minimum and maximum).
// clang-format off
#define EACH_CARRIED_INTEGER(M) \
    M(char, int, 32, SIGNED) M(uchar, uint, 32, UNSIGNED) \
    M(short, int, 32, SIGNED) M(ushort, uint, 32, UNSIGNED) \
    M(int, int, 32, SIGNED) M(uint, uint, 32, UNSIGNED) \
    M(long, long, 64, SIGNED) M(ulong, ulong, 64, UNSIGNED)
#define EACH_CARRIED_FLOAT(M) \
    M(half, float, 32, FLOAT) M(float, float, 32, FLOAT) M(double, double, 64, FLOAT)
// clang-format on

#define DEFINE_FROM_LANES(T, Wide, bits, kind) DEFINE_FROM_LANE(T, bits)
EACH_CARRIED_INTEGER(DEFINE_FROM_LANES)
EACH_CARRIED_FLOAT(DEFINE_FROM_LANES)
