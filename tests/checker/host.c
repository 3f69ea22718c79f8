// Plays the host's part of a case: `checker-host PROGRAM OPTIONS <SCRIPT`. PROGRAM is OpenCL C, or
// SPIR-V if its name ends in .spv. README.md lists the commands of a script.
#include "base/numbers.h"
#include "weft/opencl.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_COMMAND_FAILED = 1, // as a finding makes it
    EXIT_BAD_CASE = 2,
    EXIT_WRONG_RESULT = 3,
    EXIT_UNSUPPORTED = 77,
    MOST_WORDS = 64,
    MOST_THINGS = 256,
};

// Whatever a script has given a name to.
typedef struct thing {
    char name[32];
    cl_mem memory;
    char *address; // of a shared allocation, or of a buffer's mapping
    bool is_unified;
    size_t bytes;
    cl_command_queue queue;
    cl_event event;
} thing;

// One line of the script.
typedef struct line {
    char *words[MOST_WORDS + 1];
    unsigned count;
    cl_command_queue queue;
    cl_event waits[MOST_WORDS];
    cl_uint wait_count;
    cl_event *event;
} line;

#define EVENTS(self) (self)->wait_count, (self)->wait_count ? (self)->waits : NULL, (self)->event

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_program program;
static thing things[MOST_THINGS];
static unsigned thing_count;

static _Noreturn void stop(int code, const char *problem, const char *subject)
{
    printf("%s: %s\n", problem, subject);
    exit(code);
}

static void require(cl_int error, const char *call)
{
    if (error) {
        printf("error %d: %s\n", error, call);
        exit(EXIT_BAD_CASE);
    }
}

static cl_int last_error;
#define CALL(call) require(call, #call)
#define MAKE(target, call) ((target) = (call), require(last_error, #call))

static void *extension(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function)
        stop(EXIT_UNSUPPORTED, "unsupported", name);
    return function;
}
#define EXTENSION(name) ((__typeof__(name) *)extension(#name))

// Words

static const char *word(const line *self, unsigned index)
{
    if (index >= self->count)
        stop(EXIT_BAD_CASE, "too few words", self->words[0]);
    return self->words[index];
}

static bool has(const line *self, const char *flag)
{
    for (unsigned i = 2; i < self->count; i++)
        if (strcmp(self->words[i], flag) == 0)
            return true;
    return false;
}

static size_t number(const char *text)
{
    return strtoull(text, NULL, 0);
}

// What follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// Reads sizes such as 16x8, and returns how many there are.
static cl_uint read_sizes(const char *text, size_t sizes[3])
{
    cl_uint count = 0;
    for (char *end; count < 3 && *text; text = end + (*end != 0))
        sizes[count++] = strtoull(text, &end, 10);
    return count;
}

static thing *add(const char *name)
{
    if (thing_count == MOST_THINGS)
        stop(EXIT_BAD_CASE, "too many names", name);
    snprintf(things[thing_count].name, sizeof things->name, "%s", name);
    return &things[thing_count++];
}

// The name may be followed by +OFFSET.
static thing *find(const char *name)
{
    size_t length = strcspn(name, "+");
    for (thing *each = things; each < things + thing_count; each++)
        if (strlen(each->name) == length && strncmp(each->name, name, length) == 0)
            return each;
    stop(EXIT_BAD_CASE, "unknown name", name);
}

static size_t offset_in(const char *name)
{
    return number(name + strcspn(name, "+"));
}

static char *address_of(const char *name)
{
    return find(name)->address + offset_in(name);
}

// Memory

// Fills the bytes as the line asks, and returns whether it does.
static bool fill(const line *self, void *data, size_t bytes)
{
    bool ints = has(self, "ints"), floats = has(self, "floats"), zeros = has(self, "zeros");
    if (zeros)
        memset(data, 0, bytes);
    for (size_t i = 0; ints && i < bytes / sizeof(cl_int); i++)
        ((cl_int *)data)[i] = (cl_int)i;
    for (size_t i = 0; floats && i < bytes / sizeof(cl_float); i++)
        ((cl_float *)data)[i] = (cl_float)i;
    return ints || floats || zeros;
}

// Memory that stays until the process ends.
static void *scratch(size_t bytes)
{
    thing *self = add("");
    self->address = calloc(bytes, 1);
    return self->address;
}

static cl_mem_flags access_of(const line *self)
{
    return (has(self, "read-only") ? CL_MEM_READ_ONLY : 0) |
           (has(self, "write-only") ? CL_MEM_WRITE_ONLY : 0);
}

static void make_buffer(const line *self)
{
    thing *made = add(word(self, 1));
    made->bytes = number(word(self, 2));
    void *data = scratch(made->bytes);
    cl_mem_flags source = has(self, "use-host") ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    if (!fill(self, data, made->bytes))
        source = 0;
    MAKE(made->memory, clCreateBuffer(context, access_of(self) | source, made->bytes,
                                      source ? data : NULL, &last_error));
}

static void make_sub_buffer(const line *self)
{
    thing *made = add(word(self, 1));
    made->bytes = number(word(self, 3));
    cl_buffer_region region = {offset_in(word(self, 2)), made->bytes};
    MAKE(made->memory, clCreateSubBuffer(find(word(self, 2))->memory, access_of(self),
                                         CL_BUFFER_CREATE_TYPE_REGION, &region, &last_error));
}

static void make_image(const line *self)
{
    thing *made = add(word(self, 1));
    size_t size[3] = {1, 1, 1};
    cl_uint count = read_sizes(word(self, 2), size);
    static const cl_mem_object_type plain[] = {0, CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                               CL_MEM_OBJECT_IMAGE3D};
    static const cl_mem_object_type arrays[] = {0, 0, CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                                CL_MEM_OBJECT_IMAGE2D_ARRAY};
    cl_image_desc shape = {(has(self, "array") ? arrays : plain)[count], size[0], size[1], size[2],
                           .image_array_size = size[count == 3 ? 2 : 1]};
    made->bytes = size[0] * size[1] * size[2] * sizeof(cl_float4);
    void *data = scratch(made->bytes);
    cl_mem_flags source = fill(self, data, made->bytes) ? CL_MEM_COPY_HOST_PTR : 0;
    MAKE(made->memory,
         clCreateImage(context, access_of(self) | source, &(cl_image_format){CL_RGBA, CL_FLOAT},
                       &shape, source ? data : NULL, &last_error));
}

static void make_shared(const line *self)
{
    cl_device_svm_capabilities can = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof can, &can, NULL);
    if (!(can & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
        stop(EXIT_UNSUPPORTED, "unsupported", "shared virtual memory");
    thing *made = add(word(self, 1));
    size_t bytes = made->bytes = number(word(self, 2));
    made->is_unified = strcmp(self->words[0], "usm") == 0;
    if (made->is_unified)
        MAKE(made->address,
             EXTENSION(clSharedMemAllocINTEL)(context, device, NULL, bytes, 0, &last_error));
    else if (strcmp(self->words[0], "svm") == 0)
        made->address =
            clSVMAlloc(context, access_of(self) | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    else
        made->address = malloc(bytes);
    if (!made->address)
        stop(EXIT_BAD_CASE, "not allocated", made->name);
    fill(self, made->address, bytes);
}

static void free_shared(const line *self)
{
    const thing *freed = find(word(self, 1));
    if (freed->is_unified)
        CALL(EXTENSION(clMemFreeINTEL)(context, freed->address));
    else
        clSVMFree(context, freed->address);
}

static void store_pointer(const line *self)
{
    char *pointer = address_of(word(self, 2));
    memcpy(address_of(word(self, 1)), &pointer, sizeof pointer);
}

// Commands

// A command that follows a failed one fails too.
static void require_unless_cancelled(cl_int error, const line *self)
{
    if (error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        exit(EXIT_COMMAND_FAILED);
    require(error, self->words[0]);
}

static void map(const line *self)
{
    thing *mapped = find(word(self, 1));
    cl_map_flags flags = has(self, "read") ? CL_MAP_READ : CL_MAP_WRITE;
    mapped->address =
        clEnqueueMapBuffer(self->queue, mapped->memory, CL_TRUE, flags, offset_in(word(self, 1)),
                           number(word(self, 2)), EVENTS(self), &last_error);
    require_unless_cancelled(last_error, self);
    fill(self, mapped->address, number(word(self, 2)));
}

static void map_image(const line *self)
{
    thing *mapped = find(word(self, 1));
    size_t origin[3] = {0}, region[3] = {1, 1, 1}, pitches[2];
    MAKE(mapped->address,
         clEnqueueMapImage(self->queue, mapped->memory, CL_TRUE,
                           has(self, "read") ? CL_MAP_READ : CL_MAP_WRITE, origin, region,
                           &pitches[0], &pitches[1], EVENTS(self), &last_error));
}

static void unmap(const line *self)
{
    const thing *mapped = find(word(self, 1));
    CALL(clEnqueueUnmapMemObject(self->queue, mapped->memory, mapped->address, EVENTS(self)));
}

static void write_buffer(const line *self)
{
    size_t bytes = number(word(self, 2));
    void *data = scratch(bytes);
    fill(self, data, bytes);
    CALL(clEnqueueWriteBuffer(self->queue, find(word(self, 1))->memory, CL_FALSE,
                              offset_in(word(self, 1)), bytes, data, EVENTS(self)));
}

static void read_buffer(const line *self)
{
    size_t bytes = number(word(self, 2));
    CALL(clEnqueueReadBuffer(self->queue, find(word(self, 1))->memory, CL_FALSE,
                             offset_in(word(self, 1)), bytes, scratch(bytes), EVENTS(self)));
}

static void copy_buffer(const line *self)
{
    const char *from = word(self, 1), *to = word(self, 2);
    if (!find(from)->memory) {
        cl_int error = clEnqueueSVMMemcpy(self->queue, CL_FALSE, address_of(to), address_of(from),
                                          number(word(self, 3)), EVENTS(self));
        if (error == CL_INVALID_VALUE)
            exit(EXIT_COMMAND_FAILED);
        require(error, self->words[0]);
        return;
    }
    CALL(clEnqueueCopyBuffer(self->queue, find(from)->memory, find(to)->memory, offset_in(from),
                             offset_in(to), number(word(self, 3)), EVENTS(self)));
}

static void expect(const line *self)
{
    const char *name = word(self, 1);
    cl_int value;
    if (find(name)->memory)
        require_unless_cancelled(clEnqueueReadBuffer(self->queue, find(name)->memory, CL_TRUE,
                                                     offset_in(name), sizeof value, &value,
                                                     EVENTS(self)),
                                 self);
    else
        memcpy(&value, address_of(name), sizeof value);
    if (value != (cl_int)number(word(self, 2)))
        stop(EXIT_WRONG_RESULT, "another value than expected", name);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const char *text)
{
    if (after(text, "local:"))
        return clSetKernelArg(kernel, index, number(after(text, "local:")), NULL);
    if (after(text, "int:"))
        return clSetKernelArg(kernel, index, sizeof(cl_int),
                              &(cl_int){(cl_int)number(after(text, "int:"))});
    if (after(text, "address:"))
        return clSetKernelArg(kernel, index, sizeof(char *),
                              &(char *){address_of(after(text, "address:"))});
    if (strcmp(text, "null") == 0)
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){NULL});
    if (find(text)->memory)
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &find(text)->memory);
    if (find(text)->is_unified)
        return EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, index, address_of(text));
    return clSetKernelArgSVMPointer(kernel, index, address_of(text));
}

static void launch(const line *self)
{
    cl_kernel kernel;
    MAKE(kernel, clCreateKernel(program, word(self, 1), &last_error));
    size_t global[3], local[3];
    cl_uint dimensions = read_sizes(word(self, 2), global);
    read_sizes(word(self, 3), local);
    for (unsigned i = 4; i < self->count; i++)
        require(set_argument(kernel, i - 4, self->words[i]), self->words[i]);
    CALL(
        clEnqueueNDRangeKernel(self->queue, kernel, dimensions, NULL, global, local, EVENTS(self)));
    CALL(clReleaseKernel(kernel));
}

static void add_queue(const char *name, cl_command_queue_properties properties)
{
    MAKE(add(name)->queue, clCreateCommandQueue(context, device, properties, &last_error));
}

static void make_queue(const line *self)
{
    add_queue(word(self, 1),
              has(self, "out-of-order") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
}

static void barrier(const line *self)
{
    CALL(clEnqueueBarrierWithWaitList(self->queue, EVENTS(self)));
}

static void finish(const line *self)
{
    CALL(clFinish(self->queue));
}

static void wait_for(const line *self)
{
    require_unless_cancelled(clWaitForEvents(1, &find(word(self, 1))->event), self);
}

static const struct {
    const char *name;
    void (*run)(const line *);
} commands[] = {
    {"buffer", make_buffer},
    {"sub-buffer", make_sub_buffer},
    {"image", make_image},
    {"svm", make_shared},
    {"usm", make_shared},
    {"malloc", make_shared},
    {"free", free_shared},
    {"pointer", store_pointer},
    {"map", map},
    {"map-image", map_image},
    {"unmap", unmap},
    {"write", write_buffer},
    {"read", read_buffer},
    {"copy", copy_buffer},
    {"expect", expect},
    {"launch", launch},
    {"queue", make_queue},
    {"barrier", barrier},
    {"finish", finish},
    {"wait", wait_for},
};

static void run_line(char *text)
{
    line self = {.queue = find("main")->queue};
    const char *event = "";
    for (char *each; self.count + self.wait_count < MOST_WORDS && (each = strsep(&text, " \n"));) {
        if (after(each, "on="))
            self.queue = find(after(each, "on="))->queue;
        else if (after(each, "after="))
            self.waits[self.wait_count++] = find(after(each, "after="))->event;
        else if (after(each, "as="))
            event = after(each, "as=");
        else if (*each)
            self.words[self.count++] = each;
    }
    if (!self.count)
        return;
    self.event = &add(event)->event;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, self.words[0]) == 0) {
            commands[i].run(&self);
            return;
        }
    }
    stop(EXIT_BAD_CASE, "unknown command", self.words[0]);
}

static void build(const char *path, const char *options)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file)
        stop(EXIT_BAD_CASE, "no such file", path);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    MAKE(program,
         strstr(path, ".spv")
             ? clCreateProgramWithIL(context, text, size, &last_error)
             : clCreateProgramWithSource(context, 1, &(const char *){text}, &size, &last_error));
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) == CL_SUCCESS)
        return;
    CALL(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    stop(EXIT_BAD_CASE, "not built", text);
}

static bool has_failed(cl_event event)
{
    cl_int status;
    CALL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status < 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        stop(EXIT_BAD_CASE, "usage", "checker-host PROGRAM OPTIONS <SCRIPT");
    CALL(clGetPlatformIDs(1, &platform, NULL));
    CALL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    MAKE(context, clCreateContext(NULL, 1, &device, NULL, NULL, &last_error));
    add_queue("main", 0);
    build(argv[1], argv[2]);
    for (char text[1024]; fgets(text, sizeof text, stdin);)
        run_line(text);

    bool failed = false;
    for (const thing *each = things; each < things + thing_count; each++)
        if (each->queue)
            CALL(clFinish(each->queue));
    for (const thing *each = things; each < things + thing_count; each++)
        failed |= each->event && has_failed(each->event);
    return failed ? EXIT_COMMAND_FAILED : EXIT_SUCCESS;
}
