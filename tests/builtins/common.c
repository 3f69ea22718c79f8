// Common functions.
#include "builtins/support/lanes.h"

static number defined_if(lane *query, bool condition, number value)
{
    if (!condition)
        query->tolerance = INFINITY;
    return value;
}

// Either zero will do, and any rounding that keeps within `ulps` of `scale`.
static number near(lane *query, number value, number scale, number ulps)
{
    query->tolerance = ulps * lanes_ulp(query->type, scale);
    return defined_if(query, 2 * fabsl(scale) < lanes_greatest(query->type), value);
}

static number clamped(lane *query)
{
    query->tolerance = lanes_ulp(query->type, 0) / 2;
    return defined_if(query, !(query->y > query->z), fminl(fmaxl(query->x, query->y), query->z));
}

static number mixed(lane *query)
{
    number x = query->x, y = query->y, weight = query->c[query->test->variant ? 0 : query->index];
    return defined_if(query, weight >= 0 && weight <= 1,
                      near(query, x + (y - x) * weight, fabsl(x) + fabsl(y), 2));
}

static number smooth(lane *query)
{
    number x = query->x, y = query->y, z = query->z;
    number t = fminl(fmaxl((z - x) / (y - x), 0), 1);
    bool in_range = 2 * (fabsl(x) + fabsl(y) + fabsl(z)) < lanes_greatest(query->type);
    return defined_if(query, x < y && in_range, near(query, t * t * (3 - 2 * t), 1, 4));
}

REFERENCE(lesser, defined_if(query, isfinite(x) && isfinite(y), y < x ? y : x))
REFERENCE(greater, defined_if(query, isfinite(x) && isfinite(y), x < y ? y : x))
REFERENCE(stepped, y < x ? 0 : 1)
REFERENCE(signum, isnan(x) ? 0 : x == 0 ? x : copysignl(1, x))
REFERENCE(in_degrees, near(query, x * 180 / M_PIl, x * 180 / M_PIl, 2))
REFERENCE(in_radians, near(query, x *M_PIl / 180, x *M_PIl / 180, 2))

TEST(common_functions)
{
    const lane_case cases[] = {
        {"min(a, b)", lesser, NULL, 0},
        {"max(a, b)", greater, NULL, 0},
        {"clamp(a, b, c)", clamped, NULL, 0},
        {"step(a, b)", stepped, NULL, 0},
        {"sign(a)", signum, NULL, 0},
        {"degrees(a)", in_degrees, NULL, 0},
        {"radians(a)", in_radians, NULL, 0},
        {"mix(a, b, c)", mixed, NULL, 0},
        {"mix(a, b, *($T *)&c)", mixed, NULL, 1},
        {"smoothstep(a, b, c)", smooth, NULL, 0},
    };
    for (int type = TYPE_HALF; type <= TYPE_DOUBLE; type++)
        lanes_check_sizes(&lane_types[type], cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(common_functions)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
