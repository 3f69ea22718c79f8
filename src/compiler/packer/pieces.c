#include "compiler/packer/pieces.h"

#include "weft/launch.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// Loading a piece costs a little for each function in it, and storing it about 2 KB.
#define MOST_FUNCTIONS_IN_PIECE 12

// Inlining saves a build from loading the callee's piece. A built-in must be smaller than a static
// helper to be worth it, since its vector forms call it sixteen times.
#define MOST_INSTRUCTIONS_IN_INLINED_HELPER 100
#define MOST_INSTRUCTIONS_IN_INLINED_BUILT_IN 8

// Just what every build would otherwise repeat. The rest waits until the callers are known.
#define TIDYING_PASSES \
    "function(lower-expect,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"

typedef VECTOR(LLVMValueRef) value_list;

static void run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

// The variables that the module defines, and then the functions.
static value_list list_definitions(arena *memory, LLVMModuleRef module)
{
    value_list definitions = {0};
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable;
         variable = LLVMGetNextGlobal(variable))
        if (!LLVMIsDeclaration(variable))
            VECTOR_PUSH(memory, &definitions, variable);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            VECTOR_PUSH(memory, &definitions, function);
    return definitions;
}

static bool is_static(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static LLVMValueRef first_instruction_of_block(LLVMBasicBlockRef block)
{
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

static LLVMValueRef first_instruction(LLVMValueRef function)
{
    return first_instruction_of_block(LLVMGetFirstBasicBlock(function));
}

static LLVMValueRef next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    return next ? next : first_instruction_of_block(LLVMGetNextBasicBlock(block));
}

static unsigned count_instructions(LLVMValueRef function)
{
    unsigned count = 0;
    for (LLVMValueRef instruction = first_instruction(function); instruction;
         instruction = next_instruction(instruction))
        count++;
    return count;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void inline_small_functions(LLVMModuleRef module)
{
    LLVMAttributeRef always_inline =
        LLVMCreateEnumAttribute(LLVMGetModuleContext(module), attribute_kind("alwaysinline"), 0);
    unsigned no_inline = attribute_kind("noinline");
    bool any = false;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        unsigned limit = is_static(function) ? MOST_INSTRUCTIONS_IN_INLINED_HELPER
                                             : MOST_INSTRUCTIONS_IN_INLINED_BUILT_IN;
        if (!LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
            !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, no_inline) &&
            count_instructions(function) <= limit) {
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, always_inline);
            any = true;
        }
    }
    if (any)
        run_passes(module,
                   "always-inline,globaldce,function(loop(loop-unroll-full))," TIDYING_PASSES);
}

static void use_c_calling_convention(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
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
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMValueRef instruction = first_instruction(function); instruction;
             instruction = next_instruction(instruction))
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

static void export_statics(arena *memory, LLVMModuleRef module, const char *file_name)
{
    value_list definitions = list_definitions(memory, module);
    VECTOR_EACH (definition, &definitions) {
        if (is_static(*definition)) {
            const char *name = arena_printf(memory, "%s.%s", name_of(*definition), file_name);
            LLVMSetValueName2(*definition, name, strlen(name));
        }
        LLVMSetLinkage(*definition, LLVMExternalLinkage);
    }
}

static void add_piece(archive *library, LLVMModuleRef module, const value_list *definitions)
{
    VECTOR_EACH (definition, definitions)
        LLVMSetLinkage(*definition, LLVMLinkOnceODRLinkage);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    archive_add_piece(library, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    VECTOR_EACH (definition, definitions)
        archive_add_symbol(library, name_of(*definition));
}

// Turns the definitions [first, end) into declarations.
static void drop_definitions(arena *memory, LLVMModuleRef module, unsigned first, unsigned end)
{
    value_list definitions = list_definitions(memory, module);
    for (unsigned i = first; i < end; i++)
        LLVMSetLinkage(definitions.items[i], LLVMAvailableExternallyLinkage);
    run_passes(module, "elim-avail-extern,strip-dead-prototypes");
}

// LLVM-C can copy only whole modules, so halving is what keeps this from being quadratic. A table
// gets a piece to itself because, unlike a function's body, it is read whenever its piece is.
static void split(archive *library, LLVMModuleRef module)
{
    value_list definitions = list_definitions(library->memory, module);
    unsigned count = definitions.count;
    bool has_table = count > 0 && LLVMIsAGlobalVariable(definitions.items[0]);
    if (count <= (has_table ? 1 : MOST_FUNCTIONS_IN_PIECE)) {
        add_piece(library, module, &definitions);
        LLVMDisposeModule(module);
        return;
    }

    LLVMModuleRef second_half = LLVMCloneModule(module);
    drop_definitions(library->memory, module, count / 2, count);
    drop_definitions(library->memory, second_half, 0, count / 2);
    split(library, module);
    split(library, second_half);
}

void pieces_add_module(archive *library, LLVMModuleRef module, const char *file_name)
{
    LLVMSetSourceFileName(module, file_name, strlen(file_name));
    use_c_calling_convention(module);
    freeze_conversions(module);
    declare_local_variables(module);
    run_passes(module, "globaldce," TIDYING_PASSES);
    inline_small_functions(module);
    export_statics(library->memory, module, file_name);
    split(library, module);
}
