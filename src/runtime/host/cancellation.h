// A host may cancel a thread that is building or running a command for us. That must wait until
// the thread has given back the locks, the compiler and the work that it holds.
#pragma once

#include <pthread.h>

// Returns what to give to cancellation_allow.
static inline int cancellation_defer(void)
{
    int previous;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous);
    return previous;
}

static inline void cancellation_allow(int previous)
{
    pthread_setcancelstate(previous, NULL);
}
