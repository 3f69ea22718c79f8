// Connects the work-item functions to the item's parameters and to the facts of the variant.
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"
#include "compiler/lower/sub_groups.h"
#include "weft/launch.h"

#include <stddef.h>
#include <string.h>

static const struct id_primitive {
    const char *name;
    item_parameter first;
} id_primitives[] = {
    {"__weft_global_id", ITEM_GLOBAL_ID},
    {"__weft_local_id", ITEM_LOCAL_ID},
    {"__weft_group_id", ITEM_GROUP_ID},
    {"__weft_local_size", ITEM_LOCAL_SIZE},
};

static bool is_called(const item *work, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(work->ir->module, name);
    return function && ir_is_used(function);
}

static bool is_in_field(int64_t offset, size_t field)
{
    return offset >= (int64_t)field && offset < (int64_t)(field + 3 * sizeof(uint64_t));
}

static bool reads_group_layout(const item *work, LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction))
        return false;
    address place = address_of(work->ir, LLVMGetOperand(instruction, 0));
    return place.base == LLVMGetParam(work->function, ITEM_LAUNCH) &&
           (place.terms.count || is_in_field(place.offset, offsetof(weft_launch, local_size)) ||
            is_in_field(place.offset, offsetof(weft_launch, group_count)));
}

bool item_chooses_launch_fields(const item *work)
{
    IR_EACH_IN_FUNCTION (choice, work->function) {
        if ((!LLVMIsAPHINode(choice) && !LLVMIsASelectInst(choice)) ||
            !ir_is_kind(LLVMTypeOf(choice), LLVMPointerTypeKind))
            continue;
        for (unsigned i = LLVMIsASelectInst(choice) ? 1 : 0; i < ir_input_count(choice); i++)
            if (address_of(work->ir, LLVMGetOperand(choice, i)).base ==
                LLVMGetParam(work->function, ITEM_LAUNCH))
                return true;
    }
    return false;
}

bool item_cooperates(const item *work)
{
    return work->has_barriers || work->kernel->sub_group_size ||
           ir_is_used(LLVMGetParam(work->function, ITEM_LOCAL));
}

static bool observes_groups(const item *work)
{
    if (item_cooperates(work) || item_chooses_launch_fields(work))
        return true;
    for (unsigned i = 0; i < COUNT_OF(id_primitives); i++)
        if (id_primitives[i].first != ITEM_GLOBAL_ID && is_called(work, id_primitives[i].name))
            return true;
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (reads_group_layout(work, instruction))
            return true;
    return false;
}

static bool can_merge_groups(const item *work)
{
    if (!work->facts->local_size[0] || item_cooperates(work) || item_chooses_launch_fields(work))
        return false;
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (reads_group_layout(work, instruction) &&
            address_of(work->ir, LLVMGetOperand(instruction, 0)).terms.count)
            return false;
    return true;
}

// Groups too narrow to fill a vector are not run one by one, unless their items cooperate.
static bool should_merge_groups(const item *work)
{
    return work->facts->local_size[0] < work->ir->cpu->vector_bytes / sizeof(float) &&
           can_merge_groups(work);
}

LLVMValueRef item_launch_field(const item *work, size_t field, unsigned dimension)
{
    return ir_load_field(work->ir, work->ir->i64, LLVMGetParam(work->function, ITEM_LAUNCH),
                         field + dimension * sizeof(uint64_t));
}

// The launch record describes the runtime's tiles, not the groups that were enqueued.
static void compute_group_layout(const item *work)
{
    ir_unit *ir = work->ir;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!reads_group_layout(work, load))
            continue;
        int64_t offset = address_of(ir, LLVMGetOperand(load, 0)).offset;
        bool is_size = is_in_field(offset, offsetof(weft_launch, local_size));
        unsigned dimension = (offset - (is_size ? offsetof(weft_launch, local_size)
                                                : offsetof(weft_launch, group_count))) /
                             sizeof(uint64_t);
        LLVMValueRef value = ir_integer(ir->i64, work->facts->local_size[dimension]);
        LLVMPositionBuilderBefore(ir->builder, load);
        if (!is_size)
            value = LLVMBuildUDiv(
                ir->builder, item_launch_field(work, offsetof(weft_launch, global_size), dimension),
                value, "");
        ir_replace(load, LLVMBuildTruncOrBitCast(ir->builder, value, LLVMTypeOf(load), ""));
    }
}

void item_merge_groups_if_unnamed(item *work)
{
    for (item_parameter p = ITEM_GROUP_ID; p < ITEM_GLOBAL_ID; p++)
        if (ir_is_used(LLVMGetParam(work->function, p)))
            return;
    if (!can_merge_groups(work))
        return;
    compute_group_layout(work);
    work->merges_groups = true;
    memset(work->local_size, 0, sizeof work->local_size);
    item_describe_parameters(work, work->function);
    lower_known_facts(work);
}

static LLVMValueRef merged_id_value(const item *work, item_parameter first, unsigned dimension)
{
    ir_unit *ir = work->ir;
    LLVMValueRef size = ir_integer(ir->i64, work->facts->local_size[dimension]);
    if (first == ITEM_LOCAL_SIZE)
        return size;
    LLVMValueRef id = LLVMBuildZExtOrBitCast(
        ir->builder, LLVMGetParam(work->function, ITEM_GLOBAL_ID + dimension), ir->i64, "");
    id = LLVMBuildNUWSub(ir->builder, id,
                         item_launch_field(work, offsetof(weft_launch, global_offset), dimension),
                         "");
    return LLVMBuildBinOp(ir->builder, first == ITEM_GROUP_ID ? LLVMUDiv : LLVMURem, id, size, "");
}

static LLVMValueRef id_value(const item *work, item_parameter first, unsigned dimension)
{
    ir_unit *ir = work->ir;
    if (work->merges_groups && first != ITEM_GLOBAL_ID)
        return merged_id_value(work, first, dimension);
    if (work->kernel->sub_group_size && first >= ITEM_LOCAL_ID)
        return sub_groups_item_id(work, first, dimension);
    uint32_t size = work->local_size[dimension];
    if (first == ITEM_LOCAL_SIZE && size)
        return ir_integer(ir->i64, size);
    if (first == ITEM_LOCAL_ID && size == 1)
        return ir_integer(ir->i64, 0);
    return LLVMBuildZExtOrBitCast(ir->builder, LLVMGetParam(work->function, first + dimension),
                                  ir->i64, "");
}

// LLVM may have merged calls for different dimensions into one.
static void lower_id(const item *work, LLVMValueRef call, item_parameter first)
{
    ir_unit *ir = work->ir;
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef dimension = LLVMGetOperand(call, 0);
    int64_t known;
    if (ir_is_integer(dimension, &known) && known >= 0 && known < 3) {
        ir_replace(call, id_value(work, first, (unsigned)known));
        return;
    }
    LLVMValueRef value = id_value(work, first, 0);
    for (unsigned d = 1; d < 3; d++) {
        LLVMValueRef matches =
            LLVMBuildICmp(ir->builder, LLVMIntEQ, dimension, ir_integer(ir->i32, d), "");
        value = LLVMBuildSelect(ir->builder, matches, id_value(work, first, d), value, "");
    }
    ir_replace(call, value);
}

void lower_primitives(item *work)
{
    if (is_called(work, "__weft_launch"))
        IR_EACH_USE (use, LLVMGetNamedFunction(work->ir->module, "__weft_launch"))
            ir_replace(LLVMGetUser(use), LLVMGetParam(work->function, ITEM_LAUNCH));

    work->has_barriers = is_called(work, ITEM_BARRIER);
    work->ignores_groups = !observes_groups(work);
    work->merges_groups = !work->ignores_groups && should_merge_groups(work);
    if (work->merges_groups)
        compute_group_layout(work);
    else if (!work->ignores_groups)
        memcpy(work->local_size, work->facts->local_size, sizeof work->local_size);
    item_describe_parameters(work, work->function);

    for (unsigned i = 0; i < COUNT_OF(id_primitives); i++)
        if (is_called(work, id_primitives[i].name))
            IR_EACH_USE (use, LLVMGetNamedFunction(work->ir->module, id_primitives[i].name))
                lower_id(work, LLVMGetUser(use), id_primitives[i].first);
}

static bool known_argument_byte(const variant *facts, int64_t offset, uint64_t *byte)
{
    for (const variant_word *word = facts->words; word < facts->words + facts->word_count; word++) {
        if (word->offset == (offset & ~3)) {
            *byte = word->value >> (8 * (offset & 3)) & 0xff;
            return true;
        }
    }
    return false;
}

static LLVMValueRef known_argument(const item *work, int64_t offset, LLVMTypeRef type)
{
    ir_unit *ir = work->ir;
    uint64_t bits = ir_bits(ir, type), number = 0, byte;
    if (!ir_is_scalar(type) || bits > 64 || bits % 8)
        return NULL;
    for (unsigned i = 0; i < bits / 8; i++) {
        if (!known_argument_byte(work->facts, offset + i, &byte))
            return NULL;
        number |= byte << (8 * i);
    }
    LLVMValueRef integer = LLVMConstInt(LLVMIntTypeInContext(ir->context, bits), number, false);
    return ir_is_kind(type, LLVMPointerTypeKind) ? LLVMConstIntToPtr(integer, type)
                                                 : LLVMConstBitCast(integer, type);
}

static LLVMValueRef known_launch_field(const item *work, int64_t offset, LLVMTypeRef type)
{
    if (type != work->ir->i64 || offset % 8)
        return NULL;
    if (is_in_field(offset, offsetof(weft_launch, global_offset)) &&
        item_knows(work, VARIANT_NO_OFFSET))
        return ir_integer(type, 0);
    if (is_in_field(offset, offsetof(weft_launch, local_size))) {
        uint32_t size = work->local_size[(offset - offsetof(weft_launch, local_size)) / 8];
        return size ? ir_integer(type, size) : NULL;
    }
    return NULL;
}

void lower_known_facts(item *work)
{
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load))
            continue;
        address place = address_of(work->ir, LLVMGetOperand(load, 0));
        bool in_launch = place.base == LLVMGetParam(work->function, ITEM_LAUNCH);
        if (place.terms.count ||
            (!in_launch && place.base != LLVMGetParam(work->function, ITEM_ARGUMENTS)))
            continue;
        LLVMValueRef value = in_launch ? known_launch_field(work, place.offset, LLVMTypeOf(load))
                                       : known_argument(work, place.offset, LLVMTypeOf(load));
        if (value)
            ir_replace(load, value);
        else
            ir_tag(work->ir, load, "invariant.load");
    }
}
