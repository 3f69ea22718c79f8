// What the image tests share.
#pragma once

#include "base/numbers.h"
#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_image_format rgba8 = {CL_RGBA, CL_UNORM_INT8};

// The same numbers on every run.
static inline uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 32;
}

static inline void random_bytes(void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)bytes)[i] = random_bits();
}

static inline cl_mem make_image(cl_mem_flags flags, cl_image_format format,
                                cl_image_desc description, void *host_pointer)
{
    cl_int error;
    cl_mem image =
        clCreateImage(fixture.context, flags, &format, &description, host_pointer, &error);
    assert_cl(error);
    return image;
}

static inline cl_image_desc planar(size_t width, size_t height)
{
    return (cl_image_desc){
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

static inline size_t image_size_info(cl_mem image, cl_image_info name)
{
    size_t value;
    assert_cl(clGetImageInfo(image, name, sizeof value, &value, NULL));
    return value;
}

static inline void release_all(const cl_mem *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseMemObject(objects[i]));
}

// The types that have storage of their own. An array's layers follow its last dimension.
typedef struct image_type {
    cl_mem_object_type type;
    const char *name;
    int dimensions;
    bool layered;
    size_t extent[3];
} image_type;

static const image_type image_types[] = {
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false, {8, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true, {8, 3, 1}},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false, {8, 5, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true, {8, 5, 3}},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false, {8, 5, 3}},
};

// Describes an image with gaps after its rows and slices, and gives its pitch along each axis.
static inline cl_image_desc padded(const image_type *type, size_t texel_bytes, size_t pitches[3])
{
    size_t row = (type->extent[0] + 3) * texel_bytes;
    size_t slice = row * ((type->dimensions > 1 ? type->extent[1] : 1) + 1);
    pitches[0] = texel_bytes;
    pitches[1] = type->dimensions > 1 ? row : slice;
    pitches[2] = slice;
    return (cl_image_desc){
        .image_type = type->type,
        .image_width = type->extent[0],
        .image_height = type->extent[1],
        .image_depth = type->extent[2],
        .image_array_size = type->extent[type->dimensions > 1 ? 2 : 1],
        .image_row_pitch = row,
        .image_slice_pitch = type->layered || type->dimensions == 3 ? slice : 0,
    };
}
