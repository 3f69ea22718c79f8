// Relational functions and shuffles.
#include "builtins/support/lanes.h"

#define TRUTH(name, condition) REFERENCE(name, !(condition) ? 0 : query->size == 1 ? 1 : -1)
TRUTH(equal, x == y)
TRUTH(not_equal, x != y)
TRUTH(greater, x > y)
TRUTH(greater_or_equal, x >= y)
TRUTH(less, x < y)
TRUTH(less_or_equal, x <= y)
TRUTH(less_or_greater, islessgreater(x, y))
TRUTH(ordered, !isunordered(x, y))
TRUTH(unordered, isunordered(x, y))
TRUTH(not_a_number, isnan(x))
TRUTH(infinite, isinf(x))
TRUTH(bounded, isfinite(x))
TRUTH(normal, isfinite(x) && fabsl(x) >= ldexpl(0.5, query->type->least_exponent))
TRUTH(negative, signbit(x))

TEST(tests_of_floats)
{
    static const unsigned sizes[] = {1, 8, 1, 3, 1, 4};
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        const lane_type *type = &lane_types[TYPE_HALF + i / 2];
        const lane_type *truth = lanes_integer_type(sizes[i] == 1 ? 32 : type->bits, true);
        const lane_case cases[] = {
            {"isequal(a, b)", equal, truth, 0},
            {"isnotequal(a, b)", not_equal, truth, 0},
            {"isgreater(a, b)", greater, truth, 0},
            {"isgreaterequal(a, b)", greater_or_equal, truth, 0},
            {"isless(a, b)", less, truth, 0},
            {"islessequal(a, b)", less_or_equal, truth, 0},
            {"islessgreater(a, b)", less_or_greater, truth, 0},
            {"isordered(a, b)", ordered, truth, 0},
            {"isunordered(a, b)", unordered, truth, 0},
            {"isnan(a)", not_a_number, truth, 0},
            {"isinf(a)", infinite, truth, 0},
            {"isfinite(a)", bounded, truth, 0},
            {"isnormal(a)", normal, truth, 0},
            {"signbit(a)", negative, truth, 0},
        };
        lanes_check(type, sizes[i], cases, COUNT_OF(cases));
    }
}

static bool top_bit(const lane *query, number value)
{
    return lanes_to_bits(query->type, value) >> (query->type->bits - 1);
}

static unsigned top_bits(const lane *query)
{
    unsigned count = 0;
    for (unsigned i = 0; i < query->size; i++)
        count += top_bit(query, query->a[i]);
    return count;
}

static number bits_selected(lane *query)
{
    const lane_type *type = query->type;
    uint64_t mask = lanes_to_bits(type, query->z);
    return lanes_from_bits(type, (lanes_to_bits(type, query->x) & ~mask) |
                                     (lanes_to_bits(type, query->y) & mask));
}

REFERENCE(selected,
          (query->size == 1 ? lanes_to_bits(query->type, z) != 0 : top_bit(query, z)) ? y : x)
REFERENCE(any_set, top_bits(query) > 0)
REFERENCE(all_set, top_bits(query) == query->size)

TEST(selections)
{
    const lane_case cases[] = {
        {"select(a, b, as_$S#(c))", selected, NULL, 0},
        {"select(a, b, as_$U#(c))", selected, NULL, 0},
        {"bitselect(a, b, c)", bits_selected, NULL, 0},
        {"(int#)any(as_$S#(a))", any_set, &lane_types[TYPE_INT], 0},
        {"(int#)all(as_$S#(a))", all_set, &lane_types[TYPE_INT], 0},
    };
    for (int type = 0; type < TYPE_COUNT; type++)
        lanes_check_sizes(&lane_types[type], cases, COUNT_OF(cases));
}

// The variant is the number of half operands to pick from: of a, and then of b.
static number shuffled(lane *query)
{
    unsigned index =
        lanes_to_bits(query->type, query->z) % (query->test->variant * query->size / 2);
    return index < query->size ? query->a[index] : query->b[index - query->size];
}

TEST(shuffles)
{
    const lane_case cases[] = {
        {"shuffle(a, as_$U#(c))", shuffled, NULL, 2},
        {"shuffle2(a, b, as_$U#(c))", shuffled, NULL, 4},
        {"shuffle(a.lo, as_$U#(c))", shuffled, NULL, 1},
        {"shuffle2(a.lo, a.hi, as_$U#(c))", shuffled, NULL, 2},
    };
    lanes_check(&lane_types[TYPE_UCHAR], 16, cases, COUNT_OF(cases));
    lanes_check(&lane_types[TYPE_HALF], 8, cases, COUNT_OF(cases));
    lanes_check(&lane_types[TYPE_FLOAT], 4, cases, COUNT_OF(cases));
    lanes_check(&lane_types[TYPE_LONG], 2, cases, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tests_of_floats),
        cmocka_unit_test(selections),
        cmocka_unit_test(shuffles),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
