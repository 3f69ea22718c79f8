#include "base/map.h"

#include <stdint.h>

struct map_entry {
    const void *key;
    void *value;
};

// Returns the key's entry, or the free one where it belongs.
static struct map_entry *find_entry(const map *table, const void *key)
{
    size_t index = (size_t)(((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
    for (;; index++) {
        struct map_entry *entry = &table->entries[index & (table->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(arena *memory, map *table)
{
    map old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 16;
    table->entries = ARENA_NEW(memory, struct map_entry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_entry(table, old.entries[i].key) = old.entries[i];
}

void *map_get(const map *table, const void *key)
{
    return table->count ? find_entry(table, key)->value : NULL;
}

void map_put(arena *memory, map *table, const void *key, void *value)
{
    if (2 * table->count >= table->capacity)
        grow(memory, table);
    struct map_entry *entry = find_entry(table, key);
    table->count += !entry->key;
    *entry = (struct map_entry){key, value};
}
