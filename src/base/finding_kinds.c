#include "base/finding_kinds.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ", \t\n"

static const struct {
    const char *name, *title;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_OUT_OF_BOUNDS] = {"out-of-bounds", "out-of-bounds access"},
    [FINDING_NULL_POINTER] = {"null-pointer", "null pointer access"},
    [FINDING_USE_AFTER_FREE] = {"use-after-free", "access to freed memory"},
    [FINDING_ARRAY_OVERRUN] = {"array-overrun", "array index out of range"},
    [FINDING_READ_ONLY] = {"read-only", "write to a read-only buffer"},
    [FINDING_WRITE_ONLY] = {"write-only", "read of a write-only buffer"},
    [FINDING_MAPPED] = {"mapped", "access to mapped memory"},
    [FINDING_MISALIGNED] = {"misaligned", "misaligned access"},
    [FINDING_OUTSIDE_IMAGE] = {"outside-image", "access outside an image"},
    [FINDING_DIVISION_BY_ZERO] = {"division-by-zero", "integer division by zero"},
    [FINDING_DIVERGENT_BARRIER] = {"divergent-barrier", "divergent barrier"},

    [FINDING_DATA_RACE] = {"data-race", "data race"},
    [FINDING_BARRIER_FLAGS] = {"barrier-flags", "barrier with the wrong flags"},
    [FINDING_UNINITIALISED] = {"uninitialised", "use of an uninitialised value"},
    [FINDING_UNAWAITED_COPY] = {"unawaited-copy", "asynchronous copy that is not waited for"},
    [FINDING_DIVERGENT_COPY] = {"divergent-copy", "divergent asynchronous copy"},
    [FINDING_UNORDERED_COMMANDS] = {"unordered-commands", "unordered commands"},
};

static_assert(FINDING_KIND_COUNT < 8 * sizeof(finding_kinds), "each kind needs a bit");

const char *finding_name(finding_kind kind)
{
    return kinds[kind].name;
}

const char *finding_title(finding_kind kind)
{
    return kinds[kind].title;
}

typedef struct entry {
    byte_span kind, kernel; // the latter is "*" if the entry names none
} entry;

static bool take_entry(const char **list, entry *next)
{
    const char *start = *list + strspn(*list, SEPARATORS);
    size_t size = strcspn(start, SEPARATORS), kind = strcspn(start, ":" SEPARATORS);
    *list = start + size;
    next->kind = (byte_span){start, kind};
    next->kernel =
        kind < size ? (byte_span){start + kind + 1, size - kind - 1} : span_of_string("*");
    return size > 0;
}

static bool is_word(byte_span text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static finding_kinds kinds_named(byte_span name)
{
    finding_kinds named = 0;
    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (is_word(name, "all") || is_word(name, kinds[kind].name))
            named |= 1U << kind;
    return named;
}

bool finding_list_is_valid(const char *list, byte_buffer *problem)
{
    for (entry each; take_entry(&list, &each);) {
        int size = (int)each.kind.size;
        if (!kinds_named(each.kind)) {
            bytes_printf(problem, "'%.*s' is no kind of report; the kinds are ", size,
                         each.kind.data);
            for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
                bytes_printf(problem, "%s, ", kinds[kind].name);
            bytes_printf(problem, "and all:KERNEL silences a kernel");
            return false;
        }
        if (!each.kernel.size) {
            bytes_printf(problem, "'%.*s:' needs a kernel's name", size, each.kind.data);
            return false;
        }
    }
    return true;
}

finding_kinds finding_list_match(const char *list, const char *kernel)
{
    finding_kinds matched = 0;
    for (entry each; take_entry(&list, &each);) {
        char *pattern = span_to_string(each.kernel);
        if (pattern && fnmatch(pattern, kernel, 0) == 0)
            matched |= kinds_named(each.kind);
        free(pattern);
    }
    return matched;
}
