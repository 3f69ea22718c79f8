#include "large/shapes.h"

#include "harness/bench.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void emit(const generator *g, const char *format, ...)
{
    if (!g->source)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(g->source, format, arguments);
    va_end(arguments);
    fputc('\n', g->source);
}

static uint32_t pick(generator *g, uint32_t limit)
{
    g->seed = g->seed * 1664525 + 1013904223;
    return (uint64_t)g->seed * limit >> 32;
}

static uint32_t pick_odd(generator *g)
{
    return pick(g, UINT32_MAX) | 1;
}

static uint32_t rotate(uint32_t x, unsigned bits)
{
    return x << bits | x >> (32 - bits);
}

static uint32_t first_word(const generator *g)
{
    emit(g, "uint x = in[i %% %d];", WORD_COUNT);
    return g->in[g->i % WORD_COUNT];
}

// The rates of a chemical mechanism: each reaction has an Arrhenius term.
static double exp_terms(generator *g, unsigned steps)
{
    double t = g->y[g->i], rates[SPECIES] = {0}, x = 0;
    emit(g, "double t = y[i], l = log(t), q, x = 0, rates[%d] = {0};", SPECIES);
    for (unsigned step = 0; step < steps; step++) {
        unsigned a = pick(g, SPECIES), b = pick(g, SPECIES), c = pick(g, SPECIES);
        double scale = pick(g, 999) / 1e3, power = pick(g, 999) / 1e3, energy = pick(g, 999) / 1e3;
        emit(g, "q = exp(%.3f + %.3f * l - %.3f / t) * y[%u * n + i] * y[%u * n + i];", scale,
             power, energy, a, b);
        emit(g, "rates[%u] -= q; rates[%u] -= q; rates[%u] += q;", a, b, c);
        double q = exp(scale + power * log(t) - energy / t) * g->y[a * g->n + g->i] *
                   g->y[b * g->n + g->i];
        rates[a] -= q;
        rates[b] -= q;
        rates[c] += q;
    }
    emit(g, "for (int j = 0; j < %d; j++) x += (j + 1) * rates[j];", SPECIES);
    for (int j = 0; j < SPECIES; j++)
        x += (j + 1) * rates[j];
    return x;
}

// Every value is loaded, at an index that wraps, before any is used.
static double live_loads(generator *g, unsigned steps)
{
    uint32_t *v = data_zeros(steps, sizeof *v), x = 0;
    for (unsigned k = 0; k < steps; k++) {
        emit(g, "uint v%u = in[(i + %u) & 1023] + %uu * i;", k, k, k);
        v[k] = g->in[(g->i + k) & 1023] + k * g->i;
    }
    for (unsigned k = 0; k < steps; k++) {
        unsigned a = pick(g, steps), b = pick(g, steps);
        emit(g, "v%u = v%u * v%u + v%u;", k, k, a, b);
        v[k] = v[k] * v[a] + v[b];
    }
    emit(g, "uint x = 0;");
    for (unsigned k = 0; k < steps; k++) {
        emit(g, "x = x * 3 + v%u;", k);
        x = x * 3 + v[k];
    }
    free(v);
    return x;
}

// The unrolled rounds of a hash.
static double hash_rounds(generator *g, unsigned steps)
{
    uint32_t x = first_word(g), s[4] = {x, g->i, 0x9e3779b9, ~x};
    emit(g, "uint s0 = x, s1 = i, s2 = 0x9e3779b9, s3 = ~x;");
    for (unsigned step = 0; step < steps; step++) {
        unsigned a = step % 4, b = (step + 3) % 4, c = (step + 2) % 4, d = (step + 1) % 4;
        uint32_t key = pick_odd(g), bits = 1 + pick(g, 31);
        emit(g, "s%u = s%u + rotate(s%u + ((s%u & s%u) | (~s%u & s%u)) + %uu, %uu);", a, b, a, b, c,
             b, d, key, bits);
        s[a] = s[b] + rotate(s[a] + ((s[b] & s[c]) | (~s[b] & s[d])) + key, bits);
    }
    emit(g, "x = s0 ^ s1 ^ s2 ^ s3;");
    return s[0] ^ s[1] ^ s[2] ^ s[3];
}

// Exchanges through local memory, with two barriers each.
static double barriers(generator *g, unsigned steps)
{
    uint32_t x[GROUP_SIZE], shared[GROUP_SIZE], own = g->i % GROUP_SIZE;
    first_word(g);
    memcpy(x, &g->in[(g->i - own) % WORD_COUNT], sizeof x);
    emit(g, "local uint shared[%d]; uint own = get_local_id(0);", GROUP_SIZE);
    for (unsigned step = 0; step < steps; step++) {
        uint32_t partner = 1 + pick(g, GROUP_SIZE - 1), factor = pick_odd(g);
        emit(g, "shared[own] = x; barrier(CLK_LOCAL_MEM_FENCE);");
        emit(g, "x = (x >> 3) + %uu * shared[own ^ %u]; barrier(CLK_LOCAL_MEM_FENCE);", factor,
             partner);
        memcpy(shared, x, sizeof x);
        for (unsigned item = 0; item < GROUP_SIZE; item++)
            x[item] = (x[item] >> 3) + factor * shared[item ^ partner];
    }
    return x[own];
}

// Branches on each item's own data, with a load on one side.
static double branches(generator *g, unsigned steps)
{
    uint32_t x = first_word(g);
    for (unsigned step = 0; step < steps; step++) {
        uint32_t bit = 1u << pick(g, 32), key = pick_odd(g), offset = pick(g, 1024);
        emit(g, "if (x & %uu) x += in[(x >> 22) + %u]; else x = rotate(x, 7u) * %uu + 1;", bit,
             offset, key);
        x = x & bit ? x + g->in[(x >> 22) + offset] : rotate(x, 7) * key + 1;
    }
    return x;
}

// Short loops, of which every other has a length of each item's own.
static double loops(generator *g, unsigned steps)
{
    uint32_t x = first_word(g);
    for (unsigned step = 0; step < steps; step++) {
        uint32_t key = pick_odd(g), offset = pick(g, 1024);
        emit(g, "for (uint j = 0, end = %s; j < end; j++) x = x * %uu + in[j + %u];",
             step % 2 ? "x >> 29" : "3 + (n & 1)", key, offset);
        for (uint32_t j = 0, end = step % 2 ? x >> 29 : 3 + (g->n & 1); j < end; j++)
            x = x * key + g->in[j + offset];
    }
    return x;
}

// An interpreter's loop, in which each item takes a case of its own.
static double switch_cases(generator *g, unsigned steps)
{
    assert(steps > 0);
    const unsigned turns = 4;
    uint32_t x = first_word(g), *keys = data_zeros(steps, sizeof *keys);
    emit(g, "for (int turn = 0; turn < %u + (n & 1); turn++) switch ((x >> 8) %% %u) {", turns,
         steps);
    for (unsigned k = 0; k < steps; k++) {
        keys[k] = pick_odd(g);
        emit(g, "case %u: x = rotate(x, %uu) * %uu + in[%u]; break;", k, 1 + k % 31, keys[k],
             k % WORD_COUNT);
    }
    emit(g, "}");
    for (unsigned turn = 0; turn < turns + (g->n & 1); turn++) {
        uint32_t k = (x >> 8) % steps;
        x = rotate(x, 1 + k % 31) * keys[k] + g->in[k % WORD_COUNT];
    }
    free(keys);
    return x;
}

// Fills a private table, which must stay in memory since it is then searched.
static double private_stores(generator *g, unsigned steps)
{
    assert(steps > 0);
    uint32_t x = first_word(g), *table = data_zeros(steps, sizeof *table);
    emit(g, "uint table[%u];", steps);
    for (unsigned k = 0; k < steps; k++) {
        uint32_t key = pick_odd(g);
        emit(g, "table[%u] = x = (x ^ x >> 15) * %uu;", k, key);
        table[k] = x = (x ^ x >> 15) * key;
    }
    emit(g, "for (int j = 0; j < 8; j++) x += table[x %% %u];", steps);
    for (int j = 0; j < 8; j++)
        x += table[x % steps];
    free(table);
    return x;
}

const shape shapes[] = {
    {"exp_terms", 100, exp_terms},
    {"live_loads", 100, live_loads},
    {"hash_rounds", 400, hash_rounds},
    {"barriers", 20, barriers},
    {"branches", 100, branches},
    {"loops", 30, loops},
    {"switch_cases", 100, switch_cases},
    {"private_stores", 200, private_stores},
    {0},
};
