// Checks expressions of OpenCL C, lane by lane, against references on the host. The operands are
// each type's edge values in combination, and then seeded random ones.
#pragma once

#include "base/numbers.h"
#include "support/fixture.h"

#include <math.h>

// Holds every value of every OpenCL scalar type.
typedef long double number;

typedef struct lane_type {
    const char *name;
    unsigned bits;
    bool is_signed;
    int digits, least_exponent; // as in <float.h>; zero for integers
} lane_type;

enum {
    TYPE_CHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_HALF,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_COUNT,
};
extern const lane_type lane_types[TYPE_COUNT];

const lane_type *lanes_integer_type(unsigned bits, bool is_signed);
number lanes_least(const lane_type *type);
number lanes_greatest(const lane_type *type);
uint64_t lanes_to_bits(const lane_type *type, number value);
number lanes_from_bits(const lane_type *type, uint64_t bits);
// The distance from `value` to the next one of a floating-point type, away from zero.
number lanes_ulp(const lane_type *type, number value);

// One lane of one expression, as its reference sees it.
typedef struct lane {
    const struct lane_case *test;
    const lane_type *type; // the operands'
    unsigned size, index;
    const number *a, *b, *c; // the whole operands
    number x, y, z;          // this lane of each
    number tolerance;        // the reference may set this; INFINITY where the result is undefined
} lane;

typedef struct lane_case {
    // In terms of the operands a, b and c. `#` stands for the vector size, and T, S and U after a
    // `$` for the operands' scalar type and the signed and unsigned integers as wide.
    const char *expression;
    number (*reference)(lane *query);
    const lane_type *result; // NULL for the operands' type
    int variant;             // for the reference
} lane_case;

// Defines a reference from an expression in x, y, z and `query`.
#define REFERENCE(name, value)                                                   \
    static number name(lane *query)                                              \
    {                                                                            \
        __attribute__((unused)) number x = query->x, y = query->y, z = query->z; \
        return value;                                                            \
    }

// Runs all the cases in one kernel. A size of one means scalars.
void lanes_check(const lane_type *type, unsigned size, const lane_case *cases, size_t count);

// The same for scalars and for one vector size, which is a different one from call to call.
void lanes_check_sizes(const lane_type *type, const lane_case *cases, size_t count);
