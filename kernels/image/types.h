// The image types, and how their built-ins are declared.
//
// OpenCL C cannot turn an image or a sampler into the pointer that it is. So the image built-ins
// take those pointers, and each spells out the mangled name that kernels call it by.
#pragma once

#include "overloads.h"
#include "weft/image.h"

typedef const __global weft_image *image_handle;
typedef const __constant void *sampler_handle;

// Lists of image types: M(mangled type, dimensions, layered, size of a coordinate, ...).
// clang-format off
#define EACH_SAMPLED_COLOUR_IMAGE(M, ...) \
    M("14ocl_image1d", 1, false, , __VA_ARGS__) \
    M("20ocl_image1d_array", 1, true, 2, __VA_ARGS__) \
    M("14ocl_image2d", 2, false, 2, __VA_ARGS__) \
    M("20ocl_image2d_array", 2, true, 4, __VA_ARGS__) \
    M("14ocl_image3d", 3, false, 4, __VA_ARGS__)
#define EACH_COLOUR_IMAGE(M, ...) \
    EACH_SAMPLED_COLOUR_IMAGE(M, __VA_ARGS__) \
    M("21ocl_image1d_buffer", 1, false, , __VA_ARGS__)
#define EACH_DEPTH_IMAGE(M, ...) \
    M("20ocl_image2d_depth", 2, false, 2, __VA_ARGS__) \
    M("26ocl_image2d_array_depth", 2, true, 4, __VA_ARGS__)
// clang-format on

// The mangled name of a scalar (`n` is empty) or a vector, from that of its element.
#define MANGLED(element, n) IF_SCALAR(n, element, "Dv" #n "_" element)

// Opens the definition of the function whose symbol is "_Z" `symbol`.
#define BUILT_IN(R, symbol, ...) NAMED_BUILT_IN(PASTE(image_, __COUNTER__), R, symbol, __VA_ARGS__)
#define NAMED_BUILT_IN(name, R, symbol, ...)  \
    R name(__VA_ARGS__) __asm__("_Z" symbol); \
    R name(__VA_ARGS__)

// A coordinate of any size, as four lanes.
#define DEFINE_WIDEN(T)         \
    HELPER T##4 widen(T x)      \
    {                           \
        return (T##4)(x);       \
    }                           \
    HELPER T##4 widen(T##2 xy)  \
    {                           \
        return xy.xyyy;         \
    }                           \
    HELPER T##4 widen(T##4 all) \
    {                           \
        return all;             \
    }
DEFINE_WIDEN(int)
DEFINE_WIDEN(float)
