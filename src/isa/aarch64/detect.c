#include "isa/detect.h"

#include "base/numbers.h"
#include "isa/aarch64/sets.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/auxv.h>

// Linux's bits, by number, since older C libraries do not name them all.
#define CAP2(bit) (64 + (bit))
enum {
    CAP_CPUID = 11,
    CAP_SVE = 22,
    ARM_VENDOR_ID = 0x13b5,
};

// A core's name switches these on, yet a system or a hypervisor may withhold any of them.
static const struct {
    const char *name; // LLVM's
    unsigned bit;
    bool needs_sve;
} features[] = {
    {"lse", .bit = 8},
    {"fullfp16", .bit = 10},
    {"rdm", .bit = 12},
    {"complxnum", .bit = 14},
    {"rcpc", .bit = 15},
    {"sha3", .bit = 17},
    {"dotprod", .bit = 20},
    {"fp16fml", .bit = 23},
    {"lse2", .bit = 25},
    {"rcpc-immo", .bit = 26},
    {"flagm", .bit = 27},
    {"fptoint", .bit = CAP2(8)},
    {"i8mm", .bit = CAP2(13)},
    {"bf16", .bit = CAP2(14)},
    {"cssc", .bit = CAP2(34)},
    {"mops", .bit = CAP2(43)},
    {"sve", .bit = CAP_SVE, .needs_sve = true},
    {"sve2", .bit = CAP2(1), .needs_sve = true},
    {"sve-bitperm", .bit = CAP2(4), .needs_sve = true},
};
_Static_assert(COUNT_OF(features) <= MAX_FEATURES, "detected_cpu has no room");

static bool has(unsigned bit)
{
    return getauxval(bit < 64 ? AT_HWCAP : AT_HWCAP2) >> bit % 64 & 1;
}

// In the form of cpu_core's. Linux answers for the register, which is privileged.
static unsigned core_id(void)
{
    uint64_t id = 0;
    if (has(CAP_CPUID))
        __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    return (id >> 24 & 0xff) << 12 | (id >> 4 & 0xfff);
}

static const cpu_core *find_core(unsigned id)
{
    for (size_t i = 0; i < architecture_aarch64.core_count; i++)
        if (architecture_aarch64.cores[i].id == id)
            return &architecture_aarch64.cores[i];
    return NULL;
}

// The system sets the length of SVE's vectors, which need not be the longest that the core has.
static const instruction_set *find_set(void)
{
    uint64_t bytes = 0;
    if (has(CAP_SVE))
        __asm__ volatile(".arch_extension sve\n\trdvl %0, #1" : "=r"(bytes));
    for (size_t i = SET_SVE128; i < architecture_aarch64.set_count; i++)
        if (architecture_aarch64.sets[i].vector_bytes == bytes)
            return &architecture_aarch64.sets[i];
    return &architecture_aarch64.sets[SET_NEON];
}

void detect_cpu(detected_cpu *found)
{
    const cpu_core *core = find_core(core_id());
    found->set = find_set();
    found->model = core ? core->model : found->set->model;
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        bool present = has(features[i].bit) && (found->set->vscale || !features[i].needs_sve);
        found->features[i] = (struct detected_feature){features[i].name, present};
    }
}

// Programs take the ids of NVIDIA and its like to mean a GPU, so every core has Arm's.
unsigned host_cpu_identify(char *name, size_t size)
{
    unsigned id = core_id();
    const cpu_core *core = find_core(id);
    if (core)
        snprintf(name, size, "%s", core->title);
    else
        snprintf(name, size, "AArch64 CPU (implementer 0x%02x, part 0x%03x)", id >> 12, id & 0xfff);
    return ARM_VENDOR_ID;
}
