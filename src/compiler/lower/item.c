#include "compiler/lower/item.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "weft/launch.h"

#include <stddef.h>
#include <string.h>

void item_limit_range(const ir_unit *ir, LLVMValueRef function, item_parameter parameter,
                      uint64_t first, uint64_t end)
{
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetParam(function, parameter)));
    unsigned kind = LLVMGetEnumAttributeKindForName("range", strlen("range"));
    LLVMAddAttributeAtIndex(
        function, parameter + 1,
        LLVMCreateConstantRangeAttribute(ir->context, kind, bits, &first, &end));
}

static void describe_record(const ir_unit *ir, LLVMValueRef function, item_parameter parameter,
                            uint64_t bytes)
{
    ir_add_attribute(ir, function, parameter + 1, "readonly");
    ir_add_attribute(ir, function, parameter + 1, "noalias");
    LLVMSetParamAlignment(LLVMGetParam(function, parameter),
                          parameter == ITEM_ARGUMENTS ? WEFT_ALIGNMENT : 8);
    if (bytes)
        LLVMAddAttributeAtIndex(function, parameter + 1,
                                ir_attribute(ir, "dereferenceable", bytes));
}

void item_describe_parameters(const item *work, LLVMValueRef function)
{
    const ir_unit *ir = work->ir;
    const uint64_t group_limit = 1 << 24;
    for (unsigned p = 0; p < LLVMCountParams(function) && p < ITEM_PARAMETER_COUNT; p++)
        ir_add_attribute(ir, function, p + 1, "noundef");
    describe_record(ir, function, ITEM_LAUNCH, sizeof(weft_launch));
    describe_record(ir, function, ITEM_ARGUMENTS, work->kernel->block_bytes);
    for (unsigned d = 0; d < 3; d++) {
        uint32_t size = work->local_size[d];
        if (d == 1 && work->bundle)
            size = work->bundle;
        if (work->kernel->sub_group_size) // see sub_groups.h
            size = d == 0 ? work->kernel->sub_group_size : WEFT_MOST_GROUP_ITEMS;
        item_limit_range(ir, function, ITEM_LOCAL_SIZE + d, 1, group_limit);
        item_limit_range(ir, function, ITEM_LOCAL_ID + d, 0, size ? size : group_limit);
        if (item_knows(work, VARIANT_SMALL_IDS)) {
            item_limit_range(ir, function, ITEM_GROUP_ID + d, 0, VARIANT_SMALL_LIMIT);
            item_limit_range(ir, function, ITEM_GLOBAL_ID + d, 0, VARIANT_SMALL_LIMIT);
        }
    }
    if (work->row_length) {
        item_limit_range(ir, function, ITEM_GLOBAL_ID, 0, work->row_length);
        item_limit_range(ir, function, ITEM_GLOBAL_ID + 1, 0,
                         divide_up(VARIANT_SMALL_LIMIT, work->row_length));
    }
    item_limit_range(ir, function, ITEM_SLOT, 0, group_limit);
    item_limit_range(ir, function, ITEM_SLOT_COUNT, 1, group_limit);
}

LLVMValueRef item_begin_function(const item *work, const char *name, const LLVMTypeRef *extra,
                                 unsigned extra_count)
{
    ir_unit *ir = work->ir;
    LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, ITEM_PARAMETER_COUNT + extra_count);
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++)
        types[p] = p <= ITEM_STATE ? ir->pointer : ir->i32;
    types[ITEM_LAUNCH] = LLVMPointerTypeInContext(ir->context, IR_GLOBAL);
    types[ITEM_LOCAL] = LLVMPointerTypeInContext(ir->context, IR_LOCAL);
    for (unsigned d = 0; d < 3 && !item_knows(work, VARIANT_SMALL_IDS); d++)
        types[ITEM_GROUP_ID + d] = types[ITEM_GLOBAL_ID + d] = ir->i64;
    for (unsigned i = 0; i < extra_count; i++)
        types[ITEM_PARAMETER_COUNT + i] = extra[i];

    LLVMValueRef function =
        ir_begin_function(ir, name, ir->none, types, ITEM_PARAMETER_COUNT + extra_count);
    item_describe_parameters(work, function);
    return function;
}

int item_argument_at(const item *work, LLVMValueRef pointer)
{
    address place = address_of(work->ir, pointer);
    if (place.base != LLVMGetParam(work->function, ITEM_ARGUMENTS) || place.terms.count)
        return -1;
    const kernel_argument *arguments = work->kernel->arguments;
    int found = -1;
    for (unsigned i = 0; i < work->kernel->argument_count; i++)
        if (arguments[i].offset <= place.offset &&
            (found < 0 || arguments[i].offset > arguments[found].offset))
            found = (int)i;
    return found;
}

LLVMValueRef item_load_arguments(ir_unit *ir, LLVMValueRef launch, const kernel_signature *kernel)
{
    LLVMValueRef block = ir_load_field(ir, ir->pointer, launch, offsetof(weft_launch, arguments));
    LLVMValueRef bytes = ir_integer(ir->i64, kernel->block_bytes);
    LLVMValueRef alignment = ir_integer(ir->i64, WEFT_ALIGNMENT);
    ir_tag(ir, block, "invariant.load");
    ir_set_metadata(ir, block, "dereferenceable", LLVMMDNodeInContext(ir->context, &bytes, 1));
    ir_set_metadata(ir, block, "align", LLVMMDNodeInContext(ir->context, &alignment, 1));
    return block;
}

uint64_t item_reserve(item *work, uint64_t bytes, uint64_t alignment)
{
    uint64_t offset = round_up(work->slot_bytes, alignment);
    work->slot_bytes = offset + bytes;
    return offset;
}

LLVMValueRef item_area(const item *work, LLVMValueRef function, uint64_t offset)
{
    ir_unit *ir = work->ir;
    LLVMValueRef slots =
        LLVMBuildZExt(ir->builder, LLVMGetParam(function, ITEM_SLOT_COUNT), ir->i64, "");
    LLVMValueRef start =
        LLVMBuildNUWMul(ir->builder, slots, ir_integer(ir->i64, (int64_t)offset), "");
    return ir_byte_offset(ir, LLVMGetParam(function, ITEM_SCRATCH), start);
}

LLVMValueRef item_align(const item *work, LLVMValueRef pointer, uint64_t alignment)
{
    ir_unit *ir = work->ir;
    LLVMValueRef negated =
        LLVMBuildNeg(ir->builder, LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, ""), "");
    LLVMValueRef padding =
        LLVMBuildAnd(ir->builder, negated, ir_integer(ir->i64, (int64_t)alignment - 1), "");
    return ir_byte_offset(ir, pointer, padding);
}

static LLVMValueRef unpack_argument(item *work, LLVMValueRef kernel, unsigned index)
{
    ir_unit *ir = work->ir;
    const kernel_argument *argument = &work->kernel->arguments[index];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    LLVMValueRef block = LLVMGetParam(work->function, ITEM_ARGUMENTS);

    if (argument->kind == ARGUMENT_LOCAL) {
        const char *name = arena_printf(ir->memory, ITEM_LOCAL_ARGUMENT, index);
        return LLVMAddGlobalInAddressSpace(ir->module, LLVMArrayType2(ir->i8, 0), name, IR_LOCAL);
    }
    // Inlining gives each item its own copy of a struct that is passed by value.
    if (argument->kind == ARGUMENT_IMAGE || ir_has_attribute(kernel, index + 1, "byval")) {
        LLVMValueRef record = ir_byte_offset(ir, block, ir_integer(ir->i64, argument->offset));
        return LLVMBuildPointerCast(ir->builder, record, type, "");
    }
    return ir_load_field(ir, type, block, argument->offset);
}

static const char *hidden_name(const ir_unit *ir, const char *name)
{
    return arena_printf(ir->memory, "%s.own", name);
}

LLVMValueRef item_hidden_function(const ir_unit *ir, const char *name)
{
    return LLVMGetNamedFunction(ir->module, hidden_name(ir, name));
}

void item_hide_all_but(const ir_unit *ir, LLVMValueRef kept)
{
    IR_EACH_FUNCTION (function, ir->module) {
        if (LLVMIsDeclaration(function))
            continue;
        LLVMSetLinkage(function, function == kept ? LLVMExternalLinkage : LLVMInternalLinkage);
        if (function != kept) {
            const char *name = hidden_name(ir, ir_name(function));
            LLVMSetValueName2(function, name, strlen(name));
        }
    }
    // Reports show a variable's name. A private one has no symbol, and so can keep it.
    IR_EACH_GLOBAL (global, ir->module) {
        if (ir_name_starts_with(global, "llvm."))
            LLVMDeleteGlobal(global);
        else if (!LLVMIsDeclaration(global))
            LLVMSetLinkage(global, LLVMPrivateLinkage);
    }
}

bool item_create(item *work)
{
    ir_unit *ir = work->ir;
    LLVMValueRef kernel = LLVMGetNamedFunction(ir->module, work->kernel->name);
    unsigned count = work->kernel->argument_count;
    if (!kernel || LLVMIsDeclaration(kernel) || LLVMCountParams(kernel) != count)
        return false;

    work->restricted = ARENA_NEW(ir->memory, bool, count);
    work->function = item_begin_function(work, "weft.item", NULL, 0);
    LLVMValueRef *arguments = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = unpack_argument(work, kernel, i);
        work->restricted[i] = ir_has_attribute(kernel, i + 1, "noalias");
    }
    ir_call(ir, kernel, arguments);
    LLVMBuildRetVoid(ir->builder);
    item_hide_all_but(ir, work->function);
    return true;
}
