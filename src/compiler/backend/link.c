#include "compiler/backend/link.h"

#include "base/numbers.h"
#include "compiler/backend/imports.h"
#include "compiler/backend/lld_bridge.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm-c/Core.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const fixed_arguments[] = {
    "ld.lld",
    "-o-",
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

// lld deals only in files, and no folder need be writable. So its inputs are files in memory, and
// its standard output is pointed at another.
enum {
    FILE_OBJECT,
    FILE_STUBS,
    FILE_OUTPUT,
    FILE_SAVED_OUTPUT,
    FILE_COUNT
};

#define DESCRIPTOR_PREFIX "weft-descriptor:"

static _Thread_local bool is_linking; // an #include must not find these names

// Only /proc has names for files in memory, and it may not be mounted. So the program is linked
// with --wrap=open, which lets it name them itself.
int open_in_system(const char *path, int flags, ...) __asm__("__real_open");
int open_in_program(const char *path, int flags, ...) __asm__("__wrap_open");

int open_in_program(const char *path, int flags, ...)
{
    size_t prefix = strlen(DESCRIPTOR_PREFIX);
    if (is_linking && strncmp(path, DESCRIPTOR_PREFIX, prefix) == 0)
        return fcntl((int)strtol(path + prefix, NULL, 10), F_DUPFD_CLOEXEC, 0);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_in_system(path, flags, mode);
}

static int open_in_memory(LLVMMemoryBufferRef contents)
{
    int file = memfd_create("weft", MFD_CLOEXEC);
    if (file < 0 || !contents ||
        span_write_file((byte_span){LLVMGetBufferStart(contents), LLVMGetBufferSize(contents)},
                        file))
        return file;
    close(file);
    return -1;
}

static const char *system_error(arena *memory)
{
    return arena_printf(memory, "cannot link: %s", strerror(errno));
}

static const char *run_linker(const backend_job *job, const int files[FILE_COUNT], bool has_stubs,
                              byte_buffer *output)
{
    arena *memory = job->memory;
    for (int i = 0; i < FILE_COUNT; i++)
        if (files[i] < 0)
            return system_error(memory);
    size_t count = COUNT_OF(fixed_arguments);
    const char **arguments = ARENA_NEW(memory, const char *, count + 3);
    memcpy(arguments, fixed_arguments, sizeof fixed_arguments);
    arguments[count++] =
        arena_printf(memory, "-zmax-page-size=%u", job->cpu->set->architecture->largest_page_bytes);
    arguments[count++] = arena_printf(memory, DESCRIPTOR_PREFIX "%d", files[FILE_OBJECT]);
    if (has_stubs)
        arguments[count++] = arena_printf(memory, DESCRIPTOR_PREFIX "%d", files[FILE_STUBS]);

    dup2(files[FILE_OUTPUT], STDOUT_FILENO);
    is_linking = true;
    char *message = lld_run(arguments, count);
    is_linking = false;
    dup2(files[FILE_SAVED_OUTPUT], STDOUT_FILENO);
    if (message) {
        const char *error = arena_printf(memory, "%s", message);
        free(message);
        return error;
    }
    bool read = lseek(files[FILE_OUTPUT], 0, SEEK_SET) == 0 &&
                bytes_read_file(output, files[FILE_OUTPUT], UINT32_MAX);
    return read ? NULL : system_error(memory);
}

const char *link_shared_object(const backend_job *job, LLVMMemoryBufferRef object,
                               byte_buffer *output)
{
    LLVMMemoryBufferRef stubs;
    const char *error = imports_make_stubs(job->memory, job->cpu, LLVMGetModuleContext(job->module),
                                           object, &stubs);
    if (error)
        return error;
    int files[FILE_COUNT] = {
        [FILE_OBJECT] = open_in_memory(object),
        [FILE_STUBS] = open_in_memory(stubs),
        [FILE_OUTPUT] = open_in_memory(NULL),
        [FILE_SAVED_OUTPUT] = dup(STDOUT_FILENO),
    };
    error = run_linker(job, files, stubs != NULL, output);
    for (int i = 0; i < FILE_COUNT; i++)
        if (files[i] >= 0)
            close(files[i]);
    if (stubs)
        LLVMDisposeMemoryBuffer(stubs);
    return error;
}
