// Images: memory objects whose bytes are rows and slices of texels, in plain order.
//
// Sizes and pitches are kept along the three axes of the API's origins and regions, where the
// layers of an array follow its last dimension. So one rule serves every type of image.
#pragma once

#include "runtime/core/image_format.h"
#include "runtime/core/memory.h"

// What the images of one type have in common.
typedef struct image_kind {
    cl_mem_object_type type;
    unsigned dimensions;
    bool layered;
    size_t limit[3];           // of each axis
    const char *type_names[2]; // in OpenCL C: with colours, and with depths
} image_kind;

// Returns NULL if `type` is no type of image.
const image_kind *image_kind_of(cl_mem_object_type type);

// Whether the API gives such images a slice pitch.
static inline bool image_kind_has_slices(const image_kind *kind)
{
    return kind->layered || kind->dimensions == 3;
}

typedef struct image_shape {
    const image_kind *kind;
    cl_image_format format;
    texel_layout texel;
    size_t extent[3];              // one on an axis that the type lacks
    size_t row_pitch, slice_pitch; // a single slice has a pitch too
    size_t bytes;
} image_shape;

struct image {
    image_shape shape;
    float srgb_levels[]; // only if the format is sRGB
};

// The bytes from one texel to the next along the second axis, which in a 1-D array is the layers.
static inline size_t image_second_pitch(const image_kind *kind, size_t row, size_t slice)
{
    return kind->dimensions == 1 && kind->layered ? slice : row;
}

// Makes an image over the bytes of `parent` or, if that is NULL, as memory_create does. Returns
// NULL when memory runs out.
cl_mem image_create(cl_context context, const image_shape *shape, cl_mem_flags flags,
                    void *host_pointer, cl_mem parent);

char *image_texel_address(cl_mem image, const size_t origin[3]);

// Whether a kernel's parameter of this type, such as "image2d_t", can take the image.
bool image_has_type(cl_mem image, const char *type_name);

// Fills the record that kernels see, which stays valid while the image lives.
void image_describe(cl_mem image, weft_image *record);
