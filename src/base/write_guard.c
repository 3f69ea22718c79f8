#include "base/write_guard.h"

#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

write_guard write_guard_begin(void)
{
    write_guard guard;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &guard.mask);
    sigemptyset(&guard.pending);
    if (sigismember(&guard.mask, SIGPIPE) || sigismember(&guard.mask, SIGXFSZ))
        sigpending(&guard.pending);
    return guard;
}

void write_guard_end(const write_guard *guard)
{
    int saved_errno = errno;
    sigset_t raised;
    sigemptyset(&raised);
    if (!sigismember(&guard->pending, SIGPIPE))
        sigaddset(&raised, SIGPIPE);
    if (!sigismember(&guard->pending, SIGXFSZ))
        sigaddset(&raised, SIGXFSZ);
    while (sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
    errno = saved_errno;
}

void write_guard_print(const char *format, ...)
{
    write_guard guard = write_guard_begin();
    va_list arguments;
    va_start(arguments, format);
    text_vprint(stderr, format, arguments);
    va_end(arguments);
    write_guard_end(&guard);
}
