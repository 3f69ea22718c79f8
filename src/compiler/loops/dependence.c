#include "compiler/loops/dependence.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"

#include <stdlib.h>

enum {
    MAX_ACCESSES = 400,
    MAX_TESTED_STEP = 1 << 24, // a strip of these stays far below 2^32
};

static bool is_read_only(const ir_unit *ir, LLVMValueRef access)
{
    if (!ir_is_plain_access(access) || !LLVMIsALoadInst(access))
        return false;
    LLVMValueRef base = address_of(ir, ir_accessed_address(access)).base;
    return ir_metadata(ir, access, "invariant.load") ||
           (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

static affine in_first_iteration(arena *memory, affine form)
{
    affine_term *terms = ARENA_NEW(memory, affine_term, form.count);
    affine first = {.object = form.object, .constant = form.constant, .terms = terms};
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++) {
        bool counts = false;
        for (unsigned i = 0; i < term->degree; i++)
            counts |= !term->atoms[i]->value;
        if (!counts)
            terms[first.count++] = *term;
    }
    return first;
}

static loop_access describe(const ir_unit *ir, affine_analysis *forms, const cfg_loop *loop,
                            LLVMValueRef instruction)
{
    loop_access access = {instruction, .writes = bridge_has_effects(instruction)};
    if (!ir_is_plain_access(instruction)) {
        access.writes |= ir_accessed_address(instruction) != NULL;
        return access;
    }
    affine form = affine_of(forms, ir_accessed_address(instruction));
    access.is_affine = affine_step(forms, form, loop, &access.step);
    access.first = in_first_iteration(ir->memory, form);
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

static bool have_equal_steps(const loop_access *a, const loop_access *b)
{
    int64_t difference;
    return affine_distance(a->step, b->step, &difference) && (int32_t)difference == 0;
}

// Whether they overlap when `a` is `distance` bytes after `b`.
static bool overlap(const loop_access *a, const loop_access *b, int64_t distance)
{
    return (int32_t)distance < b->size && (int32_t)distance > -a->size;
}

static dependence_kind compare(const loop_access *a, const loop_access *b, int64_t reach)
{
    int64_t distance;
    if (!a->is_affine || !b->is_affine)
        return DEPENDENCE_CARRIED;
    if (!have_equal_steps(a, b) || !affine_distance(a->first, b->first, &distance))
        return DEPENDENCE_UNLESS_APART;
    if (!affine_is_constant(a->step))
        return DEPENDENCE_UNLESS_LONG_STEP;
    for (int64_t iterations = -reach; iterations <= reach; iterations++)
        if (iterations && overlap(a, b, distance + iterations * (int32_t)a->step.constant))
            return DEPENDENCE_CARRIED;
    return overlap(a, b, distance) ? DEPENDENCE_WITHIN_ITERATION : DEPENDENCE_NONE;
}

bool dependences_find(const ir_unit *ir, const loop_control *control, uint64_t most_trips,
                      dependences *found)
{
    affine_analysis *forms = affine_analyse(ir, control->graph, true);
    VECTOR_EACH (block, &control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            if ((bridge_has_effects(instruction) || bridge_reads_memory(instruction)) &&
                !is_read_only(ir, instruction))
                VECTOR_PUSH(ir->memory, &found->accesses,
                            describe(ir, forms, control->loop, instruction));
    if (found->accesses.count > MAX_ACCESSES)
        return false;

    int64_t reach = (int64_t)min_u64(most_trips, STRIP_LENGTH) - 1;
    VECTOR_EACH (later, &found->accesses) {
        for (const loop_access *earlier = found->accesses.items; earlier <= later; earlier++) {
            if ((!earlier->writes && !later->writes) ||
                are_different_objects(ir, earlier->instruction, later->instruction))
                continue;
            dependence pair = {earlier, later, compare(earlier, later, reach)};
            if (pair.kind != DEPENDENCE_NONE)
                VECTOR_PUSH(ir->memory, &found->pairs, pair);
        }
    }
    return true;
}

// Tests at run time

static LLVMValueRef build_step(ir_unit *ir, const loop_access *access)
{
    return LLVMBuildSExt(ir->builder, affine_build(ir, access->step, ir->i32, NULL, NULL), ir->i64,
                         "");
}

static LLVMValueRef magnitude(ir_unit *ir, LLVMValueRef number)
{
    return ir_combine(ir, "llvm.smax", number, LLVMBuildNeg(ir->builder, number, ""));
}

static LLVMValueRef test_step(ir_unit *ir, const loop_access *a, const loop_access *b)
{
    int64_t distance = 0;
    affine_distance(a->first, b->first, &distance);
    int64_t extent = llabs((int32_t)distance) + (a->size > b->size ? a->size : b->size);
    LLVMValueRef step = magnitude(ir, build_step(ir, a));
    return LLVMBuildAnd(
        ir->builder, LLVMBuildICmp(ir->builder, LLVMIntUGE, step, ir_integer(ir->i64, extent), ""),
        LLVMBuildICmp(ir->builder, LLVMIntULE, step, ir_integer(ir->i64, MAX_TESTED_STEP), ""), "");
}

typedef struct byte_range {
    LLVMValueRef start, length; // of 32 and of 64 bits
} byte_range;

static byte_range build_range(ir_unit *ir, const loop_access *access, LLVMValueRef repeats)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef travel = LLVMBuildMul(builder, build_step(ir, access), repeats, "");
    LLVMValueRef back = ir_combine(ir, "llvm.smin", travel, ir_integer(ir->i64, 0));
    LLVMValueRef first =
        LLVMBuildAdd(builder, LLVMBuildPtrToInt(builder, access->first.object->value, ir->i32, ""),
                     affine_build(ir, access->first, ir->i32, NULL, NULL), "");
    return (byte_range){
        LLVMBuildAdd(builder, first, LLVMBuildTrunc(builder, back, ir->i32, ""), ""),
        LLVMBuildAdd(builder, magnitude(ir, travel), ir_integer(ir->i64, access->size), "")};
}

static LLVMValueRef ends_before(ir_unit *ir, byte_range a, byte_range b)
{
    LLVMValueRef gap = LLVMBuildSub(ir->builder, b.start, a.start, "");
    return LLVMBuildICmp(ir->builder, LLVMIntULE, a.length,
                         LLVMBuildZExt(ir->builder, gap, ir->i64, ""), "");
}

// Accesses that move in step are as far apart in every strip as in the first.
static LLVMValueRef test_ranges(ir_unit *ir, const loop_access *a, const loop_access *b,
                                LLVMValueRef trips)
{
    LLVMValueRef most = ir_integer(ir->i64, have_equal_steps(a, b) ? STRIP_LENGTH : UINT32_MAX);
    LLVMValueRef repeats = LLVMBuildSub(ir->builder, ir_combine(ir, "llvm.umin", trips, most),
                                        ir_integer(ir->i64, 1), "");
    byte_range first = build_range(ir, a, repeats), second = build_range(ir, b, repeats);
    return LLVMBuildAnd(ir->builder, ends_before(ir, first, second), ends_before(ir, second, first),
                        "");
}

// The address of an access that never runs may be poison.
LLVMValueRef dependence_build_test(ir_unit *ir, const dependence *pair, LLVMValueRef trips)
{
    return LLVMBuildFreeze(ir->builder,
                           pair->kind == DEPENDENCE_UNLESS_APART
                               ? test_ranges(ir, pair->earlier, pair->later, trips)
                               : test_step(ir, pair->earlier, pair->later),
                           "");
}
