#include "runtime/core/image_format.h"

#include "base/numbers.h"

#include <string.h>

// Sets of data types.
enum {
    NORMALISED_BYTES = 1 << 0, // but CL_UNORM_INT8
    UNORM_BYTES = 1 << 1,
    INTEGER_BYTES = 1 << 2,
    WIDE_INTEGERS = 1 << 3,
    DEPTHS = 1 << 4,
    OTHER_REALS = 1 << 5,
    BYTES = NORMALISED_BYTES | UNORM_BYTES | INTEGER_BYTES,
    REALS = NORMALISED_BYTES | UNORM_BYTES | DEPTHS | OTHER_REALS,
    ALL = REALS | INTEGER_BYTES | WIDE_INTEGERS,
};

#define NONE WEFT_NO_CHANNEL

// A plain format is one of these orders with one of the data types that it allows.
static const struct plain_order {
    cl_channel_order order;
    unsigned channel_count;
    uint8_t sources[TEXEL_CHANNELS];
    unsigned types;
} plain_orders[] = {
    {CL_RGBA, 4, {0, 1, 2, 3}, ALL},
    {CL_R, 1, {0, NONE, NONE, NONE}, ALL},
    {CL_RG, 2, {0, 1, NONE, NONE}, ALL},
    {CL_A, 1, {NONE, NONE, NONE, 0}, ALL},
    {CL_RA, 2, {0, NONE, NONE, 1}, ALL},
    {CL_BGRA, 4, {2, 1, 0, 3}, BYTES},
    {CL_ARGB, 4, {1, 2, 3, 0}, BYTES},
    {CL_ABGR, 4, {3, 2, 1, 0}, BYTES},
    {CL_INTENSITY, 1, {0, 0, 0, 0}, REALS},
    {CL_LUMINANCE, 1, {0, 0, 0, NONE}, REALS},
    {CL_DEPTH, 1, {0, NONE, NONE, NONE}, DEPTHS},
    {CL_sRGBA, 4, {0, 1, 2, 3}, UNORM_BYTES},
    {CL_sBGRA, 4, {2, 1, 0, 3}, UNORM_BYTES},
};

static const struct plain_type {
    cl_channel_type type;
    enum weft_encoding encoding;
    unsigned bits;
    unsigned set;
} plain_types[] = {
    {CL_UNORM_INT8, WEFT_ENCODING_UNORM, 8, UNORM_BYTES},
    {CL_UNORM_INT16, WEFT_ENCODING_UNORM, 16, DEPTHS},
    {CL_SNORM_INT8, WEFT_ENCODING_SNORM, 8, NORMALISED_BYTES},
    {CL_SNORM_INT16, WEFT_ENCODING_SNORM, 16, OTHER_REALS},
    {CL_HALF_FLOAT, WEFT_ENCODING_HALF, 16, OTHER_REALS},
    {CL_FLOAT, WEFT_ENCODING_FLOAT, 32, DEPTHS},
    {CL_UNSIGNED_INT8, WEFT_ENCODING_UNSIGNED, 8, INTEGER_BYTES},
    {CL_UNSIGNED_INT16, WEFT_ENCODING_UNSIGNED, 16, WIDE_INTEGERS},
    {CL_UNSIGNED_INT32, WEFT_ENCODING_UNSIGNED, 32, WIDE_INTEGERS},
    {CL_SIGNED_INT8, WEFT_ENCODING_SIGNED, 8, INTEGER_BYTES},
    {CL_SIGNED_INT16, WEFT_ENCODING_SIGNED, 16, WIDE_INTEGERS},
    {CL_SIGNED_INT32, WEFT_ENCODING_SIGNED, 32, WIDE_INTEGERS},
};

static const struct packed_format {
    cl_image_format format;
    texel_layout layout;
} packed_formats[] = {
    {{CL_RGB, CL_UNORM_SHORT_565}, {WEFT_ENCODING_UNORM, 2, {5, 6, 5}, {2, 1, 0, NONE}}},
    {{CL_RGB, CL_UNORM_SHORT_555}, {WEFT_ENCODING_UNORM, 2, {5, 5, 5}, {2, 1, 0, NONE}}},
    {{CL_RGB, CL_UNORM_INT_101010}, {WEFT_ENCODING_UNORM, 4, {10, 10, 10}, {2, 1, 0, NONE}}},
    {{CL_RGBA, CL_UNORM_INT_101010_2}, {WEFT_ENCODING_UNORM, 4, {2, 10, 10, 10}, {3, 2, 1, 0}}},
};

enum {
    PLAIN_PAIRS = COUNT_OF(plain_orders) * COUNT_OF(plain_types),
    CANDIDATES = PLAIN_PAIRS + COUNT_OF(packed_formats),
};

static bool is_srgb(cl_channel_order order)
{
    return order == CL_sRGBA || order == CL_sBGRA;
}

// Numbers every pair of a plain order and type, then the packed formats. Returns false for a pair
// that does not go together.
static bool candidate(unsigned number, cl_image_format *format, texel_layout *layout)
{
    if (number >= PLAIN_PAIRS) {
        *format = packed_formats[number - PLAIN_PAIRS].format;
        *layout = packed_formats[number - PLAIN_PAIRS].layout;
        return true;
    }
    const struct plain_order *order = &plain_orders[number / COUNT_OF(plain_types)];
    const struct plain_type *type = &plain_types[number % COUNT_OF(plain_types)];
    *format = (cl_image_format){order->order, type->type};
    *layout = (texel_layout){
        .encoding = is_srgb(order->order) ? WEFT_ENCODING_SRGB : type->encoding,
        .bytes = order->channel_count * type->bits / 8,
    };
    memset(layout->bits, type->bits, order->channel_count);
    memcpy(layout->sources, order->sources, sizeof layout->sources);
    return order->types & type->set;
}

static bool suits(cl_image_format format, cl_mem_object_type type)
{
    return format.image_channel_order != CL_DEPTH || type == CL_MEM_OBJECT_IMAGE2D ||
           type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

bool image_format_is_valid(cl_image_format format)
{
    cl_channel_order order = format.image_channel_order;
    switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
    case CL_UNORM_INT_101010:
        return order == CL_RGB || order == CL_RGBx;
    case CL_UNORM_INT_101010_2:
        return order == CL_RGBA;
    default:
        return order >= CL_R && order <= CL_ABGR &&
               format.image_channel_data_type >= CL_SNORM_INT8 &&
               format.image_channel_data_type <= CL_FLOAT;
    }
}

bool image_format_layout(cl_image_format format, cl_mem_object_type type, texel_layout *layout)
{
    for (unsigned number = 0; number < CANDIDATES; number++) {
        cl_image_format known;
        if (candidate(number, &known, layout) && memcmp(&known, &format, sizeof format) == 0)
            return suits(format, type);
    }
    return false;
}

cl_uint image_format_list(cl_mem_object_type type, cl_image_format *formats, cl_uint capacity)
{
    cl_uint count = 0;
    for (unsigned number = 0; number < CANDIDATES; number++) {
        cl_image_format format;
        texel_layout layout;
        if (!candidate(number, &format, &layout) || !suits(format, type))
            continue;
        if (count < capacity)
            formats[count] = format;
        count++;
    }
    return count;
}

// The order whose channels lie in memory as these do, without a special meaning.
static cl_channel_order plain_twin(cl_channel_order order)
{
    switch (order) {
    case CL_sRGBA:
        return CL_RGBA;
    case CL_sBGRA:
        return CL_BGRA;
    case CL_DEPTH:
        return CL_R;
    default:
        return order;
    }
}

bool image_format_can_view(cl_image_format view, cl_image_format parent)
{
    return view.image_channel_data_type == parent.image_channel_data_type &&
           plain_twin(view.image_channel_order) == plain_twin(parent.image_channel_order);
}
