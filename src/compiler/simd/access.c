#include "compiler/simd/access.h"

#include "compiler/simd/emitter.h"

enum {
    MAX_UNIT = 8,               // the largest scale of a gather's indices
    MAX_SMALL_OFFSET = 1 << 20, // what VARIANT_SMALL_LIMIT leaves spare, with room for a vector
    MAX_SMALL_STRIDE = 1 << 14,
};

bool access_widens(const ir_unit *ir, LLVMValueRef value)
{
    if (!ir_is_plain_access(value) || !ir_is_scalar(ir_accessed_type(value)))
        return false;
    uint64_t bits = ir_bits(ir, ir_accessed_type(value));
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

// A value with the same low 32 bits.
static LLVMValueRef low_word(const shapes *known, LLVMValueRef index)
{
    bool extends = LLVMIsASExtInst(index) || LLVMIsAZExtInst(index);
    if (extends && LLVMTypeOf(LLVMGetOperand(index, 0)) == known->ir->i32)
        return LLVMGetOperand(index, 0);
    return index;
}

static bool is_small(int64_t number, int64_t limit)
{
    return number >= -limit && number <= limit;
}

// `table[i + k * n]` then has the same vector of indices for every k.
static address_term without_uniform_addend(const shapes *known, address_term term, address *rest)
{
    LLVMValueRef sum = LLVMIsASExtInst(term.index) ? low_word(known, term.index) : term.index;
    if (term.scale <= 0 || MAX_UNIT % term.scale || LLVMTypeOf(sum) != known->ir->i32 ||
        !LLVMIsABinaryOperator(sum) || ir_opcode(sum) != LLVMAdd || !LLVMGetNSW(sum))
        return term;
    for (unsigned i = 0; i < 2; i++) {
        // A ramp starts from its first lane, in which the sum may wrap if that is inactive.
        if (!shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(sum, i))) ||
            shape_of(known, LLVMGetOperand(sum, 1 - i)).is_ramp)
            continue;
        VECTOR_PUSH(known->ir->memory, &rest->terms, {LLVMGetOperand(sum, i), term.scale, false});
        return (address_term){LLVMGetOperand(sum, 1 - i), term.scale, false};
    }
    return term;
}

// Uniform terms can be left out of the index only if the one that remains is small by itself.
static void divide_terms(const shapes *known, const address *place, access_form *form)
{
    const address_term *moving = NULL;
    unsigned moving_count = 0;
    VECTOR_EACH (term, &place->terms) {
        if (!shape_is_uniform_in_row(shape_of(known, term->index))) {
            moving = term;
            moving_count++;
        }
    }
    bool splits = moving_count == 1 &&
                  (moving->in_bounds ||
                   (place->terms.count == 1 && is_small(place->offset, MAX_SMALL_OFFSET)));
    form->scalar_part.base = place->base;
    (splits ? &form->scalar_part : &form->index_part)->offset = place->offset;
    VECTOR_EACH (term, &place->terms) {
        if (splits && term != moving) {
            VECTOR_PUSH(known->ir->memory, &form->scalar_part.terms, *term);
            continue;
        }
        address_term own = splits && shape_of(known, term->index).kind == SHAPE_VARYING
                               ? without_uniform_addend(known, *term, &form->scalar_part)
                               : *term;
        VECTOR_PUSH(known->ir->memory, &form->index_part.terms,
                    {low_word(known, own.index), own.scale, false});
    }
}

static void measure_index(const shapes *known, access_form *form)
{
    int64_t stride = 0, all_bits = form->index_part.offset | MAX_UNIT;
    bool strided = true, linear = true;
    VECTOR_EACH (term, &form->index_part.terms) {
        shape index = shape_of(known, term->index);
        linear &= shape_is_linear(index) && ir_bits(known->ir, LLVMTypeOf(term->index)) >= 32 &&
                  is_small(term->scale, INT32_MAX);
        strided &= linear && shape_is_strided(index);
        if (strided)
            stride += index.stride * term->scale;
        all_bits |= term->scale;
    }
    form->unit = all_bits & -all_bits;
    if (strided && is_small(stride, MAX_SMALL_STRIDE))
        form->lanes = shape_strided(stride, form->lanes.per_row);
    else if (!is_small(form->lanes.stride, MAX_SMALL_STRIDE) || form->lanes.stride % form->unit)
        form->lanes = shape_varying(form->lanes.per_row);
    form->lanes.is_ramp = linear && !strided;
}

static bool is_passed_pointer(const shapes *known, LLVMValueRef cast)
{
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(cast, 0));
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(cast));
    return load && ir_metadata(known->ir, load, "invariant.load") &&
           (space == IR_GLOBAL || space == IR_GENERIC);
}

access_form access_form_of(const shapes *known, LLVMValueRef pointer)
{
    access_form form = {pointer, .lanes = shape_of(known, pointer)};
    if (shape_is_linear(form.lanes) || !known->small_objects)
        return form;
    address place = address_of(known->ir, pointer);
    // An address made from an integer says nothing of the object that it will end up in, unless it
    // is a whole pointer that was passed inside a struct.
    bool in_object = (!LLVMIsAIntToPtrInst(place.base) || is_passed_pointer(known, place.base)) &&
                     (!LLVMIsAConstant(place.base) || LLVMIsAGlobalVariable(place.base));
    if (!in_object || !shape_is_uniform_in_row(shape_of(known, place.base)))
        return form;
    form.narrow = true;
    divide_terms(known, &place, &form);
    measure_index(known, &form);
    return form;
}

bool access_is_transposed(const shapes *known, LLVMValueRef value)
{
    if (!known->across_rows || !access_widens(known->ir, value) ||
        ir_is_kind(ir_accessed_type(value), LLVMPointerTypeKind))
        return false;
    int64_t size = (int64_t)ir_size(known->ir, ir_accessed_type(value));
    shape lanes = access_form_of(known, ir_accessed_address(value)).lanes;
    shape rows = access_form_of(known->across_rows, ir_accessed_address(value)).lanes;
    return (lanes.kind == SHAPE_VARYING || !is_small(lanes.stride, 4 * size)) &&
           shape_is_strided(rows) && rows.stride == size;
}

static LLVMValueRef scalar_address(emitter *out, const access_form *form, unsigned row)
{
    ir_unit *ir = out->ir;
    LLVMValueRef pointer = simd_base(out, form->scalar_part.base, row);
    VECTOR_EACH (term, &form->scalar_part.terms)
        pointer = ir_scaled_offset(ir, pointer, simd_base(out, term->index, row), term->scale);
    pointer = ir_byte_offset(ir, pointer, ir_integer(ir->i64, form->scalar_part.offset));
    return LLVMBuildPointerCast(out->builder, pointer, LLVMTypeOf(form->pointer), "");
}

static LLVMValueRef add_term(emitter *out, LLVMValueRef sum, LLVMValueRef index, int64_t factor)
{
    index = LLVMBuildIntCast2(out->builder, index, LLVMTypeOf(sum), true, "");
    if (factor != 1)
        index = LLVMBuildMul(out->builder, index, ir_integer(LLVMTypeOf(sum), factor), "");
    return LLVMIsNull(sum) ? index : LLVMBuildAdd(out->builder, sum, index, "");
}

// The index of every lane, or with `first_only` that of the row's first.
static LLVMValueRef narrow_index(emitter *out, const access_form *form, unsigned part,
                                 bool first_only)
{
    LLVMTypeRef type = first_only ? out->ir->i32 : simd_type(out, out->ir->i32);
    LLVMValueRef sum = ir_integer(type, form->index_part.offset / form->unit);
    VECTOR_EACH (term, &form->index_part.terms) {
        LLVMValueRef index = first_only ? simd_base(out, term->index, simd_row_of(out, part))
                                        : simd_vector(out, term->index, part);
        sum = add_term(out, sum, index, term->scale / form->unit);
    }
    return sum;
}

ramp access_ramp(emitter *out, const access_form *form, unsigned row)
{
    ir_unit *ir = out->ir;
    if (!form->narrow)
        return simd_ramp(out, form->pointer, row);
    ramp sum = {ir_integer(ir->i32, form->index_part.offset / form->unit), ir_integer(ir->i32, 0)};
    VECTOR_EACH (term, &form->index_part.terms) {
        ramp index = simd_ramp(out, term->index, row);
        sum = (ramp){add_term(out, sum.base, index.base, term->scale / form->unit),
                     add_term(out, sum.step, index.step, term->scale / form->unit)};
    }
    return (ramp){ir_scaled_offset(ir, scalar_address(out, form, row), sum.base, form->unit),
                  LLVMBuildMul(out->builder, LLVMBuildSExt(out->builder, sum.step, ir->i64, ""),
                               ir_integer(ir->i64, form->unit), "")};
}

lane_addresses access_addresses(emitter *out, const access_form *form, unsigned part)
{
    ir_unit *ir = out->ir;
    bool strided = shape_is_strided(form->lanes);
    if (!form->narrow && !strided)
        return (lane_addresses){.indices = simd_vector(out, form->pointer, part)};
    if (!strided)
        return (lane_addresses){scalar_address(out, form, simd_row_of(out, part)),
                                narrow_index(out, form, part, false), form->unit};

    LLVMValueRef first;
    if (form->narrow) {
        first = ir_scaled_offset(ir, scalar_address(out, form, simd_row_of(out, part)),
                                 narrow_index(out, form, part, true), form->unit);
        first =
            ir_byte_offset(ir, first,
                           ir_integer(ir->i64, form->lanes.stride * (part % out->layout.columns) *
                                                   out->layout.width));
    } else {
        first = simd_first_lane(out, form->pointer, part);
    }
    return (lane_addresses){first, simd_steps(out, ir->i32, form->lanes.stride), 1};
}

LLVMValueRef access_lane_address(emitter *out, const lane_addresses *addresses, LLVMValueRef lane)
{
    LLVMValueRef own = LLVMBuildExtractElement(out->builder, addresses->indices, lane, "");
    return addresses->base ? ir_scaled_offset(out->ir, addresses->base, own, addresses->unit) : own;
}

LLVMValueRef access_address_vector(emitter *out, const lane_addresses *addresses)
{
    return addresses->base
               ? ir_scaled_offset(out->ir, addresses->base, addresses->indices, addresses->unit)
               : addresses->indices;
}
