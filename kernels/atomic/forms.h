// How the C11 atomic functions are spelt.
#pragma once

#include "overloads.h"

// Defines `name` and both forms of `name`_explicit. `parameters` and `arguments` are in
// parentheses.
#define UNWRAP(...) __VA_ARGS__
#define DEFINE_FORMS(R, name, parameters, arguments, ...)                                 \
    OVERLOAD R name##_explicit(UNWRAP parameters, memory_order order)                     \
    {                                                                                     \
        __VA_ARGS__;                                                                      \
    }                                                                                     \
    OVERLOAD R name##_explicit(UNWRAP parameters, memory_order order, memory_scope scope) \
    {                                                                                     \
        return name##_explicit(UNWRAP arguments, order);                                  \
    }                                                                                     \
    OVERLOAD R name(UNWRAP parameters)                                                    \
    {                                                                                     \
        return name##_explicit(UNWRAP arguments, memory_order_seq_cst);                   \
    }

#define OBJECT(space, T) volatile space atomic_##T *object
#define BITS_OF(space, T, p) ((space UNSIGNED(T, ) *)(p))
#define TO_BITS(T, x) AS(UNSIGNED(T, ), x)
