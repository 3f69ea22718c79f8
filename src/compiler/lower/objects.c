#include "compiler/lower/objects.h"

#include "compiler/lower/item.h"
#include "compiler/lower/sites.h"
#include "weft/launch.h"

#include <stddef.h>
#include <string.h>

#define DECLARATION_TAG "weft.declared"

enum {
    NULL_PAGE_BYTES = 4096
};

static object_view whole(const ir_unit *ir, const char *name, LLVMValueRef bytes)
{
    return (object_view){{ir_integer(ir->i64, 0), bytes, bytes, ir_string(ir, name)}};
}

static object_view of_size(const ir_unit *ir, const char *name, int64_t bytes)
{
    return whole(ir, name, ir_integer(ir->i64, bytes));
}

static LLVMValueRef load_constant(ir_unit *ir, LLVMTypeRef type, LLVMValueRef record,
                                  uint64_t offset)
{
    LLVMValueRef load = ir_load_field(ir, type, record, offset);
    ir_tag(ir, load, "invariant.load");
    return load;
}

static object_view of_argument(const object_tracker *tracker, unsigned index)
{
    ir_unit *ir = tracker->ir;
    const kernel_argument *argument = &tracker->kernel->arguments[index];
    const char *name = arena_printf(ir->memory, "argument %u '%s'", index, argument->name);
    if (argument->kind != ARGUMENT_BUFFER && argument->kind != ARGUMENT_LOCAL)
        return of_size(ir, name, OBJECT_UNBOUNDED);

    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(tracker->launch));
    LLVMValueRef block = item_load_arguments(ir, tracker->launch, tracker->kernel);
    bool is_local = argument->kind == ARGUMENT_LOCAL;
    uint64_t field =
        is_local ? offsetof(weft_local_argument, bytes) : offsetof(weft_buffer_argument, bytes);
    // The low word alone, where that is all, lets the checks compare 32-bit lanes.
    LLVMTypeRef type = is_local || tracker->small_buffers ? ir->i32 : ir->i64;
    LLVMValueRef bytes = load_constant(ir, type, block, argument->offset + field);
    object_view view = whole(ir, name, LLVMBuildZExtOrBitCast(ir->builder, bytes, ir->i64, ""));
    if (is_local)
        return view;
    LLVMValueRef read_only = load_constant(
        ir, ir->i64, block, argument->offset + offsetof(weft_buffer_argument, is_read_only));
    bytes = LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, read_only, ""), bytes,
                            LLVMConstNull(type), "");
    view.fields[OBJECT_WRITABLE] = LLVMBuildZExtOrBitCast(ir->builder, bytes, ir->i64, "");
    return view;
}

static object_view of_global(const ir_unit *ir, LLVMValueRef global)
{
    bool is_local = LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == IR_LOCAL;
    const char *name = arena_printf(ir->memory, "%s variable '%s'", is_local ? "local" : "constant",
                                    site_variable_name(ir, global));
    return of_size(ir, name, (int64_t)ir_size(ir, LLVMGlobalGetValueType(global)));
}

// Programs keep no names of private variables, but the start of one's lifetime has a line.
void object_note_declarations(const ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (call, function) {
        const char *place = ir_calls(call, "llvm.lifetime.start") ? site_place(ir, call) : NULL;
        if (!place || !LLVMIsAAllocaInst(LLVMGetOperand(call, 0)))
            continue;
        LLVMValueRef text = LLVMMDStringInContext(ir->context, place, strlen(place));
        ir_set_metadata(ir, LLVMGetOperand(call, 0), DECLARATION_TAG,
                        LLVMMDNodeInContext(ir->context, &text, 1));
    }
}

static const char *describe_variable(const ir_unit *ir, LLVMValueRef variable)
{
    LLVMValueRef note = ir_metadata(ir, variable, DECLARATION_TAG);
    if (!note)
        return "a private variable";
    unsigned length;
    const char *place = LLVMGetMDString(LLVMGetOperand(note, 0), &length);
    return arena_printf(ir->memory, "a private variable declared at %.*s", (int)length, place);
}

static object_view of_variable(const ir_unit *ir, LLVMValueRef variable)
{
    int64_t count = 1;
    ir_is_integer(LLVMGetOperand(variable, 0), &count);
    return of_size(ir, describe_variable(ir, variable),
                   count * (int64_t)ir_size(ir, LLVMGetAllocatedType(variable)));
}

// The view from any pointer, computed just before `position`.
static object_view view_at(object_tracker *tracker, LLVMValueRef pointer, LLVMValueRef position)
{
    ir_unit *ir = tracker->ir;
    address place = address_of(ir, pointer);
    object_view view = *object_of_base(tracker, place.base);
    LLVMPositionBuilderBefore(ir->builder, position);
    view.fields[OBJECT_OFFSET] =
        LLVMBuildAdd(ir->builder, view.fields[OBJECT_OFFSET], object_distance(ir, &place, 1), "");
    return view;
}

static object_view choose(ir_unit *ir, LLVMValueRef condition, object_view yes, object_view no)
{
    for (unsigned f = 0; f < OBJECT_FIELD_COUNT; f++)
        if (yes.fields[f] != no.fields[f])
            yes.fields[f] =
                LLVMBuildSelect(ir->builder, condition, yes.fields[f], no.fields[f], "");
    return yes;
}

// Fills `view`, which the ways round a loop already refer to.
static void follow_phi(object_tracker *tracker, LLVMValueRef phi, object_view *view)
{
    ir_unit *ir = tracker->ir;
    LLVMPositionBuilderBefore(ir->builder, phi);
    for (unsigned f = 0; f < OBJECT_FIELD_COUNT; f++)
        view->fields[f] = LLVMBuildPhi(ir->builder, f == OBJECT_NAME ? ir->pointer : ir->i64, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        object_view incoming =
            view_at(tracker, LLVMGetIncomingValue(phi, i), LLVMGetBasicBlockTerminator(from));
        for (unsigned f = 0; f < OBJECT_FIELD_COUNT; f++)
            LLVMAddIncoming(view->fields[f], &incoming.fields[f], &from, 1);
    }
}

// A pointer that comes out of memory or of an integer has lost its history. It counts as one into
// the largest buffer argument that holds it. Elsewhere it may be shared virtual memory. Where
// one buffer ends and the next starts, it may belong to either, and so has no bounds.
static object_view look_up(object_tracker *tracker, LLVMValueRef pointer)
{
    ir_unit *ir = tracker->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef next = LLVMGetNextInstruction(pointer);
    LLVMPositionBuilderBefore(builder, next);
    LLVMValueRef number = LLVMBuildPtrToInt(builder, pointer, ir->i64, "");
    LLVMValueRef is_an_end = ir_integer(ir->i1, 0);
    object_view unbounded = of_size(ir, "a pointer", OBJECT_UNBOUNDED);
    object_view found = choose(
        ir, LLVMBuildICmp(builder, LLVMIntULT, number, ir_integer(ir->i64, NULL_PAGE_BYTES), ""),
        of_size(ir, "a pointer", 0), unbounded);
    for (unsigned i = 0; i < tracker->kernel->argument_count; i++) {
        if (tracker->kernel->arguments[i].kind != ARGUMENT_BUFFER)
            continue;
        LLVMValueRef start = LLVMGetParam(tracker->function, i);
        object_view buffer = view_at(tracker, start, next);
        LLVMValueRef bytes = buffer.fields[OBJECT_BYTES];
        buffer.fields[OBJECT_OFFSET] =
            LLVMBuildSub(builder, number, LLVMBuildPtrToInt(builder, start, ir->i64, ""), "");
        // As a signed number, an unbounded size is the smallest.
        LLVMValueRef is_better = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntULT, buffer.fields[OBJECT_OFFSET], bytes, ""),
            LLVMBuildICmp(builder, LLVMIntSGT, bytes, found.fields[OBJECT_BYTES], ""), "");
        found = choose(ir, is_better, buffer, found);
        LLVMValueRef ends_here = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, buffer.fields[OBJECT_OFFSET], bytes, ""),
            LLVMBuildIsNotNull(builder, bytes, ""), "");
        is_an_end = LLVMBuildOr(builder, is_an_end, ends_here, "");
    }
    LLVMValueRef is_a_start = LLVMBuildIsNull(builder, found.fields[OBJECT_OFFSET], "");
    return choose(ir, LLVMBuildAnd(builder, is_an_end, is_a_start, ""), unbounded, found);
}

static object_view find(object_tracker *tracker, LLVMValueRef base)
{
    ir_unit *ir = tracker->ir;
    for (unsigned i = 0; LLVMIsAArgument(base) && i < tracker->kernel->argument_count; i++)
        if (base == LLVMGetParam(tracker->function, i))
            return of_argument(tracker, i);
    if (LLVMIsAGlobalVariable(base))
        return of_global(ir, base);
    if (LLVMIsAAllocaInst(base))
        return of_variable(ir, base);
    if (LLVMIsASelectInst(base)) {
        object_view yes = view_at(tracker, LLVMGetOperand(base, 1), base);
        return choose(ir, LLVMGetOperand(base, 0), yes,
                      view_at(tracker, LLVMGetOperand(base, 2), base));
    }
    if (ir_calls(base, "__weft_program_data"))
        return of_size(ir, "the program-scope variables", (int64_t)tracker->program_variable_bytes);
    if (LLVMIsAInstruction(base) && !ir_calls(base, "__weft_"))
        return look_up(tracker, base);
    bool is_null = LLVMIsNull(base) || LLVMIsUndef(base);
    return of_size(ir, "a pointer", is_null ? 0 : OBJECT_UNBOUNDED);
}

const object_view *object_of_base(object_tracker *tracker, LLVMValueRef base)
{
    object_view *view = map_get(&tracker->views, base);
    if (view)
        return view;
    view = ARENA_NEW(tracker->ir->memory, object_view, 1);
    map_put(tracker->ir->memory, &tracker->views, base, view);
    if (LLVMIsAPHINode(base))
        follow_phi(tracker, base, view);
    else
        *view = find(tracker, base);
    return view;
}

LLVMValueRef object_distance(ir_unit *ir, const address *place, int64_t unit)
{
    LLVMValueRef sum = ir_integer(ir->i64, place->offset / unit);
    VECTOR_EACH (term, &place->terms) {
        LLVMValueRef step = LLVMBuildIntCast2(ir->builder, term->index, ir->i64, true, "");
        if (term->scale != unit)
            step = LLVMBuildMul(ir->builder, step, ir_integer(ir->i64, term->scale / unit), "");
        sum = LLVMIsNull(sum) ? step : LLVMBuildAdd(ir->builder, sum, step, "");
    }
    return sum;
}
