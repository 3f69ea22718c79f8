#include "compiler/lower/objects.h"

#include "base/numbers.h"
#include "compiler/lower/fault_calls.h"
#include "compiler/lower/sites.h"

#include <stdalign.h>
#include <stddef.h>
#include <string.h>

#define DECLARATION_TAG "weft.declared"

static object_view of_size(const ir_unit *ir, const char *name, int64_t bytes)
{
    LLVMValueRef size = ir_integer(ir->i64, bytes), zero = ir_integer(ir->i64, 0);
    LLVMValueRef fields[] = {ir_string(ir, name), size, size, size, size, size, zero, zero};
    _Static_assert(sizeof(weft_object) == COUNT_OF(fields) * sizeof(uint64_t), "");
    return (object_view){
        {fault_constant(ir, fields, COUNT_OF(fields)), zero, size, size, size, size}};
}

// The pointer lies in the middle, so that it may move either way.
static object_view unbounded(const ir_unit *ir)
{
    object_view view = of_size(ir, "a pointer", WEFT_UNBOUNDED);
    view.fields[OBJECT_OFFSET] = ir_integer(ir->i64, WEFT_UNBOUNDED / 2);
    return view;
}

bool object_is_unbounded(const object_view *view)
{
    int64_t bytes;
    return ir_is_integer(view->fields[OBJECT_REACH], &bytes) && bytes == WEFT_UNBOUNDED;
}

static LLVMValueRef load_constant(ir_unit *ir, LLVMTypeRef type, LLVMValueRef record,
                                  uint64_t offset)
{
    LLVMValueRef load = ir_load_field(ir, type, record, offset);
    ir_tag(ir, load, "invariant.load");
    return load;
}

LLVMValueRef object_load_reach(ir_unit *ir, LLVMValueRef record, unsigned use, LLVMTypeRef type)
{
    LLVMValueRef reach =
        load_constant(ir, type, record, offsetof(weft_object, reach) + use * sizeof(uint64_t));
    return LLVMBuildZExtOrBitCast(ir->builder, reach, ir->i64, "");
}

// In a small object, the low word of each size is all of it, which lets the checks compare 32-bit
// lanes. `pointer` is NULL if it points to the start.
static object_view of_record(ir_unit *ir, LLVMValueRef record, LLVMValueRef pointer, bool is_small)
{
    object_view view = {{record, ir_integer(ir->i64, 0)}};
    if (pointer)
        view.fields[OBJECT_OFFSET] =
            LLVMBuildSub(ir->builder, LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, ""),
                         load_constant(ir, ir->i64, record, offsetof(weft_object, start)), "");
    for (unsigned use = 0; use < WEFT_USE_COUNT; use++)
        view.fields[OBJECT_REACH + use] =
            object_load_reach(ir, record, use, is_small ? ir->i32 : ir->i64);
    return view;
}

// LLVM may move loads from these anywhere.
static LLVMValueRef load_argument_records(const object_tracker *tracker)
{
    ir_unit *ir = tracker->ir;
    LLVMValueRef records =
        load_constant(ir, ir->pointer, tracker->launch, offsetof(weft_launch, objects));
    LLVMValueRef bytes =
        ir_integer(ir->i64, (int64_t)(tracker->kernel->argument_count * sizeof(weft_object)));
    LLVMValueRef alignment = ir_integer(ir->i64, alignof(weft_object));
    ir_set_metadata(ir, records, "dereferenceable", LLVMMDNodeInContext(ir->context, &bytes, 1));
    ir_set_metadata(ir, records, "align", LLVMMDNodeInContext(ir->context, &alignment, 1));
    return records;
}

static object_view of_argument(const object_tracker *tracker, unsigned index)
{
    ir_unit *ir = tracker->ir;
    argument_kind kind = tracker->kernel->arguments[index].kind;
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(tracker->launch));
    LLVMValueRef record =
        ir_byte_offset(ir, load_argument_records(tracker),
                       ir_integer(ir->i64, (int64_t)(index * sizeof(weft_object))));
    if (kind == ARGUMENT_LOCAL || (kind == ARGUMENT_BUFFER && tracker->small_buffers))
        return of_record(ir, record, NULL, true);
    if (kind == ARGUMENT_BUFFER)
        return of_record(ir, record, LLVMGetParam(tracker->function, index), false);
    object_view view = unbounded(ir);
    if (kind == ARGUMENT_IMAGE)
        view.fields[OBJECT_RECORD] = record;
    return view;
}

// `call` gives the address of the block that holds them all.
static object_view of_program_variable(const object_tracker *tracker, LLVMValueRef call)
{
    const ir_unit *ir = tracker->ir;
    LLVMValueRef facts = ir_metadata(ir, call, IR_VARIABLE_TAG);
    int64_t offset, bytes;
    if (!facts || LLVMGetMDNodeNumOperands(facts) != IR_VARIABLE_FACT_COUNT ||
        !ir_is_integer(LLVMGetOperand(facts, IR_VARIABLE_OFFSET), &offset) ||
        !ir_is_integer(LLVMGetOperand(facts, IR_VARIABLE_BYTES), &bytes))
        return of_size(ir, "the program-scope variables", (int64_t)tracker->program_variable_bytes);
    unsigned length;
    const char *name = LLVMGetMDString(LLVMGetOperand(facts, IR_VARIABLE_NAME), &length);
    name = site_name_in_source(ir, arena_printf(ir->memory, "%.*s", (int)length, name));
    object_view view = of_size(ir, arena_printf(ir->memory, "global variable '%s'", name), bytes);
    view.fields[OBJECT_OFFSET] = ir_integer(ir->i64, -offset);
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
        view->fields[f] = LLVMBuildPhi(ir->builder, f == OBJECT_RECORD ? ir->pointer : ir->i64, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        object_view incoming =
            view_at(tracker, LLVMGetIncomingValue(phi, i), LLVMGetBasicBlockTerminator(from));
        for (unsigned f = 0; f < OBJECT_FIELD_COUNT; f++)
            LLVMAddIncoming(view->fields[f], &incoming.fields[f], &from, 1);
    }
}

// A pointer that comes out of memory or of an integer has lost its history, so the runtime is asked
// what lies at its address. That is a pure function, which is evaluated once for all items where
// they share the pointer, as they do those that a SYCL kernel has captured.
static object_view look_up(const object_tracker *tracker, LLVMValueRef pointer)
{
    ir_unit *ir = tracker->ir;
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(pointer));
    LLVMValueRef number = LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, "");
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    if (space == IR_PRIVATE || space == IR_LOCAL)
        return choose(ir,
                      LLVMBuildICmp(ir->builder, LLVMIntULT, number,
                                    ir_integer(ir->i64, WEFT_NULL_PAGE_BYTES), ""),
                      of_size(ir, "a pointer", 0), unbounded(ir));
    LLVMValueRef record = ir_call_named(ir, WEFT_FIND_OBJECT_SYMBOL, ir->pointer,
                                        (LLVMValueRef[]){tracker->launch, number}, 2);
    LLVMValueRef function = ir_callee(record);
    fault_limit_effects(ir, function, FAULT_NO_MEMORY);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "speculatable");
    LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex,
                            ir_attribute(ir, "dereferenceable", sizeof(weft_object)));
    LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex,
                            ir_attribute(ir, "align", alignof(weft_object)));
    return of_record(ir, record, pointer, false);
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
        return of_program_variable(tracker, base);
    if (LLVMIsAInstruction(base) && !ir_calls(base, "__weft_"))
        return look_up(tracker, base);
    return LLVMIsNull(base) || LLVMIsUndef(base) ? of_size(ir, "a pointer", 0) : unbounded(ir);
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

bool object_loads_record(const ir_unit *ir, LLVMValueRef instruction, LLVMValueRef launch)
{
    if (!LLVMIsALoadInst(instruction))
        return false;
    address field = address_of(ir, ir_accessed_address(instruction));
    if (!LLVMIsALoadInst(field.base))
        return ir_calls(field.base, WEFT_FIND_OBJECT_SYMBOL);
    address records = address_of(ir, ir_accessed_address(field.base));
    return records.base == launch && records.offset == offsetof(weft_launch, objects) &&
           !records.terms.count;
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
