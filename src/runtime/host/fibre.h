// Stacks that take turns on one thread.
//
// A switch saves only the registers that a call preserves, and makes no system call. Fibres share
// their thread's signal mask and floating-point environment.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct fibre fibre;

// Must never return.
typedef void fibre_function(fibre *self, void *context);

// Reserves a stack above a guard page. The function starts at the first fibre_resume. Returns NULL
// when there is no memory.
fibre *fibre_create(size_t stack_bytes, fibre_function *function, void *context);
// The fibre must not be running.
void fibre_destroy(fibre *self);

bool fibre_stack_holds(const fibre *self, const void *address);

// Runs the fibre until it yields.
void fibre_resume(fibre *self);
// Returns from the fibre_resume that is running this fibre.
void fibre_yield(fibre *self);
