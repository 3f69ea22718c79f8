#include "harness/rewrite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool launch_is(const char *kind)
{
    const char *given = getenv("BENCH_LAUNCH");
    return given && strcmp(given, kind) == 0;
}

bool rewrite_uses_svm(void)
{
    return launch_is("svm");
}

range rewrite_range(range items)
{
    unsigned last = items.global[2] ? 2 : items.global[1] ? 1 : 0;
    range changed = {0};
    if (launch_is("exchanged")) {
        for (unsigned d = 0; d <= last; d++) {
            changed.global[d] = items.global[last - d];
            changed.local[d] = items.local[last - d];
        }
        return changed;
    }
    if (!launch_is("flattened"))
        return items;
    changed = (range){{1}, {1}};
    for (unsigned d = 0; d <= last; d++) {
        changed.global[0] *= items.global[d];
        changed.local[0] *= items.local[d];
    }
    return changed;
}

const char *rewrite_options(range items)
{
    static char options[64];
    snprintf(options, sizeof options, "-DSIZE_0=%zu -DSIZE_1=%zu", items.global[0],
             items.global[1]);
    return launch_is("flattened") ? options : NULL;
}
