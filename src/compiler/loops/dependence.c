#include "compiler/loops/dependence.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"

#include <stdlib.h>

enum {
    MAX_ACCESSES = 400,
    MAX_ROWS_APART = 4,
};

typedef struct finder {
    const ir_unit *ir;
    const loop_control *control;
    affine_analysis *low_words, *exact;
    int64_t reach; // the most iterations between two of one strip
} finder;

static bool is_read_only(const ir_unit *ir, LLVMValueRef access)
{
    if (!ir_is_plain_access(access) || !LLVMIsALoadInst(access))
        return false;
    LLVMValueRef base = address_of(ir, ir_accessed_address(access)).base;
    return ir_metadata(ir, access, "invariant.load") ||
           (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

// Of `loop`, or of all loops if that is NULL.
static affine in_first_iteration(arena *memory, affine form, const cfg_loop *loop)
{
    affine_term *terms = ARENA_NEW(memory, affine_term, form.count);
    affine first = {.object = form.object, .constant = form.constant, .terms = terms};
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        bool counts = false;
        for (unsigned i = 0; i < term->degree; i++)
            counts |= !term->atoms[i]->value && (!loop || term->atoms[i]->loop == loop);
        if (!counts)
            terms[first.count++] = *term;
    }
    return first;
}

static bool is_zero(affine form)
{
    return affine_is_constant(form) && !form.constant;
}

static const table_column *find_column(const finder *find, LLVMValueRef access)
{
    const cfg_loop *loop = find->control->loop;
    const cfg_loop *inner = cfg_block_of(find->control->graph, access)->loop;
    affine form = affine_of(find->exact, ir_accessed_address(access)), pitch = {0}, step, growth;
    if (inner != loop) {
        if (!affine_step(find->exact, form, inner, &pitch) ||
            !affine_step(find->exact, pitch, loop, &growth) || !is_zero(growth))
            return NULL;
        form = in_first_iteration(find->ir->memory, form, inner);
    }
    if (!affine_step(find->exact, form, loop, &step) || !affine_is_constant(step) ||
        step.constant > MAX_TESTED_STEP || step.constant < -MAX_TESTED_STEP)
        return NULL;
    table_column *column = ARENA_NEW(find->ir->memory, table_column, 1);
    *column =
        (table_column){in_first_iteration(find->ir->memory, form, NULL), pitch, step.constant};
    return column;
}

static loop_access describe(const finder *find, LLVMValueRef instruction)
{
    const ir_unit *ir = find->ir;
    loop_access access = {instruction, .writes = bridge_has_effects(instruction)};
    if (!ir_is_plain_access(instruction)) {
        access.writes |= ir_accessed_address(instruction) != NULL;
        return access;
    }
    affine form = affine_of(find->low_words, ir_accessed_address(instruction));
    access.is_affine = affine_step(find->low_words, form, find->control->loop, &access.step);
    access.column = find_column(find, instruction);
    access.first = in_first_iteration(ir->memory, form, NULL);
    access.size = (int64_t)LLVMStoreSizeOfType(ir->layout, ir_accessed_type(instruction));
    return access;
}

// IR_GENERIC stands for any.
static unsigned memory_of(LLVMValueRef access)
{
    if (!ir_is_plain_access(access))
        return IR_GENERIC;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_accessed_address(access)));
    return space == IR_CONSTANT ? IR_GLOBAL : space;
}

static bool are_different_objects(const ir_unit *ir, LLVMValueRef a, LLVMValueRef b)
{
    if (memory_of(a) != memory_of(b) && memory_of(a) < IR_GENERIC && memory_of(b) < IR_GENERIC)
        return true;
    LLVMValueRef first = ir_metadata(ir, a, ALIAS_ARRAY_TAG);
    LLVMValueRef second = ir_metadata(ir, b, ALIAS_ARRAY_TAG);
    return (first && second && first != second) || alias_are_apart(ir, a, b);
}

bool accesses_move_in_step(const loop_access *a, const loop_access *b)
{
    int64_t difference;
    return affine_distance(a->step, b->step, &difference) && (int32_t)difference == 0;
}

// Whether they overlap when `a` is `distance` bytes after `b`.
static bool overlap(const loop_access *a, const loop_access *b, int64_t distance)
{
    return (int32_t)distance < b->size && (int32_t)distance > -a->size;
}

static bool is_few_rows(const finder *find, affine bytes, affine pitch)
{
    for (int64_t rows = -MAX_ROWS_APART; rows <= MAX_ROWS_APART; rows++)
        if (is_zero(affine_add(find->exact, bytes, pitch, rows)))
            return true;
    return false;
}

static bool share_a_column(const finder *find, const loop_access *a, const loop_access *b)
{
    if (!a->column || !b->column || a->column->top.object != b->column->top.object)
        return false;
    int64_t width = llabs(a->column->step);
    affine pitch = is_zero(a->column->pitch) ? b->column->pitch : a->column->pitch;
    return a->column->step == b->column->step && a->size <= width && b->size <= width &&
           (!affine_is_constant(pitch) || llabs((int32_t)pitch.constant) > width * find->reach) &&
           is_few_rows(find, b->column->pitch, pitch) &&
           is_few_rows(find, affine_add(find->exact, a->column->top, b->column->top, -1), pitch);
}

// Then all lanes have loaded before any stores, since the vectoriser moves no load down and no
// store up. An iteration may thus read what a later one overwrites.
static bool loads_before_store(const finder *find, const loop_access *a, const loop_access *b)
{
    const cfg_block *first = cfg_block_of(find->control->graph, a->instruction);
    const cfg_block *second = cfg_block_of(find->control->graph, b->instruction);
    return !a->writes && first->loop == find->control->loop && second->loop == first->loop &&
           cfg_dominates(first, second);
}

static dependence_kind compare(const finder *find, const loop_access *a, const loop_access *b)
{
    int64_t distance, reach = find->reach;
    if (!a->is_affine || !b->is_affine)
        return share_a_column(find, a, b) ? DEPENDENCE_UNLESS_LONG_PITCH : DEPENDENCE_CARRIED;
    if (!accesses_move_in_step(a, b) || !affine_distance(a->first, b->first, &distance))
        return DEPENDENCE_UNLESS_APART;
    if (!affine_is_constant(a->step))
        return DEPENDENCE_UNLESS_LONG_STEP;
    dependence_kind kind = DEPENDENCE_NONE;
    for (int64_t later_by = -reach; later_by <= reach; later_by++) {
        if (!overlap(a, b, distance + later_by * (int32_t)a->step.constant))
            continue;
        if (later_by > 0 || (later_by < 0 && !loads_before_store(find, a, b)))
            return DEPENDENCE_CARRIED;
        kind = DEPENDENCE_FORWARD;
    }
    return kind;
}

bool dependences_find(const ir_unit *ir, const loop_control *control, uint64_t most_trips,
                      dependences *found)
{
    finder find = {ir, control, affine_analyse(ir, control->graph, true),
                   affine_analyse(ir, control->graph, false),
                   (int64_t)min_u64(most_trips, STRIP_LENGTH) - 1};
    VECTOR_EACH (block, &control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            if ((bridge_has_effects(instruction) || bridge_reads_memory(instruction)) &&
                !is_read_only(ir, instruction))
                VECTOR_PUSH(ir->memory, &found->accesses, describe(&find, instruction));
    if (found->accesses.count > MAX_ACCESSES)
        return false;

    VECTOR_EACH (later, &found->accesses) {
        for (const loop_access *earlier = found->accesses.items; earlier <= later; earlier++) {
            if ((!earlier->writes && !later->writes) ||
                are_different_objects(ir, earlier->instruction, later->instruction))
                continue;
            dependence pair = {earlier, later, compare(&find, earlier, later)};
            if (pair.kind != DEPENDENCE_NONE)
                VECTOR_PUSH(ir->memory, &found->pairs, pair);
        }
    }
    return true;
}
