#include "compiler/ir/target.h"

#include "base/numbers.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Support.h>
#include <string.h>

static const char x86_triple[] = "x86_64-unknown-linux-gnu";
static const char arm_triple[] = "aarch64-unknown-linux-gnu";

// From the oldest to the newest of each architecture.
static const struct instruction_set {
    const char *name, *triple, *generic_cpu;
    const char *required[6];
    unsigned vector_bytes, vector_registers;
} instruction_sets[] = {
    [TARGET_SSE2] = {"sse2", x86_triple, "x86-64", {NULL}, 16, 16},
    [TARGET_AVX] = {"avx", x86_triple, "sandybridge", {"+avx"}, 32, 16},
    [TARGET_AVX2] = {"avx2", x86_triple, "x86-64-v3", {"+avx2", "+fma", "+f16c"}, 32, 16},
    [TARGET_AVX512] = {"avx512",
                       x86_triple,
                       "x86-64-v4",
                       {"+avx512f", "+avx512bw", "+avx512dq", "+avx512vl"},
                       64,
                       32},
    [TARGET_NEON] = {"aarch64", arm_triple, "generic", {NULL}, 16, 32},
};

void target_initialise(void)
{
    static bool done;
    if (done)
        return;
    done = true;
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
}

static bool has_feature(const char *features, const char *feature)
{
    size_t length = strlen(feature);
    for (const char *at = features; (at = strstr(at, feature)); at += length)
        if (at[length] == ',' || at[length] == '\0')
            return true;
    return false;
}

static bool supports(const target *cpu, const struct instruction_set *set)
{
    for (const char *const *feature = set->required; *feature; feature++)
        if (!has_feature(cpu->features, *feature))
            return false;
    return strcmp(cpu->triple, set->triple) == 0;
}

static void describe_host(target *cpu)
{
#ifdef __aarch64__
    cpu->triple = LLVMCreateMessage(arm_triple);
#else
    cpu->triple = LLVMCreateMessage(x86_triple);
#endif
    cpu->name = LLVMGetHostCPUName();
    cpu->features = LLVMGetHostCPUFeatures();
    for (unsigned isa = 0; isa < COUNT_OF(instruction_sets); isa++)
        if (supports(cpu, &instruction_sets[isa]))
            cpu->isa = isa;
}

static bool describe_named(target *cpu, const char *name)
{
    for (unsigned isa = 0; isa < COUNT_OF(instruction_sets); isa++) {
        const struct instruction_set *set = &instruction_sets[isa];
        if (strcmp(set->name, name) != 0)
            continue;
        cpu->isa = isa;
        cpu->triple = LLVMCreateMessage(set->triple);
        cpu->name = LLVMCreateMessage(set->generic_cpu);
        cpu->features = LLVMCreateMessage("");
        return true;
    }
    return false;
}

bool target_open(target *cpu, const char *name, bool quick)
{
    target_initialise();
    *cpu = (target){0};
    if (!name || !*name)
        describe_host(cpu);
    else if (!describe_named(cpu, name))
        return false;

    cpu->vector_bytes = instruction_sets[cpu->isa].vector_bytes;
    cpu->vector_registers = instruction_sets[cpu->isa].vector_registers;
    cpu->has_fma = cpu->isa >= TARGET_AVX2;
    cpu->has_masked_memory = cpu->isa != TARGET_SSE2 && cpu->isa != TARGET_NEON;
    cpu->has_mask_registers = cpu->isa == TARGET_AVX512;
    cpu->has_fast_gather = cpu->isa == TARGET_AVX512 && strncmp(cpu->name, "znver", 5) != 0;

    LLVMTargetRef backend = NULL;
    LLVMGetTargetFromTriple(cpu->triple, &backend, NULL);
    cpu->machine = LLVMCreateTargetMachine(backend, cpu->triple, cpu->name, cpu->features,
                                           quick ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
                                           LLVMRelocPIC, LLVMCodeModelSmall);
    return true;
}

void target_close(target *cpu)
{
    LLVMDisposeTargetMachine(cpu->machine);
    LLVMDisposeMessage(cpu->triple);
    LLVMDisposeMessage(cpu->name);
    LLVMDisposeMessage(cpu->features);
}

static void set_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, name, strlen(name), value, strlen(value)));
}

void target_adopt_function(const target *cpu, LLVMValueRef function)
{
    if (cpu->isa == TARGET_AVX512) {
        set_attribute(function, "prefer-vector-width", "512");
        set_attribute(function, "min-legal-vector-width", "512");
    }
}

void target_adopt_module(const target *cpu, LLVMModuleRef module)
{
    LLVMSetTarget(module, cpu->triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(cpu->machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);

    IR_EACH_FUNCTION (function, module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        if (!LLVMIsDeclaration(function))
            target_adopt_function(cpu, function);
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMIsACallInst(instruction))
                LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
    }
}
