// The entry points for samplers.
#include "runtime/core/sampler.h"
#include "base/numbers.h"
#include "runtime/api/info.h"
#include "runtime/api/properties.h"

#include <inttypes.h>
#include <string.h>

static bool check_state(api_call *call, const sampler_state *state)
{
    return REQUIRE(call, state->normalized <= CL_TRUE, CL_INVALID_VALUE,
                   "normalized_coords is neither CL_TRUE nor CL_FALSE") &&
           REQUIRE(call,
                   state->addressing >= CL_ADDRESS_NONE &&
                       state->addressing <= CL_ADDRESS_MIRRORED_REPEAT,
                   CL_INVALID_VALUE, "0x%x is no addressing mode", state->addressing) &&
           REQUIRE(call, state->filter == CL_FILTER_NEAREST || state->filter == CL_FILTER_LINEAR,
                   CL_INVALID_VALUE, "0x%x is no filter mode", state->filter);
}

static bool parse_properties(api_call *call, const cl_sampler_properties *properties,
                             sampler_state *state)
{
    property known[] = {
        {CL_SAMPLER_NORMALIZED_COORDS, .value = state->normalized},
        {CL_SAMPLER_ADDRESSING_MODE, .value = state->addressing},
        {CL_SAMPLER_FILTER_MODE, .value = state->filter},
    };
    cl_uint *const fields[] = {&state->normalized, &state->addressing, &state->filter};
    if (!properties_read(call, properties, known, COUNT_OF(known), CL_INVALID_VALUE,
                         &state->property_length))
        return false;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!REQUIRE(call, known[i].value <= UINT32_MAX, CL_INVALID_VALUE,
                     "the value of property 0x%" PRIx64 " is out of range", known[i].name))
            return false;
        *fields[i] = known[i].value;
    }
    memcpy(state->properties, properties, state->property_length * sizeof *properties);
    return true;
}

static cl_sampler create(api_call *call, cl_context context, sampler_state state,
                         const cl_sampler_properties *properties, cl_int *errcode_ret)
{
    cl_sampler sampler = NULL;
    if (check_object(call, context, OBJECT_CONTEXT, "context") &&
        (!properties || parse_properties(call, properties, &state)) && check_state(call, &state)) {
        sampler = sampler_create(context, &state);
        check_allocated(call, sampler);
    }
    return api_return(call, sampler, errcode_ret);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret)
{
    api_call call = API_CALL;
    sampler_state state = {
        .normalized = normalized_coords, .addressing = addressing_mode, .filter = filter_mode};
    return create(&call, context, state, NULL, errcode_ret);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    api_call call = API_CALL;
    sampler_state defaults = {
        .normalized = CL_TRUE, .addressing = CL_ADDRESS_CLAMP, .filter = CL_FILTER_NEAREST};
    return create(&call, context, defaults, sampler_properties, errcode_ret);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return api_retain(__func__, sampler, OBJECT_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return api_release(__func__, sampler, OBJECT_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, sampler, OBJECT_SAMPLER, "sampler"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    const sampler_state *state = &sampler->state;
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&sampler->header));
    case CL_SAMPLER_CONTEXT:
        return info_pointer(&reply, sampler->header.context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return info_uint(&reply, state->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return info_uint(&reply, state->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return info_uint(&reply, state->filter);
    case CL_SAMPLER_PROPERTIES:
        return info_bytes(&reply, state->properties,
                          state->property_length * sizeof *state->properties);
    default:
        return info_unknown(&reply, param_name);
    }
}
