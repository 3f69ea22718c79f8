// Imports of LLVM's intrinsics. Khronos's translator writes one where SPIR-V has no instruction.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"

#include <string.h>

typedef enum numbers {
    NOTHING,
    INTEGERS,
    FLOATS,
} numbers;

// None of these touches memory. The types that end its name are that of the result, if the row
// says what that holds, and then that of the first parameter.
static const struct intrinsic {
    const char *name;
    numbers parameter, result;
} allowed[] = {
    {"llvm.abs", INTEGERS, NOTHING},
    {"llvm.bitreverse", INTEGERS, NOTHING},
    {"llvm.bswap", INTEGERS, NOTHING},
    {"llvm.ctlz", INTEGERS, NOTHING},
    {"llvm.ctpop", INTEGERS, NOTHING},
    {"llvm.cttz", INTEGERS, NOTHING},
    {"llvm.fshl", INTEGERS, NOTHING},
    {"llvm.fshr", INTEGERS, NOTHING},
    {"llvm.smax", INTEGERS, NOTHING},
    {"llvm.smin", INTEGERS, NOTHING},
    {"llvm.umax", INTEGERS, NOTHING},
    {"llvm.umin", INTEGERS, NOTHING},
    {"llvm.scmp", INTEGERS, INTEGERS},
    {"llvm.ucmp", INTEGERS, INTEGERS},
    {"llvm.sadd.sat", INTEGERS, NOTHING},
    {"llvm.ssub.sat", INTEGERS, NOTHING},
    {"llvm.uadd.sat", INTEGERS, NOTHING},
    {"llvm.usub.sat", INTEGERS, NOTHING},
    {"llvm.sadd.with.overflow", INTEGERS, NOTHING},
    {"llvm.smul.with.overflow", INTEGERS, NOTHING},
    {"llvm.ssub.with.overflow", INTEGERS, NOTHING},
    {"llvm.uadd.with.overflow", INTEGERS, NOTHING},
    {"llvm.umul.with.overflow", INTEGERS, NOTHING},
    {"llvm.usub.with.overflow", INTEGERS, NOTHING},
    {"llvm.vector.reduce.add", INTEGERS, NOTHING},
    {"llvm.vector.reduce.and", INTEGERS, NOTHING},
    {"llvm.vector.reduce.mul", INTEGERS, NOTHING},
    {"llvm.vector.reduce.or", INTEGERS, NOTHING},
    {"llvm.vector.reduce.smax", INTEGERS, NOTHING},
    {"llvm.vector.reduce.smin", INTEGERS, NOTHING},
    {"llvm.vector.reduce.umax", INTEGERS, NOTHING},
    {"llvm.vector.reduce.umin", INTEGERS, NOTHING},
    {"llvm.vector.reduce.xor", INTEGERS, NOTHING},
    {"llvm.canonicalize", FLOATS, NOTHING},
    {"llvm.ceil", FLOATS, NOTHING},
    {"llvm.copysign", FLOATS, NOTHING},
    {"llvm.fabs", FLOATS, NOTHING},
    {"llvm.floor", FLOATS, NOTHING},
    {"llvm.fma", FLOATS, NOTHING},
    {"llvm.fmuladd", FLOATS, NOTHING},
    {"llvm.is.fpclass", FLOATS, NOTHING},
    {"llvm.maximum", FLOATS, NOTHING},
    {"llvm.maxnum", FLOATS, NOTHING},
    {"llvm.minimum", FLOATS, NOTHING},
    {"llvm.minnum", FLOATS, NOTHING},
    {"llvm.nearbyint", FLOATS, NOTHING},
    {"llvm.rint", FLOATS, NOTHING},
    {"llvm.round", FLOATS, NOTHING},
    {"llvm.roundeven", FLOATS, NOTHING},
    {"llvm.sqrt", FLOATS, NOTHING},
    {"llvm.trunc", FLOATS, NOTHING},
    {"llvm.fptosi.sat", FLOATS, INTEGERS},
    {"llvm.fptoui.sat", FLOATS, INTEGERS},
    {"llvm.llrint", FLOATS, INTEGERS},
    {"llvm.llround", FLOATS, INTEGERS},
    {"llvm.lrint", FLOATS, INTEGERS},
    {"llvm.lround", FLOATS, INTEGERS},
    {"llvm.trap", NOTHING, NOTHING},
};

static bool holds(LLVMTypeRef type, numbers kind)
{
    return kind == INTEGERS ? spirv_has_integers(type) : spirv_has_floats(type);
}

// Returns NULL if the row's intrinsic has no form for this type's result and first parameter.
static LLVMValueRef declare(spirv_reader *reader, const struct intrinsic *row, LLVMValueRef import)
{
    LLVMTypeRef overloads[2] = {0};
    unsigned count = 0;
    if (row->result)
        overloads[count++] = LLVMGetReturnType(LLVMGlobalGetValueType(import));
    if (row->parameter && LLVMCountParams(import))
        overloads[count++] = LLVMTypeOf(LLVMGetParam(import, 0));
    if (count != !!row->result + (unsigned)!!row->parameter ||
        (row->result && !holds(overloads[0], row->result)) ||
        (row->parameter && !holds(overloads[count - 1], row->parameter)) ||
        (strstr(row->name, "vector") && !spirv_lanes(overloads[0])))
        return NULL;
    return LLVMGetIntrinsicDeclaration(
        reader->module, LLVMLookupIntrinsicID(row->name, strlen(row->name)), overloads, count);
}

LLVMValueRef spirv_import_intrinsic(spirv_reader *reader, const char *name, LLVMValueRef import)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    const struct intrinsic *row = allowed;
    while (LLVMLookupIntrinsicID(row->name, strlen(row->name)) != id)
        if (++row == allowed + COUNT_OF(allowed))
            spirv_fail(reader, "the name %s is reserved", name);
    LLVMValueRef intrinsic = declare(reader, row, import);
    if (!intrinsic || LLVMGlobalGetValueType(intrinsic) != LLVMGlobalGetValueType(import) ||
        strcmp(LLVMGetValueName2(intrinsic, &(size_t){0}), name) != 0)
        spirv_fail(reader, "%s is imported with the wrong type", name);
    return intrinsic;
}
