#include "runtime/reference/meetings.h"

#include "base/numbers.h"
#include "runtime/reference/reference.h"
#include "weft/sub_group.h"

#include <math.h>
#include <string.h>

typedef struct seat {
    uint32_t place; // zero while the item is at no meeting
    bool goes_on;
    uint64_t offered;
    uint64_t shown; // stays while the item runs ahead and offers its next value
} seat;

static struct {
    uint32_t items, width;
    seat seats[WEFT_MOST_GROUP_ITEMS];
} group;

void meetings_open(uint32_t items, uint32_t width)
{
    group.items = width ? items : 0;
    group.width = width;
    memset(group.seats, 0, group.items * sizeof(seat));
}

static bool convene(seat *first, const seat *end)
{
    uint32_t lowest = UINT32_MAX;
    for (const seat *each = first; each < end; each++)
        if (each->place && each->place < lowest)
            lowest = each->place;
    for (seat *each = first; each < end; each++) {
        each->goes_on = each->place == lowest;
        each->shown = each->offered;
        if (each->goes_on)
            each->place = 0;
    }
    return lowest != UINT32_MAX;
}

bool meetings_convene(void)
{
    bool any = false;
    for (uint32_t first = 0; first < group.items; first += group.width)
        any |=
            convene(&group.seats[first], &group.seats[min_u64(first + group.width, group.items)]);
    return any;
}

bool meetings_may_go_on(uint32_t item)
{
    return group.seats[item].goes_on;
}

uint32_t meetings_sub_group_id(void)
{
    return reference_linear_id() / group.width;
}

uint32_t meetings_lane(void)
{
    return reference_linear_id() % group.width;
}

void meetings_name_place(uint32_t place)
{
    group.seats[reference_linear_id()].place = place;
}

// Gives the value of each lane that came, and `absent` for the others.
static void meet(uint64_t value, uint64_t absent, uint64_t values[WEFT_MOST_SUB_GROUP_SIZE])
{
    group.seats[reference_linear_id()].offered = value;
    reference_yield();
    uint32_t first = meetings_sub_group_id() * group.width;
    for (uint32_t lane = 0; lane < WEFT_MOST_SUB_GROUP_SIZE; lane++) {
        bool came =
            lane < group.width && first + lane < group.items && group.seats[first + lane].goes_on;
        values[lane] = came ? group.seats[first + lane].shown : absent;
    }
}

void meetings_barrier(void)
{
    reference_yield();
}

uint64_t meetings_ballot(uint32_t vote)
{
    uint64_t votes[WEFT_MOST_SUB_GROUP_SIZE], ballot = 0;
    meet(vote != 0, 0, votes);
    for (uint32_t lane = 0; lane < WEFT_MOST_SUB_GROUP_SIZE; lane++)
        ballot |= votes[lane] << lane;
    return ballot;
}

uint64_t meetings_shuffle_64(uint64_t x, uint32_t lane)
{
    uint64_t values[WEFT_MOST_SUB_GROUP_SIZE];
    meet(x, 0, values);
    return values[lane % group.width];
}

uint32_t meetings_shuffle_32(uint32_t x, uint32_t lane)
{
    return (uint32_t)meetings_shuffle_64(x, lane);
}

// Arithmetic

typedef union number {
    uint64_t bits;
    uint32_t narrow_bits;
    double real;
    float narrow_real;
} number;

// A double has enough digits that rounding its sum or product again gives the float one.
static double combine_reals(uint32_t operation, double a, double b)
{
    if (operation == WEFT_FLOAT_ADD)
        return a + b;
    if (operation == WEFT_FLOAT_MULTIPLY)
        return a * b;
    return isnan(b) || (operation == WEFT_FLOAT_MIN ? a < b : a > b) ? a : b;
}

static uint64_t combine_pair(uint32_t operation, bool is_narrow, uint64_t a, uint64_t b)
{
    uint64_t sign = UINT64_C(1) << (is_narrow ? 31 : 63);
    number x = {a}, y = {b};
    switch (operation) {
    case WEFT_ADD:
        return a + b;
    case WEFT_MULTIPLY:
        return a * b;
    case WEFT_AND:
        return a & b;
    case WEFT_OR:
        return a | b;
    case WEFT_XOR:
        return a ^ b;
    case WEFT_SIGNED_MIN:
        return min_u64(a ^ sign, b ^ sign) ^ sign;
    case WEFT_SIGNED_MAX:
        return max_u64(a ^ sign, b ^ sign) ^ sign;
    case WEFT_UNSIGNED_MIN:
        return min_u64(a, b);
    case WEFT_UNSIGNED_MAX:
        return max_u64(a, b);
    default:
        if (!is_narrow)
            return (number){.real = combine_reals(operation, x.real, y.real)}.bits;
        x.narrow_real = (float)combine_reals(operation, x.narrow_real, y.narrow_real);
        return x.narrow_bits;
    }
}

static uint64_t combine(uint64_t x, uint64_t neutral, uint32_t operation, uint32_t span,
                        uint32_t cluster_size, bool is_narrow)
{
    uint64_t values[WEFT_MOST_SUB_GROUP_SIZE];
    meet(x, neutral, values);
    uint32_t lane = meetings_lane();
    if (span == WEFT_SPAN_ALL || span == WEFT_SPAN_CLUSTER) {
        uint32_t size = is_power_of_two(cluster_size) ? min_u64(cluster_size, group.width) : 1;
        uint64_t *cluster = &values[lane & -size];
        for (uint32_t distance = size / 2; distance > 0; distance /= 2)
            for (uint32_t i = 0; i < distance; i++)
                cluster[i] = combine_pair(operation, is_narrow, cluster[i], cluster[i + distance]);
        return cluster[0];
    }
    for (uint32_t distance = 1; distance <= lane; distance *= 2)
        for (uint32_t i = lane; i >= distance; i--)
            values[i] = combine_pair(operation, is_narrow, values[i], values[i - distance]);
    if (span == WEFT_SPAN_INCLUSIVE)
        return values[lane];
    return lane ? values[lane - 1] : neutral;
}

uint32_t meetings_combine_32(uint32_t x, uint32_t neutral, uint32_t operation, uint32_t span,
                             uint32_t cluster_size)
{
    return (uint32_t)combine(x, neutral, operation, span, cluster_size, true);
}

uint64_t meetings_combine_64(uint64_t x, uint64_t neutral, uint32_t operation, uint32_t span,
                             uint32_t cluster_size)
{
    return combine(x, neutral, operation, span, cluster_size, false);
}
