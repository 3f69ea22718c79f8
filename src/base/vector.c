#include "base/vector.h"

#include <string.h>

void *vector_make_room(arena *memory, void *items, unsigned count, unsigned *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_alloc(memory, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}
