#include "compiler/canonical/canonical.h"

#include "compiler/ir/address.h"
#include "compiler/ir/affine.h"
#include "compiler/ir/bridge.h"
#include "weft/launch.h"

#include <stddef.h>

static bool is_index(const ir_unit *ir, LLVMValueRef value)
{
    return LLVMTypeOf(value) == ir->i32 || LLVMTypeOf(value) == ir->i64;
}

static bool can_be_built(affine form)
{
    for (const affine_term *term = form.terms; term < form.terms + form.count; term++)
        for (unsigned i = 0; i < term->degree; i++)
            if (!term->atoms[i]->value)
                return false;
    return true;
}

static bool is_zero(affine form)
{
    return affine_is_constant(form) && form.constant == 0;
}

static LLVMValueRef id(const item *work, item_parameter first, unsigned dimension)
{
    return LLVMGetParam(work->function, first + dimension);
}

// From groups and local ids to global ones

// Whether the form names the two only as `group * size + local id`. If so, substitutes.
static bool substitute_global_id(const item *work, affine_analysis *forms, unsigned dimension,
                                 affine *form)
{
    LLVMValueRef local = id(work, ITEM_LOCAL_ID, dimension),
                 group = id(work, ITEM_GROUP_ID, dimension);
    int64_t size = work->local_size[dimension];
    affine by_local, by_group, change;
    if (!affine_stride(forms, *form, local, &by_local) || is_zero(by_local) ||
        !affine_stride(forms, *form, group, &by_group) ||
        !is_zero(affine_add(forms, by_group, by_local, -size)))
        return false;
    affine zero = affine_add(forms, affine_of(forms, id(work, ITEM_GLOBAL_ID, dimension)),
                             affine_of(forms, local), -1);
    zero = affine_add(forms, zero, affine_of(forms, group), -size);
    if (!affine_multiply(forms, by_local, zero, &change))
        return false;
    *form = affine_add(forms, *form, change, 1);
    return true;
}

bool canonical_global_ids(item *work)
{
    ir_unit *ir = work->ir;
    if (!work->local_size[0] || !item_knows(work, VARIANT_NO_OFFSET) || item_cooperates(work) ||
        !item_knows(work, VARIANT_SMALL_IDS))
        return false;
    const cfg *graph = cfg_build(ir, work->function);
    affine_analysis *forms = affine_analyse(ir, graph, false);
    bool changed = false;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        IR_EACH_INSTRUCTION (sum, block->llvm) {
            if (!LLVMIsABinaryOperator(sum) || !is_index(ir, sum))
                continue;
            affine form = affine_of(forms, sum);
            bool names_global_id = false;
            for (unsigned d = 0; d < 3; d++)
                names_global_id |= substitute_global_id(work, forms, d, &form);
            if (!names_global_id || !can_be_built(form))
                continue;
            LLVMPositionBuilderBefore(ir->builder, sum);
            LLVMReplaceAllUsesWith(sum, affine_build(ir, form, LLVMTypeOf(sum), NULL, NULL));
            changed = true;
        }
    }
    if (changed) {
        ir_run_passes(ir, work->function, "adce");
        item_merge_groups_if_unnamed(work);
    }
    return changed;
}

// From a flat id to rows and columns

// A quotient or remainder by a constant, however it is spelt: `quotient * scale`, or the remainder.
typedef struct division {
    int64_t divisor, scale; // the scale is zero for a remainder
} division;

static bool is_division(LLVMValueRef instruction, division *found)
{
    int64_t number;
    if (!LLVMIsABinaryOperator(instruction) ||
        !ir_is_integer(LLVMGetOperand(instruction, 1), &number))
        return false;
    switch (ir_opcode(instruction)) {
    case LLVMUDiv:
        *found = (division){number, 1};
        break;
    case LLVMURem:
        *found = (division){number, 0};
        break;
    case LLVMLShr:
        *found = (division){number >= 0 && number < 31 ? INT64_C(1) << number : 0, 1};
        break;
    case LLVMAnd: {
        // The ids have 31 bits, and LLVM clears the others in a mask.
        int64_t kept = number & INT32_MAX, lowest = kept & -kept;
        if (kept + lowest == INT64_C(1) << 31)
            *found = (division){lowest, lowest};
        else
            *found = (division){kept & (kept + 1) ? 0 : kept + 1, 0};
        break;
    }
    default:
        return false;
    }
    return found->divisor > 1 && found->divisor < VARIANT_SMALL_LIMIT;
}

// Rows must fill their vectors well, and the ids in the last one must still fit 31 bits.
static bool suits_rows(const ir_unit *ir, int64_t length)
{
    int64_t width = ir->cpu->vector_bytes / sizeof(float);
    return (length % width == 0 || length > 3 * width) && length <= INT32_MAX - VARIANT_SMALL_LIMIT;
}

// The least constant that the first global id is divided by; zero if there is none.
static int64_t find_row_length(const item *work, const cfg *graph)
{
    affine_analysis *forms = affine_analyse(work->ir, graph, false);
    affine flat = affine_of(forms, id(work, ITEM_GLOBAL_ID, 0));
    int64_t least = 0, distance;
    IR_EACH_IN_FUNCTION (instruction, work->function) {
        division found;
        if (is_index(work->ir, instruction) && is_division(instruction, &found) &&
            suits_rows(work->ir, found.divisor) && (!least || found.divisor < least) &&
            affine_distance(affine_of(forms, LLVMGetOperand(instruction, 0)), flat, &distance) &&
            distance == 0)
            least = found.divisor;
    }
    return least;
}

// The launch record will describe the rows, so the size that was enqueued has a field of its own.
static bool redirect_sizes(const item *work, bool only_check)
{
    ir_unit *ir = work->ir;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load))
            continue;
        address place = address_of(ir, LLVMGetOperand(load, 0));
        int64_t within = place.offset - (int64_t)offsetof(weft_launch, global_size);
        if (place.base != LLVMGetParam(work->function, ITEM_LAUNCH) ||
            (!place.terms.count && (within < 0 || within >= (int64_t)sizeof(uint64_t[3]))))
            continue;
        if (place.terms.count || within != 0)
            return false;
        LLVMPositionBuilderBefore(ir->builder, load);
        if (!only_check)
            LLVMSetOperand(load, 0,
                           ir_byte_offset(ir, place.base,
                                          ir_integer(ir->i64, offsetof(weft_launch, flat_size))));
    }
    return true;
}

static LLVMValueRef join(ir_unit *ir, LLVMValueRef row, int64_t length, LLVMValueRef column)
{
    LLVMTypeRef type = LLVMTypeOf(row);
    LLVMValueRef start = LLVMBuildNSWMul(ir->builder, row, ir_integer(type, length), "");
    LLVMValueRef sum = LLVMBuildNSWAdd(ir->builder, start,
                                       LLVMBuildZExtOrBitCast(ir->builder, column, type, ""), "");
    LLVMSetNUW(sum, true);
    if (LLVMIsAInstruction(start))
        LLVMSetNUW(start, true);
    return sum;
}

// Gives the function its old id from the two new ones. The last row may have items too many.
static void introduce_rows(item *work)
{
    ir_unit *ir = work->ir;
    LLVMValueRef column = id(work, ITEM_GLOBAL_ID, 0);
    LLVMValueRef start = ir_first_instruction(work->function);
    LLVMBasicBlockRef rest = ir_open_gap(ir, start);
    LLVMValueRef flat =
        join(ir, id(work, ITEM_GLOBAL_ID, 1), work->row_length, LLVMGetPoison(LLVMTypeOf(column)));
    LLVMReplaceAllUsesWith(column, flat);
    LLVMSetOperand(flat, 1, column);

    LLVMValueRef size = item_launch_field(work, offsetof(weft_launch, flat_size), 0);
    ir_tag(ir, size, "invariant.load");
    LLVMBasicBlockRef beyond = ir_add_block(ir, "beyond");
    size = LLVMBuildTrunc(ir->builder, size, LLVMTypeOf(flat), "");
    LLVMBuildCondBr(ir->builder, LLVMBuildICmp(ir->builder, LLVMIntULT, flat, size, ""), rest,
                    beyond);
    LLVMPositionBuilderAtEnd(ir->builder, beyond);
    LLVMBuildRetVoid(ir->builder);
    item_describe_parameters(work, work->function);
}

// Whether the form is the column plus a whole number of rows. If so, gives that number.
static bool count_rows(const item *work, affine_analysis *forms, affine form, affine *rows)
{
    *rows = affine_add(forms, form, affine_of(forms, id(work, ITEM_GLOBAL_ID, 0)), -1);
    return form.exact && rows->count < form.count && can_be_built(*rows) &&
           affine_divide(forms, *rows, work->row_length, rows);
}

static void divide_rows_instead(const item *work, affine_analysis *forms, LLVMValueRef instruction)
{
    ir_unit *ir = work->ir;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    division found;
    affine rows;
    if (!is_index(ir, instruction) || !is_division(instruction, &found) ||
        found.divisor % work->row_length || !bridge_fits_31_bits(LLVMGetOperand(instruction, 0)) ||
        !count_rows(work, forms, affine_of(forms, LLVMGetOperand(instruction, 0)), &rows))
        return;
    LLVMPositionBuilderBefore(ir->builder, instruction);
    LLVMValueRef result = LLVMBuildBinOp(ir->builder, found.scale ? LLVMUDiv : LLVMURem,
                                         affine_build(ir, rows, type, NULL, NULL),
                                         ir_integer(type, found.divisor / work->row_length), "");
    LLVMValueRef column = id(work, ITEM_GLOBAL_ID, 0);
    if (found.scale)
        result = LLVMBuildNSWMul(ir->builder, result, ir_integer(type, found.scale), "");
    else
        result = join(ir, result, work->row_length, column);
    LLVMReplaceAllUsesWith(instruction, result);
}

// Items that wait for each other rely on how the groups are shared out.
static bool may_be_folded(const item *work)
{
    if (!item_knows(work, VARIANT_SMALL_IDS) || !item_knows(work, VARIANT_NO_OFFSET) ||
        ir_is_used(id(work, ITEM_GLOBAL_ID, 1)) || ir_is_used(id(work, ITEM_GLOBAL_ID, 2)))
        return false;
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (ir_polls(instruction) || LLVMIsAFenceInst(instruction))
            return false;
    return !item_knows(work, VARIANT_CHECKED) && !item_chooses_launch_fields(work) &&
           redirect_sizes(work, true);
}

bool canonical_may_fold(const item *work, int64_t row_length)
{
    return suits_rows(work->ir, row_length) && may_be_folded(work);
}

bool canonical_flat_ids(item *work)
{
    ir_unit *ir = work->ir;
    if (!(work->ignores_groups || work->merges_groups) || !may_be_folded(work))
        return false;
    work->row_length = find_row_length(work, cfg_build(ir, work->function));
    if (!work->row_length)
        return false;
    redirect_sizes(work, false);
    introduce_rows(work);

    // Each division is replaced before any that depends on it is looked at.
    const cfg *graph = cfg_build(ir, work->function);
    affine_analysis *forms = affine_analyse(ir, graph, false);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            divide_rows_instead(work, forms, instruction);
    return true;
}
