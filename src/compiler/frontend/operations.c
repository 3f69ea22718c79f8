#include "compiler/frontend/operations.h"

#include "base/numbers.h"
#include "compiler/frontend/assembly.h"
#include "compiler/ir/ir.h"
#include "compiler/lower/traps.h"

#include <string.h>

// Each stands for the intrinsics whose names go on from it after a dot. Those that are left out
// read or change the thread's state, or give results that the vectoriser cannot widen.
// clang-format off
static const char *const intrinsics[] = {
    // Integers.
    "abs", "bitreverse", "bswap", "ctlz", "ctpop", "cttz", "fshl", "fshr", "sadd", "scmp", "smax",
    "smin", "smul", "ssub", "uadd", "ucmp", "umax", "umin", "umul", "usub", "vector.reduce",
    // Floating point.
    "acos", "asin", "atan", "atan2", "canonicalize", "ceil", "copysign", "cos", "cosh", "exp",
    "exp10", "exp2", "fabs", "floor", "fma", "fmuladd", "frexp", "get.rounding", "is.fpclass",
    "ldexp", "llrint", "llround", "log", "log10", "log2", "lrint", "lround", "maximum", "maximumnum",
    "maxnum", "minimum", "minimumnum", "minnum", "nearbyint", "pow", "powi", "rint", "round",
    "roundeven", "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
    // Casts to integers.
    "fptosi.sat", "fptoui.sat",
    // Memory and time.
    "memcpy", "memmove", "memset", "ptrmask", "readcyclecounter",
    // Hints.
    "annotation", "assume", "expect", "invariant", "is.constant", "launder.invariant", "lifetime",
    "objectsize", "prefetch", "ptr.annotation", "var.annotation",
};
// clang-format on

void operations_check_intrinsic(compiler_job *job, LLVMValueRef call)
{
    const char *name = ir_name(LLVMGetCalledValue(call)) + strlen("llvm.");
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        size_t length = strlen(intrinsics[i]);
        if (strncmp(name, intrinsics[i], length) == 0 && (!name[length] || name[length] == '.'))
            return;
    }
    job_error(job, call, "this Clang builtin (llvm.%s) is not supported", name);
}

static const char *unsupported_type(LLVMTypeRef type)
{
    if (ir_is_kind(type, LLVMVectorTypeKind))
        type = LLVMGetElementType(type);
    return ir_is_kind(type, LLVMFP128TypeKind)    ? "a floating-point type of 128 bits"
           : ir_is_kind(type, LLVMBFloatTypeKind) ? "the type '__bf16'"
                                                  : NULL;
}

// As Clang declares every variable.
static bool is_fixed_slot(LLVMValueRef slot)
{
    int64_t count;
    return ir_is_integer(LLVMGetOperand(slot, 0), &count) && count == 1 &&
           !LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(slot));
}

static const char *unsupported_part(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        return is_fixed_slot(instruction) ? NULL : "__builtin_alloca";
    case LLVMCallBr:
        return "inline assembly";
    case LLVMIndirectBr:
        return "a computed goto";
    case LLVMVAArg:
        return "va_arg";
    default:
        return unsupported_type(LLVMTypeOf(instruction));
    }
}

bool operations_check_instruction(compiler_job *job, LLVMValueRef instruction)
{
    const char *part = unsupported_part(instruction);
    if (part)
        job_error(job, instruction, "%s is not supported", part);
    return !part;
}

void operations_check_module(compiler_job *job, LLVMModuleRef module)
{
    size_t assembly_bytes;
    const char *assembly = LLVMGetModuleInlineAsm(module, &assembly_bytes);
    if (!assembly_is_empty(job, (byte_span){assembly, assembly_bytes}))
        job_error(job, NULL, "inline assembly is not supported");
    LLVMSetModuleInlineAsm2(module, "", 0);
    IR_EACH_FUNCTION (function, module) {
        LLVMSetSection(function, "");
        if (ir_name_starts_with(function, LLVMIsDeclaration(function) ? TRAPS_FUNCTION : "__weft_"))
            job_error(job, function, "the name '%s' is reserved", ir_name(function));
    }
    IR_EACH_GLOBAL (variable, module)
        if (!ir_name_starts_with(variable, "llvm."))
            LLVMSetSection(variable, "");
}
