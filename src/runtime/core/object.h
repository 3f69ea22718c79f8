// The header that every OpenCL object starts with.
//
// The application's references (retain, release) and the driver's (hold, drop) are counted apart,
// so that queries show only the former, and objects may be released in any order and while in use.
#pragma once

#include "weft/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum object_type {
    OBJECT_DESTROYED,
    OBJECT_PLATFORM = 0x57454601, // unlikely in stray memory
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_COMMAND_BUFFER,
    OBJECT_MUTABLE_COMMAND,
    OBJECT_SEMAPHORE,
} object_type;

typedef struct object {
    const struct dispatch_table *dispatch; // the loader reads these two
    void *dispatch_data;
    object_type type;
    atomic_uint references; // the application's
    atomic_uint holds;      // the driver's, and one for all of the application's
    cl_context context;     // held; NULL for a platform, device or context
    // Frees the object when the last hold goes, on any thread. Its context is dropped afterwards.
    void (*destroy)(struct object *self);
} object;

// Defined with the entry points.
extern struct dispatch_table icd_dispatch;

// Starts an object with one reference of the application's, and holds `context`.
void object_init(object *self, object_type type, cl_context context, void (*destroy)(object *));

// Whether `handle`, which may be NULL or another driver's, is a live object of this type.
static inline bool object_is(const void *handle, object_type type)
{
    const object *self = handle;
    return self && self->dispatch == &icd_dispatch && self->type == type;
}

static inline void object_hold(object *self)
{
    atomic_fetch_add_explicit(&self->holds, 1, memory_order_relaxed);
}

// For an object found in a list that does not hold it. Returns false if it is being destroyed.
bool object_try_hold(object *self);
void object_drop(object *self);

void object_retain(object *self);
// Returns false, and does nothing, if the application has no reference left.
bool object_release(object *self);

static inline cl_uint object_references(const object *self)
{
    return atomic_load_explicit(&self->references, memory_order_relaxed);
}

// Callbacks to run when an object is destroyed, newest first. NULL is an empty list.
typedef _Atomic(struct destructor *) destructor_list;
// Every kind of destructor callback has this shape, with its own type of handle.
typedef void(CL_CALLBACK *destructor_function)(void *handle, void *user_data);

bool destructors_add(destructor_list *list, destructor_function function, void *user_data);
void destructors_run(destructor_list *list, void *handle);
