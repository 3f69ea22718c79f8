#include "math/samples.h"

#include "base/numbers.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum {
    EDGE_COUNT = 50
};

static const int integer_edges[] = {0,   1,    -1,   2,     -2,      3,       -3,         4,
                                    127, -149, 277,  1023,  2098,    -1074,   16777217,   -16777217,
                                    -24, 40,   -277, -2098, INT_MAX, INT_MIN, INT_MIN + 1};

static long double edge(const precision *type, size_t index)
{
    long double least_normal = ldexpl(1, type->least_exponent);
    long double first_whole = ldexpl(1, type->digits - 1);
    long double greatest = precision_next(type, INFINITY, 0);
    const long double edges[EDGE_COUNT / 2] = {
        0,
        INFINITY,
        NAN,
        0.25,
        0.5,
        1,
        1.5,
        2,
        2.5,
        3,
        M_PIl,
        M_PI_2l,
        precision_next(type, 0.5, 0),
        precision_next(type, 1, 0),
        precision_next(type, 1, 2),
        precision_next(type, 0, 1),
        precision_next(type, least_normal, 0),
        least_normal,
        greatest,
        logl(greatest),
        acoshl(greatest),
        greatest / (logl(greatest) - logl(logl(greatest)) - 0.5), // where lgamma nearly overflows
        first_whole - 0.5,
        first_whole + 1,
        2 * first_whole,
    };
    return precision_round(type, index % 2 ? -edges[index / 2] : edges[index / 2]);
}

// In [-1, 1), with every bit random.
static long double spread(unsigned short *seed)
{
    return 2 * (erand48(seed) + ldexpl(erand48(seed), -48)) - 1;
}

static int between(unsigned short *seed, int least, int greatest)
{
    return least + (int)(nrand48(seed) % (greatest - least + 1));
}

static long double random_number(const precision *type, unsigned short *seed)
{
    long double fraction = spread(seed);
    long double nudge = ldexpl(spread(seed), -between(seed, 1, type->digits + 4));
    int exponents = type->greatest_exponent + type->digits;
    switch (between(seed, 0, 7)) {
    case 0:
        return ldexpl(fraction, between(seed, -exponents, type->greatest_exponent + 1));
    case 1:
        return ldexpl(fraction, between(seed, -type->digits, type->digits));
    case 2:
        return copysignl(1, fraction) + nudge;
    case 3:
        return between(seed, -400, 400) / 2.0L + nudge;
    case 4:
        return rintl(ldexpl(fraction, between(seed, 1, type->digits))) * M_PI_2l +
               (between(seed, 0, 1) ? nudge : 0);
    case 5:
        return fraction * exponents;
    default:
        return ldexpl(fraction, between(seed, 0, 5));
    }
}

static sample random_sample(const precision *type, unsigned short *seed)
{
    long double x = precision_round(type, random_number(type, seed));
    long double y = random_number(type, seed), z = random_number(type, seed);
    int n = (int)(jrand48(seed) >> between(seed, 0, 31));
    // Powers are hardest when they are extreme but finite, and fma when it cancels.
    long double extreme = spread(seed) * type->greatest_exponent / log2l(fabsl(x));
    switch (between(seed, 0, 3)) {
    case 0:
        y = extreme;
        n = fabsl(extreme) < INT_MAX ? (int)extreme : n;
        break;
    case 1:
        z = -x * y;
        break;
    default:
        break;
    }
    return (sample){x, precision_round(type, y), precision_round(type, z), n};
}

void samples_fill(const precision *type, sample *samples, size_t count)
{
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        size_t row = i / EDGE_COUNT, column = i % EDGE_COUNT;
        if (row < EDGE_COUNT)
            samples[i] = (sample){edge(type, column), edge(type, row),
                                  edge(type, between(seed, 0, EDGE_COUNT - 1)),
                                  integer_edges[row % COUNT_OF(integer_edges)]};
        else
            samples[i] = random_sample(type, seed);
    }
}
