// The three floating-point types, seen from long double, which holds all of their values.
#pragma once

#include <stddef.h>

typedef enum precision_id {
    HALF,
    FLOAT,
    DOUBLE,
    PRECISION_COUNT,
} precision_id;

typedef struct precision {
    precision_id id;
    const char *name;
    size_t bytes;
    int digits;
    int least_exponent, greatest_exponent; // of the normal numbers
} precision;

extern const precision precisions[PRECISION_COUNT];

long double precision_round(const precision *type, long double value);
long double precision_ulp(const precision *type, long double value);
// The neighbour of `value` on the side of `toward`.
long double precision_next(const precision *type, long double value, long double toward);

void precision_store(const precision *type, void *array, size_t index, long double value);
long double precision_load(const precision *type, const void *array, size_t index);
