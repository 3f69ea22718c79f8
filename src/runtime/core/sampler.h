// Samplers.
#pragma once

#include "runtime/core/context.h"

enum {
    SAMPLER_MAX_PROPERTIES = 3 * 2 + 1
};

typedef struct sampler_state {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[SAMPLER_MAX_PROPERTIES]; // as given, with the final zero
    size_t property_length;
} sampler_state;

struct _cl_sampler {
    object header;
    sampler_state state;
};

// Returns NULL when memory runs out.
cl_sampler sampler_create(cl_context context, const sampler_state *state);

// Whether `pointer`, which may be anything, is a live sampler.
bool sampler_exists(const void *pointer);

// The sampler as a kernel sees it.
uint64_t sampler_bits(cl_sampler sampler);
