#include "compiler/loops/lanes.h"

#include "compiler/loops/outline.h"

enum {
    MAX_SEEDED_STRIDE = 1 << 14
};

typedef struct parameters {
    VECTOR(LLVMTypeRef) types;
    VECTOR(shape) seeds;
} parameters;

LLVMTypeRef lanes_element_type(const ir_unit *ir, LLVMTypeRef type)
{
    return type == ir->i1 ? ir->i32 : type;
}

static LLVMValueRef element_address(ir_unit *ir, LLVMValueRef array, LLVMValueRef place,
                                    LLVMTypeRef type)
{
    LLVMValueRef index = LLVMBuildZExt(ir->builder, place, ir->i64, "");
    return LLVMBuildInBoundsGEP2(ir->builder, type, array, &index, 1, "");
}

LLVMValueRef lanes_load(ir_unit *ir, LLVMValueRef array, LLVMValueRef place, LLVMTypeRef type)
{
    LLVMTypeRef kept = lanes_element_type(ir, type);
    LLVMValueRef load =
        LLVMBuildLoad2(ir->builder, kept, element_address(ir, array, place, kept), "");
    return kept == type ? load : LLVMBuildIsNotNull(ir->builder, load, "");
}

void lanes_store(ir_unit *ir, LLVMValueRef array, LLVMValueRef place, LLVMValueRef value)
{
    LLVMTypeRef kept = lanes_element_type(ir, LLVMTypeOf(value));
    if (kept != LLVMTypeOf(value))
        value = LLVMBuildSExt(ir->builder, value, kept, "");
    LLVMBuildStore(ir->builder, value, element_address(ir, array, place, kept));
}

bool lanes_follow(const ir_unit *ir, const induction *counter)
{
    int64_t step = counter->step.constant;
    uint64_t bits = ir_bits(ir, LLVMTypeOf(counter->phi));
    return affine_is_constant(counter->step) && step >= -MAX_SEEDED_STRIDE &&
           step <= MAX_SEEDED_STRIDE && (bits == 32 || bits == 64);
}

static shape seed_of(const distribution *plan, const induction *counter)
{
    if (!lanes_follow(plan->ir, counter) || !counter->step.constant)
        return shape_strided(0, false);
    LLVMValueRef next = control_next(plan->control, counter->phi);
    bool stays_unsigned = counter->step.constant > 0 && ir_opcode(next) == LLVMAdd &&
                          LLVMGetOperand(next, 0) == counter->phi && LLVMGetNUW(next);
    shape seed = shape_strided(counter->step.constant, false);
    seed.exact =
        (counter->exact ? SHAPE_EXACT_SIGNED : 0) | (stays_unsigned ? SHAPE_EXACT_UNSIGNED : 0);
    return seed;
}

static void add_parameter(arena *memory, parameters *list, LLVMTypeRef type, shape seed)
{
    VECTOR_PUSH(memory, &list->types, type);
    VECTOR_PUSH(memory, &list->seeds, seed);
}

static parameters list_parameters(const distribution *plan, const ir_values *inputs)
{
    const ir_unit *ir = plan->ir;
    const shape uniform = shape_strided(0, false);
    parameters list = {0};
    add_parameter(ir->memory, &list, ir->i32, shape_strided(1, false));
    add_parameter(ir->memory, &list, ir->i64, shape_strided(1, false));
    add_parameter(ir->memory, &list, ir->pointer, uniform);
    VECTOR_EACH (counter, &plan->inductions) {
        add_parameter(ir->memory, &list, LLVMTypeOf(counter->phi), seed_of(plan, counter));
        add_parameter(ir->memory, &list, ir->i64, uniform);
    }
    for (unsigned i = 0; i < plan->leading.count + plan->exports.count; i++)
        add_parameter(ir->memory, &list, ir->pointer, uniform);
    VECTOR_EACH (input, inputs)
        add_parameter(ir->memory, &list, LLVMTypeOf(*input), uniform);
    return list;
}

// Exports are stored at the end, by all lanes: a store under a mask would be slower.
static void build_body(const distribution *plan, const lane_body *body, LLVMValueRef function)
{
    const ir_values *inputs = &body->inputs;
    ir_unit *ir = plan->ir;
    copier copy = {.ir = ir, .control = plan->control, .part = &plan->parallel};
    VECTOR_EACH (value, &plan->exports)
        map_put(ir->memory, &copy.watched, *value, ir_result_variable(ir, LLVMTypeOf(*value)));
    if (plan->active) {
        map_put(ir->memory, &copy.watched, plan->active, ir_variable(ir, ir->i1));
        ir_write(ir, map_get(&copy.watched, plan->active), ir_integer(ir->i1, 0));
    }

    LLVMValueRef place = LLVMGetParam(function, 0), number = LLVMGetParam(function, 1);
    unsigned next = 3;
    VECTOR_EACH (counter, &plan->inductions) {
        LLVMValueRef value = LLVMGetParam(function, next++), step = LLVMGetParam(function, next++);
        copy_define(&copy, counter->phi,
                    lanes_follow(ir, counter) ? value : induction_advance(ir, value, step, place));
    }
    VECTOR_EACH (phi, &plan->leading)
        copy_define(&copy, *phi,
                    lanes_load(ir, LLVMGetParam(function, next++), place, LLVMTypeOf(*phi)));
    for (unsigned i = 0; i < inputs->count; i++)
        copy_define(&copy, inputs->items[i],
                    LLVMGetParam(function, next + plan->exports.count + i));
    promotion_begin(&body->promoted, &copy, number);
    copy_iteration(&copy);
    promotion_end(&body->promoted, &copy, number);

    VECTOR_EACH (value, &plan->exports)
        lanes_store(ir, LLVMGetParam(function, next++), place,
                    ir_read(ir, map_get(&copy.watched, *value)));
    if (plan->active)
        lanes_store(ir, LLVMGetParam(function, 2), place,
                    ir_read(ir, map_get(&copy.watched, plan->active)));
    LLVMBuildRetVoid(ir->builder);
}

lane_body lanes_outline(const distribution *plan, promotion promoted, bool small_objects)
{
    ir_unit *ir = plan->ir;
    lane_body body = {.inputs = outline_inputs(ir->memory, plan->control), .promoted = promoted};
    if (promoted.elements.count)
        VECTOR_PUSH(ir->memory, &body.inputs, promoted.local_memory);
    parameters list = list_parameters(plan, &body.inputs);
    LLVMValueRef function =
        ir_begin_function(ir, "weft.iteration", ir->none, list.types.items, list.types.count);
    build_body(plan, &body, function);
    ir_verify(function);
    ir_run_passes(ir, function, "mem2reg,early-cse,adce,simplifycfg");
    body.known = shapes_analyse(ir, cfg_build(ir, function), list.seeds.items, small_objects);
    return body;
}
