#include "compiler/lower/privatisation.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/affine.h"
#include "compiler/ir/reductions.h"

#include <stddef.h>
#include <stdlib.h>

// On an update: the offset of its window.
#define WINDOW_TAG "weft.window"

enum {
    MAX_UPDATES = 512, // they are compared in pairs
    MAX_FIXED_DEPTH = 6,
    // A window's memory is touched only as far as it comes to be used.
    LARGE_WINDOW_BYTES = 4 << 20,
    SMALL_WINDOW_BYTES = 4 << 10,
};

struct window {
    const reduction *operation;
    LLVMTypeRef type;
    object_set objects;
    LLVMValueRef fixed_address; // of all its updates, or NULL if they differ between items
    uint64_t offset;            // in local memory, less the `local` arguments, which come before it
};

typedef struct update {
    LLVMValueRef instruction;
    object_set objects;
    affine place;
} update;

typedef VECTOR(update) update_list;

// Choosing

static bool is_ordered(LLVMValueRef instruction)
{
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return LLVMGetCmpXchgSuccessOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    return LLVMIsAFenceInst(instruction) ||
           (ir_accessed_address(instruction) &&
            LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic);
}

typedef struct ordering {
    bool orders, reads, waits; // in global memory, by atomics, fences or volatile accesses
} ordering;

static ordering ordering_of(const item *work)
{
    ordering found = {0};
    IR_EACH_FUNCTION (function, work->ir->module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            found.orders |= is_ordered(instruction);
            if (!ir_accessed_address(instruction) || ir_is_plain_access(instruction) ||
                !effects_may_be_global(work, instruction))
                continue;
            found.reads |= ir_is_used(instruction);
            found.waits |= ir_polls(instruction);
        }
    }
    return found;
}

static uint64_t common_scale(const affine *place, uint64_t divisor)
{
    for (const affine_term *term = place->terms; term < place->terms + place->count; term++) {
        for (uint64_t other = llabs(term->factor), rest; other; divisor = other, other = rest)
            rest = divisor % other;
    }
    return divisor;
}

// As different fields of an array of records do.
static bool never_meet(const ir_unit *ir, const update *a, const update *b)
{
    // Any base but an argument itself may differ between one update and the next.
    if (a->place.object != b->place.object || !LLVMIsALoadInst(a->place.object->value))
        return false;
    uint64_t period = common_scale(&a->place, common_scale(&b->place, 0));
    period = period ? period : UINT64_C(1) << 62;
    int64_t distance = (b->place.constant - a->place.constant) % (int64_t)period;
    distance += distance < 0 ? (int64_t)period : 0;
    return (uint64_t)distance >= ir_size(ir, LLVMTypeOf(a->instruction)) &&
           period - distance >= ir_size(ir, LLVMTypeOf(b->instruction));
}

static bool commute(const item *work, const update *a, const update *b)
{
    return !(effects_overlapping(work, a->objects) & b->objects) ||
           (reduction_of(a->instruction) == reduction_of(b->instruction) &&
            LLVMTypeOf(a->instruction) == LLVMTypeOf(b->instruction)) ||
           never_meet(work->ir, a, b);
}

static bool can_be_deferred(const item *work, const effects *found, const update_list *all,
                            const update *candidate)
{
    uint64_t size = ir_size(work->ir, LLVMTypeOf(candidate->instruction));
    if ((size != 4 && size != 8) || candidate->objects & ~work->objects.global ||
        effects_overlapping(work, candidate->objects) & (found->read | found->written))
        return false;
    VECTOR_EACH (other, all)
        if (!commute(work, candidate, other))
            return false;
    return true;
}

// Whether the value comes from the arguments alone.
static bool is_fixed(const item *work, LLVMValueRef value, unsigned depth)
{
    if (LLVMIsALoadInst(value))
        return item_argument_at(work, LLVMGetOperand(value, 0)) >= 0;
    if (!depth || !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                    LLVMIsAGetElementPtrInst(value)))
        return LLVMIsConstant(value);
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!is_fixed(work, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static uint64_t capacity_of(const struct window *window)
{
    return window->fixed_address ? SMALL_WINDOW_BYTES : LARGE_WINDOW_BYTES;
}

// A lone counter gets a window of its own, since it may lie far from the other updates. Returns
// NULL if there is none left.
static const struct window *window_for(item *work, const update *each)
{
    LLVMValueRef pointer = ir_accessed_address(each->instruction);
    bool is_alone =
        work->windows.count < WEFT_MOST_WINDOWS / 2 && is_fixed(work, pointer, MAX_FIXED_DEPTH);
    struct window wanted = {reduction_of(each->instruction), LLVMTypeOf(each->instruction),
                            each->objects, is_alone ? pointer : NULL, work->local_bytes};
    VECTOR_EACH (own, &work->windows)
        if (own->operation == wanted.operation && own->type == wanted.type &&
            own->objects == wanted.objects && own->fixed_address == wanted.fixed_address)
            return own;
    if (work->windows.count == WEFT_MOST_WINDOWS)
        return NULL;
    work->local_bytes += WEFT_WINDOW_HEADER_BYTES + capacity_of(&wanted);
    VECTOR_PUSH(work->ir->memory, &work->windows, wanted);
    return &work->windows.items[work->windows.count - 1];
}

static void defer(item *work, const update *each)
{
    ir_unit *ir = work->ir;
    const struct window *window = window_for(work, each);
    if (!window)
        return;
    LLVMValueRef instruction = each->instruction,
                 offset = ir_integer(ir->i64, (int64_t)window->offset);
    // The address space tells these from local atomics, should a pass drop the tag.
    LLVMPositionBuilderBefore(ir->builder, instruction);
    LLVMSetOperand(instruction, 0,
                   LLVMBuildPointerCast(ir->builder, LLVMGetOperand(instruction, 0),
                                        LLVMPointerTypeInContext(ir->context, IR_GLOBAL), ""));
    LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
    LLVMSetVolatile(instruction, false);
    LLVMSetAtomicSingleThread(instruction, true);
    alias_mark_objects(work, instruction, each->objects);
    ir_set_metadata(ir, instruction, WINDOW_TAG, LLVMMDNodeInContext(ir->context, &offset, 1));
}

// An argument that points into no allocation may be the address of one.
static bool uses_program_variables(const item *work)
{
    IR_EACH_IN_FUNCTION (load, work->function) {
        address place =
            LLVMIsALoadInst(load) ? address_of(work->ir, LLVMGetOperand(load, 0)) : (address){0};
        if (place.base == LLVMGetParam(work->function, ITEM_LAUNCH) &&
            place.offset == offsetof(weft_launch, program_data))
            return true;
    }
    return false;
}

void privatisation_choose(item *work, const effects *found)
{
    if (!found->reduced || found->bypasses_arguments || !item_knows(work, VARIANT_KNOWN_OVERLAPS))
        return;
    ordering order = ordering_of(work);
    if (effects_may_be_watched(work) &&
        (order.orders || order.waits || uses_program_variables(work)))
        return;
    affine_analysis *forms = affine_analyse(work->ir, cfg_build(work->ir, work->function), false);
    update_list updates = {0};
    IR_EACH_IN_FUNCTION (instruction, work->function) {
        LLVMValueRef pointer = ir_accessed_address(instruction);
        if (effects_only_reduces(instruction) && effects_may_be_global(work, instruction))
            VECTOR_PUSH(work->ir->memory, &updates,
                        {instruction, effects_origins(work, pointer), affine_of(forms, pointer)});
    }
    // Nobody reads the update itself, but it may order other accesses for someone who reads those.
    VECTOR_EACH (each, &updates)
        if (updates.count <= MAX_UPDATES && !(order.reads && is_ordered(each->instruction)) &&
            can_be_deferred(work, found, &updates, each))
            defer(work, each);
    IR_EACH_IN_FUNCTION (fence, work->function)
        if (LLVMIsAFenceInst(fence) && work->windows.count && !order.reads)
            LLVMSetAtomicSingleThread(fence, true);
}

bool privatisation_applies(const ir_unit *ir, LLVMValueRef access)
{
    return ir_metadata(ir, access, WINDOW_TAG) != NULL;
}

void privatisation_describe(const item *work, weft_info *info)
{
    static const weft_window_operation operations[] = {
        [LLVMAtomicRMWBinOpAdd] = WEFT_WINDOW_ADD,  [LLVMAtomicRMWBinOpAnd] = WEFT_WINDOW_AND,
        [LLVMAtomicRMWBinOpOr] = WEFT_WINDOW_OR,    [LLVMAtomicRMWBinOpXor] = WEFT_WINDOW_XOR,
        [LLVMAtomicRMWBinOpMax] = WEFT_WINDOW_MAX,  [LLVMAtomicRMWBinOpMin] = WEFT_WINDOW_MIN,
        [LLVMAtomicRMWBinOpUMax] = WEFT_WINDOW_MAX, [LLVMAtomicRMWBinOpUMin] = WEFT_WINDOW_MIN,
    };
    VECTOR_EACH (window, &work->windows)
        info->windows[info->window_count++] = (weft_window_form){
            .offset = window->offset,
            .neutral = LLVMConstIntGetZExtValue(reduction_neutral(window->operation, window->type)),
            .capacity = capacity_of(window),
            .element_bytes = ir_size(work->ir, window->type),
            .operation = operations[window->operation->merge],
        };
}

// Expanding

typedef struct window_code {
    const item *work;
    LLVMValueRef record; // the weft_window
} window_code;

LLVMValueRef privatisation_window(ir_unit *ir, LLVMValueRef access, LLVMValueRef launch,
                                  LLVMValueRef local)
{
    LLVMValueRef offset;
    LLVMGetMDNodeOperands(ir_metadata(ir, access, WINDOW_TAG), &offset);
    LLVMValueRef skipped =
        ir_load_field(ir, ir->i64, launch, offsetof(weft_launch, local_argument_bytes));
    ir_tag(ir, skipped, "invariant.load");
    return ir_byte_offset(ir, ir_byte_offset(ir, local, skipped), offset);
}

static LLVMValueRef read_field(const window_code *code, size_t field)
{
    ir_unit *ir = code->work->ir;
    LLVMValueRef load = ir_load_field(ir, ir->i64, code->record, field);
    alias_mark(ir, &code->work->scopes, load, ALIAS_WINDOW_RECORDS);
    return load;
}

static void write_field(const window_code *code, size_t field, LLVMValueRef value)
{
    ir_unit *ir = code->work->ir;
    LLVMValueRef place = ir_byte_offset(ir, code->record, ir_integer(ir->i64, (int64_t)field));
    alias_mark(ir, &code->work->scopes, LLVMBuildStore(ir->builder, value, place),
               ALIAS_WINDOW_RECORDS);
}

static void count_miss(const window_code *code, LLVMValueRef where)
{
    ir_unit *ir = code->work->ir;
    LLVMValueRef left =
        LLVMBuildSub(ir->builder, read_field(code, offsetof(weft_window, countdown)),
                     ir_integer(ir->i64, 1), "");
    write_field(code, offsetof(weft_window, countdown), left);
    ir_choice is_due = ir_if_rarely(ir, LLVMBuildIsNull(ir->builder, left, ""));
    LLVMValueRef review = ir_call_named(ir, WEFT_WINDOW_REVIEW_SYMBOL, ir->none,
                                        (LLVMValueRef[]){code->record, where}, 2);
    ir_add_attribute(ir, ir_callee(review), LLVMAttributeFunctionIndex, "nounwind");
    ir_end_if(ir, is_due);
}

static void redirect(const item *work, LLVMValueRef instruction, LLVMValueRef local)
{
    ir_unit *ir = work->ir;
    LLVMBasicBlockRef after = ir_open_gap(ir, instruction);
    // The entry point and the functions with an item's parameters both begin with the launch.
    LLVMValueRef launch = LLVMGetParam(ir_function_of(instruction), ITEM_LAUNCH);
    window_code code = {work, privatisation_window(ir, instruction, launch, local)};

    LLVMValueRef inputs[] = {LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)};
    LLVMValueRef where = LLVMBuildPtrToInt(ir->builder, inputs[0], ir->i64, "");
    LLVMValueRef offset =
        LLVMBuildSub(ir->builder, where, read_field(&code, offsetof(weft_window, first)), "");
    // Rotated, so that a misaligned address misses too.
    uint64_t size = ir_size(ir, LLVMTypeOf(instruction));
    LLVMValueRef index =
        ir_call(ir, ir_intrinsic(ir, "llvm.fshr", &ir->i64, 1),
                (LLVMValueRef[]){offset, offset, ir_integer(ir->i64, __builtin_ctzll(size))});
    ir_choice misses =
        ir_if_rarely(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, index,
                                       read_field(&code, offsetof(weft_window, count)), ""));
    LLVMSetAtomicSingleThread(ir_copy(ir, instruction, inputs), false);
    count_miss(&code, where);
    ir_else(ir, &misses);
    inputs[0] = ir_byte_offset(
        ir, ir_byte_offset(ir, code.record, ir_integer(ir->i64, WEFT_WINDOW_HEADER_BYTES)), offset);
    ir_copy(ir, instruction, inputs);
    ir_end_if(ir, misses);
    LLVMBuildBr(ir->builder, after);
    ir_replace(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
}

// `local` is NULL in a function that cannot reach the windows.
static void expand_updates(const item *work, LLVMValueRef function, LLVMValueRef local)
{
    ir_values updates = {0};
    IR_EACH_IN_FUNCTION (instruction, function)
        if (LLVMIsAAtomicRMWInst(instruction) && LLVMIsAtomicSingleThread(instruction) &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == IR_GLOBAL)
            VECTOR_PUSH(work->ir->memory, &updates, instruction);
    VECTOR_EACH (each, &updates) {
        if (local && privatisation_applies(work->ir, *each))
            redirect(work, *each, local);
        else
            LLVMSetAtomicSingleThread(*each, false);
    }
}

void privatisation_expand(const item *work, LLVMValueRef entry)
{
    ir_unit *ir = work->ir;
    if (!work->windows.count)
        return;
    ir_run_passes(ir, NULL, "always-inline,globaldce");
    LLVMValueRef local = LLVMGetParam(entry, 1);
    IR_EACH_FUNCTION (function, ir->module)
        expand_updates(work, function,
                       function == entry ? local
                       : ir_name_starts_with(function, "weft.items")
                           ? LLVMGetParam(function, ITEM_LOCAL)
                           : NULL);
}
