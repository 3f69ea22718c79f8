#include "differential/reduce.h"

#include "differential/grammar.h"

#include <string.h>

static const char *unit_end(const char *begin)
{
    int depth = 0;
    do {
        depth += (*begin == *UNIT_BEGIN) - (*begin == *UNIT_END);
        begin++;
    } while (depth > 0);
    return begin;
}

void reduce(char *marked, bool (*still_fails)(const char *marked, void *context), void *context)
{
    arena memory = {0};
    for (bool shrank = true; shrank;) {
        shrank = false;
        // From the end, so that a variable's uses go before its declaration is tried.
        for (size_t at = strlen(marked); at-- > 0;) {
            if (marked[at] != *UNIT_BEGIN)
                continue;
            char *candidate =
                arena_printf(&memory, "%.*s%s", (int)at, marked, unit_end(marked + at));
            if (still_fails(candidate, context)) {
                memcpy(marked, candidate, strlen(candidate) + 1);
                shrank = true;
            }
        }
    }
    arena_free(&memory);
}
