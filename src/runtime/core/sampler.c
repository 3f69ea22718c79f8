#include "runtime/core/sampler.h"

#include "weft/image.h"

#include <stdlib.h>

static void destroy(object *self)
{
    free(self);
}

cl_sampler sampler_create(cl_context context, const sampler_state *state)
{
    cl_sampler sampler = calloc(1, sizeof *sampler);
    if (sampler) {
        object_init(&sampler->header, OBJECT_SAMPLER, context, destroy);
        sampler->state = *state;
    }
    return sampler;
}

uint64_t sampler_bits(cl_sampler sampler)
{
    const sampler_state *state = &sampler->state;
    return (state->normalized ? WEFT_SAMPLER_NORMALIZED : 0) |
           (state->addressing - CL_ADDRESS_NONE) * WEFT_SAMPLER_ADDRESS_STEP |
           (state->filter == CL_FILTER_LINEAR ? WEFT_SAMPLER_LINEAR : WEFT_SAMPLER_NEAREST);
}
