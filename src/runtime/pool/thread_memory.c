#include "runtime/pool/thread_memory.h"

#include "runtime/host/machine.h"

#include <pthread.h>

enum {
    KEPT_BYTES = 64 << 20
};

static _Thread_local thread_memory own; // empty while it is lent out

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

bool thread_memory_take(size_t bytes, thread_memory *loan)
{
    *loan = own;
    own = (thread_memory){0};
    if (bytes <= loan->bytes)
        return true;
    pages_free(&loan->block);
    loan->bytes = bytes;
    if (has_exit_key)
        pthread_setspecific(exit_key, &own);
    return bytes <= thread_memory_budget() && pages_allocate(&loan->block, bytes, 0);
}

void thread_memory_return(thread_memory *loan)
{
    if (own.bytes || loan->bytes > KEPT_BYTES)
        pages_free(&loan->block);
    else
        own = *loan;
}
