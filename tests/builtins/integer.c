// Integer functions, extended bit operations and integer dot products.
#include "builtins/support/lanes.h"

typedef __int128 wide;

static number wrap(const lane *query, wide value)
{
    return lanes_from_bits(query->type, (uint64_t)value);
}

static number saturate(const lane_type *type, number value)
{
    return fminl(fmaxl(value, lanes_least(type)), lanes_greatest(type));
}

static uint64_t bits_of(const lane *query, number value)
{
    return lanes_to_bits(query->type, value);
}

// Modulo 2^128, which keeps the upper half of any product.
static unsigned __int128 product(const lane *query)
{
    return (unsigned __int128)(wide)query->x * (unsigned __int128)(wide)query->y;
}

static number clamped(lane *query)
{
    query->tolerance = query->y > query->z ? INFINITY : 0;
    return fminl(fmaxl(query->x, query->y), query->z);
}

static number saturated_mad(lane *query)
{
    if (fabsl(query->x * query->y) > 0x1p100)
        return saturate(query->type, query->x * query->y);
    return saturate(query->type, (wide)product(query) + (wide)query->z);
}

static number rotated(lane *query)
{
    unsigned width = query->type->bits;
    unsigned __int128 moved = (unsigned __int128)bits_of(query, query->x)
                              << bits_of(query, query->y) % width;
    return wrap(query, (wide)(moved | moved >> width));
}

static number leading_zeros(lane *query)
{
    uint64_t bits = bits_of(query, query->x);
    return query->type->bits - (bits ? 64 - __builtin_clzll(bits) : 0);
}

REFERENCE(absolute, fabsl(x))
REFERENCE(difference, fabsl(x - y))
REFERENCE(saturated_sum, saturate(query->type, x + y))
REFERENCE(saturated_difference, saturate(query->type, x - y))
REFERENCE(mean, ((wide)x + (wide)y + query->test->variant) >> 1)
REFERENCE(lesser, fminl(x, y))
REFERENCE(greater, fmaxl(x, y))
REFERENCE(greater_than_first, fmaxl(x, query->b[0]))
REFERENCE(trailing_zeros, x == 0 ? query->type->bits : (unsigned)__builtin_ctzll(bits_of(query, x)))
REFERENCE(ones, __builtin_popcountll(bits_of(query, x)))
REFERENCE(upper_half,
          wrap(query, (product(query) >> query->type->bits) + (wide)z * query->test->variant))
REFERENCE(joined, ldexpl(x, query->type->bits) + bits_of(query, y))
REFERENCE(lower_half, wrap(query, product(query) + (wide)z * query->test->variant))

TEST(integer_functions)
{
    for (const lane_type *type = lane_types; !type->digits; type++) {
        const lane_type *unsigned_type = lanes_integer_type(type->bits, false);
        const lane_case cases[] = {
            {"abs(a)", absolute, unsigned_type, 0},
            {"abs_diff(a, b)", difference, unsigned_type, 0},
            {"add_sat(a, b)", saturated_sum, NULL, 0},
            {"sub_sat(a, b)", saturated_difference, NULL, 0},
            {"hadd(a, b)", mean, NULL, 0},
            {"rhadd(a, b)", mean, NULL, 1},
            {"min(a, b)", lesser, NULL, 0},
            {"max(a, b)", greater, NULL, 0},
            {"max(a, *($T *)&b)", greater_than_first, NULL, 0},
            {"clamp(a, b, c)", clamped, NULL, 0},
            {"clz(a)", leading_zeros, NULL, 0},
            {"ctz(a)", trailing_zeros, NULL, 0},
            {"popcount(a)", ones, NULL, 0},
            {"rotate(a, b)", rotated, NULL, 0},
            {"mul_hi(a, b)", upper_half, NULL, 0},
            {"mad_hi(a, b, c)", upper_half, NULL, 1},
            {"mad_sat(a, b, c)", saturated_mad, NULL, 0},
            // Not for 64-bit types.
            {"upsample(a, as_$U#(b))", joined, type + 2, 0},
            // Only for 32-bit types.
            {"mul24(a, b)", lower_half, NULL, 0},
            {"mad24(a, b, c)", lower_half, NULL, 1},
        };
        size_t left_out = type->bits == 32 ? 0 : type->bits == 64 ? 3 : 2;
        lanes_check_sizes(type, cases, COUNT_OF(cases) - left_out);
    }
}

// Every field that fits, from the first lane of c: an offset, and a count from what is left.
#define OFFSET "*($U *)&c % (8 * sizeof($T) + 1)"
#define COUNT "*($U *)&c / 3 % (8 * sizeof($T) + 1 - " OFFSET ")"

static unsigned field_offset(const lane *query)
{
    return bits_of(query, query->c[0]) % (query->type->bits + 1);
}

static unsigned field_count(const lane *query)
{
    return bits_of(query, query->c[0]) / 3 % (query->type->bits + 1 - field_offset(query));
}

static number inserted(lane *query)
{
    wide field = (((wide)1 << field_count(query)) - 1) << field_offset(query);
    wide insert = (wide)((unsigned __int128)bits_of(query, query->y) << field_offset(query));
    return wrap(query, ((wide)query->x & ~field) | (insert & field));
}

static number extracted(lane *query)
{
    wide span = (wide)1 << field_count(query);
    wide field = ((wide)bits_of(query, query->x) >> field_offset(query)) % span;
    return query->test->result->is_signed && 2 * field >= span ? field - span : field;
}

static number reversed(lane *query)
{
    uint64_t bits = bits_of(query, query->x), result = 0;
    for (unsigned i = 0; i < query->type->bits; i++)
        result = result << 1 | (bits >> i & 1);
    return wrap(query, result);
}

TEST(extended_bit_operations)
{
    for (const lane_type *type = lane_types; !type->digits; type++) {
        const lane_case cases[] = {
            {"bitfield_insert(a, b, " OFFSET ", " COUNT ")", inserted, NULL, 0},
            {"bitfield_extract_signed(a, " OFFSET ", " COUNT ")", extracted,
             lanes_integer_type(type->bits, true), 0},
            {"bitfield_extract_unsigned(a, " OFFSET ", " COUNT ")", extracted,
             lanes_integer_type(type->bits, false), 0},
            {"bit_reverse(a)", reversed, NULL, 0},
        };
        lanes_check_sizes(type, cases, COUNT_OF(cases));
    }
}

enum {
    FIRST_SIGNED = 1,
    SECOND_SIGNED = 2,
    ACCUMULATES = 4
};

static number packed_dot(lane *query)
{
    int variant = query->test->variant;
    number sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += lanes_from_bits(lanes_integer_type(8, variant & FIRST_SIGNED),
                               (uint64_t)query->x >> shift) *
               lanes_from_bits(lanes_integer_type(8, variant & SECOND_SIGNED),
                               (uint64_t)query->y >> shift);
    if (variant & ACCUMULATES)
        sum += lanes_from_bits(query->test->result, (uint64_t)query->z);
    return saturate(query->test->result, sum);
}

TEST(integer_dot_products)
{
    const lane_type *sum = &lane_types[TYPE_INT], *unsigned_sum = &lane_types[TYPE_UINT];
    const lane_case cases[] = {
        {"dot(as_uchar4(a), as_uchar4(b))", packed_dot, unsigned_sum, 0},
        {"dot(as_char4(a), as_uchar4(b))", packed_dot, sum, FIRST_SIGNED},
        {"dot_4x8packed_us_int(a, b)", packed_dot, sum, SECOND_SIGNED},
        {"dot_acc_sat_4x8packed_uu_uint(a, b, c)", packed_dot, unsigned_sum, ACCUMULATES},
        {"dot_acc_sat_4x8packed_ss_int(a, b, c)", packed_dot, sum,
         FIRST_SIGNED | SECOND_SIGNED | ACCUMULATES},
    };
    lanes_check(unsigned_sum, 1, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_functions),
        cmocka_unit_test(extended_bit_operations),
        cmocka_unit_test(integer_dot_products),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
