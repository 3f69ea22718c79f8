#include "runtime/core/sampler.h"

#include "runtime/host/fork.h"
#include "weft/image.h"

#include <search.h>
#include <stdlib.h>

static lock live_lock;
static void *live; // a tree of all samplers

static int compare_addresses(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void destroy(object *self)
{
    lock_acquire(&live_lock);
    fork_defer();
    tdelete(self, &live, compare_addresses);
    fork_allow();
    lock_release(&live_lock);
    free(self);
}

cl_sampler sampler_create(cl_context context, const sampler_state *state)
{
    cl_sampler sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    object_init(&sampler->header, OBJECT_SAMPLER, context, destroy);
    sampler->state = *state;
    lock_acquire(&live_lock);
    fork_defer();
    bool added = tsearch(sampler, &live, compare_addresses);
    fork_allow();
    lock_release(&live_lock);
    if (!added)
        object_release(&sampler->header);
    return added ? sampler : NULL;
}

bool sampler_exists(const void *pointer)
{
    lock_acquire(&live_lock);
    bool found = tfind(pointer, &live, compare_addresses);
    lock_release(&live_lock);
    return found;
}

uint64_t sampler_bits(cl_sampler sampler)
{
    const sampler_state *state = &sampler->state;
    return (state->normalized ? WEFT_SAMPLER_NORMALIZED : 0) |
           (state->addressing - CL_ADDRESS_NONE) * WEFT_SAMPLER_ADDRESS_STEP |
           (state->filter == CL_FILTER_LINEAR ? WEFT_SAMPLER_LINEAR : WEFT_SAMPLER_NEAREST);
}
