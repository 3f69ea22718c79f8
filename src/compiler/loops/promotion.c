#include "compiler/loops/promotion.h"

#include "base/numbers.h"

static bool is_at(const promotion *found, const loop_access *access,
                  const promoted_element *element)
{
    return access->is_affine && access->first.object->value == found->local_memory &&
           !access->first.count && access->first.constant == element->first &&
           affine_is_constant(access->step) && access->step.constant == element->step &&
           ir_accessed_type(access->instruction) == element->type;
}

// Whether the element's accesses depend on no others, and some of them would need a mask.
static bool collect_accesses(const distribution *plan, const promotion *found,
                             promoted_element *element)
{
    VECTOR_EACH (pair, &plan->memory.pairs)
        if (pair->kind != DEPENDENCE_UNLESS_APART &&
            is_at(found, pair->earlier, element) != is_at(found, pair->later, element))
            return false;
    bool is_conditional = false;
    VECTOR_EACH (access, &plan->memory.accesses) {
        if (!is_at(found, access, element))
            continue;
        if (map_get(&plan->is_serial, access->instruction))
            return false;
        const cfg_block *block = cfg_block_of(plan->control->graph, access->instruction);
        is_conditional |= plan->control->controllers[block->index].count > 0;
        element->is_written |= access->writes;
        VECTOR_PUSH(plan->ir->memory, &element->accesses, access->instruction);
    }
    return is_conditional;
}

// Where its condition fails an element may lie in another array, whatever the alias scopes say.
// Writing it back must not undo a store of the same strip.
static bool may_undo(const distribution *plan, const promotion *found,
                     const promoted_element *element, const loop_access *other)
{
    if (!other->writes || map_get(&plan->is_serial, other->instruction) ||
        is_at(found, other, element))
        return false;
    LLVMTypeRef pointer = LLVMTypeOf(ir_accessed_address(other->instruction));
    if (LLVMGetPointerAddressSpace(pointer) < IR_LOCAL)
        return false;
    if (!other->is_affine || other->first.object->value != found->local_memory ||
        other->first.count || !affine_is_constant(other->step) ||
        other->step.constant != other->size)
        return true;
    int64_t trips =
        (int64_t)min_u64(plan->trips.most, other->size == element->step ? STRIP_LENGTH : INT32_MAX);
    return other->first.constant < element->first + trips * element->step &&
           element->first < other->first.constant + trips * other->size;
}

static bool can_write_back(const distribution *plan, const promotion *found,
                           const promoted_element *element)
{
    VECTOR_EACH (other, &plan->memory.accesses)
        if (may_undo(plan, found, element, other))
            return false;
    return true;
}

promotion promotion_find(const distribution *plan, LLVMValueRef local_memory, uint64_t size)
{
    promotion found = {local_memory, .most_trips = UINT64_MAX};
    VECTOR_EACH (access, &plan->memory.accesses) {
        if (!access->is_affine)
            continue;
        promoted_element element = {access->first.constant, access->step.constant,
                                    .type = ir_accessed_type(access->instruction)};
        if (!is_at(&found, access, &element) || element.step != access->size || element.first < 0 ||
            (uint64_t)element.first > size || !collect_accesses(plan, &found, &element) ||
            element.accesses.items[0] != access->instruction ||
            (element.is_written && !can_write_back(plan, &found, &element)))
            continue;
        uint64_t room = (size - (uint64_t)element.first) / (uint64_t)element.step;
        if (LLVMIsAConstant(plan->trips.value) && room < plan->trips.most)
            continue;
        found.most_trips = min_u64(found.most_trips, room);
        VECTOR_PUSH(plan->ir->memory, &found.elements, element);
    }
    return found;
}

static LLVMValueRef element_address(const promotion *found, copier *copy,
                                    const promoted_element *element, LLVMValueRef number)
{
    ir_unit *ir = copy->ir;
    LLVMValueRef first = ir_byte_offset(ir, copy_value(copy, found->local_memory),
                                        ir_integer(ir->i64, element->first));
    return ir_scaled_offset(ir, first, number, element->step);
}

// Past the end of its array an element is part of another, so these accesses claim no alias scope.
void promotion_begin(const promotion *found, copier *copy, LLVMValueRef number)
{
    ir_unit *ir = copy->ir;
    VECTOR_EACH (element, &found->elements) {
        LLVMValueRef variable = ir_variable(ir, element->type);
        LLVMValueRef load = LLVMBuildLoad2(ir->builder, element->type,
                                           element_address(found, copy, element, number), "");
        LLVMSetAlignment(load, 1);
        // The freeze keeps LLVM from making a masked store of the whole.
        ir_write(ir, variable, element->is_written ? LLVMBuildFreeze(ir->builder, load, "") : load);
        VECTOR_EACH (access, &element->accesses)
            map_put(ir->memory, &copy->promoted, *access, variable);
    }
}

void promotion_end(const promotion *found, copier *copy, LLVMValueRef number)
{
    ir_unit *ir = copy->ir;
    VECTOR_EACH (element, &found->elements) {
        if (!element->is_written)
            continue;
        LLVMValueRef value = ir_read(ir, map_get(&copy->promoted, element->accesses.items[0]));
        LLVMSetAlignment(
            LLVMBuildStore(ir->builder, value, element_address(found, copy, element, number)), 1);
    }
}
