// Tests a likely stride for a whole row of vectors, from the values of its first and last lane.
//
// That is enough because of what makes an index only likely to be strided. An extremum of two
// straight lines, a remainder, a quotient or an extension can each bend a line in one direction
// only. So if its ends are as far apart as the stride says, it has not been bent.
#include "compiler/simd/transfer.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 12,
    MAX_STRIDE = 1 << 14, // so that no row is long enough to wrap all the way round
};

typedef enum bend {
    BEND_UNKNOWN,
    BEND_NONE,
    BEND_SIGNED, // in one direction, if no operand wraps as a signed number
    BEND_UNSIGNED,
} bend;

typedef struct ends {
    LLVMValueRef first, last;
} ends;

typedef struct tester {
    emitter *out;
    unsigned row;
    map found;
    LLVMValueRef holds;
} tester;

static int64_t row_length(const emitter *out)
{
    return (int64_t)out->layout.width * out->layout.columns;
}

static int64_t stride_of(const emitter *out, LLVMValueRef value)
{
    return shape_of(out->known, value).stride;
}

// With a short period most rows would fail, though each of their vectors may pass.
static bool is_long_period(const emitter *out, LLVMValueRef value)
{
    int64_t number, span = llabs(stride_of(out, LLVMGetOperand(value, 0))) * row_length(out);
    if (!ir_is_integer(LLVMGetOperand(value, 1), &number))
        return stride_of(out, LLVMGetOperand(value, 1)) == 0;
    if (ir_opcode(value) == LLVMLShr || ir_opcode(value) == LLVMAShr)
        return number >= 32 || (number >= 0 && INT64_C(1) << number >= span);
    return number >= span - 1 || number <= -span;
}

static bend bend_of_extremum(const emitter *out, LLVMValueRef call)
{
    bool is_signed = ir_calls(call, "llvm.smin.") || ir_calls(call, "llvm.smax.");
    if (!ir_is_extremum(call))
        return BEND_UNKNOWN;
    for (unsigned i = 0; i < 2; i++)
        if (stride_of(out, call) == stride_of(out, LLVMGetOperand(call, i)))
            return is_signed ? BEND_SIGNED : BEND_UNSIGNED;
    return BEND_UNKNOWN;
}

static bend bend_of_division(const emitter *out, LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    int64_t stride = stride_of(out, value);
    bool keeps_stride = stride == stride_of(out, LLVMGetOperand(value, 0));
    bool suits = opcode == LLVMURem || opcode == LLVMSRem ? keeps_stride
                 : opcode == LLVMAnd                      ? keeps_stride || stride == 0
                                                          : stride == 0;
    if (!suits || !is_long_period(out, value))
        return BEND_UNKNOWN;
    return opcode == LLVMSRem || opcode == LLVMSDiv || opcode == LLVMAShr ? BEND_SIGNED
                                                                          : BEND_UNSIGNED;
}

static bend bend_of(const emitter *out, LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMOr:
        return LLVMGetIsDisjoint(value) ? BEND_NONE : BEND_UNKNOWN;
    case LLVMMul:
    case LLVMShl:
        return stride_of(out, LLVMGetOperand(value, 1)) ? BEND_UNKNOWN : BEND_NONE;
    case LLVMGetElementPtr:
        for (unsigned i = 1; i < ir_input_count(value); i++)
            if (stride_of(out, LLVMGetOperand(value, i)) &&
                LLVMTypeOf(LLVMGetOperand(value, i)) != out->ir->i64)
                return BEND_UNKNOWN;
        return BEND_NONE;
    case LLVMAdd:
    case LLVMSub:
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
        return BEND_NONE;
    case LLVMSExt:
        return BEND_SIGNED;
    case LLVMZExt:
        return BEND_UNSIGNED;
    case LLVMURem:
    case LLVMSRem:
    case LLVMAnd:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        return bend_of_division(out, value);
    default:
        return bend_of_extremum(out, value);
    }
}

static bool can_be_tested(const emitter *out, LLVMValueRef value, unsigned depth, unsigned *budget)
{
    shape form = shape_of(out->known, value);
    if (shape_is_uniform_in_row(form))
        return true;
    if (form.kind == SHAPE_VARYING || llabs(form.stride) > MAX_STRIDE ||
        ir_bits(out->ir, LLVMTypeOf(value)) < 32)
        return false;
    if (shape_is_strided(form))
        return true;
    if (depth == MAX_DEPTH || --*budget == 0 || bend_of(out, value) == BEND_UNKNOWN)
        return false;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!can_be_tested(out, LLVMGetOperand(value, i), depth + 1, budget))
            return false;
    return true;
}

bool endpoints_can_test(const emitter *out, LLVMValueRef pointer)
{
    return !out->mask && out->layout.columns > 1 &&
           can_be_tested(out, pointer, 0, &(unsigned){4 * MAX_DEPTH});
}

static void require(tester *test, LLVMIntPredicate holds, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = test->out->builder;
    test->holds = LLVMBuildAnd(builder, test->holds, LLVMBuildICmp(builder, holds, a, b, ""), "");
}

static void require_no_wrap(tester *test, LLVMValueRef value, ends own, bend kind)
{
    int64_t stride = stride_of(test->out, value);
    if (stride)
        require(test, kind == BEND_SIGNED ? LLVMIntSLE : LLVMIntULE,
                stride > 0 ? own.first : own.last, stride > 0 ? own.last : own.first);
}

// A mask must be a remainder by a power of two or, if it leaves no stride, a rounding down to one.
static void require_plain_mask(tester *test, LLVMValueRef masked, LLVMValueRef mask)
{
    LLVMBuilderRef builder = test->out->builder;
    if (stride_of(test->out, LLVMGetOperand(masked, 0)) == 0)
        return;
    LLVMValueRef low = stride_of(test->out, masked) ? mask : LLVMBuildNot(builder, mask, "");
    LLVMValueRef next = LLVMBuildAdd(builder, low, ir_integer(LLVMTypeOf(low), 1), "");
    require(test, LLVMIntEQ, LLVMBuildAnd(builder, low, next, ""), LLVMConstNull(LLVMTypeOf(low)));
}

static ends ends_of(tester *test, LLVMValueRef value)
{
    emitter *out = test->out;
    ir_unit *ir = out->ir;
    if (shape_is_strided(shape_of(out->known, value))) {
        LLVMValueRef base = simd_base(out, value, test->row);
        return (ends){base, simd_row_end(out, value, base)};
    }
    if (map_get(&test->found, value))
        return *(const ends *)map_get(&test->found, value);

    bend kind = bend_of(out, value);
    unsigned count = ir_input_count(value);
    LLVMValueRef *firsts = ARENA_NEW(ir->memory, LLVMValueRef, 2 * count), *lasts = firsts + count;
    for (unsigned i = 0; i < count; i++) {
        ends input = ends_of(test, LLVMGetOperand(value, i));
        firsts[i] = input.first;
        lasts[i] = input.last;
        if (kind != BEND_NONE)
            require_no_wrap(test, LLVMGetOperand(value, i), input, kind);
    }
    if (ir_opcode(value) == LLVMAnd)
        require_plain_mask(test, value, firsts[1]);
    // Two active lanes have computed just these, so nothing can trap.
    ends *own = ARENA_NEW(ir->memory, ends, 1);
    *own = (ends){ir_copy(ir, value, firsts), ir_copy(ir, value, lasts)};
    require(test, LLVMIntEQ, own->last, simd_row_end(out, value, own->first));
    map_put(ir->memory, &test->found, value, own);
    return *own;
}

LLVMValueRef endpoints_test(emitter *out, LLVMValueRef pointer, unsigned row, LLVMValueRef *first)
{
    tester test = {out, row, .holds = ir_integer(out->ir->i1, 1)};
    *first = ends_of(&test, pointer).first;
    return test.holds;
}
