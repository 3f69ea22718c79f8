// Lets a built-in that is declared with a real image type reach the image's record.
#include "image/types.h"

#define DEFINE_HANDLE(access)                                                               \
    BUILT_IN(image_handle, "19__weft_image_handle14ocl_image2d" access, image_handle image) \
    {                                                                                       \
        return image;                                                                       \
    }
DEFINE_HANDLE("_ro")
DEFINE_HANDLE("_wo")
DEFINE_HANDLE("_rw")
