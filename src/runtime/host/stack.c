#include "runtime/host/stack.h"

#include "runtime/host/fibre.h"

#include <pthread.h>

// A larger stack is used as it is: garbage collectors and debuggers expect threads to stay on
// theirs.
enum {
    SMALL_STACK_BYTES = 4 << 20
};

typedef struct thread_stack {
    bool measured, is_small;
    fibre *spare;
    void (*function)(void *data); // that the spare is running, or NULL
    void *data;
} thread_stack;

static _Thread_local thread_stack own;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_spare(void *spare)
{
    fibre_destroy(spare);
    own.spare = NULL;
}

__attribute__((constructor)) static void watch_thread_exits(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_spare) == 0;
}

static void measure(thread_stack *stack)
{
    pthread_attr_t attributes;
    stack->measured = true;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    size_t bytes;
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    stack->is_small = bytes < SMALL_STACK_BYTES;
}

static void serve_calls(fibre *self, void *context)
{
    for (thread_stack *stack = context;; fibre_yield(self))
        stack->function(stack->data);
}

void stack_call_with_room(void (*function)(void *data), void *data)
{
    thread_stack *stack = &own;
    if (!stack->measured)
        measure(stack);
    if (stack->is_small && !stack->spare && has_exit_key) {
        stack->spare = fibre_create(STACK_BYTES, serve_calls, stack);
        pthread_setspecific(exit_key, stack->spare);
    }
    // A kernel's printf callback may run another kernel, and is then on the spare already.
    if (!stack->spare || stack->function) {
        function(data);
        return;
    }
    stack->function = function;
    stack->data = data;
    fibre_resume(stack->spare);
    stack->function = NULL;
}
