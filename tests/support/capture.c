#include "support/capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int captured, saved;
static char *text;

void capture_begin(int descriptor)
{
    fflush(NULL);
    captured = descriptor;
    saved = dup(descriptor);
    int file = memfd_create("capture", 0);
    if (saved < 0 || file < 0 || dup2(file, descriptor) < 0)
        abort();
    close(file);
}

// Flushes nothing: whether the driver did is part of what is tested.
char *capture_end(void)
{
    off_t size = lseek(captured, 0, SEEK_END);
    free(text);
    text = size < 0 ? NULL : calloc(size + 1, 1);
    if (!text || pread(captured, text, size, 0) != size || dup2(saved, captured) < 0)
        abort();
    close(saved);
    return text;
}
