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

// Drops whatever the fibre was doing, so that its function starts anew. It must not be running.
void fibre_restart(fibre *self);

// Runs the fibre, and those to which it passes, until one of them yields.
void fibre_resume(fibre *self);
// These are for the fibre that is running.
void fibre_yield(fibre *self);
void fibre_pass(fibre *self, fibre *next);
