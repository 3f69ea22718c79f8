#include "compiler/lower/math_forms.h"

#include "base/numbers.h"
#include "compiler/lower/library.h"

#include <llvm-c/Core.h>
#include <stdio.h>
#include <string.h>

static bool allows_approximation(LLVMValueRef call)
{
    return LLVMCanValueUseFastMathFlags(call) &&
           (LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc);
}

// The beginnings of mangled names: the parameter types follow, and stay as they are. A call takes
// the form if the library has it for those types.
static const struct form {
    const char *general, *shorter;
} forms[] = {
    {"_Z3pow", "_Z13__relaxed_pow"}, {"_Z4powr", "_Z11native_powr"}, {"_Z3sin", "_Z10native_sin"},
    {"_Z3cos", "_Z10native_cos"},    {"_Z3tan", "_Z10native_tan"},
};

static void apply_form(LLVMModuleRef module, LLVMValueRef function, const struct form *form)
{
    size_t length, stem = strlen(form->general);
    const char *general = LLVMGetValueName2(function, &length);
    if (!LLVMIsDeclaration(function) || strncmp(general, form->general, stem) != 0)
        return;
    char name[64];
    snprintf(name, sizeof name, "%s%s", form->shorter, general + stem);
    if (!library_defines(name))
        return;

    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call || !allows_approximation(call))
            continue;
        LLVMValueRef shorter = LLVMGetNamedFunction(module, name);
        if (!shorter)
            shorter = LLVMAddFunction(module, name, LLVMGlobalGetValueType(function));
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, shorter);
    }
}

void lower_math_forms(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            apply_form(module, function, &forms[i]);
}
