// Samples of what a program reads back: words from all over each result, and its last bytes.
#include "base/numbers.h"
#include "probe/probe.h"

#include <stdatomic.h>

enum {
    WORD = sizeof(double),
    MOST_WORDS = 1024,
    FEWEST_WORDS = 32,
    // Later samples are smaller, so that thousands of reads add little to the program's time.
    FULL_SAMPLES = 16,
};

static void print_hex(FILE *report, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        putc_unlocked(digits[bytes[i] >> 4], report);
        putc_unlocked(digits[bytes[i] & 15], report);
    }
}

void samples_add(const char *kind, const void *data, size_t size)
{
    static atomic_size_t turn;
    const unsigned char *bytes = data;
    size_t words = size / WORD;
    size_t wanted = max_u64(FEWEST_WORDS, MOST_WORDS / (1 + turn++ / FULL_SAMPLES));
    size_t count = min_u64(words, wanted);

    FILE *report = probe_report();
    flockfile(report);
    fprintf(report, "%s %zu ", kind, size);
    for (size_t i = 0; i < count; i++) {
        // An even stride could see only one column of a matrix.
        size_t begin = i * words / count, end = (i + 1) * words / count;
        size_t scatter = (i * 0x9e3779b97f4a7c15u) >> 32;
        print_hex(report, bytes + WORD * (begin + scatter % (end - begin)), WORD);
    }
    print_hex(report, bytes + WORD * words, size % WORD);
    putc_unlocked('\n', report);
    funlockfile(report);
}
