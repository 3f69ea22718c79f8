#include "differential/compare.h"

#include <stdlib.h>
#include <string.h>

static const char *const buffer_names[BUFFER_COUNT] = {"out",  "a",        "b",    "in",
                                                       "edge", "counters", "tiles"};

static const char *first_difference(arena *memory, trial run, unsigned round)
{
    const launch_results *expected = run.oracle->results, *actual = run.subject->results;
    plan kernel = plan_make(run.seed);
    launch_scalars given = plan_round(&kernel, (launch_scalars){0}, round);
    for (buffer_role role = 0; role < BUFFER_COUNT; role++) {
        size_t bytes = expected->bytes[role], at = 0;
        const char *right = expected->data[role] + round * bytes;
        const char *found = actual->data[role] + round * bytes;
        if (memcmp(right, found, bytes) == 0)
            continue;
        while (right[at] == found[at])
            at++;
        uint32_t right_word = 0, found_word = 0;
        at -= at % sizeof right_word;
        memcpy(&right_word, right + at, min_u64(sizeof right_word, bytes - at));
        memcpy(&found_word, found + at, min_u64(sizeof found_word, bytes - at));
        return arena_printf(memory, "with mode=%d kind=%d, word %zu of %s is 0x%08x, not 0x%08x\n",
                            given.mode, given.kind, at / sizeof right_word, buffer_names[role],
                            found_word, right_word);
    }
    return NULL;
}

static bool used_forced_width(const worker *subject)
{
    static const char forcing[] = "WEFT_WIDTH=", reported[] = "width ";
    if (strncmp(subject->setting, forcing, strlen(forcing)) != 0 ||
        strstr(subject->log, "the size of a sub-group") ||
        strstr(subject->log, "may wait for another item"))
        return true;
    // Some kernels fold away to nothing.
    if (strstr(subject->log, "no item has work of its own"))
        return true;
    const char *width = strstr(subject->log, reported);
    return width && strtol(width + strlen(reported), NULL, 10) ==
                        strtol(subject->setting + strlen(forcing), NULL, 10);
}

verdict compare_run_oracle(arena *memory, trial run, const char *source)
{
    const char *failure = worker_run(run.oracle, run.seed, run.size, source);
    return (verdict){failure ? arena_printf(memory, "%s of the oracle", failure) : NULL,
                     run.oracle->log};
}

verdict compare_run_subject(arena *memory, trial run, const char *source)
{
    const char *failure = worker_run(run.subject, run.seed, run.size, source);
    if (failure)
        return (verdict){failure, run.subject->log};
    // The driver goes on with older code if it cannot compile better.
    if (strstr(run.subject->log, "weft: error"))
        return (verdict){"error in the log", run.subject->log};
    for (unsigned round = 0; round < run.oracle->results->round_count; round++) {
        const char *difference = first_difference(memory, run, round);
        if (difference)
            return (verdict){"wrong result", difference};
    }
    return (verdict){used_forced_width(run.subject) ? NULL : "width not used", run.subject->log};
}
