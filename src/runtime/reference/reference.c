#include "runtime/reference/reference.h"

#include "base/numbers.h"
#include "runtime/host/fibre.h"
#include "runtime/host/lock.h"
#include "runtime/host/machine.h"
#include "runtime/reference/copies.h"
#include "runtime/reference/meetings.h"
#include "runtime/reference/races.h"
#include "runtime/reference/watch.h"
#include "weft/reference.h"

#include <ffi.h>
#include <stdlib.h>
#include <string.h>

// For spills, and for imports such as printf and the host's callback behind it.
enum {
    SPARE_STACK_BYTES = 256 << 10
};

typedef struct work_item {
    fibre *stack;
    uint64_t local_id[3];
    uint32_t linear_id;
    bool returned;
} work_item;

typedef struct execution {
    const weft_launch *launch;
    void *local;
    void (*function)(void);
    ffi_cif interface;
    ffi_type **types;
    const void **parameters;
    void **parameter_addresses;
    uint64_t *shown_ids[3]; // to a debugger; NULL without -g

    bool is_watched; // by the race checker
    uint32_t sub_group_size;
    uint64_t group_id[3], group_size[3];
    uint64_t item_count, started, next_id[3];
    work_item *running;
    bool abandoned;
    // The first `waiting` items stand at a barrier or a meeting. The others up to `stack_count` are
    // free, and keep their stacks: a kernel without barriers runs all of its items on one.
    work_item *items;
    size_t waiting, stack_count, stack_bytes;
} execution;

static lock executor_lock; // guards the rest
static execution *current;

const weft_launch *reference_launch(void)
{
    return current->launch;
}

uint64_t reference_global_id(uint32_t dimension)
{
    return current->launch->global_offset[dimension] +
           current->group_id[dimension] * current->launch->local_size[dimension] +
           current->running->local_id[dimension];
}

uint64_t reference_local_id(uint32_t dimension)
{
    return current->running->local_id[dimension];
}

uint64_t reference_group_id(uint32_t dimension)
{
    return current->group_id[dimension];
}

uint64_t reference_local_size(uint32_t dimension)
{
    return current->group_size[dimension];
}

bool reference_is_local(const void *address)
{
    return (uintptr_t)address - (uintptr_t)current->local < current->launch->local_bytes;
}

bool reference_is_private(const void *address)
{
    return fibre_stack_holds(current->running->stack, address);
}

void reference_barrier(void)
{
    reference_yield();
}

uint32_t reference_linear_id(void)
{
    return current->running->linear_id;
}

void reference_yield(void)
{
    fibre_yield(current->running->stack);
}

_Noreturn void reference_abandon(void)
{
    current->abandoned = true;
    for (;;)
        reference_yield();
}

// The code never returns: see reference_return.
static void run_items_forever(fibre *self, void *context)
{
    (void)self;
    execution *run = context;
    ffi_call(&run->interface, run->function, NULL, run->parameter_addresses);
}

static void show_ids(const execution *run)
{
    static uint64_t (*const sources[])(uint32_t) = {reference_global_id, reference_local_id,
                                                    reference_group_id};
    for (size_t i = 0; i < COUNT_OF(sources) && run->shown_ids[i]; i++)
        for (unsigned d = 0; d < 3; d++)
            run->shown_ids[i][d] = sources[i](d);
}

static void announce(const execution *run)
{
    if (run->is_watched)
        races_resume(run->running->linear_id);
    show_ids(run);
}

// Runs the item up to its next barrier. Returns false if it returned instead.
static bool advance(execution *run, work_item *item)
{
    run->running = item;
    announce(run);
    fibre_resume(item->stack);
    return !item->returned;
}

static void become_next(execution *run, work_item *item)
{
    item->returned = false;
    item->linear_id = run->started++;
    memcpy(item->local_id, run->next_id, sizeof item->local_id);
    for (unsigned d = 0; d < 3 && ++run->next_id[d] == run->group_size[d]; d++)
        run->next_id[d] = 0;
}

void reference_return(void)
{
    execution *run = current;
    if (run->is_watched)
        races_return();
    if (run->started < run->item_count) {
        become_next(run, run->running);
        announce(run);
    } else {
        run->running->returned = true;
        reference_yield();
    }
}

// Starts items on one stack until one of them has to wait.
static bool start_items(execution *run)
{
    work_item *item = &run->items[run->waiting];
    if (run->waiting == run->stack_count) {
        if ((run->stack_count + 1) * run->stack_bytes > machine_get()->memory_bytes)
            return false;
        item->stack = fibre_create(run->stack_bytes, run_items_forever, run);
        if (!item->stack)
            return false;
        run->stack_count++;
    }
    become_next(run, item);
    run->waiting += advance(run, item);
    return true;
}

// Lets some items leave their meetings or, if there are none, all pass the barrier.
static void go_on(execution *run)
{
    bool some_meet = meetings_convene();
    if (!some_meet && run->is_watched) {
        copies_pass_barrier();
        races_pass_barrier();
    }
    size_t count = run->waiting;
    run->waiting = 0;
    for (size_t i = 0; i < count; i++) {
        bool stays = run->abandoned || (some_meet && !meetings_may_go_on(run->items[i].linear_id));
        if (stays || advance(run, &run->items[i])) {
            work_item item = run->items[i];
            run->items[i] = run->items[run->waiting];
            run->items[run->waiting++] = item;
        }
    }
}

static bool run_group(execution *run, uint64_t group)
{
    const weft_launch *launch = run->launch;
    uint64_t items = 1, rest = group;
    for (unsigned d = 0; d < 3; d++) {
        run->group_id[d] = rest % launch->group_count[d];
        rest /= launch->group_count[d];
        uint64_t left = launch->global_size[d] - run->group_id[d] * launch->local_size[d];
        run->group_size[d] = min_u64(launch->local_size[d], left);
        items *= run->group_size[d];
    }
    meetings_open(items, run->sub_group_size);
    if (run->is_watched) {
        races_begin_group(group, items);
        copies_begin_group(items);
    }
    run->item_count = items;
    for (run->started = 0; run->started < items && !run->abandoned;)
        if (!start_items(run))
            return false;
    while (run->waiting && !run->abandoned)
        go_on(run);
    if (run->is_watched && !run->abandoned)
        copies_end_group();
    return true;
}

static const void *parameter_for(const kernel_argument *argument, const char *block, char *local)
{
    const void *bytes = block + argument->offset;
    switch (argument->kind) {
    case ARGUMENT_BUFFER:
        return ((const weft_buffer_argument *)bytes)->address;
    case ARGUMENT_LOCAL:
        return local + ((const weft_local_argument *)bytes)->offset;
    case ARGUMENT_SAMPLER:
    case ARGUMENT_PIPE:
    case ARGUMENT_QUEUE:
    case ARGUMENT_CAPTURES:
        return (const void *)*(const uint64_t *)bytes;
    default:
        return bytes;
    }
}

static const char *execute(execution *run, const kernel_signature *kernel)
{
    if (!run->function)
        return "its code is not for the reference executor";
    if (!run->types || !run->parameters || !run->parameter_addresses || !run->items)
        return "out of memory";
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        run->types[i] = &ffi_type_pointer;
        run->parameters[i] =
            parameter_for(&kernel->arguments[i], run->launch->arguments, run->local);
        run->parameter_addresses[i] = &run->parameters[i];
    }
    if (ffi_prep_cif(&run->interface, FFI_DEFAULT_ABI, kernel->argument_count, &ffi_type_void,
                     run->types) != FFI_OK)
        return "libffi cannot call it";

    const uint64_t *counts = run->launch->group_count;
    for (uint64_t group = 0; group < counts[0] * counts[1] * counts[2] && !run->abandoned; group++)
        if (!run_group(run, group))
            return "there is not enough memory for the stacks of a work-group";
    return NULL;
}

const char *reference_run(const kernel_code *code, const kernel_signature *kernel,
                          const weft_launch *launch, void *local, footprint **touched)
{
    const uint64_t *size = launch->local_size;
    size_t slots = kernel->argument_count + 1;
    execution run = {
        .launch = launch,
        .local = local,
        .is_watched = watch_suits(code),
        .sub_group_size = kernel->sub_group_size,
        .function = loader_symbol(code, WEFT_ITEM_SYMBOL),
        .types = calloc(slots, sizeof *run.types),
        .parameters = calloc(slots, sizeof *run.parameters),
        .parameter_addresses = calloc(slots, sizeof *run.parameter_addresses),
        .items = calloc(size[0] * size[1] * size[2], sizeof *run.items),
        .stack_bytes = code->info->scratch_item_bytes + SPARE_STACK_BYTES,
    };
    static const char *const id_symbols[] = WEFT_ID_SYMBOLS;
    for (size_t i = 0; i < COUNT_OF(id_symbols); i++)
        run.shown_ids[i] = loader_symbol(code, id_symbols[i]);

    lock_acquire(&executor_lock);
    current = &run;
    bool can_run = !run.is_watched || watch_begin(&(watched_launch){code, kernel, launch, local});
    const char *failure = can_run ? execute(&run, kernel) : "out of memory";
    const char *finding = can_run && run.is_watched ? watch_end(touched) : NULL;
    current = NULL;
    lock_release(&executor_lock);

    for (size_t i = 0; i < run.stack_count; i++)
        fibre_destroy(run.items[i].stack);
    free(run.types);
    free(run.parameters);
    free(run.parameter_addresses);
    free(run.items);
    return failure ? failure : finding;
}
