// Type declarations, and questions about types.
#include "compiler/frontend/spirv/reader.h"

enum {
    MOST_INTEGER_BITS = 4096
};

bool spirv_is_usual_width(unsigned bits)
{
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

unsigned spirv_lanes(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef spirv_scalar(LLVMTypeRef type)
{
    return spirv_lanes(type) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef spirv_shaped_like(LLVMTypeRef scalar, LLVMTypeRef shape)
{
    return spirv_lanes(shape) ? LLVMVectorType(scalar, spirv_lanes(shape)) : scalar;
}

bool spirv_has_integers(LLVMTypeRef type)
{
    return LLVMGetTypeKind(spirv_scalar(type)) == LLVMIntegerTypeKind;
}

bool spirv_has_floats(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(spirv_scalar(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

unsigned spirv_bits(spirv_reader *reader, LLVMTypeRef type)
{
    spirv_require(reader, spirv_has_integers(type) || spirv_has_floats(type),
                  "a type is not one of numbers");
    return LLVMSizeOfTypeInBits(reader->layout, spirv_scalar(type));
}

const char *spirv_number_type_name(spirv_reader *reader, LLVMTypeRef type, bool is_signed)
{
    static const char *const names[][4] = {{"uchar", "ushort", "uint", "ulong"},
                                           {"char", "short", "int", "long"},
                                           {NULL, "half", "float", "double"}};
    unsigned bits = spirv_bits(reader, type);
    const char *name = bits == 1 ? "bool"
                       : spirv_is_usual_width(bits)
                           ? names[spirv_has_floats(type) ? 2 : is_signed][__builtin_ctz(bits / 8)]
                           : arena_printf(reader->memory, "_BitInt(%u)", bits);
    return spirv_lanes(type) ? arena_printf(reader->memory, "%s%u", name, spirv_lanes(type)) : name;
}

uint32_t spirv_member_type(spirv_reader *reader, uint32_t type, uint64_t index)
{
    const spirv_instruction *definition = spirv_definition(reader, type);
    if (definition->opcode == SpvOpTypeArray || definition->opcode == SpvOpTypeVector)
        return spirv_word_of(reader, definition, 0);
    spirv_require(reader, definition->opcode == SpvOpTypeStruct && index < definition->count,
                  "an index names no member");
    return definition->operands[index];
}

uint64_t spirv_size(spirv_reader *reader, LLVMTypeRef type)
{
    spirv_require(reader, LLVMTypeIsSized(type), "a type has no size");
    return LLVMABISizeOfType(reader->layout, type);
}

static unsigned address_space_of(spirv_reader *reader, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput:
        return SPACE_PRIVATE;
    case SpvStorageClassCrossWorkgroup:
        return SPACE_GLOBAL;
    case SpvStorageClassUniformConstant:
        return SPACE_CONSTANT;
    case SpvStorageClassWorkgroup:
        return SPACE_LOCAL;
    case SpvStorageClassGeneric:
        return SPIRV_GENERIC_SPACE;
    default:
        spirv_fail(reader, "storage class %u is not supported", storage);
    }
}

static LLVMTypeRef pointer_to(spirv_reader *reader, unsigned space)
{
    return LLVMPointerTypeInContext(reader->context, space);
}

static LLVMTypeRef number_type(spirv_reader *reader)
{
    uint32_t bits = spirv_word(reader, 0);
    bool integer = reader->current->opcode == SpvOpTypeInt;
    bool is_free = integer && spirv_declares(reader, SPIRV_CAPABILITY_ANY_WIDTH);
    if (is_free ? bits == 0 || bits > MOST_INTEGER_BITS
                : !spirv_is_usual_width(bits) || (bits == 8 && !integer))
        spirv_fail(reader, "a width of %u bits is not supported", bits);
    if (integer)
        return LLVMIntTypeInContext(reader->context, bits);
    return bits == 16   ? LLVMHalfTypeInContext(reader->context)
           : bits == 32 ? LLVMFloatTypeInContext(reader->context)
                        : LLVMDoubleTypeInContext(reader->context);
}

// The types that the operands from `first` on name, each of which must have a size.
static LLVMTypeRef *member_types(spirv_reader *reader, uint32_t first, uint32_t count)
{
    LLVMTypeRef *types = ARENA_NEW(reader->memory, LLVMTypeRef, count);
    for (uint32_t i = 0; i < count; i++) {
        types[i] = spirv_type(reader, spirv_word(reader, first + i));
        spirv_size(reader, types[i]);
    }
    return types;
}

static LLVMTypeRef array_type(spirv_reader *reader)
{
    // Far above any real array, and low enough that no size in bits can wrap.
    const uint64_t most_bytes = 1ULL << 40;
    LLVMTypeRef element = *member_types(reader, 0, 1);
    uint64_t length = spirv_number(reader, spirv_word(reader, 1));
    spirv_require(reader, length <= most_bytes / (spirv_size(reader, element) + 1),
                  "the array is too large");
    return LLVMArrayType2(element, length);
}

static LLVMTypeRef make_type(spirv_reader *reader)
{
    uint32_t count = reader->current->count;
    switch (reader->current->opcode) {
    case SpvOpTypeVoid:
        return reader->none;
    case SpvOpTypeBool:
        return reader->i1;
    case SpvOpTypeVector:
        return LLVMVectorType(*member_types(reader, 0, 1), spirv_word(reader, 1));
    case SpvOpTypeArray:
        return array_type(reader);
    case SpvOpTypeStruct:
        return LLVMStructTypeInContext(reader->context, member_types(reader, 0, count), count,
                                       spirv_result_has(reader, SpvDecorationCPacked));
    case SpvOpTypeOpaque:
        return LLVMStructCreateNamed(reader->context, spirv_string_of(reader, reader->current, 0));
    case SpvOpTypePointer:
        return pointer_to(reader, address_space_of(reader, spirv_word(reader, 0)));
    case SpvOpTypeFunction:
        return LLVMFunctionType(spirv_type(reader, spirv_word(reader, 0)),
                                member_types(reader, 1, count - 1), count - 1, false);
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeEvent:
    case SpvOpTypePipe:
    case SpvOpTypeReserveId:
    case SpvOpTypeQueue:
    case SpvOpTypeDeviceEvent:
        return pointer_to(reader, reader->rule->detail);
    case SpvOpTypeSampledImage: {
        LLVMTypeRef pair[] = {pointer_to(reader, SPACE_GLOBAL), pointer_to(reader, SPACE_CONSTANT)};
        return LLVMStructTypeInContext(reader->context, pair, 2, false);
    }
    default:
        return number_type(reader);
    }
}

static LLVMValueRef declare_type(spirv_reader *reader)
{
    spirv_entity_of(reader, reader->current->id)->type = make_type(reader);
    return NULL;
}

static LLVMValueRef declare_forward_pointer(spirv_reader *reader)
{
    spirv_entity_of(reader, spirv_word(reader, 0))->type =
        pointer_to(reader, address_space_of(reader, spirv_word(reader, 1)));
    return NULL;
}

const spirv_rule spirv_type_rules[] = {
    {SpvOpTypeVoid, .translate = declare_type},
    {SpvOpTypeBool, .translate = declare_type},
    {SpvOpTypeInt, .translate = declare_type},
    {SpvOpTypeFloat, .translate = declare_type},
    {SpvOpTypeVector, .translate = declare_type},
    {SpvOpTypeArray, .translate = declare_type},
    {SpvOpTypeStruct, .translate = declare_type},
    {SpvOpTypeOpaque, .translate = declare_type},
    {SpvOpTypePointer, .translate = declare_type},
    {SpvOpTypeFunction, .translate = declare_type},
    {SpvOpTypeSampledImage, .translate = declare_type},
    {SpvOpTypeImage, declare_type, .detail = SPACE_GLOBAL},
    {SpvOpTypeSampler, declare_type, .detail = SPACE_CONSTANT},
    {SpvOpTypeEvent, declare_type, .detail = SPACE_PRIVATE},
    {SpvOpTypePipe, declare_type, .detail = SPACE_GLOBAL},
    {SpvOpTypeReserveId, declare_type, .detail = SPACE_PRIVATE},
    {SpvOpTypeQueue, declare_type, .detail = SPACE_PRIVATE},
    {SpvOpTypeDeviceEvent, declare_type, .detail = SPACE_PRIVATE},
    {SpvOpTypeForwardPointer, .translate = declare_forward_pointer},
    {0},
};
