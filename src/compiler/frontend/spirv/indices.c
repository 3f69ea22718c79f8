// Undoes what an optimiser for scalar machines has done to a module's indices.
//
// LLVM-based producers keep an `int` in the low half of a long, and extend it with a pair of
// shifts, the second of which may also scale it. The vectoriser can prove that an extended int is
// contiguous, but it cannot see through the shifts. They also give each address in a loop a running
// value of its own, which mixes what differs between items with the counter that all of them share.
#include "compiler/frontend/spirv/reader.h"
#include "compiler/ir/ir.h"

enum {
    HALF_BITS = 32,
    MOST_DEPTH = 8, // of the sums that are taken apart
};

typedef struct narrowing {
    spirv_reader *reader;
    LLVMBuilderRef builder;
    map low_halves; // from a long to the int that equals its low half
} narrowing;

static LLVMValueRef low_half(narrowing *pass, LLVMValueRef value, unsigned depth);

static LLVMValueRef narrow_phi(narrowing *pass, LLVMValueRef phi, unsigned depth)
{
    LLVMPositionBuilderBefore(pass->builder, phi);
    LLVMValueRef narrow = LLVMBuildPhi(pass->builder, pass->reader->i32, "");
    map_put(pass->reader->memory, &pass->low_halves, phi, narrow);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef input = low_half(pass, LLVMGetIncomingValue(phi, i), depth + 1);
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(narrow, &input, &from, 1);
    }
    return narrow;
}

// The result is defined wherever `value` is.
static LLVMValueRef low_half(narrowing *pass, LLVMValueRef value, unsigned depth)
{
    LLVMTypeRef i32 = pass->reader->i32;
    if (LLVMIsConstant(value))
        return LLVMConstTrunc(value, i32);
    LLVMValueRef known = map_get(&pass->low_halves, value);
    if (known)
        return known;
    LLVMOpcode opcode = depth < MOST_DEPTH ? ir_opcode(value) : 0;
    if (opcode == LLVMPHI)
        return narrow_phi(pass, value, depth);

    LLVMValueRef narrow;
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        LLVMValueRef a = low_half(pass, LLVMGetOperand(value, 0), depth + 1);
        LLVMValueRef b = low_half(pass, LLVMGetOperand(value, 1), depth + 1);
        ir_position_after(pass->builder, value);
        narrow = LLVMBuildBinOp(pass->builder, opcode, a, b, "");
    } else {
        ir_position_after(pass->builder, value);
        narrow = LLVMBuildTrunc(pass->builder, value, i32, "");
    }
    map_put(pass->reader->memory, &pass->low_halves, value, narrow);
    return narrow;
}

static bool has_constant(LLVMValueRef value, LLVMOpcode opcode, int64_t *number)
{
    return ir_opcode(value) == opcode && ir_is_integer(LLVMGetOperand(value, 1), number);
}

// For a long of the form (x << 32) + (constant << 32), its high half. Otherwise NULL.
static LLVMValueRef high_half(narrowing *pass, LLVMValueRef value)
{
    int64_t added = 0, places;
    LLVMValueRef shifted = has_constant(value, LLVMAdd, &added) ? LLVMGetOperand(value, 0) : value;
    if ((uint32_t)added || !has_constant(shifted, LLVMShl, &places) || places < HALF_BITS)
        return NULL;
    LLVMTypeRef i32 = pass->reader->i32;
    LLVMValueRef half = low_half(pass, LLVMGetOperand(shifted, 0), 0);
    ir_position_after(pass->builder, value);
    half = LLVMBuildShl(pass->builder, half, LLVMConstInt(i32, places - HALF_BITS, false), "");
    return LLVMBuildAdd(pass->builder, half, LLVMConstInt(i32, (uint64_t)added >> HALF_BITS, false),
                        "");
}

// Each step of `offset` bytes becomes a step of `index` elements.
static void index_elements(narrowing *pass, LLVMValueRef offset, LLVMValueRef index,
                           uint64_t element_bytes)
{
    LLVMTypeRef element = LLVMArrayType2(pass->reader->i8, element_bytes);
    IR_EACH_USE (use, offset) {
        LLVMValueRef step = LLVMIsAGetElementPtrInst(LLVMGetUser(use));
        if (!step || LLVMGetGEPSourceElementType(step) != pass->reader->i8)
            continue;
        LLVMPositionBuilderBefore(pass->builder, step);
        LLVMReplaceAllUsesWith(step, LLVMBuildGEPWithNoWrapFlags(pass->builder, element,
                                                                 LLVMGetOperand(step, 0), &index, 1,
                                                                 "", LLVMGEPGetNoWrapFlags(step)));
    }
}

static void restore_extension(narrowing *pass, LLVMValueRef wide)
{
    LLVMTypeRef i64 = pass->reader->i64;
    LLVMValueRef narrow = NULL;
    int64_t number;
    bool is_signed = has_constant(wide, LLVMAShr, &number) && number > 0 && number <= HALF_BITS;
    if (is_signed)
        narrow = high_half(pass, LLVMGetOperand(wide, 0));
    else if (has_constant(wide, LLVMAnd, &number) && number == UINT32_MAX)
        narrow = low_half(pass, LLVMGetOperand(wide, 0), 0);
    if (!narrow)
        return;
    LLVMPositionBuilderBefore(pass->builder, wide);
    LLVMValueRef extended = LLVMBuildIntCast2(pass->builder, narrow, i64, is_signed, "");
    uint64_t scale = is_signed ? UINT64_C(1) << (HALF_BITS - number) : 1;
    LLVMValueRef scaled =
        LLVMBuildNSWMul(pass->builder, extended, LLVMConstInt(i64, scale, false), "");
    if (scale > 1)
        index_elements(pass, wide, extended, scale);
    LLVMReplaceAllUsesWith(wide, scaled);
}

// The amount that `next` adds to `phi`, in bytes for a pointer; or NULL if it is no such sum.
static LLVMValueRef step_of(const narrowing *pass, LLVMValueRef phi, LLVMValueRef next)
{
    bool adds = ir_opcode(next) == LLVMAdd ||
                (ir_opcode(next) == LLVMGetElementPtr && LLVMGetNumOperands(next) == 2 &&
                 LLVMGetGEPSourceElementType(next) == pass->reader->i8);
    return adds && LLVMGetOperand(next, 0) == phi ? LLVMGetOperand(next, 1) : NULL;
}

// Turns a value that runs from `start` in steps into `start` plus one that runs from zero.
static void split_running_value(narrowing *pass, LLVMValueRef phi, unsigned back_edge)
{
    LLVMValueRef start = LLVMGetIncomingValue(phi, !back_edge);
    LLVMValueRef next = LLVMGetIncomingValue(phi, back_edge), step = step_of(pass, phi, next);
    LLVMBasicBlockRef from[] = {LLVMGetIncomingBlock(phi, !back_edge),
                                LLVMGetIncomingBlock(phi, back_edge)};
    // The producer's own running values never say that they do not wrap. The program's keep theirs.
    bool is_pointer = ir_is_kind(LLVMTypeOf(phi), LLVMPointerTypeKind);
    if (!step || start == next ||
        (is_pointer ? LLVMIsInBounds(next)
                    : LLVMGetNSW(next) || LLVMIsConstant(start) || !LLVMIsConstant(step)))
        return;
    LLVMPositionBuilderBefore(pass->builder, phi);
    LLVMValueRef distance = LLVMBuildPhi(pass->builder, LLVMTypeOf(step), "");
    LLVMPositionBuilderBefore(pass->builder, next);
    LLVMValueRef inputs[] = {LLVMConstNull(LLVMTypeOf(step)),
                             LLVMBuildAdd(pass->builder, distance, step, "")};
    LLVMAddIncoming(distance, inputs, from, 2);
    ir_position_after(pass->builder, phi);
    LLVMReplaceAllUsesWith(
        phi, is_pointer ? LLVMBuildGEP2(pass->builder, pass->reader->i8, start, &distance, 1, "")
                        : LLVMBuildAdd(pass->builder, start, distance, ""));
}

// What this leaves unused stays for the back end to delete, so no key of the map is ever freed.
void spirv_restore_indices(spirv_reader *reader)
{
    narrowing pass = {reader, reader->builder, .low_halves = {0}};
    IR_EACH_FUNCTION (function, reader->module) {
        if (LLVMIsDeclaration(function))
            continue;
        IR_EACH_BLOCK (block, function)
            IR_EACH_PHI (phi, block)
                for (unsigned edge = 0; LLVMCountIncoming(phi) == 2 && edge < 2; edge++)
                    split_running_value(&pass, phi, edge);
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMTypeOf(instruction) == reader->i64)
                restore_extension(&pass, instruction);
        // With these gone, a long that only carried an int round a loop is unused.
        IR_EACH_IN_FUNCTION (instruction, function) {
            LLVMValueRef narrow =
                ir_opcode(instruction) == LLVMTrunc && LLVMTypeOf(instruction) == reader->i32
                    ? map_get(&pass.low_halves, LLVMGetOperand(instruction, 0))
                    : NULL;
            if (narrow && narrow != instruction)
                LLVMReplaceAllUsesWith(instruction, narrow);
        }
    }
}
