// The forms in which the vectoriser keeps values, and the ways between them.
#include "compiler/simd/emitter.h"

typedef struct widened {
    LLVMValueRef pieces[SIMD_MAX_PARTS]; // bases by row, or vectors by part
    // Vectors made from the bases, which may be used again within the block that they are in.
    LLVMValueRef spread[SIMD_MAX_PARTS];
    LLVMBasicBlockRef spread_in;
} widened;

emitter emitter_create(simd_unit *unit, const shapes *known, simd_layout layout)
{
    return (emitter){unit,  unit->ir, unit->ir->builder,
                     known, layout,   .part_count = layout.columns * layout.rows};
}

unsigned simd_rows_of(const emitter *out, shape form)
{
    return form.per_row ? out->layout.rows : 1;
}

unsigned simd_parts_of(const emitter *out, shape form)
{
    return simd_rows_of(out, form) * out->layout.columns;
}

unsigned simd_row_of(const emitter *out, unsigned part)
{
    return part / out->layout.columns;
}

static widened *record_of(emitter *out, LLVMValueRef original)
{
    widened *record = map_get(&out->values, original);
    if (!record) {
        record = ARENA_NEW(out->ir->memory, widened, 1);
        map_put(out->ir->memory, &out->values, original, record);
    }
    return record;
}

void simd_define(emitter *out, LLVMValueRef original, unsigned index, LLVMValueRef value)
{
    record_of(out, original)->pieces[index] = value;
}

LLVMValueRef simd_base(emitter *out, LLVMValueRef original, unsigned row)
{
    if (!LLVMIsAInstruction(original) && !LLVMIsAArgument(original))
        return original;
    return record_of(out, original)->pieces[shape_of(out->known, original).per_row ? row : 0];
}

static LLVMTypeRef offset_type(const emitter *out, LLVMValueRef base)
{
    return ir_is_kind(LLVMTypeOf(base), LLVMPointerTypeKind) ? out->ir->i64 : LLVMTypeOf(base);
}

static LLVMValueRef advance(emitter *out, LLVMValueRef first, LLVMValueRef offset)
{
    if (ir_is_kind(LLVMTypeOf(first), LLVMPointerTypeKind))
        return ir_byte_offset(out->ir, first, offset);
    if (LLVMTypeOf(offset) != LLVMTypeOf(first))
        first = simd_splat(out, first);
    return LLVMBuildAdd(out->builder, first, offset, "");
}

LLVMValueRef simd_first_lane(emitter *out, LLVMValueRef original, unsigned part)
{
    LLVMValueRef base = simd_base(out, original, simd_row_of(out, part));
    int64_t distance =
        shape_of(out->known, original).stride * (part % out->layout.columns) * out->layout.width;
    if (distance == 0)
        return base;
    return advance(out, base, ir_integer(offset_type(out, base), distance));
}

LLVMValueRef simd_row_end(emitter *out, LLVMValueRef original, LLVMValueRef first)
{
    int64_t distance =
        shape_of(out->known, original).stride * (out->layout.width * out->layout.columns - 1);
    return distance ? advance(out, first, ir_integer(offset_type(out, first), distance)) : first;
}

ramp simd_ramp(emitter *out, LLVMValueRef original, unsigned row)
{
    shape form = shape_of(out->known, original);
    LLVMValueRef piece = simd_base(out, original, row);
    if (!form.is_ramp)
        return (ramp){piece, ir_integer(offset_type(out, piece), form.stride)};
    return (ramp){LLVMBuildExtractValue(out->builder, piece, 0, ""),
                  LLVMBuildExtractValue(out->builder, piece, 1, "")};
}

static LLVMTypeRef ramp_type(const emitter *out, LLVMValueRef base)
{
    LLVMTypeRef members[] = {LLVMTypeOf(base), offset_type(out, base)};
    return LLVMStructTypeInContext(out->ir->context, members, 2, false);
}

LLVMValueRef simd_pack_ramp(emitter *out, shape like, ramp value)
{
    if (!like.is_ramp)
        return value.base;
    LLVMValueRef pair = LLVMGetPoison(ramp_type(out, value.base));
    pair = LLVMBuildInsertValue(out->builder, pair, value.base, 0, "");
    return LLVMBuildInsertValue(out->builder, pair, value.step, 1, "");
}

LLVMTypeRef simd_piece_type(const emitter *out, LLVMValueRef original)
{
    shape form = shape_of(out->known, original);
    if (form.is_ramp)
        return ramp_type(out, original);
    return shape_is_strided(form) ? LLVMTypeOf(original) : simd_type(out, LLVMTypeOf(original));
}

static LLVMValueRef spread(emitter *out, LLVMValueRef first, int64_t stride)
{
    if (stride == 0 || out->layout.width == 1)
        return simd_splat(out, first);
    return advance(out, first, simd_steps(out, offset_type(out, first), stride));
}

static LLVMValueRef spread_ramp(emitter *out, LLVMValueRef original, unsigned part)
{
    ramp row = simd_ramp(out, original, simd_row_of(out, part));
    LLVMValueRef lanes = spread(
        out, ir_integer(LLVMTypeOf(row.step), part % out->layout.columns * out->layout.width), 1);
    return advance(out, row.base, LLVMBuildMul(out->builder, lanes, simd_splat(out, row.step), ""));
}

LLVMValueRef simd_vector(emitter *out, LLVMValueRef original, unsigned part)
{
    if (LLVMIsAConstant(original))
        return simd_splat(out, original);
    shape form = shape_of(out->known, original);
    widened *record = record_of(out, original);
    part %= simd_parts_of(out, form);
    if (!shape_is_linear(form))
        return record->pieces[part];

    if (shape_is_uniform_in_row(form))
        part -= part % out->layout.columns;
    if (record->spread_in != LLVMGetInsertBlock(out->builder)) {
        record->spread_in = LLVMGetInsertBlock(out->builder);
        for (unsigned i = 0; i < out->part_count; i++)
            record->spread[i] = NULL;
    }
    if (!record->spread[part])
        record->spread[part] = form.is_ramp
                                   ? spread_ramp(out, original, part)
                                   : spread(out, simd_first_lane(out, original, part), form.stride);
    return record->spread[part];
}

static unsigned member_count(LLVMTypeRef type)
{
    if (ir_is_kind(type, LLVMStructTypeKind))
        return LLVMCountStructElementTypes(type);
    return ir_is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type)
                                                : (unsigned)LLVMGetArrayLength2(type);
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return ir_is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, index)
                                                : LLVMGetElementType(type);
}

static LLVMValueRef get_member(emitter *out, LLVMValueRef whole, unsigned index)
{
    if (ir_is_kind(LLVMTypeOf(whole), LLVMVectorTypeKind))
        return LLVMBuildExtractElement(out->builder, whole, ir_integer(out->ir->i32, index), "");
    return LLVMBuildExtractValue(out->builder, whole, index, "");
}

static LLVMValueRef set_member(emitter *out, LLVMValueRef whole, unsigned index,
                               LLVMValueRef member)
{
    if (ir_is_kind(LLVMTypeOf(whole), LLVMVectorTypeKind))
        return LLVMBuildInsertElement(out->builder, whole, member, ir_integer(out->ir->i32, index),
                                      "");
    return LLVMBuildInsertValue(out->builder, whole, member, index, "");
}

LLVMTypeRef simd_type(const emitter *out, LLVMTypeRef type)
{
    if (out->layout.width == 1 || type == out->ir->none)
        return type;
    if (ir_is_scalar(type))
        return LLVMVectorType(type, out->layout.width);
    unsigned count = member_count(type);
    LLVMTypeRef *members = ARENA_NEW(out->ir->memory, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = simd_type(out, member_type(type, i));
    return LLVMStructTypeInContext(out->ir->context, members, count, false);
}

LLVMValueRef simd_splat(emitter *out, LLVMValueRef scalar)
{
    if (out->layout.width == 1)
        return scalar;
    LLVMTypeRef type = LLVMTypeOf(scalar);
    LLVMValueRef wide = LLVMGetPoison(simd_type(out, type));
    if (ir_is_scalar(type)) {
        LLVMValueRef lane_zero = LLVMConstNull(simd_type(out, out->ir->i32));
        return LLVMBuildShuffleVector(out->builder, set_member(out, wide, 0, scalar), wide,
                                      lane_zero, "");
    }
    for (unsigned i = 0; i < member_count(type); i++)
        wide = set_member(out, wide, i, simd_splat(out, get_member(out, scalar, i)));
    return wide;
}

LLVMValueRef simd_steps(const emitter *out, LLVMTypeRef type, int64_t step)
{
    LLVMValueRef lanes[SIMD_MAX_WIDTH];
    for (unsigned i = 0; i < out->layout.width; i++)
        lanes[i] = ir_integer(type, step * i);
    return LLVMConstVector(lanes, out->layout.width);
}

LLVMValueRef simd_extract(emitter *out, LLVMValueRef wide, LLVMTypeRef type, LLVMValueRef lane)
{
    if (ir_is_scalar(type))
        return LLVMBuildExtractElement(out->builder, wide, lane, "");
    LLVMValueRef value = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        value = set_member(out, value, i,
                           simd_extract(out, get_member(out, wide, i), member_type(type, i), lane));
    return value;
}

LLVMValueRef simd_insert(emitter *out, LLVMValueRef wide, LLVMValueRef value, LLVMValueRef lane)
{
    if (ir_is_scalar(LLVMTypeOf(value)))
        return LLVMBuildInsertElement(out->builder, wide, value, lane, "");
    for (unsigned i = 0; i < member_count(LLVMTypeOf(value)); i++)
        wide =
            set_member(out, wide, i,
                       simd_insert(out, get_member(out, wide, i), get_member(out, value, i), lane));
    return wide;
}

LLVMValueRef simd_blend(emitter *out, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    if (!condition)
        return yes;
    if (!ir_is_kind(LLVMTypeOf(yes), LLVMStructTypeKind))
        return LLVMBuildSelect(out->builder, condition, yes, no, "");
    for (unsigned i = 0; i < member_count(LLVMTypeOf(yes)); i++)
        no =
            set_member(out, no, i,
                       simd_blend(out, condition, get_member(out, yes, i), get_member(out, no, i)));
    return no;
}
