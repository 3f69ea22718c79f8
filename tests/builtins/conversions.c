// Every explicit conversion, with and without saturation, in every rounding mode.
#include "builtins/support/lanes.h"

#include <stdio.h>

enum {
    DEFAULT,
    NEAREST,
    TOWARD_ZERO,
    UPWARD,
    DOWNWARD,
    MODE_COUNT,
    SATURATES = 8
};

static const struct {
    const char *suffix;
    number (*round)(number);
} modes[MODE_COUNT] = {
    {"", NULL}, {"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}};

static number to_float(lane *query)
{
    const lane_type *type = query->test->result;
    int mode = query->test->variant == DEFAULT ? NEAREST : query->test->variant;
    if (!isfinite(query->x))
        return query->x;

    number unit = lanes_ulp(type, query->x);
    number rounded = modes[mode].round(query->x / unit) * unit;
    if (fabsl(rounded) <= lanes_greatest(type))
        return rounded;
    bool away_from_zero = mode == NEAREST || mode == (rounded > 0 ? UPWARD : DOWNWARD);
    return copysignl(away_from_zero ? INFINITY : lanes_greatest(type), rounded);
}

static number to_integer(lane *query)
{
    const lane_type *type = query->test->result;
    int mode = query->test->variant % SATURATES;
    number whole = modes[mode == DEFAULT ? TOWARD_ZERO : mode].round(query->x);
    number least = lanes_least(type), greatest = lanes_greatest(type);
    if (whole >= least && whole <= greatest)
        return whole;
    if (query->test->variant & SATURATES)
        return isnan(whole) ? 0 : whole < 0 ? least : greatest;
    if (!query->type->digits)
        return lanes_from_bits(type, lanes_to_bits(&lane_types[TYPE_LONG], whole));
    query->tolerance = INFINITY;
    return 0;
}

static void check_conversions_from(const lane_type *source)
{
    static char expressions[TYPE_COUNT * 2 * MODE_COUNT][32];
    lane_case cases[COUNT_OF(expressions)];
    size_t count = 0;
    for (const lane_type *type = lane_types; type < lane_types + TYPE_COUNT; type++) {
        for (int saturates = 0; saturates <= (type->digits ? 0 : SATURATES);
             saturates += SATURATES) {
            for (int mode = 0; mode < MODE_COUNT; mode++) {
                // Between integers all modes are alike, so each pair of types tries just one.
                if (!source->digits && !type->digits &&
                    mode != (type - source + TYPE_COUNT) % MODE_COUNT)
                    continue;
                snprintf(expressions[count], sizeof *expressions, "convert_%s#%s%s(a)", type->name,
                         saturates ? "_sat" : "", modes[mode].suffix);
                cases[count] = (lane_case){expressions[count], type->digits ? to_float : to_integer,
                                           type, mode | saturates};
                count++;
            }
        }
    }
    lanes_check_sizes(source, cases, count);
}

TEST(from_integers)
{
    for (int type = TYPE_CHAR; type <= TYPE_ULONG; type++)
        check_conversions_from(&lane_types[type]);
}

TEST(from_floats)
{
    for (int type = TYPE_HALF; type <= TYPE_DOUBLE; type++)
        check_conversions_from(&lane_types[type]);
}

// Through a private array of halves, there and back.
#define THROUGH_HALVES(store, load) \
    "({ ushort16 kept[2]; " store "(a, 1, (half *)kept); " load "(1, (half *)kept); })"

static number stored_as_half(lane *query)
{
    lane_case test = {.result = &lane_types[TYPE_HALF], .variant = query->test->variant};
    return to_float(&(lane){.test = &test, .x = query->x});
}

TEST(half_loads_and_stores)
{
    const lane_type *result = &lane_types[TYPE_FLOAT];
    const lane_case cases[] = {
        {THROUGH_HALVES("vstore_half#", "vload_half#"), stored_as_half, result, DEFAULT},
        {THROUGH_HALVES("vstore_half#_rte", "vload_half#"), stored_as_half, result, NEAREST},
        {THROUGH_HALVES("vstore_half#_rtz", "vload_half#"), stored_as_half, result, TOWARD_ZERO},
        {THROUGH_HALVES("vstore_half#_rtp", "vload_half#"), stored_as_half, result, UPWARD},
        {THROUGH_HALVES("vstore_half#_rtn", "vload_half#"), stored_as_half, result, DOWNWARD},
        // Only for vectors.
        {THROUGH_HALVES("vstorea_half#_rtp", "vloada_half#"), stored_as_half, result, UPWARD},
    };
    for (int type = TYPE_FLOAT; type <= TYPE_DOUBLE; type++) {
        lanes_check(&lane_types[type], 1, cases, COUNT_OF(cases) - 1);
        lanes_check(&lane_types[type], type == TYPE_FLOAT ? 3 : 4, cases, COUNT_OF(cases));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_integers),
        cmocka_unit_test(from_floats),
        cmocka_unit_test(half_loads_and_stores),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
