#include "compiler/lower/retry_loops.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"

// On an atomicrmw made from a loop that left the memory alone when it had nothing to change.
#define MAY_SKIP_TAG "weft.may_skip"
// On a load that only made a guess for such a loop, which LLVM keeps if it is volatile or atomic.
#define SPARE_LOAD_TAG "weft.spare"

enum {
    MAX_PATH_BLOCKS = 16,
    MAX_PHIS = 8,
};

typedef struct retry_loop {
    ir_unit *ir;
    const cfg *graph;
    const cfg_loop *loop;
    const cfg_block *before, *latch;
    LLVMValueRef swap, pointer;
    LLVMValueRef current; // what the swap expects, less any bitcasts
} retry_loop;

// A way through the loop, on which the outcome of the swap is assumed.
typedef struct path {
    const retry_loop *in;
    bool succeeded;
    map values;          // of the phis so far
    bool passes_current; // where that is defined
    LLVMValueRef guard;  // the first test that could end the loop, but is taken not to
    bool guard_holds;
    enum {
        PATH_UNDECIDED,
        PATH_LEAVES,
        PATH_SWAPS
    } end;
} path;

static LLVMValueRef uncast(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static LLVMValueRef uncast_pointer(LLVMValueRef pointer)
{
    while (LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool is_inside(const retry_loop *self, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && cfg_contains(self->loop, cfg_block_of(self->graph, value));
}

static bool is_result(const retry_loop *self, LLVMValueRef value, unsigned field)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == self->swap &&
           *LLVMGetIndices(value) == field;
}

static bool is_reload(const retry_loop *self, LLVMValueRef value)
{
    return LLVMIsALoadInst(value) &&
           uncast_pointer(LLVMGetOperand(value, 0)) == uncast_pointer(self->pointer);
}

// Following paths

static LLVMValueRef evaluate(const path *way, LLVMValueRef value);

static LLVMValueRef evaluate_comparison(const path *way, LLVMValueRef test)
{
    const retry_loop *in = way->in;
    bool is_real = LLVMIsAFCmpInst(test);
    bool wants_equal = is_real ? (LLVMGetFCmpPredicate(test) & LLVMRealORD) == LLVMRealOEQ
                               : LLVMGetICmpPredicate(test) == LLVMIntEQ;
    bool wants_unequal = is_real ? (LLVMGetFCmpPredicate(test) & LLVMRealORD) == LLVMRealONE
                                 : LLVMGetICmpPredicate(test) == LLVMIntNE;
    if ((!wants_equal && !wants_unequal) || LLVMTypeOf(test) != in->ir->i1)
        return test;
    LLVMValueRef a = evaluate(way, LLVMGetOperand(test, 0)),
                 b = evaluate(way, LLVMGetOperand(test, 1));
    if (!is_real && LLVMIsAConstantInt(a) && LLVMIsAConstantInt(b))
        return ir_integer(in->ir->i1, (a == b) == wants_equal);
    bool tells_outcome =
        (is_result(in, a, 0) && b == in->current) || (is_result(in, b, 0) && a == in->current);
    // Reals whose bits differ may still be equal.
    return tells_outcome && (way->succeeded || !is_real)
               ? ir_integer(in->ir->i1, way->succeeded == wants_equal)
               : test;
}

static LLVMValueRef evaluate_logic(const path *way, LLVMValueRef value)
{
    LLVMValueRef a = evaluate(way, LLVMGetOperand(value, 0)),
                 b = evaluate(way, LLVMGetOperand(value, 1));
    LLVMOpcode opcode = ir_opcode(value);
    LLVMValueRef decisive =
        opcode == LLVMXor ? NULL : ir_integer(LLVMTypeOf(value), opcode == LLVMOr);
    if (a == decisive || b == decisive)
        return decisive;
    if (!LLVMIsAConstantInt(a) || !LLVMIsAConstantInt(b))
        return value;
    return opcode == LLVMXor ? LLVMConstXor(a, b) : a;
}

// A constant, or else the simplest value that is known to have the same bits.
static LLVMValueRef evaluate(const path *way, LLVMValueRef value)
{
    const retry_loop *in = way->in;
    value = uncast(value);
    if (!is_inside(in, value))
        return value;
    if (is_result(in, value, 1))
        return ir_integer(in->ir->i1, way->succeeded);
    LLVMValueRef first;
    switch (ir_opcode(value)) {
    case LLVMPHI:
        return map_get(&way->values, value) ? map_get(&way->values, value) : value;
    case LLVMICmp:
    case LLVMFCmp:
        return evaluate_comparison(way, value);
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return LLVMTypeOf(value) == in->ir->i1 ? evaluate_logic(way, value) : value;
    case LLVMZExt:
        first = LLVMIsAConstantInt(evaluate(way, LLVMGetOperand(value, 0)));
        return first && LLVMTypeOf(first) == in->ir->i1
                   ? ir_integer(LLVMTypeOf(value), !LLVMIsNull(first))
                   : value;
    case LLVMSelect:
        first = LLVMIsAConstantInt(evaluate(way, LLVMGetOperand(value, 0)));
        if (first)
            return evaluate(way, LLVMGetOperand(value, LLVMIsNull(first) ? 2 : 1));
        first = evaluate(way, LLVMGetOperand(value, 1));
        return first == evaluate(way, LLVMGetOperand(value, 2)) ? first : value;
    default:
        return value;
    }
}

static bool enter(path *way, const cfg_block *from, const cfg_block *to)
{
    LLVMValueRef incoming[MAX_PHIS] = {0};
    unsigned count = 0;
    IR_EACH_PHI (phi, to->llvm) {
        if (count == MAX_PHIS)
            return false;
        incoming[count++] = evaluate(way, ir_incoming(phi, from->llvm));
    }
    count = 0;
    IR_EACH_PHI (phi, to->llvm)
        map_put(way->in->ir->memory, &way->values, phi, incoming[count++]);
    way->passes_current |= LLVMGetInstructionParent(way->in->current) == to->llvm;
    return true;
}

static const cfg_block *next_block(path *way, const cfg_block *block)
{
    const cfg_blocks *sides = &block->successors;
    LLVMValueRef condition = ir_condition(block->llvm);
    if (!condition)
        return sides->count == 1 ? sides->items[0] : NULL;
    LLVMValueRef known = LLVMIsAConstantInt(evaluate(way, condition));
    if (known)
        return sides->items[LLVMIsNull(known) ? 1 : 0];
    bool stays_if_true = cfg_contains(way->in->loop, sides->items[0]);
    if (way->guard || stays_if_true == cfg_contains(way->in->loop, sides->items[1]))
        return NULL;
    way->guard = condition;
    way->guard_holds = stays_if_true;
    return sides->items[stays_if_true ? 0 : 1];
}

static path follow(const retry_loop *self, const cfg_block *block, bool succeeded)
{
    path way = {self, succeeded, .end = PATH_UNDECIDED};
    for (unsigned steps = 0; steps < MAX_PATH_BLOCKS && way.end == PATH_UNDECIDED; steps++) {
        const cfg_block *next = next_block(&way, block);
        if (!next || !enter(&way, block, next))
            break;
        if (!cfg_contains(self->loop, next))
            way.end = PATH_LEAVES;
        else if (next->llvm == LLVMGetInstructionParent(self->swap))
            way.end = PATH_SWAPS;
        block = next;
    }
    return way;
}

// Recognising

static bool find_swap(retry_loop *self)
{
    for (unsigned i = self->loop->header->index; i < self->graph->count; i++) {
        const cfg_block *block = &self->graph->blocks[i];
        if (!cfg_contains(self->loop, block))
            continue;
        if (block->loop != self->loop)
            return false;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            if (LLVMIsAAtomicCmpXchgInst(instruction) && !self->swap)
                self->swap = instruction;
            else if (bridge_has_effects(instruction) && !LLVMIsALoadInst(instruction))
                return false;
        }
    }
    return self->swap != NULL;
}

// Whether each attempt after a failure expects what the memory held a moment ago.
static bool expects_what_it_saw(const retry_loop *self, const path *failure)
{
    if (is_reload(self, self->current))
        return true;
    if (LLVMGetInstructionParent(self->current) != self->loop->header->llvm ||
        !LLVMIsAPHINode(self->current) || !failure->passes_current)
        return false;
    LLVMValueRef next = evaluate(failure, self->current);
    return is_result(self, next, 0) || (is_reload(self, next) && is_inside(self, next));
}

static bool recognise(retry_loop *self, path *success, path *failure)
{
    if (!find_swap(self))
        return false;
    VECTOR_EACH (from, &self->loop->header->predecessors)
        *(cfg_contains(self->loop, *from) ? &self->latch : &self->before) = *from;
    const cfg_block *block = cfg_block_of(self->graph, self->swap);
    self->pointer = LLVMGetOperand(self->swap, 0);
    self->current = uncast(LLVMGetOperand(self->swap, 1));
    if (is_inside(self, self->pointer) || !is_inside(self, self->current) ||
        !cfg_dominates(block, self->latch))
        return false;
    *success = follow(self, block, true);
    *failure = follow(self, block, false);
    return success->end == PATH_LEAVES && expects_what_it_saw(self, failure);
}

bool retry_loop_is_lock_free(ir_unit *ir, const cfg *graph, const cfg_loop *loop)
{
    path success, failure;
    return recognise(&(retry_loop){ir, graph, loop, .swap = NULL}, &success, &failure);
}

// Simplifying

static const struct operation {
    LLVMAtomicRMWBinOp atomic;
    LLVMOpcode opcode;
    const char *intrinsic;
    // For an extreme: the LLVMIntPredicates of an old value and an operand that replaces it.
    unsigned strictly, or_equal;
} operations[] = {
    {LLVMAtomicRMWBinOpAdd, .opcode = LLVMAdd},
    {LLVMAtomicRMWBinOpSub, .opcode = LLVMSub},
    {LLVMAtomicRMWBinOpAnd, .opcode = LLVMAnd},
    {LLVMAtomicRMWBinOpOr, .opcode = LLVMOr},
    {LLVMAtomicRMWBinOpXor, .opcode = LLVMXor},
    {LLVMAtomicRMWBinOpFAdd, .opcode = LLVMFAdd},
    {LLVMAtomicRMWBinOpFSub, .opcode = LLVMFSub},
    {LLVMAtomicRMWBinOpMax, LLVMCall, "llvm.smax.", LLVMIntSLT, LLVMIntSLE},
    {LLVMAtomicRMWBinOpMin, LLVMCall, "llvm.smin.", LLVMIntSGT, LLVMIntSGE},
    {LLVMAtomicRMWBinOpUMax, LLVMCall, "llvm.umax.", LLVMIntULT, LLVMIntULE},
    {LLVMAtomicRMWBinOpUMin, LLVMCall, "llvm.umin.", LLVMIntUGT, LLVMIntUGE},
};

// The input of a two-input instruction that is not the current value; NULL if that is neither, or
// the other changes in the loop.
static LLVMValueRef other_input(const retry_loop *self, LLVMValueRef user, bool commutes)
{
    for (unsigned side = 0; side < 1U + commutes; side++)
        if (uncast(LLVMGetOperand(user, side)) == self->current &&
            !is_inside(self, LLVMGetOperand(user, 1 - side)))
            return LLVMGetOperand(user, 1 - side);
    return NULL;
}

static const struct operation *operation_of(const retry_loop *self, LLVMValueRef *operand)
{
    LLVMValueRef wanted = uncast(LLVMGetOperand(self->swap, 2));
    for (const struct operation *each = operations; each < operations + COUNT_OF(operations);
         each++) {
        if (ir_opcode(wanted) != each->opcode || !ir_is_scalar(LLVMTypeOf(wanted)) ||
            (each->intrinsic && !ir_calls(wanted, each->intrinsic)))
            continue;
        *operand = other_input(self, wanted, each->opcode != LLVMSub && each->opcode != LLVMFSub);
        return *operand ? each : NULL;
    }
    return NULL;
}

// The extreme that a loop takes which swaps only while its guard says that the operand is better.
static const struct operation *guarded_operation(const retry_loop *self, const path *entry,
                                                 LLVMValueRef *operand)
{
    LLVMValueRef guard = LLVMIsAICmpInst(entry->guard), inner = NULL;
    *operand = guard ? other_input(self, guard, true) : NULL;
    if (!*operand)
        return NULL;
    const struct operation *stored = operation_of(self, &inner);
    if (stored ? inner != *operand : LLVMGetOperand(self->swap, 2) != *operand)
        return NULL;
    // Exchanging the sides and negating the test each turn a maximum into a minimum.
    bool is_mirrored = (LLVMGetOperand(guard, 0) == *operand) == entry->guard_holds;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(guard);
    for (const struct operation *each = operations; each < operations + COUNT_OF(operations);
         each++) {
        if (!each->intrinsic || (each->strictly != predicate && each->or_equal != predicate))
            continue;
        bool is_maximum =
            each->atomic == LLVMAtomicRMWBinOpMax || each->atomic == LLVMAtomicRMWBinOpUMax;
        const struct operation *taken = !is_mirrored ? each : is_maximum ? each + 1 : each - 1;
        return !stored || stored == taken ? taken : NULL;
    }
    return NULL;
}

static bool is_fresh(const retry_loop *self, LLVMValueRef first)
{
    if (!is_reload(self, first) || is_inside(self, first))
        return is_reload(self, first);
    if (LLVMGetInstructionParent(first) != self->before->llvm)
        return false;
    for (LLVMValueRef later = LLVMGetNextInstruction(first); later;
         later = LLVMGetNextInstruction(later))
        if (bridge_has_effects(later))
            return false;
    return true;
}

// Whether the loop's results are the same however many attempts fail.
static bool forgets_failures(const retry_loop *self, const path *entry, const path *success,
                             const path *failure)
{
    if (entry->end != PATH_SWAPS || failure->end != PATH_SWAPS || success->guard ||
        failure->guard != entry->guard)
        return false;
    if (success->passes_current) {
        LLVMValueRef last = map_get(&success->values, self->current);
        if (!last || (last != self->current && !is_result(self, last, 0)))
            return false;
    }
    IR_EACH_PHI (phi, self->loop->header->llvm)
        if (phi != self->current && evaluate(entry, phi) != evaluate(failure, phi) &&
            !LLVMIsUndef(evaluate(entry, phi)))
            return false;
    return true;
}

// The loop stays, and its first attempt succeeds. LLVM then removes it.
static bool simplify(retry_loop *self)
{
    ir_unit *ir = self->ir;
    path success, failure;
    if (!recognise(self, &success, &failure))
        return false;
    path entry = follow(self, self->before, false);
    if (!forgets_failures(self, &entry, &success, &failure))
        return false;
    LLVMValueRef first = evaluate(&entry, self->current), operand;
    const struct operation *operation =
        entry.guard ? guarded_operation(self, &entry, &operand) : operation_of(self, &operand);
    if (!operation || (entry.guard && !is_fresh(self, first)))
        return false;

    LLVMValueRef loads[] = {first, evaluate(&failure, self->current)};
    for (unsigned i = 0; i < COUNT_OF(loads); i++)
        if (is_reload(self, loads[i]) && loads[i] != self->current)
            ir_tag(ir, loads[i], SPARE_LOAD_TAG);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(self->before->llvm));
    LLVMValueRef old = LLVMBuildAtomicRMW(ir->builder, operation->atomic, self->pointer, operand,
                                          LLVMGetCmpXchgSuccessOrdering(self->swap), false);
    if (entry.guard)
        ir_tag(ir, old, MAY_SKIP_TAG);
    LLVMValueRef outcome = LLVMBuildInsertValue(
        ir->builder, LLVMGetPoison(LLVMTypeOf(self->swap)),
        LLVMBuildBitCast(ir->builder, old, ir_accessed_type(self->swap), ""), 0, "");
    outcome = LLVMBuildInsertValue(ir->builder, outcome, ir_integer(ir->i1, 1), 1, "");
    ir_replace(self->current, LLVMBuildBitCast(ir->builder, old, LLVMTypeOf(self->current), ""));
    ir_replace(self->swap, outcome);
    return true;
}

static bool has_swap(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (LLVMIsAAtomicCmpXchgInst(instruction))
            return true;
    return false;
}

void retry_loops_simplify(ir_unit *ir, LLVMValueRef function)
{
    if (!has_swap(function) || !cfg_has_cycles(ir->memory, function))
        return;
    ir_run_passes(ir, function,
                  "instcombine<no-verify-fixpoint>,simplifycfg,instcombine<no-verify-fixpoint>,"
                  "loop-mssa(licm),early-cse");
    const cfg *graph = cfg_build(ir, function);
    bool has_changed = false;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (cfg_is_header(block))
            has_changed |= simplify(&(retry_loop){ir, graph, block->loop, .swap = NULL});
    if (!has_changed)
        return;
    ir_run_passes(ir, function,
                  "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,loop-deletion),"
                  "instcombine<no-verify-fixpoint>,adce,simplifycfg");
    IR_EACH_IN_FUNCTION (load, function)
        if (LLVMIsALoadInst(load) && !ir_is_used(load) && ir_metadata(ir, load, SPARE_LOAD_TAG))
            LLVMInstructionEraseFromParent(load);
}

static void look_first(ir_unit *ir, LLVMValueRef update, LLVMIntPredicate changes)
{
    LLVMBasicBlockRef after = ir_open_gap(ir, update);
    LLVMValueRef inputs[] = {LLVMGetOperand(update, 0), LLVMGetOperand(update, 1)};
    LLVMValueRef result = ir_variable(ir, LLVMTypeOf(update));
    LLVMValueRef old = LLVMBuildLoad2(ir->builder, LLVMTypeOf(update), inputs[0], "");
    LLVMSetOrdering(old, LLVMGetOrdering(update) == LLVMAtomicOrderingMonotonic
                             ? LLVMAtomicOrderingMonotonic
                             : LLVMAtomicOrderingSequentiallyConsistent);
    ir_write(ir, result, old);
    ir_choice choice = ir_if(ir, LLVMBuildICmp(ir->builder, changes, old, inputs[1], ""));
    ir_write(ir, result, ir_copy(ir, update, inputs));
    ir_end_if(ir, choice);
    ir_replace(update, ir_read(ir, result));
    LLVMBuildBr(ir->builder, after);
}

// An update that changes nothing can still release, by way of a fence before it.
void retry_loops_skip_idle_updates(ir_unit *ir)
{
    ir_values updates = {0};
    bool has_fences = false;
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            has_fences |= LLVMIsAFenceInst(instruction) && !LLVMIsAtomicSingleThread(instruction);
            if (LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAtomicSingleThread(instruction))
                VECTOR_PUSH(ir->memory, &updates, instruction);
        }
    }
    VECTOR_EACH (update, &updates) {
        bool orders = has_fences || LLVMGetOrdering(*update) != LLVMAtomicOrderingMonotonic;
        const struct operation *each = operations;
        while (each < operations + COUNT_OF(operations) &&
               each->atomic != LLVMGetAtomicRMWBinOp(*update))
            each++;
        if (each < operations + COUNT_OF(operations) && each->intrinsic &&
            (!orders || ir_metadata(ir, *update, MAY_SKIP_TAG)))
            look_first(ir, *update, each->strictly);
    }
}
