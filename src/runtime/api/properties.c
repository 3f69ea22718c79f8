#include "runtime/api/properties.h"

bool properties_read(api_call *call, const void *list, property *known, size_t known_count,
                     cl_int error, size_t *length)
{
    *length = list ? 1 : 0;
    for (const uint64_t *pair = list; pair && pair[0]; pair += 2, *length += 2) {
        size_t i = 0;
        while (i < known_count && known[i].name != pair[0])
            i++;
        if (!REQUIRE(call, i < known_count, error, "property 0x%lx is not supported", pair[0]) ||
            !REQUIRE(call, !known[i].given, error, "property 0x%lx is given twice", pair[0]))
            return false;
        known[i].given = true;
        known[i].value = pair[1];
    }
    return true;
}
