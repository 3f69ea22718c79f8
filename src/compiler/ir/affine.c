#include "compiler/ir/affine.h"

#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"

#include <assert.h>

// A value whose form would pass these becomes an atom, which keeps the time linear.
enum {
    MAX_TERMS = 12,
    MAX_DEPTH = 48,
};

struct affine_analysis {
    const ir_unit *ir;
    const cfg *graph;
    bool low_words;
    map forms; // value -> affine
    map atoms; // value, or loop -> affine_atom
    unsigned atom_count, depth;
};

// Algebra

static int64_t product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t wrapped_sum(const affine_analysis *analysis, int64_t a, int64_t b)
{
    uint64_t sum = (uint64_t)a + (uint64_t)b;
    return analysis->low_words ? (int32_t)sum : (int64_t)sum;
}

static int compare_atoms(const affine_term *a, const affine_term *b)
{
    for (unsigned i = 0; i < a->degree && i < b->degree; i++)
        if (a->atoms[i] != b->atoms[i])
            return a->atoms[i]->number < b->atoms[i]->number ? -1 : 1;
    return (int)a->degree - (int)b->degree;
}

affine affine_add(const affine_analysis *analysis, affine a, affine b, int64_t factor)
{
    affine_term *terms = ARENA_NEW(analysis->ir->memory, affine_term, a.count + b.count);
    affine sum = {.constant = wrapped_sum(analysis, a.constant, product(b.constant, factor)),
                  .terms = terms};
    for (unsigned i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count ? 1 : j == b.count ? -1 : compare_atoms(&a.terms[i], &b.terms[j]);
        affine_term term = order <= 0 ? a.terms[i] : b.terms[j];
        int64_t from_a = order <= 0 ? a.terms[i++].factor : 0;
        int64_t from_b = order >= 0 ? b.terms[j++].factor : 0;
        term.factor = wrapped_sum(analysis, from_a, product(from_b, factor));
        if (term.factor)
            terms[sum.count++] = term;
    }
    return sum;
}

static affine of_term(const affine_analysis *analysis, affine_term term)
{
    if (!term.degree)
        return (affine){.constant = term.factor};
    affine_term *kept = ARENA_NEW(analysis->ir->memory, affine_term, 1);
    *kept = term;
    return (affine){.count = 1, .terms = kept};
}

// The terms of a form, followed by its constant.
static affine_term term_at(affine form, unsigned index)
{
    return index < form.count ? form.terms[index] : (affine_term){.factor = form.constant};
}

bool affine_multiply(const affine_analysis *analysis, affine a, affine b, affine *result)
{
    *result = (affine){0};
    for (unsigned i = 0; i <= a.count; i++) {
        for (unsigned j = 0; j <= b.count; j++) {
            affine_term x = term_at(a, i), y = term_at(b, j), both = {.factor = x.factor};
            if (x.degree + y.degree > AFFINE_MAX_DEGREE || result->count > MAX_TERMS)
                return false;
            for (unsigned p = 0, q = 0; p < x.degree || q < y.degree;) {
                bool from_x =
                    q == y.degree || (p < x.degree && x.atoms[p]->number < y.atoms[q]->number);
                both.atoms[both.degree++] = from_x ? x.atoms[p++] : y.atoms[q++];
            }
            if (x.factor && y.factor)
                *result = affine_add(analysis, *result, of_term(analysis, both), y.factor);
        }
    }
    return true;
}

bool affine_divide(const affine_analysis *analysis, affine form, int64_t divisor, affine *result)
{
    affine_term *terms = ARENA_NEW(analysis->ir->memory, affine_term, form.count);
    *result = (affine){.constant = form.constant / divisor, .count = form.count, .terms = terms};
    for (unsigned i = 0; i < form.count; i++) {
        terms[i] = form.terms[i];
        terms[i].factor /= divisor;
        if (form.terms[i].factor % divisor)
            return false;
    }
    return form.constant % divisor == 0;
}

bool affine_distance(affine a, affine b, int64_t *distance)
{
    if (a.object != b.object || a.count != b.count)
        return false;
    for (unsigned i = 0; i < a.count; i++)
        if (a.terms[i].factor != b.terms[i].factor || compare_atoms(&a.terms[i], &b.terms[i]))
            return false;
    *distance = (int64_t)((uint64_t)a.constant - (uint64_t)b.constant);
    return true;
}

static bool differentiate(const affine_analysis *analysis, affine form, const affine_atom *by,
                          affine *slope)
{
    *slope = (affine){0};
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        affine_term rest = {.factor = term->factor};
        for (unsigned i = 0; i < term->degree; i++)
            if (term->atoms[i] != by)
                rest.atoms[rest.degree++] = term->atoms[i];
        if (term->degree - rest.degree > 1)
            return false;
        if (rest.degree < term->degree)
            *slope = affine_add(analysis, *slope, of_term(analysis, rest), 1);
    }
    return true;
}

bool affine_stride(const affine_analysis *analysis, affine form, LLVMValueRef parameter,
                   affine *stride)
{
    return differentiate(analysis, form, map_get(&analysis->atoms, parameter), stride);
}

static bool changes_in(const affine_atom *atom, const cfg_loop *loop)
{
    return atom && atom->loop && cfg_contains(loop, atom->loop->header);
}

// Whether any atom but `counter` changes in the loop.
static bool changes_otherwise(affine form, const cfg_loop *loop, const affine_atom *counter)
{
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++)
        for (unsigned i = 0; i < term->degree; i++)
            if (term->atoms[i] != counter && changes_in(term->atoms[i], loop))
                return true;
    return changes_in(form.object, loop);
}

bool affine_step(const affine_analysis *analysis, affine form, const cfg_loop *loop, affine *step)
{
    const affine_atom *counter = map_get(&analysis->atoms, loop);
    return !changes_otherwise(form, loop, counter) && differentiate(analysis, form, counter, step);
}

LLVMValueRef affine_build(ir_unit *ir, affine form, LLVMTypeRef type,
                          LLVMValueRef (*value_of)(void *data, LLVMValueRef atom), void *data)
{
    LLVMValueRef sum = ir_integer(type, form.constant);
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        LLVMValueRef value = term->factor == 1 ? NULL : ir_integer(type, term->factor);
        for (unsigned i = 0; i < term->degree; i++) {
            LLVMValueRef atom = term->atoms[i]->value;
            assert(atom || value_of);
            if (!atom)
                atom = LLVMBasicBlockAsValue(term->atoms[i]->loop->header->llvm);
            atom = LLVMBuildIntCast2(ir->builder, value_of ? value_of(data, atom) : atom, type,
                                     true, "");
            value = value ? LLVMBuildMul(ir->builder, atom, value, "") : atom;
        }
        sum = LLVMIsNull(sum) ? value : LLVMBuildAdd(ir->builder, value, sum, "");
    }
    return sum;
}

// From instructions to forms

static const affine_atom *intern(affine_analysis *analysis, const void *key, LLVMValueRef value,
                                 const cfg_loop *loop)
{
    affine_atom *atom = map_get(&analysis->atoms, key);
    if (!atom) {
        atom = ARENA_NEW(analysis->ir->memory, affine_atom, 1);
        *atom = (affine_atom){value, loop, analysis->atom_count++};
        map_put(analysis->ir->memory, &analysis->atoms, key, atom);
    }
    return atom;
}

static affine of_atom(const affine_analysis *analysis, const affine_atom *atom)
{
    affine form = of_term(analysis, (affine_term){1, 1, {atom}});
    form.exact = true;
    return form;
}

static bool is_pointer(LLVMValueRef value)
{
    return ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
}

static affine opaque(affine_analysis *analysis, LLVMValueRef value)
{
    const cfg_block *block =
        LLVMIsAInstruction(value) ? cfg_block_of(analysis->graph, value) : NULL;
    const affine_atom *atom = intern(analysis, value, value, block ? block->loop : NULL);
    return is_pointer(value) ? (affine){.object = atom, .exact = true} : of_atom(analysis, atom);
}

// Whether forms cannot tell a value of this type from its extension.
static bool is_wide(const affine_analysis *analysis, LLVMTypeRef type)
{
    return ir_bits(analysis->ir, type) >= (analysis->low_words ? 32 : 64);
}

static affine sign_extended(affine_analysis *analysis, LLVMValueRef value)
{
    affine form = affine_of(analysis, value);
    return form.exact || is_wide(analysis, LLVMTypeOf(value)) ? form : opaque(analysis, value);
}

// What one getelementptr adds to its pointer.
static affine offset_of_step(affine_analysis *analysis, const address *step)
{
    affine sum = {.constant = step->offset};
    VECTOR_EACH (term, &step->terms)
        sum = affine_add(analysis, sum, sign_extended(analysis, term->index), term->scale);
    return sum;
}

static bool keeps_sign(LLVMValueRef arithmetic)
{
    return ir_opcode(arithmetic) == LLVMOr || LLVMGetNSW(arithmetic);
}

static bool is_sum(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAdd || ir_opcode(value) == LLVMSub ||
           (ir_opcode(value) == LLVMOr && LLVMGetIsDisjoint(value));
}

static bool of_arithmetic(affine_analysis *analysis, LLVMValueRef value, affine *form)
{
    LLVMOpcode opcode = ir_opcode(value);
    int64_t number = 0;
    bool is_constant = ir_is_integer(LLVMGetOperand(value, 1), &number);
    bool shifts = opcode == LLVMShl && is_constant && number >= 0 && number < 63;
    bool inverts = opcode == LLVMXor && is_constant && number == -1;
    if (!is_sum(value) && opcode != LLVMMul && !shifts && !inverts)
        return false;
    affine a = affine_of(analysis, LLVMGetOperand(value, 0));
    affine b = affine_of(analysis, LLVMGetOperand(value, 1));
    if (inverts)
        *form = affine_add(analysis, b, a, -1);
    else if (shifts)
        *form = affine_add(analysis, (affine){0}, a, INT64_C(1) << number);
    else if (opcode != LLVMMul)
        *form = affine_add(analysis, a, b, opcode == LLVMSub ? -1 : 1);
    else if (!affine_multiply(analysis, a, b, form))
        return false;
    form->exact = a.exact && b.exact && (inverts || keeps_sign(value));
    return true;
}

static bool is_known_positive(LLVMValueRef extension)
{
    LLVMValueRef input = LLVMGetOperand(extension, 0);
    return LLVMGetNNeg(extension) ||
           (LLVMGetIntTypeWidth(LLVMTypeOf(input)) == 32 && bridge_fits_31_bits(input));
}

static bool of_cast(affine_analysis *analysis, LLVMValueRef cast, affine *form)
{
    LLVMOpcode opcode = ir_opcode(cast);
    LLVMValueRef input = LLVMGetOperand(cast, 0);
    if (opcode == LLVMSExt || (opcode == LLVMZExt && is_known_positive(cast))) {
        *form = sign_extended(analysis, input);
    } else if (opcode == LLVMTrunc ||
               (opcode == LLVMZExt && is_wide(analysis, LLVMTypeOf(input)))) {
        *form = affine_of(analysis, input);
        form->exact &= opcode == LLVMTrunc && LLVMGetNSW(cast);
    } else {
        return false;
    }
    return true;
}

static bool is_outside(const affine_analysis *analysis, const cfg_loop *loop, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || !cfg_contains(loop, cfg_block_of(analysis->graph, value));
}

// Follows the value that a header's phi gets from its latch back to that phi, and adds up the
// steps on the way. Clears `step->exact` if one of them may wrap.
static bool find_step(affine_analysis *analysis, LLVMValueRef phi, LLVMValueRef value, affine *step)
{
    const cfg_loop *loop = cfg_block_of(analysis->graph, phi)->loop;
    bool exact = true;
    *step = (affine){0};
    for (unsigned length = 0; value != phi; length++) {
        if (length == MAX_DEPTH || is_outside(analysis, loop, value))
            return false;
        if (address_is_step(value)) {
            address place = address_of_step(analysis->ir, value);
            VECTOR_EACH (term, &place.terms)
                if (!is_outside(analysis, loop, term->index))
                    return false;
            *step = affine_add(analysis, *step, offset_of_step(analysis, &place), 1);
            value = place.base;
            continue;
        }
        if (!is_sum(value))
            return false;
        unsigned fixed =
            ir_opcode(value) == LLVMSub || is_outside(analysis, loop, LLVMGetOperand(value, 1));
        if (!is_outside(analysis, loop, LLVMGetOperand(value, fixed)))
            return false;
        affine added = affine_of(analysis, LLVMGetOperand(value, fixed));
        exact &= added.exact && keeps_sign(value);
        *step = affine_add(analysis, *step, added, ir_opcode(value) == LLVMSub ? -1 : 1);
        value = LLVMGetOperand(value, 1 - fixed);
    }
    step->exact = exact;
    return true;
}

static bool of_induction(affine_analysis *analysis, LLVMValueRef phi, affine *form)
{
    const cfg_block *header = cfg_block_of(analysis->graph, phi);
    if (!header || !cfg_is_header(header) || LLVMCountIncoming(phi) != 2)
        return false;
    unsigned back =
        cfg_contains(header->loop, cfg_find(analysis->graph, LLVMGetIncomingBlock(phi, 1)));
    affine step, travelled;
    if (!find_step(analysis, phi, LLVMGetIncomingValue(phi, back), &step) ||
        !affine_multiply(analysis, step,
                         of_atom(analysis, intern(analysis, header->loop, NULL, header->loop)),
                         &travelled))
        return false;
    affine start = affine_of(analysis, LLVMGetIncomingValue(phi, 1 - back));
    *form = affine_add(analysis, start, travelled, 1);
    form->object = start.object;
    form->exact = start.exact && step.exact;
    return true;
}

static bool see_into(affine_analysis *analysis, LLVMValueRef value, affine *form)
{
    if (address_is_cast(value)) {
        *form = affine_of(analysis, LLVMGetOperand(value, 0));
        return true;
    }
    if (address_is_step(value)) {
        address place = address_of_step(analysis->ir, value);
        affine base = affine_of(analysis, place.base);
        *form = affine_add(analysis, base, offset_of_step(analysis, &place), 1);
        form->object = base.object;
        return true;
    }
    if (LLVMIsAPHINode(value))
        return of_induction(analysis, value, form);
    if (LLVMIsABinaryOperator(value))
        return of_arithmetic(analysis, value, form);
    return LLVMIsACastInst(value) && of_cast(analysis, value, form);
}

affine affine_of(affine_analysis *analysis, LLVMValueRef value)
{
    int64_t number;
    if (ir_is_integer(value, &number))
        return (affine){.constant = wrapped_sum(analysis, number, 0), .exact = true};
    affine *form = map_get(&analysis->forms, value);
    if (form)
        return *form;
    form = ARENA_NEW(analysis->ir->memory, affine, 1);
    bool seen = ++analysis->depth <= MAX_DEPTH && ir_bits(analysis->ir, LLVMTypeOf(value)) <= 64 &&
                see_into(analysis, value, form);
    analysis->depth--;
    if (!seen || form->count > MAX_TERMS)
        *form = opaque(analysis, value);
    map_put(analysis->ir->memory, &analysis->forms, value, form);
    return *form;
}

bool affine_run(affine_analysis *analysis, affine form, affine *first, affine *length)
{
    const affine_term *term = form.terms;
    while (term < form.terms + form.count &&
           (term->degree > 1 || term->factor != 1 || term->atoms[0]->value))
        term++;
    if (term == form.terms + form.count)
        return false;
    const cfg_block *latch = cfg_latch(term->atoms[0]->loop);
    LLVMValueRef test = ir_condition(latch->llvm);
    if (!test || !LLVMIsAICmpInst(test) ||
        latch->successors.items[0] != term->atoms[0]->loop->header)
        return false;
    LLVMValueRef next = LLVMGetOperand(test, 0), end = LLVMGetOperand(test, 1);
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    if (LLVMTypeOf(end) != analysis->ir->i32 ||
        (holds != LLVMIntSLT && (holds != LLVMIntULT || !bridge_fits_31_bits(end))))
        return false;
    affine from = affine_of(analysis, next), to = affine_of(analysis, end);
    affine counter = of_atom(analysis, term->atoms[0]);
    *first = affine_add(analysis, form, counter, -1);
    *length = affine_add(analysis, affine_add(analysis, to, from, -1), counter, 1);
    length->constant++;
    return from.exact && to.exact && !changes_otherwise(*first, term->atoms[0]->loop, NULL) &&
           !changes_otherwise(*length, term->atoms[0]->loop, NULL);
}

void affine_assume_equal(affine_analysis *analysis, LLVMValueRef value, LLVMValueRef same)
{
    affine *form = ARENA_NEW(analysis->ir->memory, affine, 1);
    *form = affine_of(analysis, same);
    map_put(analysis->ir->memory, &analysis->forms, value, form);
}

affine_analysis *affine_analyse(const ir_unit *ir, const cfg *graph, bool low_words)
{
    affine_analysis *analysis = ARENA_NEW(ir->memory, affine_analysis, 1);
    *analysis = (affine_analysis){.ir = ir, .graph = graph, .low_words = low_words};
    return analysis;
}
