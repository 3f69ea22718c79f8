#include "protocol/host_cpu.h"

#include "base/numbers.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const instruction_set sets[] = {
    [TARGET_SSE2] = {"sse2", TARGET_SSE2, "x86-64", 16, 16},
    [TARGET_AVX] = {"avx", TARGET_AVX, "sandybridge", 32, 16},
    [TARGET_AVX2] = {"avx2", TARGET_AVX2, "x86-64-v3", 32, 16},
    [TARGET_AVX512] = {"avx512", TARGET_AVX512, "x86-64-v4", 64, 32},
    [TARGET_NEON] = {"aarch64", TARGET_NEON, "generic", 16, 32},
};

typedef struct feature {
    const char *name; // LLVM's
    unsigned bit;
    target_isa needed_from; // the oldest set that includes it; zero for none
} feature;

#ifdef __x86_64__
#include <sys/platform/x86.h>

enum {
    OLDEST_SET = TARGET_SSE2,
    NEWEST_SET = TARGET_AVX512
};

#define FEATURE(text, id, ...) {.name = text, .bit = x86_cpu_##id, __VA_ARGS__}

// Those that LLVM uses of its own accord, or for a built-in function.
static const feature features[] = {
    FEATURE("sse3", SSE3),
    FEATURE("ssse3", SSSE3),
    FEATURE("sse4.1", SSE4_1),
    FEATURE("sse4.2", SSE4_2),
    FEATURE("sse4a", SSE4A),
    FEATURE("popcnt", POPCNT),
    FEATURE("lzcnt", LZCNT),
    FEATURE("bmi", BMI1),
    FEATURE("bmi2", BMI2),
    FEATURE("movbe", MOVBE),
    FEATURE("adx", ADX),
    FEATURE("cx16", CMPXCHG16B),
    FEATURE("sahf", LAHF64_SAHF64),
    FEATURE("prfchw", PREFETCHW),
    FEATURE("pclmul", PCLMULQDQ),
    FEATURE("vpclmulqdq", VPCLMULQDQ),
    FEATURE("gfni", GFNI),
    FEATURE("avx", AVX, TARGET_AVX),
    FEATURE("avx2", AVX2, TARGET_AVX2),
    FEATURE("fma", FMA, TARGET_AVX2),
    FEATURE("f16c", F16C, TARGET_AVX2),
    FEATURE("avxvnni", AVX_VNNI),
    FEATURE("avx512f", AVX512F, TARGET_AVX512),
    FEATURE("avx512bw", AVX512BW, TARGET_AVX512),
    FEATURE("avx512dq", AVX512DQ, TARGET_AVX512),
    FEATURE("avx512vl", AVX512VL, TARGET_AVX512),
    FEATURE("avx512cd", AVX512CD),
    FEATURE("avx512ifma", AVX512_IFMA),
    FEATURE("avx512vbmi", AVX512_VBMI),
    FEATURE("avx512vbmi2", AVX512_VBMI2),
    FEATURE("avx512vnni", AVX512_VNNI),
    FEATURE("avx512bitalg", AVX512_BITALG),
    FEATURE("avx512vpopcntdq", AVX512_VPOPCNTDQ),
    FEATURE("avx512bf16", AVX512_BF16),
    FEATURE("avx512fp16", AVX512_FP16),
};

// The C library ran CPUID at start-up. In a virtual machine each further one would trap. Its own
// test of a register's top bit overflows an int.
static bool has(unsigned bit)
{
    return __x86_get_cpuid_feature_leaf(bit / 128)->active_array[bit / 32 % 4] >> bit % 32 & 1;
}

// A model that is newer than this list is tuned for as the newest that it resembles.
static const char *choose_model(void)
{
    static const struct {
        const char *name;
        unsigned least_amd_family, telling_bit;
    } models[] = {
        {"znver5", 0x1a, x86_cpu_AVX2},
        {"znver4", 0x19, x86_cpu_AVX512F},
        {"znver3", 0x19, x86_cpu_AVX2},
        {"znver2", 0x17, x86_cpu_CLWB},
        {"znver1", 0x17, x86_cpu_AVX2},
        {"sapphirerapids", 0, x86_cpu_AVX512_FP16},
        {"icelake-server", 0, x86_cpu_AVX512_VBMI2},
        {"skylake-avx512", 0, x86_cpu_AVX512BW},
        {"alderlake", 0, x86_cpu_AVX_VNNI},
        {"skylake", 0, x86_cpu_XSAVEC},
        {"haswell", 0, x86_cpu_AVX2},
        {"sandybridge", 0, x86_cpu_AVX},
        {"nehalem", 0, x86_cpu_SSE4_2},
    };
    unsigned signature = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0];
    // Only AMD's designs have SSE4a.
    unsigned amd_family =
        has(x86_cpu_SSE4A) ? (signature >> 8 & 0xf) + (signature >> 20 & 0xff) : 0;
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (amd_family >= models[i].least_amd_family && has(models[i].telling_bit))
            return models[i].name;
    return sets[OLDEST_SET].model;
}
#else
#include <sys/auxv.h>

enum {
    OLDEST_SET = TARGET_NEON,
    NEWEST_SET = TARGET_NEON
};

static const feature features[] = {
    {.name = "lse", .bit = HWCAP_ATOMICS},      {.name = "rcpc", .bit = HWCAP_LRCPC},
    {.name = "fullfp16", .bit = HWCAP_ASIMDHP}, {.name = "rdm", .bit = HWCAP_ASIMDRDM},
    {.name = "dotprod", .bit = HWCAP_ASIMDDP},
};

static bool has(unsigned bit)
{
    return getauxval(AT_HWCAP) & bit;
}

static const char *choose_model(void)
{
    return sets[OLDEST_SET].model;
}
#endif

static host_cpu host;

static void list_features(char sign, bool present)
{
    for (const feature *each = features; each < features + COUNT_OF(features); each++) {
        size_t used = strlen(host.description);
        if (has(each->bit) == present)
            snprintf(host.description + used, sizeof host.description - used, "%c%s,", sign,
                     each->name);
    }
}

static void examine_cpu(void)
{
    unsigned newest = NEWEST_SET;
    for (const feature *each = features; each < features + COUNT_OF(features); each++)
        if (each->needed_from && !has(each->bit))
            newest = min_u64(newest, each->needed_from - 1);
    host.set = &sets[newest];
    snprintf(host.description, sizeof host.description, "%s %s ", host.set->name, choose_model());
    // In this order, since switching one on also switches on those that it builds upon.
    list_features('+', true);
    list_features('-', false);
    host.description[strlen(host.description) - 1] = '\0';
}

const host_cpu *host_cpu_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_cpu);
    return &host;
}

const instruction_set *instruction_set_find(const char *name, size_t length)
{
    for (const instruction_set *set = sets; set < sets + COUNT_OF(sets); set++)
        if (strlen(set->name) == length && strncmp(set->name, name, length) == 0)
            return set;
    return NULL;
}

bool host_cpu_runs(const char *name)
{
    const instruction_set *set = instruction_set_find(name, strlen(name));
    return set && set >= &sets[OLDEST_SET] && set <= host_cpu_get()->set;
}
