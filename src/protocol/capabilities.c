#include "protocol/capabilities.h"

#include "base/numbers.h"

#include <string.h>

#define V1 CAPABILITY_VERSION(1, 0, 0)
#define V3 CAPABILITY_VERSION(3, 0, 0)

const capability capabilities[] = {
    {"cl_khr_icd", CAPABILITY_API_EXTENSION, CAPABILITY_VERSION(2, 0, 0)},
    {"cl_khr_create_command_queue", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_semaphore", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_priority_hints", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_throttle_hints", CAPABILITY_API_EXTENSION, V1},
    {"cl_intel_device_attribute_query", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_device_uuid", CAPABILITY_API_EXTENSION, V1},
    {"cl_ext_buffer_device_address", CAPABILITY_API_EXTENSION, CAPABILITY_VERSION(1, 0, 2)},
    {"cl_intel_unified_shared_memory", CAPABILITY_API_EXTENSION, CAPABILITY_VERSION(1, 2, 0)},
    {"cl_khr_il_program", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_spirv_linkonce_odr", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_spirv_no_integer_wrap_decoration", CAPABILITY_API_EXTENSION, V1},
    {"cl_intel_spirv_subgroups", CAPABILITY_API_EXTENSION, V1},
    {"cl_intel_devicelib_assert", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_spirv_queries", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_extended_versioning", CAPABILITY_API_EXTENSION, V1},
    {"cl_ext_cxx_for_opencl", CAPABILITY_API_EXTENSION, V1},
    {"cl_khr_suggested_local_work_size", CAPABILITY_API_EXTENSION, V1},
    {"cl_arm_printf", CAPABILITY_API_EXTENSION, CAPABILITY_VERSION(2, 0, 0)},
    {"cl_khr_command_buffer", CAPABILITY_API_EXTENSION, CAPABILITY_VERSION(0, 9, 8)},
    {"cl_khr_command_buffer_mutable_dispatch", CAPABILITY_API_EXTENSION,
     CAPABILITY_VERSION(0, 9, 5)},
    {"non_uniform_work_groups", CAPABILITY_UNLISTED, V1},

    {"cl_khr_byte_addressable_store", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_initialize_memory", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_fp16", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_fp64", CAPABILITY_LANGUAGE_EXTENSION, V1},

    {"cl_khr_3d_image_writes", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_srgb_image_writes", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_depth_images", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_image2d_from_buffer", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"__opencl_c_images", CAPABILITY_FEATURE, V3},
    {"__opencl_c_3d_image_writes", CAPABILITY_FEATURE, V3},
    {"__opencl_c_read_write_images", CAPABILITY_FEATURE, V3},
    {"__opencl_c_pipes", CAPABILITY_FEATURE, V3},
    {"__opencl_c_device_enqueue", CAPABILITY_FEATURE, V3},
    {"__opencl_c_fp64", CAPABILITY_FEATURE, V3},
    {"__opencl_c_int64", CAPABILITY_FEATURE, V3},

    {"cl_khr_global_int32_base_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_global_int32_extended_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_local_int32_base_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_local_int32_extended_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_int64_base_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_int64_extended_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"__opencl_c_atomic_order_acq_rel", CAPABILITY_FEATURE, V3},
    {"__opencl_c_atomic_order_seq_cst", CAPABILITY_FEATURE, V3},
    {"__opencl_c_atomic_scope_device", CAPABILITY_FEATURE, V3},
    {"__opencl_c_atomic_scope_all_devices", CAPABILITY_FEATURE, V3},
    {"cl_ext_float_atomics", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"__opencl_c_ext_fp16_global_atomic_load_store", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp16_global_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp16_global_atomic_min_max", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp16_local_atomic_load_store", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp16_local_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp16_local_atomic_min_max", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp32_global_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp32_global_atomic_min_max", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp32_local_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp32_local_atomic_min_max", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp64_global_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp64_global_atomic_min_max", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp64_local_atomic_add", CAPABILITY_FEATURE, V3},
    {"__opencl_c_ext_fp64_local_atomic_min_max", CAPABILITY_FEATURE, V3},

    {"__opencl_c_generic_address_space", CAPABILITY_FEATURE, V3},
    {"__opencl_c_program_scope_global_variables", CAPABILITY_FEATURE, V3},
    {"__opencl_c_work_group_collective_functions", CAPABILITY_FEATURE, V3},
    {"cl_khr_work_group_uniform_arithmetic", CAPABILITY_MACRO_ONLY, V1},
    {"cl_intel_bfloat16_conversions", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_extended_async_copies", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_extended_bit_ops", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_expect_assume", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_integer_dot_product", CAPABILITY_LANGUAGE_EXTENSION, CAPABILITY_VERSION(2, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit", CAPABILITY_FEATURE, V3},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", CAPABILITY_FEATURE, V3},
    {"cl_khr_kernel_clock", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"__opencl_c_kernel_clock_scope_device", CAPABILITY_FEATURE, V3},
    {"__opencl_c_kernel_clock_scope_work_group", CAPABILITY_FEATURE, V3},
    {"__opencl_c_kernel_clock_scope_sub_group", CAPABILITY_FEATURE, V3},

    {"__opencl_c_subgroups", CAPABILITY_FEATURE, V3},
    {"cl_khr_subgroups", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_extended_types", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_non_uniform_vote", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_ballot", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_non_uniform_arithmetic", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_shuffle", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_shuffle_relative", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_clustered_reduce", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_khr_subgroup_rotate", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_subgroups", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_subgroups_char", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_subgroups_short", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_subgroups_long", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_subgroup_local_block_io", CAPABILITY_LANGUAGE_EXTENSION, V1},
    {"cl_intel_required_subgroup_size", CAPABILITY_LANGUAGE_EXTENSION, V1},
};

const size_t capability_count = COUNT_OF(capabilities);

bool capability_present(const char *name)
{
    for (size_t i = 0; i < capability_count; i++)
        if (strcmp(capabilities[i].name, name) == 0)
            return true;
    return false;
}
