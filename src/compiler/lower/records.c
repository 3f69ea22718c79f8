// A field that starts `o` bytes into each of `n` records becomes an array that starts at `n * o`.
#include "compiler/lower/records.h"

#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"

typedef struct field_access {
    LLVMValueRef instruction;
    address place;
    int64_t field_offset, field_size;
} field_access;

static int64_t floor_remainder(int64_t a, int64_t b)
{
    return (a % b + b) % b;
}

// False unless the access is sure to lie within one field, whatever its indices are.
static bool find_field(const ir_unit *ir, LLVMValueRef variable, field_access *access)
{
    LLVMTypeRef record = LLVMGetElementType(LLVMGlobalGetValueType(variable));
    int64_t record_size = (int64_t)ir_size(ir, record);
    access->place = address_of(ir, ir_accessed_address(access->instruction));
    if (access->place.base != variable || !ir_is_plain_access(access->instruction))
        return false;
    VECTOR_EACH (term, &access->place.terms)
        if (term->scale % record_size)
            return false;
    int64_t start = floor_remainder(access->place.offset, record_size);
    unsigned field = LLVMElementAtOffset(ir->layout, record, (uint64_t)start);
    access->field_offset = (int64_t)LLVMOffsetOfElement(ir->layout, record, field);
    access->field_size = (int64_t)ir_size(ir, LLVMStructGetTypeAtIndex(record, field));
    return start +
               (int64_t)LLVMStoreSizeOfType(ir->layout, ir_accessed_type(access->instruction)) <=
           access->field_offset + access->field_size;
}

static void move_access(ir_unit *ir, LLVMValueRef variable, const field_access *access)
{
    LLVMTypeRef array = LLVMGlobalGetValueType(variable);
    int64_t record_size = (int64_t)ir_size(ir, LLVMGetElementType(array));
    int64_t start = floor_remainder(access->place.offset, record_size);
    int64_t offset = (int64_t)LLVMGetArrayLength2(array) * access->field_offset +
                     (access->place.offset - start) / record_size * access->field_size + start -
                     access->field_offset;
    LLVMPositionBuilderBefore(ir->builder, access->instruction);
    LLVMValueRef pointer = ir_byte_offset(ir, variable, ir_integer(ir->i64, offset));
    VECTOR_EACH (term, &access->place.terms)
        pointer = ir_scaled_offset(ir, pointer, term->index,
                                   term->scale / record_size * access->field_size);
    LLVMSetOperand(access->instruction, LLVMIsAStoreInst(access->instruction) ? 1 : 0, pointer);
    int64_t bits = offset | access->field_size | LLVMGetAlignment(access->instruction);
    LLVMSetAlignment(access->instruction, (unsigned)(bits & -bits));
}

static void split(ir_unit *ir, LLVMValueRef variable)
{
    ir_values pointers = {0}, instructions = {0};
    bridge_expand_constant_users(variable);
    if (!address_find_accesses(ir, variable, &pointers, &instructions))
        return;
    VECTOR(field_access) accesses = {0};
    VECTOR_EACH (instruction, &instructions) {
        field_access access = {.instruction = *instruction};
        if (!find_field(ir, variable, &access))
            return;
        VECTOR_PUSH(ir->memory, &accesses, access);
    }
    VECTOR_EACH (access, &accesses)
        move_access(ir, variable, access);
}

void records_split_local_arrays(ir_unit *ir)
{
    IR_EACH_GLOBAL (global, ir->module) {
        LLVMTypeRef type = LLVMGlobalGetValueType(global);
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == IR_LOCAL &&
            !LLVMIsDeclaration(global) && ir_is_kind(type, LLVMArrayTypeKind) &&
            ir_is_kind(LLVMGetElementType(type), LLVMStructTypeKind) && ir_size(ir, type))
            split(ir, global);
    }
}
