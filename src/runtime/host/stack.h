// Stack space for kernels on the host's threads.
//
// A long kernel's spilled registers can take megabytes, and a thread that waits for it, and so
// helps to run it, may have a stack of a few pages.
#pragma once

enum {
    STACK_BYTES = 16 << 20 // of each stack that the driver makes for kernels
};

// Calls `function` on this thread. If the thread's stack is small, it does so on a larger one,
// which the thread keeps until it ends.
void stack_call_with_room(void (*function)(void *data), void *data);
