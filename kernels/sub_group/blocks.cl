// Intel's block reads and writes. Each component of a value is a row, with an element for each
// lane.
#include "image/texel.h"
#include "sub_group/lanes.h"

OVERLOAD image_handle __weft_image_handle(read_only image2d_t image);
OVERLOAD image_handle __weft_image_handle(write_only image2d_t image);
OVERLOAD image_handle __weft_image_handle(read_write image2d_t image);

HELPER int row_bytes(image_handle image)
{
    return image->width << format_field(image, WEFT_FORMAT_TEXEL_SHIFT);
}

HELPER __global uchar *row_address(image_handle image, int y)
{
    return texel_address(image, (position){0, y, 0});
}

// Beyond its ends a row repeats its first and last four bytes.
HELPER ulong read_at_edge(const __global uchar *row, int length, int x, int size)
{
    ulong value = 0;
    for (int i = 0; i < size; i++) {
        int word = clamp_index((x + i) >> 2, (length + 3) >> 2);
        value |= (ulong)row[clamp_index(4 * word + ((x + i) & 3), length)] << 8 * i;
    }
    return value;
}

HELPER void write_at_edge(__global uchar *row, int length, int x, int size, ulong value)
{
    for (int i = 0; i < size; i++)
        if ((uint)(x + i) < length)
            row[x + i] = value >> 8 * i;
}

#define DEFINE_IMAGE_ELEMENTS(T)                                                               \
    typedef T unaligned_##T __attribute__((aligned(1)));                                       \
    HELPER T read_##T(image_handle image, int2 corner, int down)                               \
    {                                                                                          \
        int size = sizeof(T), x = corner.x + LANE * size, length = row_bytes(image);           \
        __global uchar *row = row_address(image, clamp_index(corner.y + down, image->height)); \
        if (__builtin_expect(x < 0 || x > length - size, false))                               \
            return read_at_edge(row, length, x, size);                                         \
        return *(__global unaligned_##T *)(row + x);                                           \
    }                                                                                          \
    HELPER void write_##T(image_handle image, int2 corner, int down, T value)                  \
    {                                                                                          \
        int size = sizeof(T), x = corner.x + LANE * size, length = row_bytes(image);           \
        if ((uint)(corner.y + down) >= image->height)                                          \
            return;                                                                            \
        __global uchar *row = row_address(image, corner.y + down);                             \
        if (__builtin_expect(x < 0 || x > length - size, false))                               \
            write_at_edge(row, length, x, size, value);                                        \
        else                                                                                   \
            *(__global unaligned_##T *)(row + x) = value;                                      \
    }
EACH_UNSIGNED(DEFINE_IMAGE_ELEMENTS)

#define EACH_ROW(n) _Pragma("unroll") for (int row = 0; row < IF_SCALAR(n, 1, n); row++)
#define ROW_OF(rows, n) IF_SCALAR(n, rows, rows[row])

#define DEFINE_READ(T, n, suffix, element, ...)                      \
    OVERLOAD T##n intel_sub_group_block_read##suffix##n(__VA_ARGS__) \
    {                                                                \
        T##n rows = 0;                                               \
        EACH_ROW(n) ROW_OF(rows, n) = element;                       \
        return rows;                                                 \
    }
#define DEFINE_WRITE(T, n, suffix, statement, ...)                               \
    OVERLOAD void intel_sub_group_block_write##suffix##n(__VA_ARGS__, T##n rows) \
    {                                                                            \
        EACH_ROW(n) statement;                                                   \
    }

#define DEFINE_IMAGE_READ(T, n, suffix, access)                                  \
    DEFINE_READ(T, n, suffix, read_##T(__weft_image_handle(image), corner, row), \
                access image2d_t image, int2 corner)
#define DEFINE_IMAGE_WRITE(T, n, suffix, access)                                      \
    DEFINE_WRITE(T, n, suffix,                                                        \
                 write_##T(__weft_image_handle(image), corner, row, ROW_OF(rows, n)), \
                 access image2d_t image, int2 corner)

#define DEFINE_IN_MEMORY(T, n, suffix, space)                                  \
    DEFINE_READ(T, n, suffix, p[row * WIDTH + (size_t)LANE], const space T *p) \
    DEFINE_WRITE(T, n, suffix, p[row * WIDTH + (size_t)LANE] = ROW_OF(rows, n), space T * p)

#define DEFINE_BLOCKS(T, n, suffix)              \
    DEFINE_IN_MEMORY(T, n, suffix, __global)     \
    DEFINE_IN_MEMORY(T, n, suffix, __local)      \
    DEFINE_IMAGE_READ(T, n, suffix, read_only)   \
    DEFINE_IMAGE_READ(T, n, suffix, read_write)  \
    DEFINE_IMAGE_WRITE(T, n, suffix, write_only) \
    DEFINE_IMAGE_WRITE(T, n, suffix, read_write)
#define DEFINE_UP_TO_8(T, suffix) \
    DEFINE_BLOCKS(T, , suffix)    \
    DEFINE_BLOCKS(T, 2, suffix) DEFINE_BLOCKS(T, 4, suffix) DEFINE_BLOCKS(T, 8, suffix)

DEFINE_UP_TO_8(uint, )
DEFINE_UP_TO_8(uchar, _uc)
DEFINE_UP_TO_8(ushort, _us)
DEFINE_UP_TO_8(uint, _ui)
DEFINE_UP_TO_8(ulong, _ul)
DEFINE_BLOCKS(uchar, 16, _uc)
DEFINE_BLOCKS(ushort, 16, _us)
