#include "compiler/backend/scalable.h"

#include "base/numbers.h"
#include "compiler/simd/shuffles.h"

enum {
    REGISTER_BITS = 128,
    MOST_LANES = 256,
};

typedef struct access {
    ir_unit *ir;
    const char *intrinsic;
    bool stores, is_sparse;
    LLVMValueRef data, address, mask; // a load's data is what its inactive lanes give
    LLVMTypeRef element;              // an integer as wide as the data's
    unsigned lanes;                   // of one register, in which each takes a `container`
    LLVMTypeRef container;
    // A sparse access's addresses, if they are a base plus 32-bit indices.
    LLVMValueRef base, indices;
    LLVMTypeRef unit;
    bool are_signed;
} access;

static LLVMTypeRef scalable(const access *self, LLVMTypeRef element)
{
    return LLVMScalableVectorType(element, self->lanes);
}

// One register's lanes of a fixed vector of integers, as a scalable vector of `element`s.
static LLVMValueRef to_scalable(const access *self, LLVMValueRef vector, unsigned first,
                                LLVMTypeRef element)
{
    ir_unit *ir = self->ir;
    LLVMValueRef piece = shuffle_slice(ir, vector, NULL, (int)first, 1, self->lanes);
    LLVMTypeRef full = LLVMVectorType(self->container, self->lanes);
    LLVMValueRef whole =
        scalable_from_fixed(ir, LLVMBuildIntCast2(ir->builder, piece, full, true, ""));
    return element == ir->i1
               ? LLVMBuildIsNotNull(ir->builder, whole, "")
               : LLVMBuildIntCast2(ir->builder, whole, scalable(self, element), true, "");
}

static LLVMValueRef to_fixed(const access *self, LLVMValueRef vector)
{
    ir_unit *ir = self->ir;
    LLVMValueRef piece = scalable_to_fixed(
        ir, LLVMBuildIntCast2(ir->builder, vector, scalable(self, self->container), false, ""));
    return LLVMBuildIntCast2(ir->builder, piece, LLVMVectorType(self->element, self->lanes), false,
                             "");
}

static void find_indices(access *self)
{
    LLVMValueRef step = LLVMIsAGetElementPtrInst(self->address);
    if (!step || LLVMGetNumOperands(step) != 2 ||
        !ir_is_kind(LLVMTypeOf(LLVMGetOperand(step, 0)), LLVMPointerTypeKind))
        return;
    LLVMValueRef indices = LLVMGetOperand(step, 1);
    self->are_signed = !LLVMIsAZExtInst(indices);
    if (LLVMIsAZExtInst(indices) || LLVMIsASExtInst(indices))
        indices = LLVMGetOperand(indices, 0);
    if (ir_element_type(LLVMTypeOf(indices)) != self->ir->i32)
        return;
    self->base = LLVMGetOperand(step, 0);
    self->unit = LLVMGetGEPSourceElementType(step);
    self->indices = indices;
}

static LLVMValueRef address_of_piece(const access *self, unsigned first)
{
    ir_unit *ir = self->ir;
    if (!self->is_sparse)
        return ir_byte_offset(ir, self->address,
                              ir_integer(ir->i64, (int64_t)(first * ir_size(ir, self->element))));
    if (!self->base)
        return LLVMBuildIntToPtr(
            ir->builder,
            to_scalable(self, scalable_reinterpret(ir, self->address, ir->i64), first, ir->i64),
            scalable(self, ir_element_type(LLVMTypeOf(self->address))), "");
    LLVMValueRef indices =
        LLVMBuildIntCast2(ir->builder, to_scalable(self, self->indices, first, ir->i32),
                          scalable(self, ir->i64), self->are_signed, "");
    return LLVMBuildGEP2(ir->builder, self->unit, self->base, &indices, 1, "");
}

static LLVMValueRef move_piece(const access *self, unsigned first)
{
    ir_unit *ir = self->ir;
    LLVMValueRef data = to_scalable(self, self->data, first, self->element);
    LLVMValueRef address = address_of_piece(self, first);
    LLVMValueRef mask = to_scalable(self, self->mask, first, ir->i1);
    if (LLVMIsUndef(self->data))
        data = LLVMGetPoison(LLVMTypeOf(data));
    LLVMTypeRef types[] = {LLVMTypeOf(data), LLVMTypeOf(address)};
    LLVMValueRef function = ir_intrinsic(ir, self->intrinsic, types, 2);
    LLVMValueRef call = ir_call(ir, function,
                                self->stores ? (LLVMValueRef[]){data, address, mask}
                                             : (LLVMValueRef[]){address, mask, data});
    LLVMAddCallSiteAttribute(call, self->stores ? 2 : 1, ir_attribute(ir, "align", 1));
    return self->stores ? NULL : to_fixed(self, call);
}

// A load takes (address, mask, value) and a store (value, address, mask).
static void convert(access *self, LLVMValueRef call)
{
    ir_unit *ir = self->ir;
    self->address = LLVMGetOperand(call, self->stores ? 1 : 0);
    self->mask = LLVMGetOperand(call, self->stores ? 2 : 1);
    self->data = LLVMGetOperand(call, self->stores ? 0 : 2);
    LLVMTypeRef original = ir_element_type(LLVMTypeOf(self->data));
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(self->data)), bits = ir_bits(ir, original);
    if (count < 2 || count > MOST_LANES || !is_power_of_two(count) || bits < 8 || bits > 64 ||
        !is_power_of_two(bits))
        return;
    if (self->is_sparse)
        find_indices(self);
    unsigned least_bits = !self->is_sparse ? 8 : self->base ? 32 : 64;
    self->lanes = min_u64(count, REGISTER_BITS / max_u64(bits, least_bits));
    self->container = LLVMIntTypeInContext(ir->context, REGISTER_BITS / self->lanes);
    self->element = LLVMIntTypeInContext(ir->context, bits);

    LLVMPositionBuilderBefore(ir->builder, call);
    self->data = scalable_reinterpret(ir, self->data, self->element);
    LLVMValueRef pieces[MOST_LANES / 2];
    for (unsigned first = 0; first < count; first += self->lanes)
        pieces[first / self->lanes] = move_piece(self, first);
    if (!self->stores)
        LLVMReplaceAllUsesWith(
            call, scalable_reinterpret(ir, shuffle_concatenate(ir, pieces, count / self->lanes),
                                       original));
    LLVMInstructionEraseFromParent(call);
}

void scalable_accesses_make(ir_unit *ir)
{
    if (ir->cpu->set->vscale != 1)
        return;
    const access kinds[] = {
        {ir, .intrinsic = "llvm.masked.load"},
        {ir, "llvm.masked.store", .stores = true},
        {ir, "llvm.masked.gather", .is_sparse = true},
        {ir, "llvm.masked.scatter", .stores = true, .is_sparse = true},
    };
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (call, function) {
            for (size_t i = 0; i < COUNT_OF(kinds); i++) {
                if (!ir_calls(call, kinds[i].intrinsic))
                    continue;
                access self = kinds[i];
                convert(&self, call);
                break;
            }
        }
    }
}
