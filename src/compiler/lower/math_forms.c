#include "compiler/lower/math_forms.h"

#include "base/numbers.h"
#include "compiler/lower/library.h"

#include <llvm-c/Core.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    GREATEST_SHORT_EXPONENT = 7 // beyond it, rounding errors could add up to more than 16 ulps
};

static bool allows_approximation(LLVMValueRef call)
{
    return LLVMCanValueUseFastMathFlags(call) &&
           (LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc);
}

static bool is_short_exponent(LLVMValueRef value)
{
    LLVMBool inexact;
    double exponent = !value                      ? NAN
                      : LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value)
                      : LLVMIsAConstantFP(value)  ? LLVMConstRealGetDouble(value, &inexact)
                                                  : NAN;
    return fabs(exponent) <= GREATEST_SHORT_EXPONENT && 2 * exponent == (int)(2 * exponent);
}

static bool has_short_exponent(LLVMValueRef call)
{
    LLVMValueRef exponent = LLVMGetOperand(call, 1);
    LLVMTypeRef type = LLVMTypeOf(exponent);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || !LLVMIsConstant(exponent))
        return is_short_exponent(exponent);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        if (!is_short_exponent(LLVMGetAggregateElement(exponent, i)))
            return false;
    return true;
}

// The beginnings of mangled names: the parameter types follow, and stay as they are. A call takes
// the first form that suits it and that the library has for those types.
static const struct form {
    const char *general, *shorter;
    bool (*suits)(LLVMValueRef call);
} forms[] = {
    {"_Z3pow", "_Z11__short_pow", has_short_exponent},
    {"_Z4pown", "_Z12__short_pown", has_short_exponent},
    {"_Z3pow", "_Z13__relaxed_pow", allows_approximation},
    {"_Z4powr", "_Z11native_powr", allows_approximation},
    {"_Z3sin", "_Z10native_sin", allows_approximation},
    {"_Z3cos", "_Z10native_cos", allows_approximation},
    {"_Z3tan", "_Z10native_tan", allows_approximation},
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
        if (!call || !form->suits(call))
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
