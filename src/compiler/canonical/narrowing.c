// A vector holds half as many 64-bit lanes, and before AVX-512 cannot multiply them at all. Sums of
// ids are left alone: they stay scalar.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/evolution_bridge.h"

enum {
    MAX_DEPTH = 32
};

typedef struct narrower {
    ir_unit *ir;
    map fits;      // the 64-bit instructions whose results are below 2^31
    map low_words; // value -> its low 32 bits
    unsigned depth;
} narrower;

static bool fits(const narrower *state, LLVMValueRef value)
{
    return map_get(&state->fits, value) ||
           (!LLVMIsAInstruction(value) && bridge_fits_31_bits(value));
}

// Whether the same operation on the operands' low words gives the result's.
static bool narrows(const narrower *state, LLVMValueRef value)
{
    int64_t count;
    switch (ir_opcode(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMSelect:
    case LLVMPHI:
        return true;
    case LLVMShl:
    case LLVMLShr:
        return ir_is_integer(LLVMGetOperand(value, 1), &count) && count >= 0 && count < 32 &&
               (ir_opcode(value) == LLVMShl || fits(state, LLVMGetOperand(value, 0)));
    case LLVMUDiv:
    case LLVMURem:
        return fits(state, LLVMGetOperand(value, 0));
    default:
        return ir_is_extremum(value) && fits(state, LLVMGetOperand(value, 0)) &&
               fits(state, LLVMGetOperand(value, 1));
    }
}

static LLVMValueRef low_word(void *data, LLVMValueRef value);

static bool is_division(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMUDiv || ir_opcode(value) == LLVMURem;
}

// The dividend is below 2^31, so any greater divisor acts like that one.
static LLVMValueRef narrow_by_wide_divisor(narrower *state, LLVMValueRef wide)
{
    ir_unit *ir = state->ir;
    LLVMValueRef dividend = low_word(state, LLVMGetOperand(wide, 0));
    LLVMPositionBuilderBefore(ir->builder, wide);
    LLVMValueRef divisor =
        ir_combine(ir, "llvm.umin", LLVMGetOperand(wide, 1), ir_integer(ir->i64, INT64_C(1) << 31));
    // Seen to be at least one, it lets the division run for any item.
    divisor = ir_combine(ir, "llvm.umax", LLVMBuildTrunc(ir->builder, divisor, ir->i32, ""),
                         ir_integer(ir->i32, 1));
    return LLVMBuildBinOp(ir->builder, ir_opcode(wide), dividend, divisor, "");
}

static LLVMValueRef narrow_operation(narrower *state, LLVMValueRef wide)
{
    ir_unit *ir = state->ir;
    if (is_division(wide) && !fits(state, LLVMGetOperand(wide, 1)))
        return narrow_by_wide_divisor(state, wide);
    unsigned first = LLVMIsASelectInst(wide) ? 1 : 0;
    LLVMValueRef a = low_word(state, LLVMGetOperand(wide, first));
    LLVMValueRef b = low_word(state, LLVMGetOperand(wide, first + 1));
    LLVMPositionBuilderBefore(ir->builder, wide);
    if (LLVMIsASelectInst(wide))
        return LLVMBuildSelect(ir->builder, LLVMGetOperand(wide, 0), a, b, "");
    if (ir_is_extremum(wide))
        return ir_combine(ir,
                          ir_calls(wide, "llvm.umin.") || ir_calls(wide, "llvm.smin.")
                              ? "llvm.umin"
                              : "llvm.umax",
                          a, b);
    return LLVMBuildBinOp(ir->builder, ir_opcode(wide), a, b, "");
}

static bool is_linear(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl ||
           (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

static LLVMValueRef low_word(void *data, LLVMValueRef value)
{
    narrower *state = data;
    ir_unit *ir = state->ir;
    LLVMValueRef low = map_get(&state->low_words, value);
    if (low)
        return low;
    // Data that needs all its bits, such as a generator's state, would be computed twice.
    bool is_index = fits(state, value) || is_linear(value);
    if (++state->depth <= MAX_DEPTH && is_index && narrows(state, value)) {
        low = LLVMIsAPHINode(value)
                  ? ir_mirror_phi(ir, value, ir->i32, &state->low_words, low_word, state)
                  : narrow_operation(state, value);
    } else {
        if (!LLVMIsAConstant(value))
            ir_position_after(ir->builder, value);
        low = LLVMBuildTrunc(ir->builder, value, ir->i32, "");
    }
    state->depth--;
    map_put(ir->memory, &state->low_words, value, low);
    return low;
}

static bool may_gain(const ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (value, function)
        if (LLVMTypeOf(value) == ir->i64 && !is_linear(value) && !LLVMIsACastInst(value) &&
            !LLVMIsALoadInst(value))
            return true;
    return false;
}

bool canonical_narrowing(item *work)
{
    ir_unit *ir = work->ir;
    if (!may_gain(ir, work->function))
        return false;
    const cfg *graph = cfg_build(ir, work->function);
    narrower state = {.ir = ir};
    ir_values roots = {0};
    evolution *ranges = evolution_open(work->function);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        IR_EACH_INSTRUCTION (value, block->llvm) {
            if (LLVMTypeOf(value) != ir->i64 || (!(is_division(value) && narrows(&state, value)) &&
                                                 evolution_greatest(ranges, value) > INT32_MAX))
                continue;
            map_put(ir->memory, &state.fits, value, value);
            if (!is_linear(value) && narrows(&state, value))
                VECTOR_PUSH(ir->memory, &roots, value);
        }
    }
    evolution_close(ranges);

    VECTOR_EACH (root, &roots)
        low_word(&state, *root);
    VECTOR_EACH (root, &roots) {
        LLVMValueRef low = low_word(&state, *root);
        if (LLVMIsATruncInst(low) && LLVMGetOperand(low, 0) == *root)
            continue; // it was too deep in another's operands
        ir_position_after(ir->builder, *root);
        LLVMValueRef extended = LLVMBuildZExt(ir->builder, low, ir->i64, "");
        if (LLVMIsAInstruction(extended))
            LLVMSetNNeg(extended, true);
        LLVMReplaceAllUsesWith(*root, extended);
    }
    return roots.count;
}
