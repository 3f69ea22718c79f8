#include "compiler/ir/target.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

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
    // For an undefined operand, LLVM 22 picks an x86 register that has not been written for so many
    // instructions. If there is none it zeroes one, even a ymm whose xmm half is live. Eight
    // instructions cannot have written them all. tests/miscompiles/live_registers.c shows it.
    bridge_set_default("undef-reg-clearance", 8);
}

bool target_open(target *cpu, const char *name, bool quick)
{
    target_initialise();
    *cpu = (target){0};
    if (!name || !*name)
        name = host_cpu_get()->description;
    size_t length = strcspn(name, " ");
    const cpu_core *core = cpu_core_find(name);
    const instruction_set *set = core ? core->set : instruction_set_find(name, length);
    char model[32];
    int features_at = 0;
    if (!set || (name[length] && sscanf(name + length, "%31s %n", model, &features_at) != 1))
        return false;

    cpu->set = set;
    cpu->triple = LLVMCreateMessage(set->architecture->triple);
    cpu->name = LLVMCreateMessage(features_at ? model : core ? core->model : set->model);
    const char *features =
        features_at || !set->features ? name + length + features_at : set->features;
    arena scratch = {0};
    cpu->features = LLVMCreateMessage(
        set->tuning ? arena_printf(&scratch, "%s%s%s", features, *features ? "," : "", set->tuning)
                    : features);
    arena_free(&scratch);
    cpu->vector_bytes = set->vector_bytes;
    cpu->vector_registers = set->vector_registers;
    const char *slow = set->slow_gather_model;
    cpu->has_fast_gather = set->has_fast_gather && !(slow && strstr(cpu->name, slow));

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
    const char *const *words = cpu->set->attributes;
    for (size_t i = 0; i < COUNT_OF(cpu->set->attributes) && words[i]; i += 2)
        set_attribute(function, words[i], words[i + 1]);
    uint64_t vscale = cpu->set->vscale;
    if (vscale) {
        static const char name[] = "vscale_range";
        unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(function)),
                                                        kind, vscale << 32 | vscale));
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
