#include "runtime/core/object.h"

#include "runtime/core/context.h"

#include <stdlib.h>

struct destructor {
    destructor_function function;
    void *user_data;
    struct destructor *next;
};

void object_init(object *self, object_type type, cl_context context, void (*destroy)(object *))
{
    *self = (object){
        .dispatch = &icd_dispatch,
        .dispatch_data = (context ? &context->header : &platform_get()->header)->dispatch_data,
        .type = type,
        .references = 1,
        .holds = 1,
        .context = context,
        .destroy = destroy,
    };
    if (context)
        object_hold(&context->header);
}

bool object_try_hold(object *self)
{
    unsigned holds = atomic_load(&self->holds);
    while (holds > 0)
        if (atomic_compare_exchange_weak(&self->holds, &holds, holds + 1))
            return true;
    return false;
}

void object_drop(object *self)
{
    if (atomic_fetch_sub_explicit(&self->holds, 1, memory_order_acq_rel) != 1)
        return;
    cl_context context = self->context;
    self->type = OBJECT_DESTROYED;
    self->destroy(self);
    if (context)
        object_drop(&context->header);
}

void object_retain(object *self)
{
    // A query can return an object that only the driver was keeping alive.
    if (atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed) == 0)
        object_hold(self);
}

bool object_release(object *self)
{
    unsigned references = object_references(self);
    do {
        if (references == 0)
            return false;
    } while (!atomic_compare_exchange_weak(&self->references, &references, references - 1));
    if (references == 1)
        object_drop(self);
    return true;
}

bool destructors_add(destructor_list *list, destructor_function function, void *user_data)
{
    struct destructor *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (struct destructor){function, user_data, atomic_load(list)};
    while (!atomic_compare_exchange_weak(list, &added->next, added)) {
    }
    return true;
}

void destructors_run(destructor_list *list, void *handle)
{
    for (struct destructor *next, *each = atomic_load(list); each; each = next) {
        next = each->next;
        each->function(handle, each->user_data);
        free(each);
    }
}
