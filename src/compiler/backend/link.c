#include "compiler/backend/link.h"

#include "base/bytes.h"
#include "base/numbers.h"
#include "compiler/backend/imports.h"
#include "compiler/backend/lld_bridge.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const fixed_arguments[] = {
    "-shared",
    "-zdefs",
    "-ztext",
    "-znoexecstack",
    "-Bsymbolic",
    "--eh-frame-hdr",
    "--threads=1",
    "--hash-style=gnu",
    // Each segment costs the loader a mapping and a page.
    "--no-rosegment",
    "-znorelro",
};

// lld reads only files, and no folder need be writable.
static int open_in_memory(LLVMMemoryBufferRef contents)
{
    int file = memfd_create("object", MFD_CLOEXEC);
    byte_span span = {LLVMGetBufferStart(contents), LLVMGetBufferSize(contents)};
    if (file < 0 || span_write_file(span, file))
        return file;
    close(file);
    return -1;
}

static const char *run_linker(arena *memory, const LLVMMemoryBufferRef *objects, size_t count,
                              LLVMMemoryBufferRef *shared_object)
{
    const char **arguments = ARENA_NEW(memory, const char *, COUNT_OF(fixed_arguments) + count);
    memcpy(arguments, fixed_arguments, sizeof fixed_arguments);
    int *files = ARENA_NEW(memory, int, count);
    size_t opened = 0;
    for (; opened < count && (files[opened] = open_in_memory(objects[opened])) >= 0; opened++)
        arguments[COUNT_OF(fixed_arguments) + opened] =
            arena_printf(memory, "/proc/self/fd/%d", files[opened]);

    char *message = NULL;
    *shared_object =
        opened == count ? lld_link(arguments, COUNT_OF(fixed_arguments) + count, &message) : NULL;
    const char *error = *shared_object ? NULL
                                       : arena_printf(memory, "cannot link the kernel: %s",
                                                      message ? message : strerror(errno));
    free(message);
    while (opened)
        close(files[--opened]);
    return error;
}

const char *link_shared_object(const backend_job *job, LLVMMemoryBufferRef object,
                               LLVMMemoryBufferRef *shared_object)
{
    LLVMMemoryBufferRef objects[2] = {object};
    const char *error = imports_make_stubs(job->memory, job->cpu, LLVMGetModuleContext(job->module),
                                           object, &objects[1]);
    if (error)
        return error;
    error = run_linker(job->memory, objects, objects[1] ? 2 : 1, shared_object);
    if (objects[1])
        LLVMDisposeMemoryBuffer(objects[1]);
    return error;
}
