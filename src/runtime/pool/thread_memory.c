#include "runtime/pool/thread_memory.h"

#include "runtime/host/machine.h"
#include "runtime/host/pages.h"

#include <pthread.h>

enum {
    KEPT_BYTES = 64 << 20
};

static _Thread_local struct {
    pages block;
    size_t bytes;
} own;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_own(void *unused)
{
    (void)unused;
    pages_free(&own.block);
    own.bytes = 0;
}

__attribute__((constructor)) static void watch_thread_exits(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_own) == 0;
}

size_t thread_memory_budget(void)
{
    return machine_get()->memory_bytes / 2;
}

bool thread_memory_get(size_t bytes, void **memory)
{
    if (bytes > own.bytes) {
        free_own(NULL);
        if (bytes > thread_memory_budget() || !pages_allocate(&own.block, bytes, 0))
            return false;
        own.bytes = bytes;
        if (has_exit_key)
            pthread_setspecific(exit_key, own.block.base);
    }
    *memory = own.block.data;
    return true;
}

void thread_memory_trim(void)
{
    if (own.bytes > KEPT_BYTES)
        free_own(NULL);
}
