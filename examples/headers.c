// Compiles a source that includes headers, and then links it. The headers are first passed as
// programs, and then found on disk through -I.
#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>

#define INCLUDE_DIR EXAMPLES_DIR "/include"

static const char source[] = "#include \"factor.h\"\n"
                             "#include <mydir/inc.h>\n"
                             "__kernel void answer(__global int *result)\n"
                             "{\n"
                             "    *result = FACTOR * increment(6);\n"
                             "}\n";

static int compile_link_and_run(const host *cl, const char *options, cl_uint header_count,
                                const cl_program *headers, const char **names)
{
    cl_int status;
    cl_program object = host_source(cl, source);
    status = clCompileProgram(object, 0, NULL, options, header_count, headers, names, NULL, NULL);
    host_check_build(cl, object, status);
    cl_program program = clLinkProgram(cl->context, 0, NULL, NULL, 1, &object, NULL, NULL, &status);
    host_check(status, "clLinkProgram");

    int result = host_run_task(cl, program, "answer");
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseProgram(object));
    return result;
}

static cl_program header_program(const host *cl, const char *path)
{
    char *text = host_read_file(path, NULL);
    cl_program header = host_source(cl, text);
    free(text);
    return header;
}

int main(void)
{
    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, 0);
    const char *names[] = {"factor.h", "mydir/inc.h"};
    cl_program headers[] = {header_program(&cl, INCLUDE_DIR "/factor.h"),
                            header_program(&cl, INCLUDE_DIR "/mydir/inc.h")};
    int embedded = compile_link_and_run(&cl, NULL, 2, headers, names);
    int on_disk = compile_link_and_run(&cl, "-I \"" INCLUDE_DIR "\"", 0, NULL, NULL);
    printf("With embedded headers: %d\nWith -I: %d\n", embedded, on_disk);

    CHECK(clReleaseProgram(headers[0]));
    CHECK(clReleaseProgram(headers[1]));
    host_close(&cl);
    return embedded != on_disk;
}
