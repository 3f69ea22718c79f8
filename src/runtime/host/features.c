#include "runtime/host/features.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

static cpu_features features;

#ifdef __x86_64__
#include <sys/platform/x86.h>

// The C library ran CPUID at start-up. In a virtual machine each further one would trap.
static void read_features(void)
{
    static const unsigned leaves[] = {CPUID_INDEX_1, CPUID_INDEX_7, CPUID_INDEX_80000001,
                                      CPUID_INDEX_7_ECX_1};
    uint64_t *word = features.words;
    for (unsigned i = 0; i < sizeof leaves / sizeof *leaves; i++) {
        const struct cpuid_feature *leaf = __x86_get_cpuid_feature_leaf(leaves[i]);
        const unsigned *present = leaf->cpuid_array, *usable = leaf->active_array;
        // In leaf 1, EAX is the model but EBX names the core that ran the instruction.
        uint64_t second = leaves[i] == CPUID_INDEX_1 ? 0 : present[1];
        *word++ = present[0] | second << 32;
        *word++ = present[2] | (uint64_t)present[3] << 32;
        *word++ = usable[0] | (uint64_t)usable[1] << 32;
        *word++ = usable[2] | (uint64_t)usable[3] << 32;
    }
}

bool features_include(const char *instruction_set)
{
    bool avx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C);
    // Every CPU with these has VL too, whose test in the C library overflows an int.
    bool avx512 =
        CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ);
    return strcmp(instruction_set, "sse2") == 0 ||
           (strcmp(instruction_set, "avx") == 0 && CPU_FEATURE_ACTIVE(AVX)) ||
           (strcmp(instruction_set, "avx2") == 0 && avx2) ||
           (strcmp(instruction_set, "avx512") == 0 && avx512);
}
#else
static void read_features(void)
{
    features.words[0] = getauxval(AT_HWCAP);
    features.words[1] = getauxval(AT_HWCAP2);
}

bool features_include(const char *instruction_set)
{
    return strcmp(instruction_set, "aarch64") == 0;
}
#endif

const cpu_features *features_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_features);
    return &features;
}
