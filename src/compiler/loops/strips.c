// The code that runs a distributed loop: for each strip, its three stages.
#include "compiler/loops/lanes.h"

#include <assert.h>

typedef struct stripper {
    ir_unit *ir;
    simd_unit *unit;
    const distribution *plan;
    const lane_body *body;
    int64_t fixed_trips; // zero if they are not constant
    map steps;           // induction's phi -> its step
    map states;          // other phi -> a variable
    map last_values;     // value -> a variable
    map leading_arrays, export_arrays;
    LLVMValueRef active_array, active_bits; // the latter is a variable
    LLVMValueRef start, length;             // of the current strip, in 64 and in 32 bits
} stripper;

// What a copier's import needs to know.
typedef struct iteration {
    const stripper *out;
    LLVMValueRef place;
} iteration;

static LLVMValueRef new_array(ir_unit *ir, LLVMTypeRef type)
{
    LLVMValueRef array =
        ir_variable(ir, LLVMArrayType2(lanes_element_type(ir, type), STRIP_LENGTH));
    if (LLVMGetAlignment(array) < ir->cpu->vector_bytes)
        LLVMSetAlignment(array, ir->cpu->vector_bytes);
    return array;
}

static void add_state(stripper *out, LLVMValueRef phi)
{
    LLVMValueRef variable = ir_variable(out->ir, LLVMTypeOf(phi));
    ir_write(out->ir, variable, control_first(out->plan->control, phi));
    map_put(out->ir->memory, &out->states, phi, variable);
}

static void prepare(stripper *out)
{
    ir_unit *ir = out->ir;
    const distribution *plan = out->plan;
    VECTOR_EACH (counter, &plan->inductions)
        map_put(ir->memory, &out->steps, counter->phi,
                affine_build(ir, counter->step, ir->i64, NULL, NULL));
    VECTOR_EACH (phi, &plan->leading) {
        add_state(out, *phi);
        map_put(ir->memory, &out->leading_arrays, *phi, new_array(ir, LLVMTypeOf(*phi)));
    }
    VECTOR_EACH (phi, &plan->recurrences)
        add_state(out, *phi);
    VECTOR_EACH (value, &plan->last_values)
        map_put(ir->memory, &out->last_values, *value, ir_result_variable(ir, LLVMTypeOf(*value)));
    VECTOR_EACH (value, &plan->exports)
        map_put(ir->memory, &out->export_arrays, *value, new_array(ir, LLVMTypeOf(*value)));
    out->active_array = new_array(ir, ir->i1);
    out->active_bits = ir_variable(ir, ir->i64);
}

static LLVMValueRef induction_at(const stripper *out, LLVMValueRef phi, LLVMValueRef place)
{
    ir_unit *ir = out->ir;
    LLVMValueRef step = map_get(&out->steps, phi);
    LLVMValueRef start =
        induction_advance(ir, control_first(out->plan->control, phi), step, out->start);
    return induction_advance(ir, start, step, place);
}

// Stage 1

static LLVMValueRef import_for_update(copier *copy, LLVMValueRef value)
{
    const iteration *at = copy->data;
    if (!control_defines(copy->control, value))
        return value;
    copy_define(copy, value,
                distribution_induction(at->out->plan, value)
                    ? induction_at(at->out, value, at->place)
                    : copy_instruction(copy, value));
    return copy_value(copy, value);
}

static void read_states(const stripper *out, copier *copy, const ir_values *phis)
{
    VECTOR_EACH (phi, phis)
        copy_define(copy, *phi, ir_read(out->ir, map_get(&out->states, *phi)));
}

static void write_states(const stripper *out, copier *copy, const ir_values *phis)
{
    VECTOR_EACH (phi, phis)
        ir_write(out->ir, map_get(&out->states, *phi),
                 copy_value(copy, control_next(copy->control, *phi)));
}

// Unlike ir_count's loops these run at least once, and LLVM may unroll or vectorise them.
static ir_counter begin_strip_loop(ir_unit *ir)
{
    ir_counter place = {.variable = ir_variable(ir, ir->i32)};
    ir_write(ir, place.variable, ir_integer(ir->i32, 0));
    place.loop = ir_repeat(ir);
    place.value = ir_read(ir, place.variable);
    return place;
}

static void end_strip_loop(const stripper *out, const ir_counter *place)
{
    ir_unit *ir = out->ir;
    LLVMValueRef next = LLVMBuildNUWAdd(ir->builder, place->value, ir_integer(ir->i32, 1), "");
    ir_write(ir, place->variable, next);
    ir_leave_unless(ir, place->loop, LLVMBuildICmp(ir->builder, LLVMIntULT, next, out->length, ""));
    ir_end_repeat(ir, place->loop);
}

static void step_leading_recurrences(const stripper *out)
{
    const distribution *plan = out->plan;
    ir_counter place = begin_strip_loop(out->ir);
    copier copy = {.ir = out->ir,
                   .control = plan->control,
                   .import = import_for_update,
                   .data = &(iteration){out, place.value}};
    read_states(out, &copy, &plan->leading);
    VECTOR_EACH (phi, &plan->leading)
        lanes_store(out->ir, map_get(&out->leading_arrays, *phi), place.value,
                    copy_value(&copy, *phi));
    write_states(out, &copy, &plan->leading);
    end_strip_loop(out, &place);
}

// Stage 2

static LLVMValueRef *arguments_at(const stripper *out, LLVMValueRef place)
{
    ir_unit *ir = out->ir;
    const distribution *plan = out->plan;
    ir_values arguments = {0};
    VECTOR_PUSH(ir->memory, &arguments, place);
    VECTOR_PUSH(ir->memory, &arguments,
                induction_advance(ir, out->start, ir_integer(ir->i64, 1), place));
    VECTOR_PUSH(ir->memory, &arguments, out->active_array);
    VECTOR_EACH (counter, &plan->inductions) {
        LLVMValueRef at = lanes_follow(ir, counter) ? place : ir_integer(ir->i32, 0);
        VECTOR_PUSH(ir->memory, &arguments, induction_at(out, counter->phi, at));
        VECTOR_PUSH(ir->memory, &arguments, map_get(&out->steps, counter->phi));
    }
    VECTOR_EACH (phi, &plan->leading)
        VECTOR_PUSH(ir->memory, &arguments, map_get(&out->leading_arrays, *phi));
    VECTOR_EACH (value, &plan->exports)
        VECTOR_PUSH(ir->memory, &arguments, map_get(&out->export_arrays, *value));
    VECTOR_EACH (input, &out->body->inputs)
        VECTOR_PUSH(ir->memory, &arguments, *input);
    assert(arguments.count == LLVMCountParams(out->body->known->graph->function));
    return arguments.items;
}

// Bits past the end of the strip get any value.
static void note_active(const stripper *out, LLVMValueRef place, unsigned width)
{
    ir_unit *ir = out->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMVectorType(ir->i32, width);
    LLVMValueRef masks = LLVMBuildLoad2(
        builder, type, ir_scaled_offset(ir, out->active_array, place, sizeof(int32_t)), "");
    LLVMSetAlignment(masks, sizeof(int32_t));
    LLVMValueRef lanes = LLVMBuildICmp(builder, LLVMIntSLT, LLVMBuildFreeze(builder, masks, ""),
                                       LLVMConstNull(type), "");
    LLVMValueRef bits = LLVMBuildZExt(
        builder, LLVMBuildBitCast(builder, lanes, LLVMIntTypeInContext(ir->context, width), ""),
        ir->i64, "");
    bits = LLVMBuildShl(builder, bits, LLVMBuildZExt(builder, place, ir->i64, ""), "");
    ir_write(ir, out->active_bits, LLVMBuildOr(builder, ir_read(ir, out->active_bits), bits, ""));
}

static void run_vectors(const stripper *out, simd_layout layout, LLVMValueRef first,
                        LLVMValueRef end, bool masked)
{
    ir_unit *ir = out->ir;
    ir_counter place = ir_count(ir, first, end);
    LLVMValueRef *arguments = arguments_at(out, place.value);
    simd_emit(out->unit, out->body->known, layout, &arguments,
              masked ? LLVMBuildSub(ir->builder, end, place.value, "") : NULL);
    for (unsigned column = 0; out->plan->active && column < layout.columns; column++)
        note_active(
            out,
            LLVMBuildAdd(ir->builder, place.value, ir_integer(ir->i32, column * layout.width), ""),
            layout.width);
    ir_end_count(ir, &place, ir_integer(ir->i32, layout.width * layout.columns));
}

static void run_parallel_slice(const stripper *out)
{
    ir_unit *ir = out->ir;
    simd_layout layout = out->body->layout;
    int64_t block = layout.width * layout.columns;
    assert(STRIP_LENGTH % block == 0);
    ir_write(ir, out->active_bits, ir_integer(ir->i64, 0));
    LLVMValueRef whole = LLVMBuildAnd(ir->builder, out->length, ir_integer(ir->i32, -block), "");
    if (out->plan->trips.most >= (uint64_t)block)
        run_vectors(out, layout, ir_integer(ir->i32, 0), whole, false);
    if (!out->fixed_trips || out->fixed_trips % block)
        run_vectors(out, (simd_layout){layout.width, 1, 1}, whole, out->length,
                    !out->fixed_trips || out->fixed_trips % layout.width);
}

// Stage 3

static LLVMValueRef import_parallel(copier *copy, LLVMValueRef value)
{
    const iteration *at = copy->data;
    const stripper *out = at->out;
    if (!control_defines(copy->control, value))
        return value;
    if (distribution_induction(out->plan, value))
        return induction_at(out, value, at->place);
    if (distribution_recomputes(out->plan, value))
        return copy_instruction(copy, value);
    LLVMValueRef array = map_get(&out->export_arrays, value);
    assert(array);
    return lanes_load(out->ir, array, at->place, LLVMTypeOf(value));
}

static void run_serial_iteration(const stripper *out, LLVMValueRef place)
{
    const distribution *plan = out->plan;
    copier copy = {.ir = out->ir,
                   .control = plan->control,
                   .part = &plan->serial,
                   .import = import_parallel,
                   .data = &(iteration){out, place}};
    read_states(out, &copy, &plan->recurrences);
    // With no load under them, LLVM can turn the slice's short branches into selects.
    VECTOR_EACH (value, &plan->exports)
        copy_define(&copy, *value, import_parallel(&copy, *value));
    copy_iteration(&copy);
    write_states(out, &copy, &plan->recurrences);
    VECTOR_EACH (value, &plan->last_values)
        ir_write(out->ir, map_get(&out->last_values, *value), copy_value(&copy, *value));
}

static void run_active_iterations(const stripper *out)
{
    ir_unit *ir = out->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef spare = LLVMBuildSub(builder, ir_integer(ir->i64, 64),
                                      LLVMBuildZExt(builder, out->length, ir->i64, ""), "");
    ir_write(ir, out->active_bits,
             LLVMBuildAnd(builder, ir_read(ir, out->active_bits),
                          LLVMBuildLShr(builder, ir_integer(ir->i64, -1), spare, ""), ""));
    ir_loop loop = ir_repeat(ir);
    LLVMValueRef bits = ir_read(ir, out->active_bits);
    ir_leave_unless(ir, loop, LLVMBuildIsNotNull(builder, bits, ""));
    LLVMValueRef lowest = ir_combine(ir, "llvm.cttz", bits, ir_integer(ir->i1, 1));
    run_serial_iteration(out, LLVMBuildTrunc(builder, lowest, ir->i32, ""));
    LLVMValueRef less = LLVMBuildSub(builder, bits, ir_integer(ir->i64, 1), "");
    ir_write(ir, out->active_bits, LLVMBuildAnd(builder, bits, less, ""));
    ir_forbid_unrolling(ir, ir_end_repeat(ir, loop));
}

static void run_serial_slice(const stripper *out)
{
    if (out->plan->active) {
        run_active_iterations(out);
        return;
    }
    ir_counter place = begin_strip_loop(out->ir);
    run_serial_iteration(out, place.value);
    end_strip_loop(out, &place);
}

// The whole

static void decline_unless_suitable(const stripper *out, LLVMValueRef trips, unsigned least_trips)
{
    ir_unit *ir = out->ir;
    LLVMValueRef suits =
        LLVMBuildICmp(ir->builder, LLVMIntUGE, trips, ir_integer(ir->i64, least_trips), "");
    suits = LLVMBuildAnd(ir->builder, suits, out->plan->trips.holds, "");
    LLVMValueRef most = ir_integer(ir->i64, (int64_t)out->body->promoted.most_trips);
    suits = LLVMBuildAnd(ir->builder, suits,
                         LLVMBuildICmp(ir->builder, LLVMIntULE, trips, most, ""), "");
    VECTOR_EACH (pair, &out->plan->tests)
        suits = LLVMBuildAnd(ir->builder, suits, dependence_build_test(ir, *pair, trips), "");
    LLVMBasicBlockRef decline = ir_add_block(ir, "decline"), strips = ir_add_block(ir, "strips");
    LLVMBuildCondBr(ir->builder, suits, strips, decline);
    LLVMPositionBuilderAtEnd(ir->builder, decline);
    LLVMBuildRet(ir->builder, ir_integer(ir->i1, 0));
    LLVMPositionBuilderAtEnd(ir->builder, strips);
}

static LLVMValueRef final_value(const stripper *out, LLVMValueRef value)
{
    ir_unit *ir = out->ir;
    const distribution *plan = out->plan;
    VECTOR_EACH (phi, &plan->recurrences)
        if (control_next(plan->control, *phi) == value)
            return ir_read(ir, map_get(&out->states, *phi));
    if (map_get(&out->last_values, value))
        return ir_read(ir, map_get(&out->last_values, value));
    LLVMValueRef last = LLVMBuildSub(ir->builder, out->length, ir_integer(ir->i32, 1), "");
    copier copy = {.ir = ir,
                   .control = plan->control,
                   .import = import_parallel,
                   .data = &(iteration){out, last}};
    return copy_value(&copy, value);
}

void lanes_build_strips(simd_unit *unit, const distribution *plan, const lane_body *body,
                        unsigned least_trips)
{
    ir_unit *ir = plan->ir;
    LLVMBuilderRef builder = ir->builder;
    const loop_control *control = plan->control;
    stripper out = {.ir = ir, .unit = unit, .plan = plan, .body = body};
    // The loop stays, behind a branch that is never taken, for as long as it is being copied.
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(control->preheader->llvm));
    LLVMPositionBuilderAtEnd(builder, control->preheader->llvm);
    LLVMBasicBlockRef instead = ir_add_block(ir, "instead");
    LLVMBuildCondBr(builder, ir_integer(ir->i1, 1), instead, control->loop->header->llvm);
    LLVMPositionBuilderAtEnd(builder, instead);
    LLVMValueRef trips = plan->trips.value;
    ir_is_integer(trips, &out.fixed_trips);
    decline_unless_suitable(&out, trips, least_trips);
    prepare(&out);

    LLVMValueRef start = ir_variable(ir, ir->i64), full = ir_integer(ir->i64, STRIP_LENGTH);
    ir_write(ir, start, ir_integer(ir->i64, 0));
    ir_loop strips = ir_repeat(ir);
    bool is_single = plan->trips.most <= STRIP_LENGTH;
    out.start = is_single ? ir_integer(ir->i64, 0) : ir_read(ir, start);
    LLVMValueRef left = LLVMBuildSub(builder, trips, out.start, "");
    LLVMValueRef has_more = LLVMBuildICmp(builder, LLVMIntUGT, left, full, "");
    out.length =
        LLVMBuildTrunc(builder, LLVMBuildSelect(builder, has_more, full, left, ""), ir->i32, "");
    if (plan->leading.count)
        step_leading_recurrences(&out);
    run_parallel_slice(&out);
    if (plan->is_serial.count)
        run_serial_slice(&out);
    ir_write(ir, start, LLVMBuildAdd(builder, out.start, full, ""));
    ir_leave_unless(ir, strips, is_single ? ir_integer(ir->i1, 0) : has_more);
    ir_forbid_unrolling(ir, ir_end_repeat(ir, strips));

    LLVMBasicBlockRef end = LLVMGetInsertBlock(builder);
    IR_EACH_PHI (phi, control_exit(control)) {
        LLVMValueRef value = final_value(&out, LLVMGetIncomingValue(phi, 0));
        LLVMAddIncoming(phi, &value, &end, 1);
    }
    LLVMBuildBr(builder, control_exit(control));
    ir_verify(control->graph->function);
}
