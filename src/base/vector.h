// Growable arrays in an arena. All zero is an empty vector.
#pragma once

#include "base/arena.h"

#define VECTOR(type)                                                                              \
    struct {                                                                                      \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot stand in parentheses */ \
        unsigned count, capacity;                                                                 \
    }

// Returns `items`, or a larger copy of them, with room for one more.
void *vector_make_room(arena *memory, void *items, unsigned count, unsigned *capacity, size_t size);

// Evaluates `vector` several times, and the item once, before anything changes.
#define VECTOR_PUSH(memory, vector, ...)                                             \
    do {                                                                             \
        __typeof__(*(vector)->items) pushed_ = __VA_ARGS__;                          \
        (vector)->items = vector_make_room(memory, (vector)->items, (vector)->count, \
                                           &(vector)->capacity, sizeof pushed_);     \
        (vector)->items[(vector)->count++] = pushed_;                                \
    } while (0)

// Declares `name` as a pointer to each item in turn. The vector must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator
#define VECTOR_EACH(name, vector)                              \
    for (__typeof__(*(vector)->items) *name = (vector)->items; \
         name && name != (vector)->items + (vector)->count; name++)
// NOLINTEND(bugprone-macro-parentheses)
