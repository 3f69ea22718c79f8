// The dispatch table, and entry points by name.
//
// To add an extension's function, add it to EXTENSION_ENTRY_POINTS.
#include "base/numbers.h"
#include "runtime/api/entry_point.h"
#include "runtime/api/platform.h"

#include <CL/cl_icd.h>
#include <string.h>

// clang-format off
#define CORE_ENTRY_POINTS(X) \
    X(clBuildProgram) X(clCloneKernel) X(clCompileProgram) X(clCreateBuffer) \
    X(clCreateBufferWithProperties) X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) \
    X(clCreateContext) X(clCreateContextFromType) X(clCreateImage) X(clCreateImage2D) \
    X(clCreateImage3D) X(clCreateImageWithProperties) X(clCreateKernel) \
    X(clCreateKernelsInProgram) X(clCreatePipe) X(clCreateProgramWithBinary) \
    X(clCreateProgramWithBuiltInKernels) X(clCreateProgramWithIL) X(clCreateProgramWithSource) \
    X(clCreateSampler) X(clCreateSamplerWithProperties) X(clCreateSubBuffer) \
    X(clCreateSubDevices) X(clCreateUserEvent) X(clEnqueueBarrier) \
    X(clEnqueueBarrierWithWaitList) X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) \
    X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImage) X(clEnqueueCopyImageToBuffer) \
    X(clEnqueueFillBuffer) X(clEnqueueFillImage) X(clEnqueueMapBuffer) X(clEnqueueMapImage) \
    X(clEnqueueMarker) X(clEnqueueMarkerWithWaitList) X(clEnqueueMigrateMemObjects) \
    X(clEnqueueNDRangeKernel) X(clEnqueueNativeKernel) X(clEnqueueReadBuffer) \
    X(clEnqueueReadBufferRect) X(clEnqueueReadImage) X(clEnqueueSVMFree) X(clEnqueueSVMMap) \
    X(clEnqueueSVMMemFill) X(clEnqueueSVMMemcpy) X(clEnqueueSVMMigrateMem) X(clEnqueueSVMUnmap) \
    X(clEnqueueTask) X(clEnqueueUnmapMemObject) X(clEnqueueWaitForEvents) X(clEnqueueWriteBuffer) \
    X(clEnqueueWriteBufferRect) X(clEnqueueWriteImage) X(clFinish) X(clFlush) \
    X(clGetCommandQueueInfo) X(clGetContextInfo) X(clGetDeviceAndHostTimer) X(clGetDeviceIDs) \
    X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) \
    X(clGetExtensionFunctionAddress) X(clGetExtensionFunctionAddressForPlatform) \
    X(clGetHostTimer) X(clGetImageInfo) X(clGetKernelArgInfo) X(clGetKernelInfo) \
    X(clGetKernelSubGroupInfo) X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPipeInfo) \
    X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clGetSamplerInfo) \
    X(clGetSupportedImageFormats) X(clLinkProgram) X(clReleaseCommandQueue) X(clReleaseContext) \
    X(clReleaseDevice) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) \
    X(clReleaseProgram) X(clReleaseSampler) X(clRetainCommandQueue) X(clRetainContext) \
    X(clRetainDevice) X(clRetainEvent) X(clRetainKernel) X(clRetainMemObject) X(clRetainProgram) \
    X(clRetainSampler) X(clSVMAlloc) X(clSVMFree) X(clSetCommandQueueProperty) \
    X(clSetContextDestructorCallback) X(clSetDefaultDeviceCommandQueue) X(clSetEventCallback) \
    X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
    X(clSetMemObjectDestructorCallback) X(clSetProgramReleaseCallback) \
    X(clSetProgramSpecializationConstant) X(clSetUserEventStatus) X(clUnloadPlatformCompiler) \
    X(clWaitForEvents)
// clang-format on

// The table also has slots for extensions that Weft lacks, and loaders call them unchecked. Each
// has the index of its `errcode_ret`, or zero if it returns its error.
// clang-format off
#define ABSENT_ENTRY_POINTS(X) \
    X(clCreateFromGLBuffer, 3) X(clCreateFromGLTexture2D, 5) X(clCreateFromGLTexture3D, 5) \
    X(clCreateFromGLRenderbuffer, 3) X(clGetGLObjectInfo, 0) X(clGetGLTextureInfo, 0) \
    X(clEnqueueAcquireGLObjects, 0) X(clEnqueueReleaseGLObjects, 0) X(clGetGLContextInfoKHR, 0) \
    X(clGetDeviceIDsFromD3D10KHR, 0) X(clCreateFromD3D10BufferKHR, 3) \
    X(clCreateFromD3D10Texture2DKHR, 4) X(clCreateFromD3D10Texture3DKHR, 4) \
    X(clEnqueueAcquireD3D10ObjectsKHR, 0) X(clEnqueueReleaseD3D10ObjectsKHR, 0) \
    X(clCreateSubDevicesEXT, 0) X(clRetainDeviceEXT, 0) X(clReleaseDeviceEXT, 0) \
    X(clCreateEventFromGLsyncKHR, 2) X(clCreateFromGLTexture, 5) X(clGetDeviceIDsFromD3D11KHR, 0) \
    X(clCreateFromD3D11BufferKHR, 3) X(clCreateFromD3D11Texture2DKHR, 4) \
    X(clCreateFromD3D11Texture3DKHR, 4) X(clCreateFromDX9MediaSurfaceKHR, 5) \
    X(clEnqueueAcquireD3D11ObjectsKHR, 0) X(clEnqueueReleaseD3D11ObjectsKHR, 0) \
    X(clGetDeviceIDsFromDX9MediaAdapterKHR, 0) X(clEnqueueAcquireDX9MediaSurfacesKHR, 0) \
    X(clEnqueueReleaseDX9MediaSurfacesKHR, 0) X(clCreateFromEGLImageKHR, 5) \
    X(clEnqueueAcquireEGLObjectsKHR, 0) X(clEnqueueReleaseEGLObjectsKHR, 0) \
    X(clCreateEventFromEGLSyncKHR, 3)
// clang-format on

static intptr_t refuse(const char *name, unsigned errcode_index, void *const arguments[])
{
    api_call call = {.name = name};
    api_fail(&call, CL_INVALID_OPERATION, "the device does not have this extension");
    return errcode_index ? (intptr_t)api_return(&call, NULL, arguments[errcode_index]) : call.error;
}

// The first six parameters arrive in integer registers, whether or not there are so many.
#define REFUSAL(name, errcode_index)                                                    \
    static intptr_t refuse_##name(void *a, void *b, void *c, void *d, void *e, void *f) \
    {                                                                                   \
        return refuse(#name, errcode_index, (void *[]){a, b, c, d, e, f});              \
    }
ABSENT_ENTRY_POINTS(REFUSAL)

#define ABSENT_SLOT(name, errcode_index) .name = (void *)refuse_##name,
#define SLOT(name) .name = (name),

struct dispatch_table {
    cl_icd_dispatch declared;
    void *added_by_3_1; // where the headers are older, and end before that slot
};

struct dispatch_table icd_dispatch = {
    .added_by_3_1 = (void *)clGetKernelSuggestedLocalWorkSize,
    .declared = {
#ifdef CL_API_SUFFIX__VERSION_3_1
        .clGetKernelSuggestedLocalWorkSize = (void *)clGetKernelSuggestedLocalWorkSize,
#endif
        .clGetPlatformIDs = clIcdGetPlatformIDsKHR,
        .clUnloadCompiler = clUnloadCompiler,
        .clGetKernelSubGroupInfoKHR = (void *)clGetKernelSubGroupInfo,
        ABSENT_ENTRY_POINTS(ABSENT_SLOT) CORE_ENTRY_POINTS(SLOT)}};

// clang-format off
#define EXTENSION_ENTRY_POINTS(X) \
    X(clIcdGetPlatformIDsKHR) X(clIcdGetFunctionAddressForPlatformKHR) \
    X(clIcdSetPlatformDispatchDataKHR) \
    X(clSetKernelArgDevicePointerEXT) \
    X(clCreateSemaphoreWithPropertiesKHR) X(clEnqueueSignalSemaphoresKHR) \
    X(clEnqueueWaitSemaphoresKHR) X(clGetSemaphoreInfoKHR) X(clRetainSemaphoreKHR) \
    X(clReleaseSemaphoreKHR) X(clGetSemaphoreHandleForTypeKHR) \
    X(clHostMemAllocINTEL) X(clDeviceMemAllocINTEL) X(clSharedMemAllocINTEL) X(clMemFreeINTEL) \
    X(clMemBlockingFreeINTEL) X(clGetMemAllocInfoINTEL) X(clSetKernelArgMemPointerINTEL) \
    X(clEnqueueMemFillINTEL) X(clEnqueueMemsetINTEL) X(clEnqueueMemcpyINTEL) \
    X(clEnqueueMigrateMemINTEL) X(clEnqueueMemAdviseINTEL)
// clang-format on

#define NAMED(name) {#name, (void *)(name)},

static const entry_point core[] = {
    {"clGetKernelSuggestedLocalWorkSize", (void *)clGetKernelSuggestedLocalWorkSize},
    {"clUnloadCompiler", (void *)clUnloadCompiler},
    CORE_ENTRY_POINTS(NAMED){NULL, NULL}};

static const entry_point extensions[] = {
    {"clGetPlatformInfo", (void *)clGetPlatformInfo}, // ocl-icd asks for it in this way
    {"clCreateCommandQueueWithPropertiesKHR", (void *)clCreateCommandQueueWithProperties},
    {"clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfo},
    {"clGetKernelSuggestedLocalWorkSizeKHR", (void *)clGetKernelSuggestedLocalWorkSize},
    {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
    EXTENSION_ENTRY_POINTS(NAMED){NULL, NULL}};

static void *find_entry_point(const entry_point *table, const char *name)
{
    for (size_t i = 0; name && table[i].name; i++)
        if (strcmp(table[i].name, name) == 0)
            return table[i].address;
    return NULL;
}

// Version 2 of cl_khr_icd is announced by a tag in two slots, but older loaders call one of those.
// So it is announced only to a loader that asks about it before it has the platform.
static void announce_version_2(void)
{
    if (platform_was_listed())
        return;
    icd_dispatch.declared.clGetPlatformIDs = (void *)CL_ICD2_TAG_KHR;
    icd_dispatch.declared.clUnloadCompiler = (void *)CL_ICD2_TAG_KHR;
}

API_EXPORT void *clGetExtensionFunctionAddress(const char *func_name)
{
    static const entry_point *const tables[] = {
        extensions, command_buffer_entry_points, command_recording_entry_points,
        mutable_dispatch_entry_points, global_variable_entry_points};
    void *found = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !found; i++)
        found = find_entry_point(tables[i], func_name);
    if (found == (void *)clIcdSetPlatformDispatchDataKHR)
        announce_version_2();
    return found;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform == platform_get() ? clGetExtensionFunctionAddress(func_name) : NULL;
}

void *clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char *func_name)
{
    if (platform != platform_get())
        return NULL;
    void *found = find_entry_point(core, func_name);
    return found ? found : clGetExtensionFunctionAddress(func_name);
}

// A loader calls this before it gives out the platform, and again if it is closed and reopened.
cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void *dispatch_data)
{
    api_call call = API_CALL;
    if (check_object(&call, platform, OBJECT_PLATFORM, "platform"))
        platform_set_dispatch_data(dispatch_data);
    return call.error;
}
