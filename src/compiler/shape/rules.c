// The shape of each kind of instruction's result.
//
// A strided shape is a promise, and its rule must hold for every input. A likely one is a guess
// about how kernels compute indices: a wrong guess costs time, never correctness.
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/shape/shape.h"

enum {
    MAX_STRIDE = 1 << 24,
    // Any vector of such strides fits between VARIANT_SMALL_LIMIT and 2^31.
    MAX_NARROW_STRIDE = 1 << 14,
    // Dividing by less than this rarely leaves a whole vector with one quotient.
    MIN_LIKELY_DIVISOR = 8,
};

static const char stride_tag[] = "weft.likely_stride";

static bool has_stride(shape value)
{
    return value.kind == SHAPE_STRIDED || value.kind == SHAPE_LIKELY;
}

static bool is_likely_uniform(shape value)
{
    return has_stride(value) && value.stride == 0;
}

static shape_kind weaker(shape_kind a, shape_kind b)
{
    return a > b ? a : b;
}

static shape make(shape_kind kind, int64_t stride, unsigned exact)
{
    if (kind == SHAPE_VARYING || stride > MAX_STRIDE || stride < -MAX_STRIDE)
        return shape_varying(false);
    return (shape){kind, stride,
                   kind == SHAPE_LIKELY ? 0
                   : stride == 0        ? SHAPE_EXACT
                                        : exact,
                   .per_row = false};
}

static shape likely(shape like)
{
    return make(weaker(like.kind, SHAPE_LIKELY), like.stride, 0);
}

// Of two ways to compute an index, one that is uniform or runs backwards is usually for a border,
// which it repeats or mirrors.
static shape interior_of(shape a, shape b)
{
    if (!has_stride(a) || !has_stride(b) || (a.stride && b.stride && a.stride != -b.stride))
        return shape_varying(false);
    return likely(!b.stride || (a.stride && a.stride > b.stride) ? a : b);
}

shape shape_join(shape a, shape b)
{
    if (a.kind == SHAPE_UNDEFINED || b.kind == SHAPE_UNDEFINED)
        return a.kind == SHAPE_UNDEFINED ? b : a;
    shape result = a.stride == b.stride ? make(weaker(a.kind, b.kind), a.stride, a.exact & b.exact)
                                        : interior_of(a, b);
    result.per_row = a.per_row || b.per_row;
    return result;
}

static shape operand(const shapes *known, LLVMValueRef instruction, unsigned index)
{
    return shape_of(known, LLVMGetOperand(instruction, index));
}

static unsigned no_wrap(LLVMValueRef instruction)
{
    if (ir_opcode(instruction) == LLVMOr)
        return SHAPE_EXACT;
    return (LLVMGetNSW(instruction) ? SHAPE_EXACT_SIGNED : 0) |
           (LLVMGetNUW(instruction) ? SHAPE_EXACT_UNSIGNED : 0);
}

static shape sum(shape a, shape b, int sign, unsigned exact)
{
    return make(weaker(a.kind, b.kind), a.stride + sign * b.stride, a.exact & b.exact & exact);
}

static shape scaled(shape value, int64_t factor, unsigned exact)
{
    if (value.stride && (factor > MAX_STRIDE || factor < -MAX_STRIDE))
        return shape_varying(false);
    if (factor < 0)
        exact &= SHAPE_EXACT_SIGNED;
    return make(value.kind, value.stride * factor, value.exact & exact);
}

// One of two values, lane by lane.
static shape either(shape a, shape b)
{
    shape both = shape_join(a, b);
    return both.stride ? likely(both) : shape_varying(false);
}

static shape infer_product(const shapes *known, LLVMValueRef instruction)
{
    bool shifts = ir_opcode(instruction) == LLVMShl;
    int64_t number;
    for (unsigned i = shifts ? 1 : 0; i < 2; i++) {
        if (!ir_is_integer(LLVMGetOperand(instruction, i), &number))
            continue;
        if (shifts && (number < 0 || number > 30))
            break;
        return scaled(operand(known, instruction, 1 - i), shifts ? INT64_C(1) << number : number,
                      no_wrap(instruction));
    }
    return shape_varying(false);
}

static shape infer_quotient(const shapes *known, LLVMValueRef instruction)
{
    shape dividend = operand(known, instruction, 0);
    if (!has_stride(dividend) || !is_likely_uniform(operand(known, instruction, 1)))
        return shape_varying(false);
    int64_t divisor;
    if (!ir_is_integer(LLVMGetOperand(instruction, 1), &divisor))
        return make(SHAPE_LIKELY, 0, 0);
    if (ir_opcode(instruction) == LLVMLShr || ir_opcode(instruction) == LLVMAShr)
        divisor = INT64_C(1) << (divisor >= 0 && divisor < 62 ? divisor : 62);
    if (divisor > 0 && dividend.stride % divisor == 0)
        return make(SHAPE_LIKELY, dividend.stride / divisor, 0);
    return make(divisor / MIN_LIKELY_DIVISOR >= dividend.stride ? SHAPE_LIKELY : SHAPE_VARYING, 0,
                0);
}

// Whether a mask looks like -n or ~(n - 1), which clears the low bits, rather than like n - 1.
static bool clears_low_bits(LLVMValueRef mask)
{
    int64_t number;
    if (ir_is_integer(mask, &number))
        return number % MIN_LIKELY_DIVISOR == 0;
    return ir_opcode(mask) == LLVMSub ||
           (ir_opcode(mask) == LLVMShl && ir_is_integer(LLVMGetOperand(mask, 0), &number));
}

// Remainders, masks and flipped bits keep a stride over long runs of items.
static shape infer_wrapping(const shapes *known, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    bool commutes = opcode != LLVMURem && opcode != LLVMSRem;
    unsigned steady = commutes && is_likely_uniform(operand(known, instruction, 0)) ? 0 : 1;
    shape value = operand(known, instruction, 1 - steady);
    LLVMValueRef other = LLVMGetOperand(instruction, steady);
    if (!has_stride(value) || !is_likely_uniform(shape_of(known, other)))
        return shape_varying(false);

    int64_t number;
    bool constant = ir_is_integer(other, &number);
    if (opcode == LLVMXor && constant && number == -1)
        return scaled(value, -1, 0);
    if (opcode == LLVMAnd && clears_low_bits(other))
        return make(SHAPE_LIKELY,
                    constant && value.stride % MIN_LIKELY_DIVISOR == 0 ? value.stride : 0, 0);
    if (constant && number >= 0 && number < MIN_LIKELY_DIVISOR - 1)
        return shape_varying(false);
    return likely(value);
}

static shape infer_extension(const shapes *known, LLVMValueRef instruction)
{
    shape value = operand(known, instruction, 0);
    bool is_signed = ir_opcode(instruction) == LLVMSExt;
    unsigned needed = is_signed                  ? SHAPE_EXACT_SIGNED
                      : LLVMGetNNeg(instruction) ? SHAPE_EXACT
                                                 : SHAPE_EXACT_UNSIGNED;
    if (!shape_is_strided(value) || !(value.exact & needed))
        return likely(value);
    return make(SHAPE_STRIDED, value.stride, is_signed ? SHAPE_EXACT_SIGNED : SHAPE_EXACT);
}

LLVMValueRef shape_narrow_index(const shapes *known, LLVMValueRef index, bool in_bounds)
{
    if (!known->small_objects || !in_bounds || (!LLVMIsASExtInst(index) && !LLVMIsAZExtInst(index)))
        return NULL;
    LLVMValueRef narrow = LLVMGetOperand(index, 0);
    shape value = shape_of(known, narrow);
    bool fits = value.stride <= MAX_NARROW_STRIDE && value.stride >= -MAX_NARROW_STRIDE;
    return LLVMTypeOf(narrow) == known->ir->i32 && shape_is_strided(value) && fits ? narrow : NULL;
}

static shape infer_step(const shapes *known, LLVMValueRef step)
{
    address place = address_of_step(known->ir, step);
    shape result = shape_of(known, place.base);
    VECTOR_EACH (term, &place.terms) {
        LLVMValueRef narrow = shape_narrow_index(known, term->index, term->in_bounds);
        shape index = shape_of(known, narrow ? narrow : term->index);
        if (index.stride && LLVMTypeOf(term->index) != known->ir->i64)
            index = likely(index);
        result = sum(result, scaled(index, term->scale, 0), 1, 0);
    }
    return result;
}

static shape infer_select(const shapes *known, LLVMValueRef instruction)
{
    shape yes = operand(known, instruction, 1), no = operand(known, instruction, 2);
    if (!shape_is_uniform_in_row(operand(known, instruction, 0)) || yes.stride != no.stride)
        return either(yes, no);
    return make(weaker(yes.kind, no.kind), yes.stride, 0);
}

void shape_hint_load(const ir_unit *ir, LLVMValueRef load, shape stored)
{
    if (!has_stride(stored))
        return;
    LLVMValueRef stride = ir_integer(ir->i64, stored.stride);
    ir_set_metadata(ir, load, stride_tag, LLVMMDNodeInContext(ir->context, &stride, 1));
}

bool shape_is_hinted(const ir_unit *ir, LLVMValueRef load)
{
    return ir_metadata(ir, load, stride_tag);
}

static shape infer_load(const shapes *known, LLVMValueRef load)
{
    LLVMValueRef hint = ir_metadata(known->ir, load, stride_tag);
    if (!hint || shape_of(known, LLVMGetParam(known->graph->function, ITEM_LOCAL_ID)).stride != 1)
        return shape_varying(false);
    return make(SHAPE_LIKELY, LLVMConstIntGetSExtValue(LLVMGetOperand(hint, 0)), 0);
}

// For an integer or pointer result, some operand of which is not uniform along the row.
static shape infer_arithmetic(const shapes *known, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMAdd:
        return sum(operand(known, instruction, 0), operand(known, instruction, 1), 1,
                   no_wrap(instruction));
    case LLVMSub:
        return sum(operand(known, instruction, 0), operand(known, instruction, 1), -1,
                   no_wrap(instruction));
    case LLVMOr: {
        shape total =
            sum(operand(known, instruction, 0), operand(known, instruction, 1), 1, SHAPE_EXACT);
        return LLVMGetIsDisjoint(instruction) ? total : likely(total);
    }
    case LLVMMul:
    case LLVMShl:
        return infer_product(known, instruction);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        return infer_quotient(known, instruction);
    case LLVMURem:
    case LLVMSRem:
    case LLVMAnd:
    case LLVMXor:
        return infer_wrapping(known, instruction);
    case LLVMSExt:
    case LLVMZExt:
        return infer_extension(known, instruction);
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
    case LLVMFreeze: // where a lane's operand is poison, the strided value is as good as any other
        return scaled(operand(known, instruction, 0), 1, 0);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return ir_bits(known->ir, LLVMTypeOf(instruction)) ==
                       ir_bits(known->ir, LLVMTypeOf(LLVMGetOperand(instruction, 0)))
                   ? scaled(operand(known, instruction, 0), 1, 0)
                   : shape_varying(false);
    case LLVMGetElementPtr:
        return infer_step(known, instruction);
    case LLVMLoad:
        return infer_load(known, instruction);
    case LLVMSelect:
        return infer_select(known, instruction);
    default:
        if (ir_calls(instruction, "llvm.abs."))
            return either(operand(known, instruction, 0),
                          scaled(operand(known, instruction, 0), -1, 0));
        if (ir_calls(instruction, "llvm.usub.sat."))
            return likely(
                sum(operand(known, instruction, 0), operand(known, instruction, 1), -1, 0));
        if (ir_is_extremum(instruction))
            return either(operand(known, instruction, 0), operand(known, instruction, 1));
        return shape_varying(false);
    }
}

// A comparison of strided values goes one way for long runs of items.
static shape infer_condition(const shapes *known, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        shape input = operand(known, instruction, i);
        if (LLVMIsAICmpInst(instruction) ? !has_stride(input) : !is_likely_uniform(input))
            return shape_varying(false);
    }
    return make(SHAPE_LIKELY, 0, 0);
}

static shape infer_phi(const shapes *known, LLVMValueRef phi)
{
    shape result = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        result = shape_join(result, operand(known, phi, i));
    if (known->flow[cfg_block_of(known->graph, phi)->index].joins) {
        result = either(result, result);
        result.per_row = true;
    }
    if (result.stride)
        result.exact = 0;
    return result;
}

// Whether items with equal operands may still get different results, or must each act.
static bool is_individual(LLVMValueRef instruction)
{
    if (ir_is_plain_access(instruction) || LLVMIsAFenceInst(instruction))
        return false;
    return bridge_has_effects(instruction) || ir_accessed_address(instruction);
}

static bool can_be_strided(LLVMTypeRef type)
{
    if (ir_is_kind(type, LLVMIntegerTypeKind))
        return LLVMGetIntTypeWidth(type) >= 8 && LLVMGetIntTypeWidth(type) <= 64;
    return ir_is_kind(type, LLVMPointerTypeKind);
}

shape shape_infer(const shapes *known, LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction))
        return infer_phi(known, instruction);
    if (ir_calls(instruction, COLLECTIVE))
        return shape_of_collective(known, instruction);
    if (LLVMIsAAllocaInst(instruction) || is_individual(instruction))
        return shape_varying(true);

    shape all = shape_strided(0, false);
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        all = shape_join(all, operand(known, instruction, i));
    shape result = all;
    if (LLVMTypeOf(instruction) == known->ir->i1 && !shape_is_uniform_in_row(all))
        result = infer_condition(known, instruction);
    else if (!can_be_strided(LLVMTypeOf(instruction)))
        result = shape_is_uniform_in_row(all) ? all : shape_varying(false);
    else if (!is_likely_uniform(all))
        result = infer_arithmetic(known, instruction);
    result.per_row = all.per_row;
    return result;
}
