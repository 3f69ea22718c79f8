#include "compiler/canonical/narrow_loops.h"

#include "compiler/canonical/canonical.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/ir/clone.h"

enum {
    SMALL = 1 << 27, // a power of two
    MAX_INSTRUCTIONS = 100,
};

// What a value comes to in an iteration that starts with small ones. A pointer counts in bytes from
// where the loop's first iteration had it.
typedef struct span {
    int64_t least, greatest;
    LLVMValueRef origin; // of a pointer
    LLVMValueRef narrow; // once the copy has been built
} span;

typedef struct narrower {
    ir_unit *ir;
    const cfg *graph;
    const cfg_loop *loop;
    map spans;
    ir_values carried, invariants; // which are tested to be small
    ir_values differences;         // of two of those, which are tested not to be negative
    ir_values computed;            // each after its operands
    loop_clone copy;
} narrower;

static bool is_wide(const ir_unit *ir, LLVMValueRef value)
{
    return LLVMTypeOf(value) == ir->i64 || ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
}

static bool is_inside(const narrower *state, LLVMValueRef value)
{
    const cfg_block *block = LLVMIsAInstruction(value) ? cfg_block_of(state->graph, value) : NULL;
    return block && cfg_contains(state->loop, block);
}

static bool is_tested(const narrower *state, LLVMValueRef value)
{
    return !is_inside(state, value) ||
           (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == state->loop->header->llvm);
}

static LLVMValueRef first_value(const narrower *state, LLVMValueRef phi)
{
    return ir_incoming(phi, state->loop->header->dominator->llvm);
}

static LLVMValueRef next_value(const narrower *state, LLVMValueRef phi)
{
    return ir_incoming(phi, cfg_latch(state->loop)->llvm);
}

// Spans

static span *remember(narrower *state, LLVMValueRef value, span found)
{
    span *kept = ARENA_NEW(state->ir->memory, span, 1);
    *kept = found;
    map_put(state->ir->memory, &state->spans, value, kept);
    return kept;
}

static const span *span_of(narrower *state, LLVMValueRef value);

static bool add_scaled(span *sum, const span *term, int64_t factor)
{
    if (!term || factor > INT32_MAX || factor < -INT32_MAX)
        return false;
    sum->least += factor * (factor < 0 ? term->greatest : term->least);
    sum->greatest += factor * (factor < 0 ? term->least : term->greatest);
    return sum->least >= INT32_MIN && sum->greatest <= INT32_MAX;
}

static bool span_of_step(narrower *state, LLVMValueRef step, span *sum)
{
    address place = address_of_step(state->ir, step);
    const span *base = span_of(state, place.base);
    if (!base || !add_scaled(sum, &(span){.least = 1, .greatest = 1}, place.offset) ||
        !add_scaled(sum, base, 1))
        return false;
    sum->origin = base->origin;
    VECTOR_EACH (term, &place.terms)
        if (!add_scaled(sum, span_of(state, term->index), term->scale))
            return false;
    return true;
}

static bool span_of_choice(narrower *state, LLVMValueRef choice, span *all)
{
    unsigned first = LLVMIsASelectInst(choice) ? 1 : 0;
    for (unsigned i = first; i < ir_input_count(choice); i++) {
        const span *each = span_of(state, LLVMGetOperand(choice, i));
        if (!each || (i > first && each->origin != all->origin))
            return false;
        *all = (span){i == first || each->least < all->least ? each->least : all->least,
                      i == first || each->greatest > all->greatest ? each->greatest : all->greatest,
                      .origin = each->origin};
    }
    return true;
}

// As in `low + (high - low) / 2`.
static bool span_of_shift(narrower *state, LLVMValueRef shift, int64_t count, span *result)
{
    LLVMValueRef operand = LLVMGetOperand(shift, 0);
    const span *shifted = span_of(state, operand);
    if (!shifted || count < 0 || count > 31)
        return false;
    *result = (span){shifted->least >> count, .greatest = shifted->greatest >> count};
    if (ir_opcode(shift) == LLVMAShr || shifted->least >= 0)
        return true;
    if (ir_opcode(operand) != LLVMSub || !is_tested(state, LLVMGetOperand(operand, 0)) ||
        !is_tested(state, LLVMGetOperand(operand, 1)))
        return false;
    VECTOR_PUSH(state->ir->memory, &state->differences, operand);
    result->least = 0;
    return true;
}

static bool span_of_operator(narrower *state, LLVMValueRef value, span *result)
{
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    LLVMOpcode opcode = ir_opcode(value);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value)))
        return add_scaled(result, span_of(state, left), 1) &&
               add_scaled(result, span_of(state, right), opcode == LLVMSub ? -1 : 1);
    int64_t number;
    if (!ir_is_integer(right, &number))
        return false;
    switch (opcode) {
    case LLVMLShr:
    case LLVMAShr:
        return span_of_shift(state, value, number, result);
    case LLVMXor:
        *result = (span){-1, .greatest = -1};
        return number == -1 && add_scaled(result, span_of(state, left), -1);
    case LLVMSDiv: // which comes no further from zero
        if (number <= 0 || number > INT32_MAX || !add_scaled(result, span_of(state, left), 1))
            return false;
        *result = (span){result->least / number, .greatest = result->greatest / number};
        return true;
    default:
        return false;
    }
}

static const span *span_of(narrower *state, LLVMValueRef value)
{
    const span *known = map_get(&state->spans, value);
    int64_t number;
    if (known || !is_wide(state->ir, value))
        return known;
    if (ir_is_integer(value, &number))
        return number < -SMALL || number > SMALL
                   ? NULL
                   : remember(state, value,
                              (span){number, number, NULL, ir_integer(state->ir->i32, number)});
    if (!is_inside(state, value)) {
        if (LLVMTypeOf(value) != state->ir->i64)
            return NULL;
        VECTOR_PUSH(state->ir->memory, &state->invariants, value);
        return remember(state, value, (span){.greatest = SMALL - 1});
    }
    span found = {0};
    bool fits = address_is_step(value) ? span_of_step(state, value, &found)
                : LLVMIsASelectInst(value) || LLVMIsAPHINode(value)
                    ? span_of_choice(state, value, &found)
                    : LLVMIsABinaryOperator(value) && span_of_operator(state, value, &found);
    if (!fits)
        return NULL;
    VECTOR_PUSH(state->ir->memory, &state->computed, value);
    return remember(state, value, found);
}

static bool find_spans(narrower *state)
{
    IR_EACH_PHI (phi, state->loop->header->llvm) {
        if (!is_wide(state->ir, phi))
            continue;
        VECTOR_PUSH(state->ir->memory, &state->carried, phi);
        remember(
            state, phi,
            (span){.greatest = SMALL - 1,
                   .origin = LLVMTypeOf(phi) == state->ir->i64 ? NULL : first_value(state, phi)});
    }
    VECTOR_EACH (phi, &state->carried) {
        const span *next = span_of(state, next_value(state, *phi));
        if (!next || next->origin != span_of(state, *phi)->origin)
            return false;
    }
    return state->carried.count;
}

// The copy

static LLVMValueRef narrow_of(const narrower *state, LLVMValueRef value)
{
    return ((const span *)map_get(&state->spans, value))->narrow;
}

static void set_narrow(narrower *state, LLVMValueRef value, LLVMValueRef narrow)
{
    ((span *)map_get(&state->spans, value))->narrow = narrow;
}

static void add_edge(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

static LLVMValueRef build_narrow(narrower *state, LLVMValueRef value)
{
    ir_unit *ir = state->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef twin = clone_value(&state->copy, value);
    LLVMPositionBuilderBefore(builder, twin);
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef phi = LLVMBuildPhi(builder, ir->i32, "");
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
            add_edge(phi, narrow_of(state, LLVMGetIncomingValue(value, i)),
                     clone_block(&state->copy, LLVMGetIncomingBlock(value, i)));
        return phi;
    }
    if (LLVMIsASelectInst(value)) {
        LLVMValueRef choice = LLVMBuildSelect(builder, LLVMGetOperand(twin, 0),
                                              narrow_of(state, LLVMGetOperand(value, 1)),
                                              narrow_of(state, LLVMGetOperand(value, 2)), "");
        if (LLVMIsAInstruction(choice))
            ir_set_metadata(ir, choice, CANONICAL_SEARCH_TAG,
                            ir_metadata(ir, value, CANONICAL_SEARCH_TAG));
        return choice;
    }
    LLVMValueRef first = narrow_of(state, LLVMGetOperand(value, 0));
    if (!address_is_step(value)) {
        LLVMValueRef second = LLVMGetOperand(value, 1);
        second =
            LLVMIsAConstantInt(second) ? LLVMConstTrunc(second, ir->i32) : narrow_of(state, second);
        return LLVMBuildBinOp(builder, ir_opcode(value), first, second, "");
    }
    address place = address_of_step(ir, value);
    LLVMValueRef sum = LLVMBuildAdd(builder, first, ir_integer(ir->i32, place.offset), "");
    VECTOR_EACH (term, &place.terms)
        sum = LLVMBuildAdd(builder, sum,
                           LLVMBuildMul(builder, narrow_of(state, term->index),
                                        ir_integer(ir->i32, term->scale), ""),
                           "");
    return sum;
}

static void replace_wide(narrower *state, LLVMValueRef value)
{
    ir_unit *ir = state->ir;
    const span *own = map_get(&state->spans, value);
    LLVMValueRef twin = clone_value(&state->copy, value);
    ir_position_after(ir->builder, twin);
    LLVMValueRef wide = LLVMBuildSExt(ir->builder, own->narrow, ir->i64, "");
    LLVMReplaceAllUsesWith(twin, own->origin ? ir_byte_offset(ir, own->origin, wide) : wide);
}

// What the first iteration starts with, in 64 bits, or the next one, in 32.
static LLVMValueRef start_of(const narrower *state, LLVMValueRef value, bool is_first)
{
    if (!is_inside(state, value))
        return is_first ? value : narrow_of(state, value);
    if (!is_first)
        return narrow_of(state, next_value(state, value));
    return LLVMTypeOf(value) == state->ir->i64 ? first_value(state, value)
                                               : ir_integer(state->ir->i64, 0);
}

static LLVMValueRef build_all_are_small(const narrower *state, bool is_first)
{
    LLVMBuilderRef builder = state->ir->builder;
    LLVMValueRef bits = ir_integer(is_first ? state->ir->i64 : state->ir->i32, 0);
    VECTOR_EACH (phi, &state->carried)
        bits = LLVMBuildOr(builder, bits, start_of(state, *phi, is_first), "");
    for (unsigned i = 0; is_first && i < state->invariants.count; i++)
        bits = LLVMBuildOr(builder, bits, state->invariants.items[i], "");
    VECTOR_EACH (each, &state->differences)
        bits =
            LLVMBuildOr(builder, bits,
                        LLVMBuildSub(builder, start_of(state, LLVMGetOperand(*each, 0), is_first),
                                     start_of(state, LLVMGetOperand(*each, 1), is_first), ""),
                        "");
    return LLVMBuildFreeze(
        builder, LLVMBuildICmp(builder, LLVMIntULT, bits, ir_integer(LLVMTypeOf(bits), SMALL), ""),
        "");
}

static void narrow_the_copy(narrower *state)
{
    ir_unit *ir = state->ir;
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(state->copy.preheader);
    LLVMPositionBuilderBefore(ir->builder, entry);
    VECTOR_EACH (value, &state->invariants)
        set_narrow(state, *value, LLVMBuildTrunc(ir->builder, *value, ir->i32, ""));
    VECTOR_EACH (phi, &state->carried) {
        LLVMPositionBuilderBefore(ir->builder, entry);
        LLVMValueRef first = LLVMBuildTrunc(ir->builder, start_of(state, *phi, true), ir->i32, "");
        LLVMPositionBuilderBefore(ir->builder, clone_value(&state->copy, *phi));
        set_narrow(state, *phi, LLVMBuildPhi(ir->builder, ir->i32, ""));
        add_edge(narrow_of(state, *phi), first, state->copy.preheader);
    }
    VECTOR_EACH (value, &state->computed)
        set_narrow(state, *value, build_narrow(state, *value));
    VECTOR_EACH (phi, &state->carried)
        add_edge(narrow_of(state, *phi), start_of(state, *phi, false),
                 clone_block(&state->copy, cfg_latch(state->loop)->llvm));
}

// Makes the copy end in `after`, also when a value ceases to be small. Returns whether the loop is
// to go on then.
static LLVMValueRef end_the_copy(narrower *state, LLVMBasicBlockRef after)
{
    ir_unit *ir = state->ir;
    const cfg_block *latch = cfg_latch(state->loop);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(clone_block(&state->copy, latch->llvm));
    LLVMPositionBuilderBefore(ir->builder, branch);
    LLVMValueRef repeats = LLVMGetCondition(branch);
    if (latch->successors.items[0] != state->loop->header)
        repeats = LLVMBuildNot(ir->builder, repeats, "");
    LLVMBuildCondBr(ir->builder,
                    LLVMBuildAnd(ir->builder, repeats, build_all_are_small(state, false), ""),
                    clone_block(&state->copy, state->loop->header->llvm), after);
    LLVMInstructionEraseFromParent(branch);
    return repeats;
}

// The copy or, if that cannot start, nothing; then the original, if there is more to do.
static void connect(narrower *state)
{
    ir_unit *ir = state->ir;
    const cfg_block *header = state->loop->header, *latch = cfg_latch(state->loop);
    LLVMBasicBlockRef before = header->dominator->llvm, after = ir_add_block(ir, "narrow.done");
    LLVMBasicBlockRef end = clone_block(&state->copy, latch->llvm);
    LLVMValueRef repeats = end_the_copy(state, after);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(before));
    LLVMValueRef can_start = build_all_are_small(state, true);
    LLVMBasicBlockRef wide = ir_open_gap(ir, LLVMGetBasicBlockTerminator(before));
    LLVMValueRef cannot_start = LLVMBuildNot(ir->builder, can_start, "");
    ir_mark_rare(ir, LLVMBuildCondBr(ir->builder, cannot_start, after, state->copy.preheader));

    LLVMPositionBuilderAtEnd(ir->builder, after);
    IR_EACH_PHI (phi, header->llvm) {
        LLVMValueRef start = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
        add_edge(start, ir_incoming(phi, wide), before);
        add_edge(start, clone_value(&state->copy, next_value(state, phi)), end);
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 0) == wide ? 0 : 1, start);
    }
    LLVMBasicBlockRef exit = state->loop->exits.items[0]->llvm;
    IR_EACH_PHI (phi, exit) {
        LLVMValueRef result = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
        add_edge(result, LLVMGetPoison(LLVMTypeOf(phi)), before);
        add_edge(result, clone_value(&state->copy, ir_incoming(phi, latch->llvm)), end);
        add_edge(phi, result, after);
    }
    LLVMValueRef goes_on = LLVMBuildPhi(ir->builder, ir->i1, "");
    add_edge(goes_on, cannot_start, before);
    add_edge(goes_on, repeats, end);
    ir_mark_rare(ir, LLVMBuildCondBr(ir->builder, goes_on, wide, exit));
}

static bool is_short_and_pure(const cfg *graph, const cfg_loop *loop)
{
    unsigned length = 0;
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_INSTRUCTION (each, block->llvm)
            if (bridge_has_effects(each) || ++length > MAX_INSTRUCTIONS)
                return false;
    return true;
}

bool narrow_loop(ir_unit *ir, const cfg *graph, const cfg_loop *loop)
{
    narrower state = {.ir = ir, .graph = graph, .loop = loop};
    if (!cfg_is_simple_loop(graph, loop) || !is_short_and_pure(graph, loop) || !find_spans(&state))
        return false;
    LLVMPositionBuilderAtEnd(ir->builder, loop->header->llvm);
    state.copy = clone_loop(ir, graph, loop);
    narrow_the_copy(&state);
    connect(&state);
    VECTOR_EACH (phi, &state.carried)
        replace_wide(&state, *phi);
    VECTOR_EACH (value, &state.computed)
        replace_wide(&state, *value);
    return true;
}
