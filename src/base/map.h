// A hash map from pointers to pointers, in an arena. All zero is an empty map.
//
// It cannot be iterated: an order that depends on addresses would make compilation irreproducible.
#pragma once

#include "base/arena.h"

typedef struct map {
    struct map_entry *entries;
    size_t count, capacity;
} map;

// Returns NULL for a key that is absent.
void *map_get(const map *table, const void *key);
// `key` must not be NULL.
void map_put(arena *memory, map *table, const void *key, void *value);
