// Conversions to floating-point types.
//
// The CPU always rounds to nearest. The other modes convert that result back, to see on which side
// of the source it fell, and move it to its neighbour if that was the wrong side.
#include "convert/conversion.h"

// `above` and `below` compare `nearest` with the source.
#define DEFINE_CORRECTIONS(D, n)                                                              \
    HELPER SIGNED(D, n) step_upward(D##n x)                                                   \
    {                                                                                         \
        return AS(SIGNED(D, n), x) >> (BITS(D) - 1) | (SIGNED(D, ))1;                         \
    }                                                                                         \
    HELPER D##n add_to_bits(D##n x, SIGNED(D, n) steps)                                       \
    {                                                                                         \
        return AS(D##n, (SIGNED(D, n))(AS(SIGNED(D, n), x) + steps));                         \
    }                                                                                         \
    HELPER D##n correct_rtp(D##n nearest, SIGNED(D, n) above, SIGNED(D, n) below)             \
    {                                                                                         \
        return below ? add_to_bits(nearest, step_upward(nearest)) : nearest;                  \
    }                                                                                         \
    HELPER D##n correct_rtn(D##n nearest, SIGNED(D, n) above, SIGNED(D, n) below)             \
    {                                                                                         \
        return above ? add_to_bits(nearest, (SIGNED(D, n))(-step_upward(nearest))) : nearest; \
    }                                                                                         \
    HELPER D##n correct_rtz(D##n nearest, SIGNED(D, n) above, SIGNED(D, n) below)             \
    {                                                                                         \
        SIGNED(D, n) too_far = AS(SIGNED(D, n), nearest) < (SIGNED(D, ))0 ? below : above;    \
        return too_far ? add_to_bits(nearest, (SIGNED(D, n))(-1)) : nearest;                  \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_CORRECTIONS)

#define EACH_DIRECTION(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

#define DEFINE_CAST(mode, S, n, D) DEFINE_CONVERSION(S, n, D, mode, CAST(D##n, n, x))
#define DEFINE_NEAREST(S, n, D) DEFINE_CAST(, S, n, D) DEFINE_CAST(_rte, S, n, D)
#define DEFINE_EXACT(S, n, D) EACH_ROUNDING(DEFINE_CAST, S, n, D)

#define DEFINE_NARROWING_DIRECTED(mode, S, n, D)                     \
    OVERLOAD D##n convert_##D##n##mode(S##n x)                       \
    {                                                                \
        D##n nearest = CAST(D##n, n, x);                             \
        S##n back = CAST(S##n, n, nearest);                          \
        return correct##mode(nearest, CONDITION_FOR(D, n, back > x), \
                             CONDITION_FOR(D, n, back < x));         \
    }
#define DEFINE_NARROWING(S, n, D) \
    DEFINE_NEAREST(S, n, D) EACH_DIRECTION(DEFINE_NARROWING_DIRECTED, S, n, D)

// The greatest integers round to a power of two that does not convert back.
#define DEFINE_INTEGER_DIRECTED(mode, S, n, D)                                                \
    OVERLOAD D##n convert_##D##n##mode(S##n x)                                                \
    {                                                                                         \
        D##n nearest = CAST(D##n, n, x);                                                      \
        if (BITS(S) < DIGITS(D))                                                              \
            return nearest;                                                                   \
        SIGNED(D, n) beyond = nearest >= (D)GREATEST(S);                                      \
        S##n back = CAST(S##n, n, nearest);                                                   \
        return correct##mode(nearest, (SIGNED(D, n))(CONDITION_FOR(D, n, back > x) | beyond), \
                             (SIGNED(D, n))(CONDITION_FOR(D, n, back < x) & ~beyond));        \
    }
#define DEFINE_FROM_INTEGER(S, n, D) \
    DEFINE_NEAREST(S, n, D) EACH_DIRECTION(DEFINE_INTEGER_DIRECTED, S, n, D)

EACH_FLOAT(EACH_SIZE, DEFINE_EXACT, double)
EACH_INTEGER(EACH_SIZE, DEFINE_FROM_INTEGER, double)

EACH_SIZE(half, DEFINE_EXACT, float)
EACH_SIZE(float, DEFINE_EXACT, float)
EACH_SIZE(double, DEFINE_NARROWING, float)
EACH_INTEGER(EACH_SIZE, DEFINE_FROM_INTEGER, float)

EACH_SIZE(half, DEFINE_EXACT, half)
EACH_SIZE(float, DEFINE_NARROWING, half)

// CPUs convert to half only from float, so the rest go through one. An integer that float cannot
// hold is far beyond half's range. A double is rounded to odd: the last bit then records that
// something was lost, and the second rounding gives what a single one would have.
#define DEFINE_ROUND_TO_ODD(S, n)                                                         \
    HELPER float##n round_to_odd(double##n x)                                             \
    {                                                                                     \
        float##n truncated = convert_float##n##_rtz(x);                                   \
        int##n inexact = CONDITION_FOR(float, n, CAST(double##n, n, truncated) != x) & 1; \
        return AS(float##n, AS(int##n, truncated) | inexact);                             \
    }
EACH_SIZE(double, DEFINE_ROUND_TO_ODD)

#define DEFINE_HALF_FROM_DOUBLE(mode, S, n) \
    DEFINE_CONVERSION(S, n, half, mode, convert_half##n##mode(round_to_odd(x)))
#define DEFINE_HALF_FROM_INTEGER(mode, S, n) \
    DEFINE_CONVERSION(S, n, half, mode, convert_half##n##mode(CAST(float##n, n, x)))
#define IN_EACH_ROUNDING(S, n, M) EACH_ROUNDING(M, S, n)
EACH_SIZE(double, IN_EACH_ROUNDING, DEFINE_HALF_FROM_DOUBLE)
EACH_INTEGER(EACH_SIZE, IN_EACH_ROUNDING, DEFINE_HALF_FROM_INTEGER)
