#include "compiler/loops/trips.h"

#include "compiler/ir/evolution_bridge.h"

// The loop goes on while first + k * step < end, for k from one.
typedef struct counting {
    LLVMValueRef first, step, end;
    bool is_signed;
} counting;

static bool match_counter(const loop_control *control, LLVMValueRef next, counting *found)
{
    for (unsigned side = 0; ir_opcode(next) == LLVMAdd && side < 2; side++) {
        LLVMValueRef phi = LLVMGetOperand(next, side);
        found->step = LLVMGetOperand(next, 1 - side);
        if (control_is_carried(control, phi) && control_next(control, phi) == next &&
            !control_defines(control, found->step)) {
            found->first = control_first(control, phi);
            return true;
        }
    }
    return false;
}

static bool match_counting(const loop_control *control, counting *found)
{
    LLVMValueRef test = ir_condition(control->latch->llvm);
    if (!LLVMIsAICmpInst(test) || control->latch->successors.items[0] != control->loop->header)
        return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool is_less = predicate == LLVMIntSLT || predicate == LLVMIntULT;
    if (!is_less && predicate != LLVMIntSGT && predicate != LLVMIntUGT)
        return false;
    found->is_signed = predicate == LLVMIntSLT || predicate == LLVMIntSGT;
    found->end = LLVMGetOperand(test, is_less);
    return !control_defines(control, found->end) &&
           match_counter(control, LLVMGetOperand(test, !is_less), found);
}

// Scalar evolution gives up on a step that is not known to be positive, as in a loop that strides
// by the global size. A test settles that, and that the last step does not wrap.
static void count_with_test(ir_unit *ir, const counting *loop, trip_count *trips)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMIntPredicate less = loop->is_signed ? LLVMIntSLT : LLVMIntULT;
    LLVMValueRef one = ir_integer(LLVMTypeOf(loop->step), 1);
    LLVMValueRef first = LLVMBuildFreeze(builder, loop->first, "");
    LLVMValueRef step = LLVMBuildFreeze(builder, loop->step, "");
    LLVMValueRef end = LLVMBuildFreeze(builder, loop->end, "");
    LLVMValueRef past = LLVMBuildAdd(builder, end, step, "");
    trips->holds = LLVMBuildAnd(builder, LLVMBuildICmp(builder, less, first, end, ""),
                                LLVMBuildICmp(builder, less, end, past, ""), "");
    trips->holds =
        LLVMBuildAnd(builder, trips->holds, LLVMBuildICmp(builder, LLVMIntSGE, step, one, ""), "");
    LLVMValueRef span = LLVMBuildSub(builder, LLVMBuildSub(builder, end, first, ""), one, "");
    trips->value = LLVMBuildUDiv(builder, span, ir_combine(ir, "llvm.umax", step, one), "");
}

trip_count trips_build(ir_unit *ir, const loop_control *control)
{
    LLVMBasicBlockRef header = control->loop->header->llvm;
    evolution *lengths = evolution_open(control->graph->function);
    trip_count trips = {.most = evolution_most_trips(lengths, header)};
    LLVMValueRef fails = ir_integer(ir->i1, 0);
    trips.value = evolution_build_repeats(lengths, header, &fails);
    evolution_close(lengths);

    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(control->preheader->llvm));
    trips.holds = LLVMBuildNot(ir->builder, fails, "");
    counting loop;
    if (!trips.value && match_counting(control, &loop))
        count_with_test(ir, &loop, &trips);
    if (!trips.value || ir_bits(ir, LLVMTypeOf(trips.value)) > 64)
        return (trip_count){0};
    trips.value = LLVMBuildAdd(ir->builder, LLVMBuildZExt(ir->builder, trips.value, ir->i64, ""),
                               ir_integer(ir->i64, 1), "");
    return trips;
}
