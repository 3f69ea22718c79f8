// In `for (k = row * n; k < row * n + n; k++)` both sides of the test differ between items, but
// their difference does not. Tested by that, the loop is uniform and needs no masks.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"
#include "compiler/ir/evolution_bridge.h"
#include "compiler/shape/shape.h"

typedef struct canceller {
    ir_unit *ir;
    const shapes *uniformity;
    affine_analysis *forms;
    map counters; // a loop's header -> its iteration number
} canceller;

static bool is_uniform(const shapes *known, LLVMValueRef value)
{
    // What has no shape has been added since, from uniform values.
    shape found = shape_of(known, value);
    return shape_is_uniform(found) || found.kind == SHAPE_UNDEFINED;
}

static bool has_uniform_atoms(const canceller *state, affine form)
{
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++)
        for (unsigned i = 0; i < term->degree; i++)
            if (term->atoms[i]->value && !is_uniform(state->uniformity, term->atoms[i]->value))
                return false;
    return true;
}

// Leaves the builder at the end of the latch.
static LLVMValueRef add_counter(ir_unit *ir, const cfg_loop *loop, LLVMTypeRef type)
{
    LLVMBasicBlockRef from[] = {loop->header->dominator->llvm, cfg_latch(loop)->llvm};
    LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(loop->header->llvm));
    LLVMValueRef counter = LLVMBuildPhi(ir->builder, type, "");
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(from[1]));
    LLVMValueRef next = LLVMBuildAdd(ir->builder, counter, ir_integer(type, 1), "");
    LLVMSetNSW(next, type == ir->i64);
    LLVMAddIncoming(counter, (LLVMValueRef[]){ir_integer(type, 0), next}, from, 2);
    return counter;
}

static LLVMValueRef value_of_atom(void *data, LLVMValueRef atom)
{
    const canceller *state = data;
    return LLVMValueIsBasicBlock(atom) ? map_get(&state->counters, atom) : atom;
}

static LLVMValueRef build_before(canceller *state, LLVMValueRef place, affine form,
                                 LLVMTypeRef type)
{
    ir_unit *ir = state->ir;
    for (const cfg_loop *loop = cfg_block_of(state->uniformity->graph, place)->loop; loop;
         loop = loop->parent)
        if (!map_get(&state->counters, loop->header->llvm))
            map_put(ir->memory, &state->counters, loop->header->llvm,
                    add_counter(ir, loop, ir->i64));
    LLVMPositionBuilderBefore(ir->builder, place);
    return affine_build(ir, form, type, value_of_atom, state);
}

// Whether the two sides are in the order that the sign of their 64-bit difference gives.
static bool is_ordered_by_difference(const ir_unit *ir, LLVMValueRef test, affine a, affine b)
{
    LLVMValueRef left = LLVMGetOperand(test, 0), right = LLVMGetOperand(test, 1);
    bool is_signed = LLVMGetICmpPredicate(test) >= LLVMIntSGT;
    if (a.object)
        return !is_signed;
    bool is_narrow = LLVMTypeOf(left) == ir->i32;
    bool difference_fits =
        is_narrow ? a.exact && b.exact : bridge_sign_bits(left) > 1 && bridge_sign_bits(right) > 1;
    uint64_t sign = UINT64_C(1) << (is_narrow ? 31 : 63);
    return difference_fits &&
           (is_signed || LLVMGetICmpSameSign(test) ||
            !((bridge_possible_bits(left) | bridge_possible_bits(right)) & sign));
}

static LLVMValueRef uniform_test(canceller *state, LLVMValueRef test)
{
    ir_unit *ir = state->ir;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(test, 0));
    if (type != ir->i32 && type != ir->i64 && !ir_is_kind(type, LLVMPointerTypeKind))
        return NULL;
    affine a = affine_of(state->forms, LLVMGetOperand(test, 0));
    affine b = affine_of(state->forms, LLVMGetOperand(test, 1));
    affine difference = affine_add(state->forms, a, b, -1);
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    bool orders = holds != LLVMIntEQ && holds != LLVMIntNE;
    if (a.object != b.object || !has_uniform_atoms(state, difference) ||
        (orders && !is_ordered_by_difference(ir, test, a, b)))
        return NULL;
    if (orders && holds < LLVMIntSGT)
        holds += LLVMIntSGT - LLVMIntUGT;
    type = orders || a.object ? ir->i64 : type;
    LLVMValueRef value = build_before(state, test, difference, type);
    return LLVMBuildICmp(ir->builder, holds, value, ir_integer(type, 0), "");
}

static LLVMValueRef uniform_twin(canceller *state, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_uniform(state->uniformity, value))
        return NULL;
    if (LLVMIsAICmpInst(value))
        return uniform_test(state, value);
    if (!LLVMIsABinaryOperator(value) || (type != state->ir->i32 && type != state->ir->i64))
        return NULL;
    affine form = affine_of(state->forms, value);
    return has_uniform_atoms(state, form) ? build_before(state, value, form, type) : NULL;
}

static bool cancel_terms(ir_unit *ir, const shapes *known)
{
    canceller state = {ir, known, .forms = affine_analyse(ir, known->graph, false)};
    const cfg *graph = known->graph;
    ir_values pairs = {0};
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        IR_EACH_INSTRUCTION (value, block->llvm) {
            LLVMValueRef twin = uniform_twin(&state, value);
            if (twin) {
                VECTOR_PUSH(ir->memory, &pairs, value);
                VECTOR_PUSH(ir->memory, &pairs, twin);
            }
        }
    }
    for (unsigned i = 0; i < pairs.count; i += 2)
        LLVMReplaceAllUsesWith(pairs.items[i], pairs.items[i + 1]);
    return pairs.count;
}

static bool diverges_at_latch(const shapes *known, const cfg_block *header)
{
    return cfg_is_header(header) && known->flow[cfg_latch(header->loop)->index].branch_diverges;
}

// Unsigned counters may wrap, so that only the test before the loop settles its length. LLVM's
// scalar evolution takes that into account.
static bool count_trips(ir_unit *ir, const shapes *known)
{
    const cfg *graph = known->graph;
    LLVMValueRef *repeats = ARENA_NEW(ir->memory, LLVMValueRef, graph->count);
    evolution *lengths = NULL;
    for (unsigned i = 0; i < graph->count; i++) {
        if (!diverges_at_latch(known, &graph->blocks[i]) ||
            !cfg_is_simple_loop(graph, graph->blocks[i].loop))
            continue;
        lengths = lengths ? lengths : evolution_open(graph->function);
        repeats[i] = evolution_build_repeats(lengths, graph->blocks[i].llvm, NULL);
    }
    if (!lengths)
        return false;
    evolution_close(lengths);

    known = shapes_across_group(ir, graph);
    bool changed = false;
    for (unsigned i = 0; i < graph->count; i++) {
        if (!repeats[i] || !shape_is_uniform(shape_of(known, repeats[i])))
            continue;
        const cfg_block *header = &graph->blocks[i], *latch = cfg_latch(header->loop);
        LLVMValueRef counter = add_counter(ir, header->loop, LLVMTypeOf(repeats[i]));
        LLVMIntPredicate holds = latch->successors.items[0] == header ? LLVMIntNE : LLVMIntEQ;
        LLVMSetCondition(LLVMGetBasicBlockTerminator(latch->llvm),
                         LLVMBuildICmp(ir->builder, holds, counter, repeats[i], ""));
        changed = true;
    }
    if (!changed)
        ir_run_passes(ir, graph->function, "adce");
    return changed;
}

bool canonical_uniform_loops(ir_unit *ir, LLVMValueRef function)
{
    const shapes *known = shapes_across_group(ir, cfg_build(ir, function));
    bool changed = cancel_terms(ir, known);
    changed |= count_trips(ir, changed ? shapes_across_group(ir, known->graph) : known);
    // A length may have become a constant.
    if (changed)
        ir_run_passes(ir, function,
                      "instcombine<no-verify-fixpoint>,simplifycfg,"
                      "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa<modify-cfg>,early-cse,"
                      "instcombine<no-verify-fixpoint>,adce,simplifycfg");
    return changed;
}

bool canonical_differences(item *work)
{
    return canonical_uniform_loops(work->ir, work->function);
}
