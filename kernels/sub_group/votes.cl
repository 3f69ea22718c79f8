// Votes and ballots. A ballot's 64 possible lanes are the first two components of a uint4.
#include "sub_group/lanes.h"

#define DEFINE_VOTES(prefix)                              \
    OVERLOAD int prefix##any(int predicate)               \
    {                                                     \
        return __weft_collective_ballot(predicate) != 0;  \
    }                                                     \
    OVERLOAD int prefix##all(int predicate)               \
    {                                                     \
        return __weft_collective_ballot(!predicate) == 0; \
    }
DEFINE_VOTES(sub_group_)
DEFINE_VOTES(sub_group_non_uniform_)

OVERLOAD int sub_group_elect(void)
{
    return LANE == first_active_lane();
}

#define DEFINE_ALL_EQUAL(T)                                                       \
    OVERLOAD int sub_group_non_uniform_all_equal(T x)                             \
    {                                                                             \
        return sub_group_non_uniform_all(x == from_lane(x, first_active_lane())); \
    }
EACH_TYPE(DEFINE_ALL_EQUAL)

HELPER uint4 ballot_of(ulong lanes)
{
    return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

HELPER ulong lanes_up_to(uint last)
{
    return (2UL << last) - 1;
}

HELPER ulong lanes_below(uint end)
{
    return (1UL << end) - 1;
}

HELPER ulong all_lanes(void)
{
    return lanes_up_to(WIDTH - 1);
}

// Bits that stand for no lane do not count.
HELPER ulong lanes_of(uint4 ballot)
{
    return ((ulong)ballot.y << 32 | ballot.x) & all_lanes();
}

OVERLOAD uint4 sub_group_ballot(int predicate)
{
    return ballot_of(__weft_collective_ballot(predicate));
}

OVERLOAD int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    uint2 pair = index & 64 ? ballot.hi : ballot.lo;
    return (index & 32 ? pair.y : pair.x) >> index & 1;
}

OVERLOAD int sub_group_inverse_ballot(uint4 ballot)
{
    return sub_group_ballot_bit_extract(ballot, LANE);
}

#define DEFINE_BALLOT_QUERY(name, result)               \
    OVERLOAD uint sub_group_ballot_##name(uint4 ballot) \
    {                                                   \
        ulong lanes = lanes_of(ballot);                 \
        return result;                                  \
    }
DEFINE_BALLOT_QUERY(bit_count, __builtin_popcountl(lanes))
DEFINE_BALLOT_QUERY(inclusive_scan, __builtin_popcountl(lanes_up_to(LANE) & lanes))
DEFINE_BALLOT_QUERY(exclusive_scan, __builtin_popcountl(lanes_below(LANE) & lanes))
DEFINE_BALLOT_QUERY(find_lsb, __builtin_ctzg(lanes, -1))
DEFINE_BALLOT_QUERY(find_msb, 63 - __builtin_clzg(lanes, 64))

#define DEFINE_MASK(relation, lanes)                     \
    OVERLOAD uint4 get_sub_group_##relation##_mask(void) \
    {                                                    \
        return ballot_of(lanes);                         \
    }
DEFINE_MASK(eq, 1UL << LANE)
DEFINE_MASK(ge, all_lanes() & ~lanes_below(LANE))
DEFINE_MASK(gt, all_lanes() & ~lanes_up_to(LANE))
DEFINE_MASK(le, lanes_up_to(LANE))
DEFINE_MASK(lt, lanes_below(LANE))
