// Finds ramps, and the divisions that a block of items may assume to have one quotient.
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"
#include "compiler/shape/shape.h"

#include <stdlib.h>

enum {
    MAX_LOST_WORK = 48,     // vector instructions that a block may have run when it gives up
    MAX_ELEMENT_STEP = 64,  // bytes
    MIN_CONSTANT_RUN = 256, // items with one quotient
    MAX_USERS = 64,
    MAX_PERIOD = 1 << 30,
};

static shape operand(const shapes *known, LLVMValueRef instruction, unsigned index)
{
    return shape_of(known, LLVMGetOperand(instruction, index));
}

static bool inputs_are_linear(const shapes *known, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        shape input = operand(known, instruction, i);
        if (input.kind != SHAPE_UNDEFINED && !shape_is_linear(input))
            return false;
    }
    return true;
}

// A narrower integer may wrap between two lanes, which its extension would not.
static bool has_only_wide_steps(const shapes *known, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        if (!shape_is_uniform_in_row(operand(known, instruction, i)) &&
            ir_bits(known->ir, LLVMTypeOf(LLVMGetOperand(instruction, i))) != 64)
            return false;
    return ir_bits(known->ir, LLVMTypeOf(instruction)) == 64;
}

static bool keeps_linear(const shapes *known, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return true;
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction);
    case LLVMMul:
        return shape_is_uniform_in_row(operand(known, instruction, 0)) ||
               shape_is_uniform_in_row(operand(known, instruction, 1));
    case LLVMShl:
        return shape_is_uniform_in_row(operand(known, instruction, 1));
    case LLVMSelect:
        return shape_is_uniform_in_row(operand(known, instruction, 0));
    case LLVMGetElementPtr:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return has_only_wide_steps(known, instruction);
    case LLVMPHI:
        return !known->flow[cfg_block_of(known->graph, instruction)->index].joins;
    default:
        return false;
    }
}

static bool is_index(const ir_unit *ir, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return type == ir->i32 || type == ir->i64 || ir_is_kind(type, LLVMPointerTypeKind);
}

// Shifts and masks count as divisions by powers of two.
uint64_t shape_constant_period(LLVMValueRef instruction)
{
    int64_t number;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (!LLVMIsABinaryOperator(instruction) ||
        !ir_is_integer(LLVMGetOperand(instruction, 1), &number))
        return 0;
    if (ir_is_division(instruction))
        return number > 0 ? number : 0;
    uint64_t edge = number & 1 ? ~(uint64_t)number : (uint64_t)number;
    if (opcode == LLVMAnd)
        return min_u64(edge & -edge, MAX_PERIOD);
    return (opcode == LLVMLShr || opcode == LLVMAShr) && number >= 0 && number < 64
               ? min_u64(UINT64_C(1) << number, MAX_PERIOD)
               : 0;
}

bool shape_keeps_step(LLVMValueRef division)
{
    int64_t mask;
    return ir_is_remainder(division) ||
           (ir_opcode(division) == LLVMAnd && ir_is_integer(LLVMGetOperand(division, 1), &mask) &&
            mask & 1);
}

static bool divides_lanes(const shapes *known, LLVMValueRef instruction)
{
    return (ir_is_division(instruction) || shape_constant_period(instruction)) &&
           !shape_is_uniform_in_row(operand(known, instruction, 0));
}

static bool leads_to_address(arena *memory, LLVMValueRef value, map *seen)
{
    map_put(memory, seen, value, value);
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool passes_on = ir_is_kind(LLVMTypeOf(user), LLVMIntegerTypeKind) &&
                         ir_opcode(user) != LLVMXor && !LLVMIsAICmpInst(user);
        if (address_is_step(user) || (passes_on && seen->count < MAX_USERS &&
                                      !map_get(seen, user) && leads_to_address(memory, user, seen)))
            return true;
    }
    return false;
}

// Where the assumption fails, time is lost. Only an address gains enough to risk
// that: it is a position in rows, and those are mostly long.
static bool may_assume(const shapes *known, LLVMValueRef division)
{
    const cfg_block *block = cfg_block_of(known->graph, division);
    shape dividend = operand(known, division, 0);
    bool is_constant = LLVMIsAConstant(LLVMGetOperand(division, 1));
    if (known->detail != SHAPES_ASSUMING || !shapes_all_reach(known, block) ||
        known->flow[block->index].work_so_far == MAX_LOST_WORK ||
        !shape_is_uniform_in_row(operand(known, division, 1)))
        return false;
    bool has_runs = shape_is_strided(dividend)
                        ? dividend.stride > 0 && dividend.stride <= SHAPE_MAX_ASSUMED_STEP &&
                              (!is_constant || shape_constant_period(division) / dividend.stride >=
                                                   MIN_CONSTANT_RUN)
                        : dividend.is_ramp && !is_constant;
    return has_runs && leads_to_address(known->ir->memory, division, &(map){0});
}

shape ramps_refine(const shapes *known, LLVMValueRef instruction, shape inferred)
{
    inferred.is_ramp = false;
    if (known->detail == SHAPES_PLAIN || shape_is_strided(inferred) ||
        !is_index(known->ir, instruction))
        return inferred;
    if (divides_lanes(known, instruction) && may_assume(known, instruction)) {
        shape dividend = operand(known, instruction, 0);
        if (!shape_keeps_step(instruction))
            return shape_strided(0, inferred.per_row);
        if (shape_is_strided(dividend))
            return shape_strided(dividend.stride, inferred.per_row);
        inferred.is_ramp = true;
    } else {
        inferred.is_ramp =
            keeps_linear(known, instruction) && inputs_are_linear(known, instruction);
    }
    return inferred;
}

bool shapes_assume(const shapes *known, LLVMValueRef instruction)
{
    return divides_lanes(known, instruction) && shape_is_linear(shape_of(known, instruction));
}

// What a block would lose by giving up

void ramps_begin_block(shapes *known, const cfg_block *block)
{
    unsigned most = 0;
    VECTOR_EACH (from, &block->predecessors)
        most = max_u64(most, known->flow[(*from)->index].work_so_far);
    known->flow[block->index].work_so_far = most;
}

void ramps_count_work(shapes *known, const cfg_block *block, LLVMValueRef instruction)
{
    unsigned *work = &known->flow[block->index].work_so_far;
    if (known->detail != SHAPES_ASSUMING || *work == MAX_LOST_WORK)
        return;
    if (bridge_has_effects(instruction))
        *work = MAX_LOST_WORK;
    else if (!shape_is_linear(shape_of(known, instruction)))
        *work = block->loop || LLVMIsACallInst(instruction) ? MAX_LOST_WORK : *work + 1;
}

// Pruning

// In `a[i * n + j]`, where j is another id or counts a loop, n is the length of a row. Neighbours
// along i are then hardly ever neighbours in memory.
static bool has_rows(const shapes *known, LLVMValueRef pointer)
{
    affine place = affine_of(known->addresses, pointer);
    for (const affine_term *term = place.terms; term < place.terms + place.count; term++) {
        if (term->degree != 1 || llabs(term->factor) > MAX_ELEMENT_STEP)
            continue;
        if (!term->atoms[0]->value)
            return true;
        for (unsigned p = ITEM_LOCAL_ID; p < ITEM_PARAMETER_COUNT; p++)
            if (term->atoms[0]->value == LLVMGetParam(known->graph->function, p))
                return true;
    }
    return false;
}

static void mark(const shapes *known, LLVMValueRef value, map *marked)
{
    shape form = shape_of(known, value);
    bool leads_to_index = address_is_step(value) || address_is_cast(value) ||
                          LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
    if (shape_is_strided(form) || (!form.is_ramp && !leads_to_index) || map_get(marked, value))
        return;
    map_put(known->ir->memory, marked, value, value);
    for (unsigned i = 0; i < ir_input_count(value); i++)
        mark(known, LLVMGetOperand(value, i), marked);
}

void ramps_prune(shapes *known)
{
    map marked = {0};
    IR_EACH_IN_FUNCTION (each, known->graph->function) {
        if (ir_is_plain_access(each) && !shape_is_strided(shape_of(known, each)) &&
            !has_rows(known, ir_accessed_address(each)))
            mark(known, ir_accessed_address(each), &marked);
        else if (divides_lanes(known, each) && shape_is_strided(shape_of(known, each)))
            mark(known, LLVMGetOperand(each, 0), &marked);
    }
    IR_EACH_IN_FUNCTION (each, known->graph->function) {
        shape *form = map_get(&known->values, each);
        if (form && !map_get(&marked, each))
            form->is_ramp = false;
        known->may_give_up |= shapes_assume(known, each);
    }
}
