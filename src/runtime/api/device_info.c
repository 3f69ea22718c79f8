// clGetDeviceInfo. What depends on an optional feature follows protocol/capabilities.c.
#include "base/numbers.h"
#include "protocol/digest.h"
#include "runtime/api/device.h"
#include "runtime/api/platform.h"
#include "runtime/api/revision.h"
#include "runtime/api/spirv_info.h"
#include "runtime/api/topology_info.h"
#include "runtime/host/clock.h"
#include "runtime/queue/command_buffer.h"
#include "weft/launch.h"
#include "weft/sub_group.h"

#define IMAGES "__opencl_c_images"

enum {
    IEEE_ARITHMETIC = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                      CL_FP_ROUND_TO_INF | CL_FP_FMA,
    ALL_SVM = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
              CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
    ALL_USM = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
              CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
              CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
    BASIC_ATOMICS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
    BASIC_FENCES = BASIC_ATOMICS | CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
    FLOAT_ATOMICS = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                    CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
                    CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT |
                    CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT,
};

// The answer is zero if the row names a capability that is absent.
typedef struct fixed_answer {
    cl_device_info query;
    size_t bytes;
    cl_ulong value;
    const char *capability;
} fixed_answer;

#define UINT sizeof(cl_uint)
#define ULONG sizeof(cl_ulong)
#define SIZE sizeof(size_t)

static const fixed_answer fixed_answers[] = {
    {CL_DEVICE_NUMERIC_VERSION, UINT, PLATFORM_NUMERIC_VERSION, NULL},
    {CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, UINT, CL_MAKE_VERSION(1, 2, 0), NULL},
    {CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, UINT, CL_MAKE_VERSION(1, 0, 0), NULL},
    {CL_DEVICE_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_COMPILER_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_LINKER_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_EXECUTION_CAPABILITIES, ULONG, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL, NULL},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, ULONG, QUEUE_SUPPORTED_FLAGS, NULL},
    {CL_DEVICE_LUID_VALID_KHR, UINT, CL_FALSE, NULL},
    {CL_DEVICE_LUID_KHR, CL_LUID_SIZE_KHR, 0, NULL},
    {CL_DEVICE_NODE_MASK_KHR, UINT, 0, NULL},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, UINT, CL_TRUE, NULL},

    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT, 3, NULL},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE, LIMIT_WORK_GROUP_ITEMS, NULL},
    {CL_DEVICE_MAX_PARAMETER_SIZE, SIZE, LIMIT_PARAMETER_BYTES, NULL},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE, LIMIT_PRINTF_BYTES, NULL},
    {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, UINT, CL_TRUE, "non_uniform_work_groups"},
    {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, UINT, CL_TRUE,
     "__opencl_c_work_group_collective_functions"},
    {CL_DEVICE_MAX_NUM_SUB_GROUPS, UINT, LIMIT_WORK_GROUP_ITEMS / WEFT_LEAST_SUB_GROUP_SIZE,
     "__opencl_c_subgroups"},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, UINT, CL_TRUE, "cl_khr_subgroups"},

    {CL_DEVICE_ADDRESS_BITS, UINT, 64, NULL},
    {CL_DEVICE_ENDIAN_LITTLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, UINT, CL_TRUE, NULL},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, UINT, CL_FALSE, NULL},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT, WEFT_ALIGNMENT * 8, NULL},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT, WEFT_ALIGNMENT, NULL},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT, CL_READ_WRITE_CACHE, NULL},
    {CL_DEVICE_LOCAL_MEM_TYPE, UINT, CL_GLOBAL, NULL},
    {CL_DEVICE_LOCAL_MEM_SIZE, ULONG, LIMIT_LOCAL_BYTES, NULL},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG, LIMIT_CONSTANT_BYTES, NULL},
    {CL_DEVICE_MAX_CONSTANT_ARGS, UINT, LIMIT_CONSTANT_ARGUMENTS, NULL},
    {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, UINT, CL_TRUE, "__opencl_c_generic_address_space"},
    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, SIZE, LIMIT_GLOBAL_VARIABLE_BYTES,
     "__opencl_c_program_scope_global_variables"},
    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, SIZE, LIMIT_GLOBAL_VARIABLE_BYTES,
     "__opencl_c_program_scope_global_variables"},
    {CL_DEVICE_SVM_CAPABILITIES, ULONG, ALL_SVM, NULL},
    {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, ULONG, ALL_USM, NULL},
    {CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, ULONG, ALL_USM, NULL},
    {CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ULONG, ALL_USM, NULL},
    {CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ULONG, ALL_USM, NULL},
    {CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, ULONG, ALL_USM, NULL},

    {CL_DEVICE_SINGLE_FP_CONFIG, ULONG, IEEE_ARITHMETIC | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
     NULL},
    {CL_DEVICE_DOUBLE_FP_CONFIG, ULONG, IEEE_ARITHMETIC, "cl_khr_fp64"},
    {CL_DEVICE_HALF_FP_CONFIG, ULONG, CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
     "cl_khr_fp16"},

    {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, ULONG,
     CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
     "cl_khr_integer_dot_product"},
    {CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, ULONG,
     CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
         CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
     "cl_khr_kernel_clock"},

    {CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, ULONG, FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, ULONG, FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, ULONG, FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, UINT, 0, NULL},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, UINT, 0, NULL},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, UINT, 0, NULL},

    {CL_DEVICE_IMAGE_SUPPORT, UINT, CL_TRUE, IMAGES},
    {CL_DEVICE_MAX_SAMPLERS, UINT, LIMIT_SAMPLERS, IMAGES},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT, LIMIT_IMAGE_ARGUMENTS, IMAGES},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT, LIMIT_IMAGE_ARGUMENTS, IMAGES},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT, LIMIT_IMAGE_ARGUMENTS,
     "__opencl_c_read_write_images"},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE, LIMIT_IMAGE_2D_SIDE, IMAGES},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE, LIMIT_IMAGE_2D_SIDE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE, LIMIT_IMAGE_3D_SIDE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE, LIMIT_IMAGE_3D_SIDE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE, LIMIT_IMAGE_3D_SIDE, IMAGES},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE, LIMIT_IMAGE_ARRAY_LAYERS, IMAGES},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE, LIMIT_IMAGE_BUFFER_PIXELS, IMAGES},
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, UINT, LIMIT_IMAGE_ALIGNMENT_PIXELS,
     "cl_khr_image2d_from_buffer"},
    {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, UINT, LIMIT_IMAGE_ALIGNMENT_PIXELS,
     "cl_khr_image2d_from_buffer"},

    {CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, ULONG, COMMAND_BUFFER_CAPABILITIES, NULL},
    {CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, ULONG, QUEUE_SUPPORTED_FLAGS, NULL},
    {CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, ULONG, 0, NULL},
    {CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, ULONG, COMMAND_BUFFER_MUTABLE_FIELDS, NULL},
    {CL_DEVICE_SEMAPHORE_TYPES_KHR, UINT, CL_SEMAPHORE_TYPE_BINARY_KHR, NULL},

    {CL_DEVICE_PIPE_SUPPORT, UINT, CL_TRUE, NULL},
    {CL_DEVICE_MAX_PIPE_ARGS, UINT, LIMIT_PIPE_ARGUMENTS, NULL},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, UINT, 64, NULL}, // there is no limit
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, UINT, LIMIT_PIPE_PACKET_BYTES, NULL},

    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ULONG,
     CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ULONG, QUEUE_SUPPORTED_FLAGS, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, UINT, LIMIT_DEVICE_QUEUE_BYTES, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT, LIMIT_DEVICE_QUEUE_BYTES, NULL},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, UINT, 64, NULL}, // likewise
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, UINT, 65536, NULL},
};

// What atomics and fences may both be asked for.
static cl_ulong optional_atomics(void)
{
    static const struct {
        const char *feature;
        cl_ulong bit;
    } options[] = {
        {"__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
        {"__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
        {"__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
        {"__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
    };
    cl_ulong bits = 0;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        bits |= capability_present(options[i].feature) ? options[i].bit : 0;
    return bits;
}

static cl_int info_fixed(const info_reply *reply, cl_device_info query)
{
    for (const fixed_answer *row = fixed_answers; row < fixed_answers + COUNT_OF(fixed_answers);
         row++) {
        if (row->query != query)
            continue;
        cl_ulong value = !row->capability || capability_present(row->capability) ? row->value : 0;
        return row->bytes == UINT ? info_uint(reply, value) : info_ulong(reply, value);
    }
    return info_unknown(reply, query);
}

// Returns the element size that the query asks about, or zero if it is no such query.
static unsigned vector_element_bytes(cl_device_info query, bool *preferred)
{
    static const struct {
        cl_device_info preferred, native;
        unsigned bytes;
    } types[] = {
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 2},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 4},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 8},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 2},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 8},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *preferred = query == types[i].preferred;
        if (*preferred || query == types[i].native)
            return types[i].bytes;
    }
    return 0;
}

// Scalar code is preferred, since work-items fill the lanes.
static cl_int info_vector_width(const info_reply *reply, cl_device_info query)
{
    bool preferred;
    unsigned bytes = vector_element_bytes(query, &preferred);
    if (!bytes)
        return info_fixed(reply, query);
    bool is_half = query == CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF ||
                   query == CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF;
    if (is_half && !capability_present("cl_khr_fp16"))
        return info_uint(reply, 0);
    return info_uint(reply, preferred ? 1 : min_u64(machine_get()->vector_bytes / bytes, 16));
}

static cl_int info_language_versions(const info_reply *reply)
{
    // A version is listed once the device has what it makes mandatory.
    static const struct {
        cl_version version;
        const char *needs[4];
    } languages[] = {
        {CL_MAKE_VERSION(1, 0, 0), {NULL}},
        {CL_MAKE_VERSION(1, 1, 0), {NULL}},
        {CL_MAKE_VERSION(1, 2, 0), {NULL}},
        {CL_MAKE_VERSION(2, 0, 0), {"__opencl_c_pipes", "__opencl_c_device_enqueue"}},
        {CL_MAKE_VERSION(3, 0, 0), {NULL}},
        {CL_MAKE_VERSION(3, 1, 0),
         {"cl_khr_subgroup_extended_types", "cl_khr_subgroup_rotate", "cl_khr_subgroup_shuffle",
          "cl_khr_subgroup_shuffle_relative"}},
    };
    cl_name_version versions[COUNT_OF(languages)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        bool complete = true;
        for (size_t n = 0; n < COUNT_OF(languages[i].needs) && languages[i].needs[n]; n++)
            complete &= capability_present(languages[i].needs[n]);
        if (complete)
            versions[count++] = (cl_name_version){languages[i].version, "OpenCL C"};
    }
    return info_bytes(reply, versions, count * sizeof *versions);
}

// A name-based UUID. A sub-device's also depends on its units.
static cl_int info_uuid(const info_reply *reply, const char *name, const team *part)
{
    digest id = digest_of(span_of_string(name));
    if (part)
        id = digest_extend(id, SPAN_OF_OBJECT(((uint16_t[]){part->first, part->size})));
    id.bytes[6] = (id.bytes[6] & 0x0f) | 0x80; // version 8
    id.bytes[8] = (id.bytes[8] & 0x3f) | 0x80; // the usual variant
    return info_bytes(reply, id.bytes, CL_UUID_SIZE_KHR);
}

static cl_int info_partition_schemes(const info_reply *reply, cl_device_id device)
{
    static const cl_device_partition_property none = 0;
    static const cl_device_partition_property schemes[] = {
        CL_DEVICE_PARTITION_EQUALLY,
        CL_DEVICE_PARTITION_BY_COUNTS,
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
    };
    if (device->workers.size == 1)
        return info_bytes(reply, &none, sizeof none);
    return info_bytes(reply, schemes, (device_affinity_domains(device) ? 3 : 2) * sizeof *schemes);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const size_t sub_group_sizes[] = {WEFT_LEAST_SUB_GROUP_SIZE, 8, 16, 32,
                                             WEFT_MOST_SUB_GROUP_SIZE};
    static const size_t item_sizes[] = {LIMIT_WORK_GROUP_ITEMS, LIMIT_WORK_GROUP_ITEMS,
                                        LIMIT_WORK_GROUP_ITEMS};
    api_call call = API_CALL;
    if (!check_object(&call, device, OBJECT_DEVICE, "device"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_DEVICE_TYPE:
        return info_ulong(&reply, device_type());
    case CL_DEVICE_PLATFORM:
        return info_pointer(&reply, platform_get());
    case CL_DEVICE_NAME:
        return info_string(&reply, machine_get_identity()->name);
    case CL_DEVICE_VENDOR:
        return info_string(&reply, PLATFORM_NAME);
    case CL_DEVICE_VENDOR_ID:
        return info_uint(&reply, machine_get_identity()->vendor_id);
    case CL_DEVICE_PROFILE:
        return info_string(&reply, PLATFORM_PROFILE);
    case CL_DEVICE_VERSION:
        return info_string(&reply, PLATFORM_VERSION);
    case CL_DRIVER_VERSION:
        return info_string(&reply, WEFT_VERSION WEFT_REVISION);
    case CL_DEVICE_UUID_KHR:
        return info_uuid(&reply, machine_get_identity()->name,
                         device->parent ? &device->workers : NULL);
    case CL_DRIVER_UUID_KHR:
        return info_uuid(&reply, PLATFORM_VERSION, NULL);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return info_string(&reply, "v0000-01-01-00");
    case CL_DEVICE_OPENCL_C_VERSION:
        return info_string(&reply, "OpenCL C 1.2 Weft");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return info_language_versions(&reply);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return info_feature_versions(&reply);
    case CL_DEVICE_EXTENSIONS:
        return info_extension_names(&reply);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return info_extension_versions(&reply);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        return info_spirv(&reply, param_name);
    case CL_DEVICE_IP_VERSION_INTEL:
    case CL_DEVICE_ID_INTEL:
    case CL_DEVICE_NUM_SLICES_INTEL:
    case CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL:
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
    case CL_DEVICE_NUM_THREADS_PER_EU_INTEL:
    case CL_DEVICE_FEATURE_CAPABILITIES_INTEL:
        return info_topology(&reply, device, param_name);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return info_string(&reply, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return info_reserve(&reply, 0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return info_ulong(&reply, BASIC_ATOMICS | optional_atomics());
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return info_ulong(&reply, BASIC_FENCES | optional_atomics());
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: {
        cl_device_integer_dot_product_acceleration_properties_khr none = {0};
        return info_bytes(&reply, &none, sizeof none);
    }

    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return info_uint(&reply, device->workers.size);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return info_uint(&reply, machine_get_identity()->megahertz);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return info_bytes(&reply, item_sizes, sizeof item_sizes);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return info_bytes(&reply, sub_group_sizes, sizeof sub_group_sizes);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info_size(&reply, machine_get()->vector_bytes / sizeof(cl_float));
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return info_size(&reply, clock_resolution());
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return info_ulong(&reply, device_memory_bytes());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return info_ulong(&reply, device_max_allocation());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return info_ulong(&reply, machine_get()->cache_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return info_uint(&reply, machine_get()->cache_line_bytes);

    case CL_DEVICE_PARENT_DEVICE:
        return info_pointer(&reply, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&device->header));
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return info_uint(&reply, device->workers.size > 1 ? device->workers.size : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return info_partition_schemes(&reply, device);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return info_ulong(&reply, device_affinity_domains(device));
    case CL_DEVICE_PARTITION_TYPE:
        return info_bytes(&reply, device->partition,
                          device->partition_length * sizeof *device->partition);
    default:
        return info_vector_width(&reply, param_name);
    }
}
