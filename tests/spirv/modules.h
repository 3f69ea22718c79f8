// Makes programs from SPIR-V's assembly text and from files.
#pragma once

#include "base/numbers.h"
#include "support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct module {
    char *bytes; // to free; followed by a NUL
    size_t size;
} module;

static inline module read_all(FILE *stream)
{
    enum {
        MOST_BYTES = 4 << 20
    };
    if (!stream)
        abort();
    module result = {calloc(MOST_BYTES, 1), 0};
    result.size = fread(result.bytes, 1, MOST_BYTES - 1, stream);
    return result;
}

// The command must succeed.
static inline module output_of(const char *command)
{
    FILE *output = popen(command, "r"); // NOLINT(bugprone-command-processor): the text is ours
    module result = read_all(output);
    assert_int_equal(pclose(output), 0);
    return result;
}

// A module whose kernel "run" takes %out, a pointer to global uints. A part may be NULL.
typedef struct module_parts {
    const char *capabilities, *modes, *strings, *decorations, *globals, *functions, *body;
} module_parts;

static const char module_template[] =
    "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int8\n"
    "OpCapability Int16 OpCapability Int64 OpCapability Float64 %s\n"
    "%%std = OpExtInstImport \"OpenCL.std\" OpMemoryModel Physical64 OpenCL\n"
    "OpEntryPoint Kernel %%run \"run\" %s %s OpName %%out \"out\" %s\n"
    "%%void = OpTypeVoid %%bool = OpTypeBool %%char = OpTypeInt 8 0 %%short = OpTypeInt 16 0\n"
    "%%int = OpTypeInt 32 0 %%long = OpTypeInt 64 0 %%float = OpTypeFloat 32\n"
    "%%double = OpTypeFloat 64 %%int2 = OpTypeVector %%int 2 %%int4 = OpTypeVector %%int 4\n"
    "%%global_int = OpTypePointer CrossWorkgroup %%int %%private_int = OpTypePointer Function "
    "%%int\n"
    "%%run_type = OpTypeFunction %%void %%global_int\n"
    "%%zero = OpConstant %%int 0 %%one = OpConstant %%int 1 %%two = OpConstant %%int 2 %s\n%s\n"
    "%%run = OpFunction %%void None %%run_type %%out = OpFunctionParameter %%global_int\n"
    "%%entry = OpLabel %s OpReturn OpFunctionEnd\n";

static inline const char *or_nothing(const char *text)
{
    return text ? text : "";
}

// Version 1.3 spares each entry point the list of its variables.
static inline module assemble_for(const char *version, module_parts parts)
{
    char path[] = "/tmp/weft-test-XXXXXX", command[256];
    int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        abort();
    fprintf(file, module_template, or_nothing(parts.capabilities), or_nothing(parts.modes),
            or_nothing(parts.strings), or_nothing(parts.decorations), or_nothing(parts.globals),
            or_nothing(parts.functions), or_nothing(parts.body));
    fclose(file);
    snprintf(command, sizeof command, SPIRV_ASSEMBLER " --target-env spv%s %s -o -", version, path);
    module result = output_of(command);
    unlink(path);
    return result;
}

static inline module assemble(module_parts parts)
{
    return assemble_for("1.3", parts);
}

// Frees the module.
static inline cl_program program_of(module il)
{
    cl_int error;
    cl_program program = clCreateProgramWithIL(fixture.context, il.bytes, il.size, &error);
    assert_cl(error);
    free(il.bytes);
    return program;
}

static inline const char *build_log(cl_program program)
{
    static char log[1 << 16];
    assert_cl(clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    return log;
}

static inline void build(cl_program program)
{
    cl_int error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    assert_string_equal(build_log(program), "");
    assert_cl(error);
}

enum {
    RESULTS = 4
};

// Runs one item of a built program's kernel "run" on `values`.
static inline void run_on(cl_program program, uint32_t values[RESULTS])
{
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    cl_mem buffer = fixture_buffer(RESULTS * sizeof *values, values);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, RESULTS * sizeof *values, values);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}
