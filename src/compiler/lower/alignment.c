// CL_MEM_USE_HOST_PTR buffers are used in place, and programs pass memory that is aligned for a
// float but not for a float4. They also cast pointers into private arrays at any offset. An
// aligned vector instruction would fault there, and gains nothing.
#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"

static void relax_access(const ir_unit *ir, LLVMValueRef access)
{
    uint64_t size = ir_size(ir, ir_element_type(ir_accessed_type(access)));
    unsigned alignment = LLVMGetAlignment(access);
    while (alignment > size || alignment > sizeof(uint64_t))
        alignment /= 2;
    LLVMSetAlignment(access, alignment);
}

void lower_alignment(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            LLVMValueRef pointer = ir_accessed_address(instruction);
            if (pointer && !LLVMIsAtomic(instruction) &&
                !ir_metadata(ir, instruction, "nontemporal") && !LLVMIsAAllocaInst(pointer)) {
                relax_access(ir, instruction);
            } else if (LLVMIsAMemIntrinsic(instruction)) {
                ir_remove_attribute(instruction, 1, "align");
                ir_remove_attribute(instruction, 2, "align");
            }
        }
    }
}

typedef struct proof {
    map seen;
    uint64_t bits; // that may be set in the distance from the object's start, as far as the lowest
    bool may_be_private;
} proof;

static void trace_pointer(const ir_unit *ir, LLVMValueRef pointer, proof *found)
{
    if (map_get(&found->seen, pointer))
        return;
    map_put(ir->memory, &found->seen, pointer, pointer);
    address place = address_of(ir, pointer);
    found->bits |= (uint64_t)place.offset;
    VECTOR_EACH (term, &place.terms)
        found->bits |= (uint64_t)term->scale << min_u64(bridge_trailing_zeros(term->index), 32);
    found->may_be_private |= LLVMIsAAllocaInst(place.base) != NULL;
    if (LLVMIsAPHINode(place.base) || LLVMIsASelectInst(place.base))
        for (unsigned i = LLVMIsASelectInst(place.base) ? 1 : 0; i < ir_input_count(place.base);
             i++)
            trace_pointer(ir, LLVMGetOperand(place.base, i), found);
}

unsigned alignment_in_private_array(const ir_unit *ir, LLVMValueRef access, unsigned most)
{
    proof found = {.bits = most};
    trace_pointer(ir, ir_accessed_address(access), &found);
    return found.may_be_private ? found.bits & -found.bits : most;
}

void lower_private_alignment(const item *work)
{
    IR_EACH_IN_FUNCTION (access, work->function)
        if (ir_accessed_address(access) && ir_is_plain_access(access))
            LLVMSetAlignment(
                access, alignment_in_private_array(work->ir, access, LLVMGetAlignment(access)));
}
