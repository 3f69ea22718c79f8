#include "protocol/spirv_support.h"

#include "base/numbers.h"
#include "protocol/capabilities.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

// A row holds if the device has any of what it needs, or if it needs nothing.
static const struct spirv_capability {
    uint32_t number;
    const char *needs[2];
} spirv_capabilities[] = {
    {SpvCapabilityAddresses, {NULL}},
    {SpvCapabilityLinkage, {NULL}},
    {SpvCapabilityKernel, {NULL}},
    {SpvCapabilityVector16, {NULL}},
    {SpvCapabilityFloat16Buffer, {NULL}},
    {SpvCapabilityInt8, {NULL}},
    {SpvCapabilityInt16, {NULL}},
    {SpvCapabilityInt64, {NULL}},
    {SpvCapabilityFloat16, {"cl_khr_fp16"}},
    {SpvCapabilityFloat64, {"cl_khr_fp64"}},
    {SpvCapabilityInt64Atomics, {"cl_khr_int64_base_atomics"}},
    {SpvCapabilityImageBasic, {"__opencl_c_images"}},
    {SpvCapabilityLiteralSampler, {"__opencl_c_images"}},
    {SpvCapabilitySampled1D, {"__opencl_c_images"}},
    {SpvCapabilityImage1D, {"__opencl_c_images"}},
    {SpvCapabilitySampledBuffer, {"__opencl_c_images"}},
    {SpvCapabilityImageBuffer, {"__opencl_c_images"}},
    {SpvCapabilityImageReadWrite, {"__opencl_c_read_write_images"}},
    {SpvCapabilityPipes, {"__opencl_c_pipes"}},
    {SpvCapabilityDeviceEnqueue, {"__opencl_c_device_enqueue"}},
    {SpvCapabilityGenericPointer, {"__opencl_c_generic_address_space"}},
    {SpvCapabilityGroups, {"__opencl_c_work_group_collective_functions", "cl_khr_subgroups"}},
    {SpvCapabilitySubgroupDispatch, {"cl_khr_subgroups"}},
    {SpvCapabilityGroupNonUniform, {"cl_khr_subgroup_non_uniform_vote"}},
    {SpvCapabilityGroupNonUniformVote, {"cl_khr_subgroup_non_uniform_vote"}},
    {SpvCapabilityGroupNonUniformBallot, {"cl_khr_subgroup_ballot"}},
    {SpvCapabilityGroupNonUniformArithmetic, {"cl_khr_subgroup_non_uniform_arithmetic"}},
    {SpvCapabilityGroupNonUniformShuffle, {"cl_khr_subgroup_shuffle"}},
    {SpvCapabilityGroupNonUniformShuffleRelative, {"cl_khr_subgroup_shuffle_relative"}},
    {SpvCapabilityGroupNonUniformClustered, {"cl_khr_subgroup_clustered_reduce"}},
    {SpvCapabilityGroupNonUniformRotateKHR, {"cl_khr_subgroup_rotate"}},
    {SpvCapabilityExpectAssumeKHR, {"cl_khr_expect_assume"}},
    {SpvCapabilityBitInstructions, {"cl_khr_extended_bit_ops"}},
    {SpvCapabilityDotProduct, {"cl_khr_integer_dot_product"}},
    {SpvCapabilityDotProductInput4x8Bit, {"cl_khr_integer_dot_product"}},
    {SpvCapabilityDotProductInput4x8BitPacked, {"cl_khr_integer_dot_product"}},
    {SpvCapabilityShaderClockKHR, {"cl_khr_kernel_clock"}},
    {SpvCapabilityAtomicFloat16AddEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityAtomicFloat32AddEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityAtomicFloat64AddEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityAtomicFloat16MinMaxEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityAtomicFloat32MinMaxEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityAtomicFloat64MinMaxEXT, {"cl_ext_float_atomics"}},
    {SpvCapabilityUniformDecoration, {NULL}},
    {SpvCapabilityGroupUniformArithmeticKHR, {"cl_khr_work_group_uniform_arithmetic"}},
    {SpvCapabilitySubgroupShuffleINTEL, {"cl_intel_spirv_subgroups"}},
    {SpvCapabilitySubgroupBufferBlockIOINTEL, {"cl_intel_spirv_subgroups"}},
    {SpvCapabilitySubgroupImageBlockIOINTEL, {"cl_intel_spirv_subgroups"}},
    {SpvCapabilityOptNoneINTEL, {NULL}},
    {SPIRV_CAPABILITY_FAST_MATH, {NULL}},
    {SPIRV_CAPABILITY_ANY_WIDTH, {NULL}},
    {SPIRV_CAPABILITY_LOOP_CONTROLS, {NULL}},
    {SPIRV_CAPABILITY_ALIAS_SCOPES, {NULL}},
    {SPIRV_CAPABILITY_LONG_COMPOSITES, {NULL}},
    {SPIRV_CAPABILITY_BFLOAT16, {"cl_intel_bfloat16_conversions"}},
    {SPIRV_CAPABILITY_VARIABLE_DECORATIONS, {NULL}},
    {SPIRV_CAPABILITY_HOST_ACCESS, {NULL}},
    {SPIRV_CAPABILITY_CACHE_CONTROLS, {NULL}},
};

static const struct spirv_extension {
    const char *name;
    const char *needs[2];
} spirv_extensions[] = {
    {"SPV_KHR_linkonce_odr", {NULL}},
    {"SPV_KHR_no_integer_wrap_decoration", {NULL}},
    {"SPV_KHR_non_semantic_info", {NULL}},
    {"SPV_KHR_expect_assume", {"cl_khr_expect_assume"}},
    {"SPV_KHR_bit_instructions", {"cl_khr_extended_bit_ops"}},
    {"SPV_KHR_integer_dot_product", {"cl_khr_integer_dot_product"}},
    {"SPV_KHR_shader_clock", {"cl_khr_kernel_clock"}},
    {"SPV_KHR_subgroup_rotate", {"cl_khr_subgroup_rotate"}},
    {"SPV_EXT_shader_atomic_float_add", {"cl_ext_float_atomics"}},
    {"SPV_EXT_shader_atomic_float16_add", {"cl_ext_float_atomics"}},
    {"SPV_EXT_shader_atomic_float_min_max", {"cl_ext_float_atomics"}},
    {"SPV_KHR_uniform_group_instructions", {"cl_khr_work_group_uniform_arithmetic"}},
    {"SPV_EXT_optnone", {NULL}},
    {"SPV_INTEL_arbitrary_precision_integers", {NULL}},
    {"SPV_INTEL_bfloat16_conversion", {"cl_intel_bfloat16_conversions"}},
    {"SPV_INTEL_cache_controls", {NULL}},
    {"SPV_INTEL_fp_fast_math_mode", {NULL}},
    {"SPV_INTEL_global_variable_decorations", {NULL}},
    {"SPV_INTEL_global_variable_host_access", {NULL}},
    {"SPV_INTEL_long_composites", {NULL}},
    {"SPV_INTEL_memory_access_aliasing", {NULL}},
    {"SPV_INTEL_optnone", {NULL}},
    {"SPV_INTEL_subgroups", {"cl_intel_spirv_subgroups"}},
    {"SPV_INTEL_unstructured_loop_controls", {NULL}},
};

_Static_assert(COUNT_OF(spirv_capabilities) <= SPIRV_MAX_LISTED, "the lists must fit");

static bool holds(const char *const needs[2])
{
    return !needs[0] || capability_present(needs[0]) || (needs[1] && capability_present(needs[1]));
}

size_t spirv_list_capabilities(uint32_t list[SPIRV_MAX_LISTED])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(spirv_capabilities); i++)
        if (holds(spirv_capabilities[i].needs))
            list[count++] = spirv_capabilities[i].number;
    return count;
}

size_t spirv_list_extensions(const char *list[SPIRV_MAX_LISTED])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(spirv_extensions); i++)
        if (holds(spirv_extensions[i].needs))
            list[count++] = spirv_extensions[i].name;
    return count;
}

bool spirv_supports_capability(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(spirv_capabilities); i++)
        if (spirv_capabilities[i].number == number)
            return holds(spirv_capabilities[i].needs);
    return false;
}

bool spirv_supports_extension(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(spirv_extensions); i++)
        if (strcmp(spirv_extensions[i].name, name) == 0)
            return holds(spirv_extensions[i].needs);
    return false;
}
