#include "runtime/core/image.h"

#include "base/numbers.h"
#include "protocol/capabilities.h"
#include "runtime/core/texel.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIDE = LIMIT_IMAGE_2D_SIDE,
    EDGE = LIMIT_IMAGE_3D_SIDE,
    LAYERS = LIMIT_IMAGE_ARRAY_LAYERS,
    PIXELS = LIMIT_IMAGE_BUFFER_PIXELS,
};

// clang-format off
static const image_kind kinds[] = {
    {CL_MEM_OBJECT_IMAGE1D,        1, false, {SIDE, 1, 1},         {"image1d_t"}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, false, {PIXELS, 1, 1},       {"image1d_buffer_t"}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY,  1, true,  {SIDE, LAYERS, 1},    {"image1d_array_t"}},
    {CL_MEM_OBJECT_IMAGE2D,        2, false, {SIDE, SIDE, 1},      {"image2d_t", "image2d_depth_t"}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,  2, true,  {SIDE, SIDE, LAYERS}, {"image2d_array_t",
                                                                    "image2d_array_depth_t"}},
    {CL_MEM_OBJECT_IMAGE3D,        3, false, {EDGE, EDGE, EDGE},   {"image3d_t"}},
};
// clang-format on

const image_kind *image_kind_of(cl_mem_object_type type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].type == type)
            return &kinds[i];
    return NULL;
}

cl_mem image_create(cl_context context, const image_shape *shape, cl_mem_flags flags,
                    void *host_pointer, cl_mem parent)
{
    bool srgb = shape->texel.encoding == WEFT_ENCODING_SRGB;
    struct image *image = malloc(sizeof *image + (srgb ? 2 * SRGB_LEVELS * sizeof(float) : 0));
    if (!image)
        return NULL;
    image->shape = *shape;
    if (srgb)
        texel_srgb_levels(image->srgb_levels);

    cl_mem_object_type type = shape->kind->type;
    cl_mem memory = parent ? memory_create_view(parent, type, flags, 0, shape->bytes)
                           : memory_create(context, type, flags, shape->bytes, host_pointer);
    if (memory)
        memory->image = image;
    else
        free(image);
    return memory;
}

char *image_texel_address(cl_mem image, const size_t origin[3])
{
    const image_shape *shape = &image->image->shape;
    return image->data + origin[0] * shape->texel.bytes +
           origin[1] * image_second_pitch(shape->kind, shape->row_pitch, shape->slice_pitch) +
           origin[2] * shape->slice_pitch;
}

bool image_has_type(cl_mem image, const char *type_name)
{
    const char *const *names = image->image->shape.kind->type_names;
    return strcmp(type_name, names[0]) == 0 || (names[1] && strcmp(type_name, names[1]) == 0);
}

void image_describe(cl_mem image, weft_image *record)
{
    const image_shape *shape = &image->image->shape;
    const texel_layout *texel = &shape->texel;
    bool flat = shape->kind->dimensions == 1;
    *record = (weft_image){
        .format = texel->encoding << WEFT_FORMAT_ENCODING |
                  __builtin_ctz(texel->bytes) << WEFT_FORMAT_TEXEL_SHIFT |
                  (shape->bytes > INT32_MAX) << WEFT_FORMAT_LARGE,
        .texels = (unsigned char *)image->data,
        .srgb_levels = image->image->srgb_levels,
        .row_pitch = shape->row_pitch,
        .slice_pitch = shape->slice_pitch,
        .width = shape->extent[0],
        .height = flat ? 1 : shape->extent[1],
        .depth = shape->extent[flat ? 1 : 2],
        .channel_order = shape->format.image_channel_order,
        .channel_data_type = shape->format.image_channel_data_type,
    };
    for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
        record->format |= texel->sources[i] << (WEFT_FORMAT_SOURCES + 4 * i);
        record->channel_bits |= (uint32_t)texel->bits[i] << 8 * i;
    }
}
