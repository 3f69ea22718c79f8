// Kernels that keep an array for each item.
#include "cases/grid.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 64,
    BLOCK_WORDS = 16,
    STATE_WORDS = 8,
};

static uint32_t mix(uint32_t x, int a, int b)
{
    return (x >> a | x << (32 - a)) ^ (x >> b | x << (32 - b));
}

static void compress(uint32_t *s, const uint32_t *block, const uint32_t *constants)
{
    uint32_t w[ROUNDS];
    memcpy(w, block, BLOCK_WORDS * sizeof *w);
    for (int i = BLOCK_WORDS; i < ROUNDS; i++)
        w[i] = w[i - 16] + (mix(w[i - 15], 7, 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (mix(w[i - 2], 17, 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t t1 = s[7] + (mix(s[4], 6, 11) ^ (s[4] >> 25 | s[4] << 7)) +
                      ((s[4] & s[5]) ^ (~s[4] & s[6])) + constants[i] + w[i];
        uint32_t t2 = (mix(s[0], 2, 13) ^ (s[0] >> 22 | s[0] << 10)) +
                      ((s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]));
        memmove(s + 1, s, (STATE_WORDS - 1) * sizeof *s);
        s[4] += t1;
        s[0] = t1 + t2;
    }
}

// The work is the same whatever the constants are, so they are random.
static void sha256(void)
{
    const size_t n = 200003, word = sizeof(uint32_t);
    uint32_t *blocks = data_words(n * BLOCK_WORDS), *constants = data_words(ROUNDS + STATE_WORDS);
    uint32_t *digests = data_zeros(n * STATE_WORDS, word), *initial = constants + ROUNDS;
    bench_kernel((range){{n}, {64}},
                 ARGUMENTS(output(digests, n * STATE_WORDS * word),
                           input(blocks, n * BLOCK_WORDS * word),
                           input(constants, (ROUNDS + STATE_WORDS) * word), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        uint32_t state[STATE_WORDS];
        memcpy(state, initial, sizeof state);
        compress(state, blocks + i * BLOCK_WORDS, constants);
        for (int k = 0; k < STATE_WORDS; k++)
            expect_equal(i, digests[i * STATE_WORDS + k], state[k] + initial[k]);
    }
}

static int compare_bytes(const void *a, const void *b)
{
    return memcmp(a, b, 1);
}

static void median_filter(void)
{
    const int width = 801, height = 601;
    const size_t n = width * height;
    uint8_t *in = data_bytes(n), *out = data_zeros(n, 1), window[9];
    bench_kernel((range){{width, height}, {32, 4}},
                 ARGUMENTS(output(out, n), input(in, n), INT(width), INT(height)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        int x = i % width, y = i / width;
        for (int tap = 0; tap < 9; tap++)
            window[tap] = in[grid_clamped(x + tap % 3 - 1, y + tap / 3 - 1, width, height)];
        qsort(window, 9, 1, compare_bytes);
        expect_equal(i, out[i], window[4]);
    }
}

const bench_case private_cases[] = {
    {"sha256", sha256},
    {"median_filter", median_filter},
    {0},
};
