#include "runtime/build/anonymous.h"

#include "base/numbers.h"
#include "runtime/build/cache.h"
#include "runtime/host/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// dlopen returns the library that it already has under a name, so no name may recur.
static _Atomic uint64_t last_serial;

// Closes `file`. `why` is left with the reason for a failure.
static void *fill_and_open(int file, byte_span contents, const byte_buffer *path, byte_buffer *why)
{
    void *library = NULL;
    if (file < 0 || !span_write_file(contents, file))
        bytes_printf(why, "%s", strerror(errno));
    else if (!path->failed)
        library = library_open(path->data, RTLD_NOW, why);
    if (file >= 0)
        close(file);
    return library;
}

// Descriptor numbers recur, so the name spells the serial number in steps that lead nowhere.
static void *open_in_memory(const char *process, byte_span contents, byte_buffer *why)
{
    byte_buffer path = {0};
    bytes_printf(&path, "/proc/%s/fd/", process);
    for (uint64_t serial = ++last_serial; serial; serial >>= 1)
        bytes_printf(&path, serial & 1 ? "./" : "/");
    int file = memfd_create("weft-kernel", MFD_CLOEXEC);
    if (file >= 0)
        bytes_printf(&path, "%d", file);
    void *library = fill_and_open(file, contents, &path, why);
    bytes_free(&path);
    return library;
}

static void *open_in_folder(const char *folder, byte_span contents, byte_buffer *why)
{
    byte_buffer path = {0};
    bytes_printf(why, "%s%s: ", why->size ? "; " : "there is no /proc; ", folder);
    bytes_printf(&path, "%s/weft-%" PRIu64 "-XXXXXX", folder, ++last_serial);
    int file = path.failed ? -1 : mkostemp(path.data, O_CLOEXEC);
    void *library = fill_and_open(file, contents, &path, why);
    if (file >= 0)
        unlink(path.data);
    bytes_free(&path);
    return library;
}

// Only /proc has a name for a file in memory.
static void *open_anywhere(byte_span contents, byte_buffer *why)
{
    char process[32] = ""; // gdb would take "self" for its own process
    if (readlink("/proc/self", process, sizeof process - 1) > 0)
        return open_in_memory(process, contents, why);
    const char *folders[] = {secure_getenv("TMPDIR"), P_tmpdir, "/dev/shm"};
    void *library = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !library; i++)
        if (folders[i] && folders[i][0])
            library = open_in_folder(folders[i], contents, why);
    return library;
}

void *anonymous_open(byte_span contents, byte_buffer *log)
{
    if (!cache_may_write_bytes(contents.size)) {
        bytes_printf(log, "error: cannot store the kernel's code: %s\n", strerror(EFBIG));
        return NULL;
    }
    byte_buffer why = {0};
    void *library = open_anywhere(contents, &why);
    if (!library)
        bytes_printf(log, "error: cannot load the kernel's code: %s\n", bytes_text(&why));
    bytes_free(&why);
    return library;
}
