// get_image_width and its kin. Clang declares each only for the image types that have it.
#include "image/types.h"

#define DEFINE_QUERY(R, name, type, value)     \
    BUILT_IN(R, name type, image_handle image) \
    {                                          \
        return value;                          \
    }

#define DEFINE_DIM_1(type)
#define DEFINE_DIM_2(type) \
    DEFINE_QUERY(int2, "13get_image_dim", type, (int2)(image->width, image->height))
#define DEFINE_DIM_3(type)                      \
    DEFINE_QUERY(int4, "13get_image_dim", type, \
                 (int4)(image->width, image->height, image->depth, 0))

#define DEFINE_QUERIES(type, dimensions, layered, n, access)                                  \
    DEFINE_QUERY(int, "15get_image_width", type access, image->width)                         \
    DEFINE_QUERY(int, "16get_image_height", type access, image->height)                       \
    DEFINE_QUERY(int, "15get_image_depth", type access, image->depth)                         \
    DEFINE_QUERY(size_t, "20get_image_array_size", type access, image->depth)                 \
    DEFINE_QUERY(int, "23get_image_channel_order", type access, image->channel_order)         \
    DEFINE_QUERY(int, "27get_image_channel_data_type", type access, image->channel_data_type) \
    DEFINE_DIM_##dimensions(type access)

#define DEFINE_ALL_QUERIES(access)            \
    EACH_COLOUR_IMAGE(DEFINE_QUERIES, access) \
    EACH_DEPTH_IMAGE(DEFINE_QUERIES, access)

DEFINE_ALL_QUERIES("_ro")
DEFINE_ALL_QUERIES("_wo")
DEFINE_ALL_QUERIES("_rw")
