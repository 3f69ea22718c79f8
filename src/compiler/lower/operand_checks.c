#include "compiler/lower/operand_checks.h"

#include "weft/image.h"
#include "weft/opencl.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>
#include <string.h>

// Its argument says whether a divisor is zero. Branches would change which products are fused.
#define DIVISOR_MARK "weft.divisor"

enum {
    ADDRESS_MODE_BITS = 7 * WEFT_SAMPLER_ADDRESS_STEP,
    FIRST_REPEATING_MODE = (CL_ADDRESS_REPEAT - CL_ADDRESS_NONE) * WEFT_SAMPLER_ADDRESS_STEP,
};

static LLVMValueRef component(ir_unit *ir, LLVMValueRef value, unsigned index)
{
    if (!ir_is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
        return value;
    return LLVMBuildExtractElement(ir->builder, value, ir_integer(ir->i32, index), "");
}

// Divisors

static LLVMValueRef has_zero(ir_unit *ir, LLVMValueRef divisor)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMValueRef any = LLVMBuildIsNull(ir->builder, component(ir, divisor, 0), "");
    for (unsigned i = 1; ir_is_kind(type, LLVMVectorTypeKind) && i < LLVMGetVectorSize(type); i++)
        any = LLVMBuildOr(ir->builder, any,
                          LLVMBuildIsNull(ir->builder, component(ir, divisor, i), ""), "");
    return any;
}

void operand_checks_mark(ir_unit *ir, LLVMValueRef function)
{
    // Khronos's translator writes these for LLVM's intrinsics, and tests for overflow by dividing.
    if (ir_name_starts_with(function, "spirv.llvm_"))
        return;
    IR_EACH_IN_FUNCTION (division, function) {
        LLVMOpcode opcode = ir_opcode(division);
        if (opcode != LLVMSDiv && opcode != LLVMUDiv && opcode != LLVMSRem && opcode != LLVMURem)
            continue;
        LLVMPositionBuilderBefore(ir->builder, division);
        LLVMValueRef is_zero = has_zero(ir, LLVMGetOperand(division, 1));
        if (!LLVMIsNull(is_zero))
            fault_limit_effects(ir,
                                ir_callee(ir_call_named(ir, DIVISOR_MARK, ir->none, &is_zero, 1)),
                                FAULT_OWN_MEMORY);
    }
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

static void check_divisor(const checker *pass, LLVMValueRef mark)
{
    fault_report_if(pass, LLVMGetOperand(mark, 0),
                    &(fault_call){mark, .check = WEFT_CHECK_DIVISOR});
    LLVMInstructionEraseFromParent(mark);
}

// Texels

typedef struct texel_access {
    LLVMValueRef image, coordinate;
    LLVMValueRef sampler; // its bits
    unsigned dimensions;
    bool is_layered, writes;
} texel_access;

// The mangled name of its type, such as "ocl_image2d_array_ro", or NULL for any other instruction.
static const char *accessed_image_type(LLVMValueRef call)
{
    if (!ir_calls(call, "_Z11read_image") && !ir_calls(call, "_Z12read_image") &&
        !ir_calls(call, "_Z12write_image") && !ir_calls(call, "_Z13write_image"))
        return NULL;
    // A program's own overloads have been inlined.
    return strstr(ir_name(ir_callee(call)), "ocl_image");
}

static texel_access describe(ir_unit *ir, LLVMValueRef call)
{
    const char *type = accessed_image_type(call) + strlen("ocl_image");
    bool has_sampler = strstr(type, "ocl_sampler");
    return (texel_access){
        LLVMGetOperand(call, 0),
        LLVMGetOperand(call, 1 + has_sampler),
        has_sampler ? LLVMBuildPtrToInt(ir->builder, LLVMGetOperand(call, 1), ir->i32, "")
                    : ir_integer(ir->i32, 0),
        type[0] - '0',
        strstr(type, "_array"),
        .writes = LLVMTypeOf(call) == ir->none,
    };
}

static LLVMValueRef sampler_bits(ir_unit *ir, const texel_access *access, unsigned mask)
{
    return LLVMBuildAnd(ir->builder, access->sampler, ir_integer(ir->i32, mask), "");
}

static LLVMValueRef sampler_has(ir_unit *ir, const texel_access *access, unsigned mask)
{
    return LLVMBuildIsNotNull(ir->builder, sampler_bits(ir, access, mask), "");
}

// Whether the sampler says what lies outside. Repeating needs normalised coordinates.
static LLVMValueRef defines_outside(ir_unit *ir, const texel_access *access)
{
    LLVMValueRef clamps =
        LLVMBuildICmp(ir->builder, LLVMIntULT, sampler_bits(ir, access, ADDRESS_MODE_BITS),
                      ir_integer(ir->i32, FIRST_REPEATING_MODE), "");
    return LLVMBuildAnd(
        ir->builder, sampler_has(ir, access, ADDRESS_MODE_BITS),
        LLVMBuildOr(ir->builder, clamps, sampler_has(ir, access, WEFT_SAMPLER_NORMALIZED), ""), "");
}

// The texel in which a coordinate lies. The far edge counts as a part of the last, since a
// coordinate just short of it may have been rounded.
static LLVMValueRef texel_at(ir_unit *ir, const texel_access *access, LLVMValueRef place,
                             LLVMValueRef size)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef real = LLVMTypeOf(place);
    if (real == ir->i32)
        return place;
    LLVMValueRef length = LLVMBuildUIToFP(builder, size, real, "");
    LLVMValueRef is_normalised = sampler_has(ir, access, WEFT_SAMPLER_NORMALIZED);
    place = LLVMBuildSelect(builder, is_normalised, LLVMBuildFMul(builder, place, length, ""),
                            place, "");
    LLVMValueRef is_on_edge = LLVMBuildAnd(
        builder, sampler_has(ir, access, WEFT_SAMPLER_NORMALIZED | WEFT_SAMPLER_LINEAR),
        LLVMBuildFCmp(builder, LLVMRealOEQ, place, length, ""), "");
    // Farther out, the conversion could overflow. A NaN becomes the least.
    place = ir_combine(ir, "llvm.maxnum", place, LLVMConstReal(real, -0x1p30));
    place = ir_combine(ir, "llvm.minnum", place, LLVMConstReal(real, 0x1p30));
    place = ir_call(ir, ir_intrinsic(ir, "llvm.floor", &real, 1), &place);
    return LLVMBuildSub(builder, LLVMBuildFPToSI(builder, place, ir->i32, ""),
                        LLVMBuildZExt(builder, is_on_edge, ir->i32, ""), "");
}

static LLVMValueRef join_words(ir_unit *ir, LLVMValueRef low, LLVMValueRef high)
{
    high = LLVMBuildShl(ir->builder, LLVMBuildZExt(ir->builder, high, ir->i64, ""),
                        ir_integer(ir->i64, 32), "");
    return LLVMBuildOr(ir->builder, high, LLVMBuildZExt(ir->builder, low, ir->i64, ""), "");
}

static void check_texel(checker *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    LLVMBuilderRef builder = ir->builder;
    const object_view *image =
        object_of_base(&pass->objects, address_of(ir, LLVMGetOperand(instruction, 0)).base);
    LLVMPositionBuilderBefore(builder, instruction);
    texel_access access = describe(ir, instruction);
    // A read clamps its layer, whatever the sampler.
    fault_call call = {instruction, WEFT_CHECK_TEXEL, access.writes ? WEFT_WRITES : WEFT_READS,
                       access.dimensions + (access.is_layered && access.writes),
                       .object = image->fields[OBJECT_RECORD]};
    LLVMValueRef bad =
        LLVMBuildIsNull(builder, object_load_reach(ir, call.object, call.use, ir->i64), "");
    LLVMValueRef is_defined = defines_outside(ir, &access);
    for (unsigned d = 0; d < call.number; d++) {
        size_t field =
            offsetof(weft_image, width) + (d < access.dimensions ? d : 2) * sizeof(uint32_t);
        LLVMValueRef size = ir_load_field(ir, ir->i32, access.image, field);
        ir_tag(ir, size, "invariant.load");
        LLVMValueRef texel = texel_at(ir, &access, component(ir, access.coordinate, d), size);
        texel = LLVMBuildSelect(builder, is_defined, ir_integer(ir->i32, 0), texel, "");
        bad = LLVMBuildOr(builder, bad, LLVMBuildICmp(builder, LLVMIntUGE, texel, size, ""), "");
        call.values[d] = join_words(ir, texel, size);
    }
    fault_report_if(pass, bad, &call);
}

void operand_checks_insert(checker *pass)
{
    ir_values chosen = {0};
    IR_EACH_IN_FUNCTION (call, pass->objects.function)
        if (ir_calls(call, DIVISOR_MARK) || accessed_image_type(call))
            VECTOR_PUSH(pass->ir->memory, &chosen, call);
    // Backwards, each split of a block has little to move.
    while (chosen.count) {
        LLVMValueRef call = chosen.items[--chosen.count];
        if (ir_calls(call, DIVISOR_MARK))
            check_divisor(pass, call);
        else
            check_texel(pass, call);
    }
}
