// CL_MEM_USE_HOST_PTR buffers are used in place, and programs pass memory that is aligned for a
// float but not for a float4. They also cast pointers into private arrays at any offset. An
// aligned vector instruction would fault there, and gains nothing.
#include "compiler/ir/address.h"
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

void lower_byte_offset_stores(const item *work)
{
    IR_EACH_IN_FUNCTION (store, work->function) {
        if (!LLVMIsAStoreInst(store) || !ir_is_plain_access(store))
            continue;
        address place = address_of(work->ir, ir_accessed_address(store));
        uint64_t bits = LLVMGetAlignment(store);
        VECTOR_EACH (term, &place.terms)
            bits |= (uint64_t)term->scale;
        if (LLVMIsAAllocaInst(place.base))
            LLVMSetAlignment(store, bits & -bits);
    }
}
