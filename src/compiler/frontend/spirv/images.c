// Image reads, writes and queries.
//
// SPIR-V's integers have no sign, which suits the library: there the image's format decides it.
// Nor does the library care for an image's access or depth, so every call names a colour image.
#include "compiler/frontend/spirv/built_ins.h"

// The operands of OpTypeImage.
enum {
    DIMENSION = 1,
    DEPTH,
    ARRAYED,
    MULTISAMPLED
};

typedef struct image {
    LLVMValueRef value;
    const char *name;
    unsigned dimensions;
    bool layered;
} image;

static image image_of(spirv_reader *reader, LLVMValueRef value, const spirv_instruction *type)
{
    spirv_require(reader, type->opcode == SpvOpTypeImage, "an operand is not an image");
    uint32_t dimension = spirv_word_of(reader, type, DIMENSION);
    bool layered = spirv_word_of(reader, type, ARRAYED), buffer = dimension == SpvDimBuffer;
    spirv_require(reader,
                  !spirv_word_of(reader, type, MULTISAMPLED) &&
                      (dimension <= SpvDim2D || (!layered && (buffer || dimension == SpvDim3D))),
                  "this type of image is not supported");
    unsigned dimensions = buffer ? 1 : dimension + 1;
    const char *name = arena_printf(reader->memory, "image%ud%s", dimensions,
                                    layered  ? "_array"
                                    : buffer ? "_buffer"
                                             : "");
    return (image){value, name, dimensions, layered};
}

const char *spirv_image_type_name(spirv_reader *reader, const spirv_instruction *type)
{
    return arena_printf(reader->memory, "%s%s", image_of(reader, NULL, type).name,
                        spirv_word_of(reader, type, DEPTH) == 1 ? "_depth" : "");
}

static image first_operand(spirv_reader *reader)
{
    return image_of(reader, spirv_operand(reader, 0), spirv_operand_type(reader, 0));
}

static spirv_argument argument_for(spirv_reader *reader, image from, const char *access)
{
    return spirv_named(from.value, arena_printf(reader->memory, "ocl_%s_%s", from.name, access));
}

// A scalar or vector with this many lanes, which repeats the last lane of `value` if need be.
static LLVMValueRef with_lanes(spirv_reader *reader, LLVMValueRef value, unsigned lanes)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned given = spirv_lanes(type);
    if (lanes <= 1)
        return spirv_lane(reader, value, 0);
    if (!given)
        return spirv_splat(reader, LLVMVectorType(type, lanes), value);
    LLVMValueRef mask[SPIRV_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = LLVMConstInt(reader->i32, i < given ? i : given - 1, false);
    return LLVMBuildShuffleVector(reader->builder, value, value, LLVMConstVector(mask, lanes), "");
}

static spirv_argument coordinate(spirv_reader *reader, image of)
{
    unsigned axes = of.dimensions + of.layered;
    return spirv_signed(with_lanes(reader, spirv_operand(reader, 1), axes == 3 ? 4 : axes));
}

static const char *access_function(spirv_reader *reader, const char *verb, LLVMTypeRef texel)
{
    unsigned bits = spirv_bits(reader, texel);
    spirv_require(reader, bits == 32 || (bits == 16 && spirv_has_floats(texel)),
                  "a texel must be of halves, floats or 32-bit integers");
    return arena_printf(reader->memory, "%s_image%s", verb,
                        spirv_has_integers(texel) ? "i"
                        : bits == 16              ? "h"
                                                  : "f");
}

static LLVMValueRef read_with(spirv_reader *reader, const spirv_argument *arguments, unsigned count)
{
    LLVMTypeRef type = spirv_result_type(reader);
    const char *name = access_function(reader, "read", type);
    LLVMValueRef colour =
        spirv_call(reader, LLVMVectorType(spirv_scalar(type), 4), name, arguments, count);
    return with_lanes(reader, colour, spirv_lanes(type));
}

static LLVMValueRef read_texel(spirv_reader *reader)
{
    image from = first_operand(reader);
    spirv_argument arguments[] = {argument_for(reader, from, "ro"), coordinate(reader, from)};
    return read_with(reader, arguments, 2);
}

static LLVMValueRef part_of_sampled_image(spirv_reader *reader, unsigned index)
{
    spirv_require(reader, spirv_operand_type(reader, 0)->opcode == SpvOpTypeSampledImage,
                  "an operand is not a sampled image");
    return LLVMBuildExtractValue(reader->builder, spirv_operand(reader, 0), index, "");
}

static LLVMValueRef unsampled_image(spirv_reader *reader)
{
    return part_of_sampled_image(reader, 0);
}

static LLVMValueRef sample(spirv_reader *reader)
{
    LLVMValueRef value = unsampled_image(reader);
    uint32_t type = spirv_word_of(reader, spirv_operand_type(reader, 0), 0);
    image from = image_of(reader, value, spirv_definition(reader, type));
    spirv_argument arguments[] = {argument_for(reader, from, "ro"),
                                  spirv_named(part_of_sampled_image(reader, 1), "ocl_sampler"),
                                  coordinate(reader, from)};
    return read_with(reader, arguments, 3);
}

static LLVMValueRef write_texel(spirv_reader *reader)
{
    image to = first_operand(reader);
    LLVMValueRef texel = spirv_operand(reader, 2);
    const char *name = access_function(reader, "write", LLVMTypeOf(texel));
    return SPIRV_CALL(reader, reader->none, name, argument_for(reader, to, "wo"),
                      coordinate(reader, to), spirv_signed(with_lanes(reader, texel, 4)));
}

static LLVMValueRef query(spirv_reader *reader, const char *name, LLVMTypeRef returned)
{
    LLVMValueRef value =
        SPIRV_CALL(reader, returned, name, argument_for(reader, first_operand(reader), "ro"));
    return LLVMBuildIntCast2(reader->builder, value, spirv_scalar(spirv_result_type(reader)), false,
                             "");
}

static LLVMValueRef query_size(spirv_reader *reader)
{
    static const char *const sides[] = {"get_image_width", "get_image_height", "get_image_depth"};
    unsigned dimensions = first_operand(reader).dimensions;
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef sizes = spirv_splat(reader, type, query(reader, sides[0], reader->i32));
    for (unsigned i = 1; i < spirv_lanes(type); i++)
        sizes = LLVMBuildInsertElement(reader->builder, sizes,
                                       i < dimensions
                                           ? query(reader, sides[i], reader->i32)
                                           : query(reader, "get_image_array_size", reader->i64),
                                       LLVMConstInt(reader->i32, i, false), "");
    return sizes;
}

enum {
    FIRST_ORDER = 0x10B0,     // CL_R
    FIRST_DATA_TYPE = 0x10D0, // CL_SNORM_INT8
};

// SPIR-V counts from zero where the API counts from the token in `detail`.
static LLVMValueRef query_format(spirv_reader *reader)
{
    return LLVMBuildSub(reader->builder, query(reader, reader->rule->name, reader->i32),
                        spirv_integer(reader, spirv_result_type(reader), reader->rule->detail), "");
}

const spirv_rule spirv_image_rules[] = {
    {SpvOpImage, .translate = unsampled_image},
    {SpvOpImageRead, .translate = read_texel},
    {SpvOpImageSampleExplicitLod, .translate = sample},
    {SpvOpImageWrite, .translate = write_texel},
    {SpvOpImageQuerySize, .translate = query_size},
    {SpvOpImageQuerySizeLod, .translate = query_size},
    {SpvOpImageQueryOrder, query_format, FIRST_ORDER, "get_image_channel_order"},
    {SpvOpImageQueryFormat, query_format, FIRST_DATA_TYPE, "get_image_channel_data_type"},
    {0},
};
