#include "compiler/packer/tidy.h"

#include "compiler/ir/ir.h"
#include "weft/launch.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// Inlining saves a build from loading the callee's piece. A built-in must be smaller than a static
// helper to be worth it, since its vector forms call it sixteen times.
#define MOST_INSTRUCTIONS_IN_INLINED_HELPER 100
#define MOST_INSTRUCTIONS_IN_INLINED_BUILT_IN 8

// Just what every build would otherwise repeat. The rest waits until the callers are known.
#define TIDYING_PASSES \
    "function(lower-expect,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"

void tidy_run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

bool tidy_is_static(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static void inline_small_functions(LLVMModuleRef module)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    LLVMAttributeRef always_inline = LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0);
    bool any = false;
    IR_EACH_FUNCTION (function, module) {
        unsigned limit = tidy_is_static(function) ? MOST_INSTRUCTIONS_IN_INLINED_HELPER
                                                  : MOST_INSTRUCTIONS_IN_INLINED_BUILT_IN;
        if (!LLVMIsDeclaration(function) && ir_is_used(function) &&
            !ir_has_attribute(function, LLVMAttributeFunctionIndex, "noinline") &&
            ir_instruction_count(function) <= limit) {
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, always_inline);
            any = true;
        }
    }
    if (any)
        tidy_run_passes(module,
                        "always-inline,globaldce,function(loop(loop-unroll-full))," TIDYING_PASSES);
}

static void use_c_calling_convention(LLVMModuleRef module)
{
    IR_EACH_FUNCTION (function, module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        IR_EACH_USE (use, function)
            if (LLVMIsACallInst(LLVMGetUser(use)))
                LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
    }
}

// A float that is out of an integer type's range converts to poison, which spreads further than a
// garbage value would. Branch-free code converts first and discards such results afterwards.
static void freeze_conversion(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(conversion));
    LLVMValueRef frozen = LLVMBuildFreeze(builder, conversion, "");
    LLVMReplaceAllUsesWith(conversion, frozen);
    LLVMSetOperand(frozen, 0, conversion);
}

static void freeze_conversions(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    IR_EACH_FUNCTION (function, module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction))
                freeze_conversion(builder, instruction);
    LLVMDisposeBuilder(builder);
}

// See kernels/work_group.h.
static void declare_local_variables(LLVMModuleRef module)
{
    LLVMValueRef declare = LLVMGetNamedFunction(module, "__weft_local_variable");
    for (LLVMUseRef use; declare && (use = LLVMGetFirstUse(declare));) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)),
                                          LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
        LLVMValueRef variable = LLVMAddGlobalInAddressSpace(
            module, type, "local", LLVMGetPointerAddressSpace(LLVMTypeOf(call)));
        LLVMSetInitializer(variable, LLVMGetUndef(type));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, WEFT_ALIGNMENT);
        LLVMReplaceAllUsesWith(call, variable);
        LLVMInstructionEraseFromParent(call);
    }
}

void tidy_module(LLVMModuleRef module)
{
    use_c_calling_convention(module);
    freeze_conversions(module);
    declare_local_variables(module);
    tidy_run_passes(module, "globaldce," TIDYING_PASSES);
    inline_small_functions(module);
}
