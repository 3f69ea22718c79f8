// Checks that the entry points for images share.
#pragma once

#include "runtime/api/call.h"
#include "runtime/core/image.h"

// An image of the call's context, if it has one yet. Fails with CL_INVALID_MEM_OBJECT otherwise.
bool check_image(api_call *call, cl_mem image, const char *argument);

// The pitches of a box of `extent` texels are large enough, and its size does not wrap. Replaces a
// pitch of zero by the least possible, and gives the size of all its slices. Fails with `error`.
bool check_image_pitches(api_call *call, cl_int error, const image_shape *shape,
                         const size_t extent[3], size_t *row_pitch, size_t *slice_pitch,
                         size_t *bytes);
