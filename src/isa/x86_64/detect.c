#include "isa/detect.h"

#include "base/numbers.h"
#include "isa/x86_64/sets.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>

// The registers that hold CPUID's feature bits, named for their leaf.
typedef enum word {
    BASIC_ECX,      // 1
    STRUCTURED_EBX, // 7, 0
    STRUCTURED_ECX,
    STRUCTURED_EDX,
    STRUCTURED_1_EAX, // 7, 1
    SAVING_EAX,       // 0xd, 1
    EXTENDED_ECX,     // 0x80000001
    WORD_COUNT
} word;

// The bits of XCR0 that say that the system saves these registers.
enum {
    YMM = 0x06,
    ZMM = 0xe6
};

typedef struct feature {
    const char *name; // LLVM's
    word word;
    unsigned bit;
    unsigned registers;
    unsigned needed_from; // the oldest set that includes it; zero for none
} feature;

#define FEATURE(text, place, id, ...) \
    {.name = (text), .word = (place), .bit = bit_##id, __VA_ARGS__}

static const feature features[] = {
    FEATURE("sse3", BASIC_ECX, SSE3),
    FEATURE("ssse3", BASIC_ECX, SSSE3),
    FEATURE("sse4.1", BASIC_ECX, SSE4_1),
    FEATURE("sse4.2", BASIC_ECX, SSE4_2),
    FEATURE("sse4a", EXTENDED_ECX, SSE4a),
    FEATURE("popcnt", BASIC_ECX, POPCNT),
    FEATURE("lzcnt", EXTENDED_ECX, LZCNT),
    FEATURE("bmi", STRUCTURED_EBX, BMI),
    FEATURE("bmi2", STRUCTURED_EBX, BMI2),
    FEATURE("movbe", BASIC_ECX, MOVBE),
    FEATURE("adx", STRUCTURED_EBX, ADX),
    FEATURE("cx16", BASIC_ECX, CMPXCHG16B),
    FEATURE("sahf", EXTENDED_ECX, LAHF_LM),
    FEATURE("prfchw", EXTENDED_ECX, PRFCHW),
    FEATURE("pclmul", BASIC_ECX, PCLMUL),
    FEATURE("vpclmulqdq", STRUCTURED_ECX, VPCLMULQDQ, YMM),
    FEATURE("gfni", STRUCTURED_ECX, GFNI),
    FEATURE("avx", BASIC_ECX, AVX, YMM, SET_AVX),
    FEATURE("avx2", STRUCTURED_EBX, AVX2, YMM, SET_AVX2),
    FEATURE("fma", BASIC_ECX, FMA, YMM, SET_AVX2),
    FEATURE("f16c", BASIC_ECX, F16C, YMM, SET_AVX2),
    FEATURE("avxvnni", STRUCTURED_1_EAX, AVXVNNI, YMM),
    FEATURE("avx512f", STRUCTURED_EBX, AVX512F, ZMM, SET_AVX512),
    FEATURE("avx512bw", STRUCTURED_EBX, AVX512BW, ZMM, SET_AVX512),
    FEATURE("avx512dq", STRUCTURED_EBX, AVX512DQ, ZMM, SET_AVX512),
    FEATURE("avx512vl", STRUCTURED_EBX, AVX512VL, ZMM, SET_AVX512),
    FEATURE("avx512cd", STRUCTURED_EBX, AVX512CD, ZMM),
    FEATURE("avx512ifma", STRUCTURED_EBX, AVX512IFMA, ZMM),
    FEATURE("avx512vbmi", STRUCTURED_ECX, AVX512VBMI, ZMM),
    FEATURE("avx512vbmi2", STRUCTURED_ECX, AVX512VBMI2, ZMM),
    FEATURE("avx512vnni", STRUCTURED_ECX, AVX512VNNI, ZMM),
    FEATURE("avx512bitalg", STRUCTURED_ECX, AVX512BITALG, ZMM),
    FEATURE("avx512vpopcntdq", STRUCTURED_ECX, AVX512VPOPCNTDQ, ZMM),
    FEATURE("avx512bf16", STRUCTURED_1_EAX, AVX512BF16, ZMM),
    FEATURE("avx512fp16", STRUCTURED_EDX, AVX512FP16, ZMM),
};
_Static_assert(COUNT_OF(features) <= MAX_FEATURES, "detected_cpu has no room");

typedef struct answers {
    unsigned words[WORD_COUNT];
    unsigned signature, saved_registers;
} answers;

// In a virtual machine each CPUID traps, so no leaf is asked for twice.
static answers ask_cpu(void)
{
    answers cpu = {0};
    unsigned *words = cpu.words, last_leaf = __get_cpuid_max(0, NULL), last_subleaf = 0, a, b, c, d;
    __cpuid(1, cpu.signature, b, words[BASIC_ECX], d);
    __cpuid(0x80000001, a, b, words[EXTENDED_ECX], d);
    if (last_leaf >= 7)
        __cpuid_count(7, 0, last_subleaf, words[STRUCTURED_EBX], words[STRUCTURED_ECX],
                      words[STRUCTURED_EDX]);
    if (last_subleaf >= 1)
        __cpuid_count(7, 1, words[STRUCTURED_1_EAX], b, c, d);
    if (last_leaf >= 0xd)
        __cpuid_count(0xd, 1, words[SAVING_EAX], b, c, d);
    if (words[BASIC_ECX] & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(cpu.saved_registers), "=d"(d) : "c"(0));
    return cpu;
}

static bool has(const answers *cpu, const feature *wanted)
{
    return (cpu->words[wanted->word] & wanted->bit) &&
           (cpu->saved_registers & wanted->registers) == wanted->registers;
}

// A model that is newer than this list is tuned for as the newest that it resembles.
static const char *choose_model(const answers *cpu)
{
    static const struct {
        feature telling; // under the model's name
        unsigned least_amd_family;
    } models[] = {
        {FEATURE("znver5", STRUCTURED_EBX, AVX2, YMM), 0x1a},
        {FEATURE("znver4", STRUCTURED_EBX, AVX512F, ZMM), 0x19},
        {FEATURE("znver3", STRUCTURED_EBX, AVX2, YMM), 0x19},
        {FEATURE("znver2", STRUCTURED_EBX, CLWB), 0x17},
        {FEATURE("znver1", STRUCTURED_EBX, AVX2, YMM), 0x17},
        {FEATURE("sapphirerapids", STRUCTURED_EDX, AVX512FP16, ZMM), 0},
        {FEATURE("icelake-server", STRUCTURED_ECX, AVX512VBMI2, ZMM), 0},
        {FEATURE("skylake-avx512", STRUCTURED_EBX, AVX512BW, ZMM), 0},
        {FEATURE("alderlake", STRUCTURED_1_EAX, AVXVNNI, YMM), 0},
        {FEATURE("skylake", SAVING_EAX, XSAVEC), 0},
        {FEATURE("haswell", STRUCTURED_EBX, AVX2, YMM), 0},
        {FEATURE("sandybridge", BASIC_ECX, AVX, YMM), 0},
        {FEATURE("nehalem", BASIC_ECX, SSE4_2), 0},
    };
    // Only AMD's designs have SSE4a.
    unsigned amd_family = cpu->words[EXTENDED_ECX] & bit_SSE4a
                              ? (cpu->signature >> 8 & 0xf) + (cpu->signature >> 20 & 0xff)
                              : 0;
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (amd_family >= models[i].least_amd_family && has(cpu, &models[i].telling))
            return models[i].telling.name;
    return architecture_x86_64.sets[SET_SSE2].model;
}

void detect_cpu(detected_cpu *found)
{
    answers cpu = ask_cpu();
    unsigned newest = SET_AVX512;
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        bool present = has(&cpu, &features[i]);
        found->features[i] = (struct detected_feature){features[i].name, present};
        if (features[i].needed_from && !present)
            newest = min_u64(newest, features[i].needed_from - 1);
    }
    found->set = &architecture_x86_64.sets[newest];
    found->model = choose_model(&cpu);
}

unsigned host_cpu_identify(char *name, size_t size)
{
    unsigned brand[13] = {0}, maker = 0;
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2],
                    &brand[4 * i + 3]);
    const char *text = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    snprintf(name, size, "%.*s", length ? length : 3, length ? text : "CPU");
    __get_cpuid_max(0, &maker);
    return maker == signature_INTEL_ebx ? 0x8086 : maker == signature_AMD_ebx ? 0x1022 : 0;
}
