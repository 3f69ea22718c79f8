// Geometric functions, also where a sum of squares overflows or underflows.
#include "builtins/support/lanes.h"

enum {
    FAST = 1,
    OF_DIFFERENCE = 2
};

// Within a few ulps of `scale`, unless that is at the edge of overflow.
static number near(lane *query, number value, number scale)
{
    number ulps = query->test->variant & FAST ? 8192 : 2 + query->size;
    bool overflows = isfinite(scale) && 1.01 * fabsl(scale) > lanes_greatest(query->type);
    query->tolerance = overflows ? INFINITY : ulps * lanes_ulp(query->type, scale);
    return value;
}

static number sum_of_squares(const lane *query)
{
    number sum = 0;
    for (unsigned i = 0; i < query->size; i++) {
        number component = query->a[i] - (query->test->variant & OF_DIFFERENCE ? query->b[i] : 0);
        sum += component * component;
    }
    return sum;
}

// The fast functions need not survive overflow and underflow.
static number near_unless_too_fast(lane *query, number value)
{
    number square = sum_of_squares(query);
    near(query, value, value);
    if (query->test->variant & FAST && square != 0 && !(square > 0x1p-120 && square < 0x1p120))
        query->tolerance = INFINITY;
    return value;
}

static number normalised(lane *query)
{
    number size = sqrtl(sum_of_squares(query)), component = query->x;
    if (isinf(size)) {
        unsigned infinities = 0;
        for (unsigned i = 0; i < query->size; i++)
            infinities += isinf(query->a[i]) != 0;
        size = sqrtl(infinities);
        component = copysignl(isinf(component) != 0, component);
    }
    return near_unless_too_fast(query, size == 0 ? component : component / size);
}

static number sum_of_products(lane *query, unsigned count, const number *products)
{
    number sum = 0, scale = 0;
    for (unsigned i = 0; i < count; i++) {
        sum += products[i];
        scale += fabsl(products[i]);
    }
    near(query, sum, scale);
    if (!isfinite(scale))
        query->tolerance = INFINITY;
    return sum;
}

static number dot_product(lane *query)
{
    number products[4];
    for (unsigned i = 0; i < query->size; i++)
        products[i] = query->a[i] * query->b[i];
    return sum_of_products(query, query->size, products);
}

static number cross_product(lane *query)
{
    unsigned next = (query->index + 1) % 3, last = (query->index + 2) % 3;
    number products[] = {query->a[next] * query->b[last], -query->a[last] * query->b[next]};
    return query->index == 3 ? 0 : sum_of_products(query, 2, products);
}

static number magnitude(lane *query)
{
    near_unless_too_fast(query, sqrtl(sum_of_squares(query)));
    if (query->test->variant & OF_DIFFERENCE && !isfinite(sum_of_squares(query)))
        query->tolerance = INFINITY;
    return sqrtl(sum_of_squares(query));
}

TEST(geometric_functions)
{
    const lane_case cases[] = {
        {"($T#)dot(a, b)", dot_product, NULL, 0},
        {"($T#)length(a)", magnitude, NULL, 0},
        {"($T#)distance(a, b)", magnitude, NULL, OF_DIFFERENCE},
        {"normalize(a)", normalised, NULL, 0},
        {"cross(a, b)", cross_product, NULL, 0}, // from three lanes
    };
    for (int type = TYPE_HALF; type <= TYPE_DOUBLE; type++)
        for (unsigned size = 1; size <= 4; size++)
            lanes_check(&lane_types[type], size, cases, COUNT_OF(cases) - (size < 3));
}

TEST(fast_functions)
{
    const lane_case cases[] = {
        {"($T#)fast_length(a)", magnitude, NULL, FAST},
        {"($T#)fast_distance(a, b)", magnitude, NULL, FAST | OF_DIFFERENCE},
        {"fast_normalize(a)", normalised, NULL, FAST},
    };
    for (unsigned size = 1; size <= 4; size++)
        lanes_check(&lane_types[TYPE_FLOAT], size, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geometric_functions),
        cmocka_unit_test(fast_functions),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
