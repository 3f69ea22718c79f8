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

enum {
    // For spills, and for imports such as printf and the host's callback behind it.
    SPARE_STACK_BYTES = 256 << 10,
    // So many stacks of the usual size stay for the next launch.
    USUAL_STACK_BYTES = SPARE_STACK_BYTES + (64 << 10),
    KEPT_STACKS = 1024,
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
    const char *failure;

    // A stack passes to the next item when its own returns: a kernel without barriers needs only
    // one.
    size_t stack_bytes;
    size_t ready, used; // stacks that this launch has had, and that this group has
    size_t waiting;     // of those, at a barrier or a meeting
    size_t turn;        // the next to look at in this round
    bool some_meet;     // so in this round only those go on
} execution;

static lock executor_lock; // guards the rest
static execution *current;
static work_item items[WEFT_MOST_GROUP_ITEMS];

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

_Noreturn void reference_abandon(void)
{
    current->abandoned = true;
    for (;;)
        reference_yield();
}

// Stacks

// The code never returns: see reference_return.
static void run_items_forever(fibre *self, void *context)
{
    (void)self, (void)context;
    ffi_call(&current->interface, current->function, NULL, current->parameter_addresses);
}

static void drop_stacks(size_t first)
{
    for (size_t i = first; i < COUNT_OF(items) && items[i].stack; i++) {
        fibre_destroy(items[i].stack);
        items[i].stack = NULL;
    }
}

static bool prepare_stack(execution *run, work_item *item)
{
    if (item->stack)
        fibre_restart(item->stack);
    else if ((run->ready + 1) * run->stack_bytes <= machine_get()->memory_bytes)
        item->stack = fibre_create(run->stack_bytes, run_items_forever, NULL);
    run->ready++;
    return item->stack != NULL;
}

// Turns

static void show_ids(const execution *run)
{
    static uint64_t (*const sources[])(uint32_t) = {reference_global_id, reference_local_id,
                                                    reference_group_id};
    for (size_t i = 0; i < COUNT_OF(sources) && run->shown_ids[i]; i++)
        for (unsigned d = 0; d < 3; d++)
            run->shown_ids[i][d] = sources[i](d);
}

static void give_turn(execution *run, work_item *item)
{
    run->running = item;
    if (run->is_watched)
        races_resume(item->linear_id);
    if (run->shown_ids[0])
        show_ids(run);
}

static void become_next(execution *run, work_item *item)
{
    item->returned = false;
    item->linear_id = run->started++;
    memcpy(item->local_id, run->next_id, sizeof item->local_id);
    for (unsigned d = 0; d < 3 && ++run->next_id[d] == run->group_size[d]; d++)
        run->next_id[d] = 0;
}

static work_item *start_item(execution *run)
{
    work_item *item = &items[run->used];
    if (run->used == run->ready && !prepare_stack(run, item)) {
        run->failure = "there is not enough memory for the stacks of a work-group";
        run->abandoned = true;
        return NULL;
    }
    run->turn = ++run->used;
    run->waiting++;
    become_next(run, item);
    return item;
}

// Lets some items leave their meetings or, if there are none, all pass the barrier.
static void begin_round(execution *run)
{
    run->turn = 0;
    run->some_meet = meetings_convene();
    if (!run->some_meet && run->is_watched) {
        copies_pass_barrier();
        races_pass_barrier();
    }
}

// NULL when the group is over.
static work_item *choose_next(execution *run)
{
    if (run->started < run->item_count && !run->abandoned)
        return start_item(run);
    while (run->waiting && !run->abandoned) {
        if (run->turn == run->used)
            begin_round(run);
        work_item *item = &items[run->turn++];
        if (!item->returned && (!run->some_meet || meetings_may_go_on(item->linear_id)))
            return item;
    }
    return NULL;
}

// Items pass the turn straight to each other, and the CPU then predicts their returns.
void reference_yield(void)
{
    work_item *self = current->running, *next = choose_next(current);
    if (!next) {
        fibre_yield(self->stack);
        return;
    }
    give_turn(current, next);
    if (next != self)
        fibre_pass(self->stack, next->stack);
}

void reference_return(void)
{
    execution *run = current;
    if (run->is_watched)
        races_return();
    if (run->started < run->item_count) {
        become_next(run, run->running);
        give_turn(run, run->running);
    } else {
        run->running->returned = true;
        run->waiting--;
        reference_yield();
    }
}

static void run_group(execution *run, uint64_t group)
{
    const weft_launch *launch = run->launch;
    run->item_count = 1;
    uint64_t rest = group;
    for (unsigned d = 0; d < 3; d++) {
        run->group_id[d] = rest % launch->group_count[d];
        rest /= launch->group_count[d];
        uint64_t left = launch->global_size[d] - run->group_id[d] * launch->local_size[d];
        run->group_size[d] = min_u64(launch->local_size[d], left);
        run->item_count *= run->group_size[d];
    }
    meetings_open(run->item_count, run->sub_group_size);
    if (run->is_watched) {
        races_begin_group(group, run->item_count);
        copies_begin_group(run->item_count);
    }
    run->started = run->used = 0;
    work_item *first = start_item(run);
    if (!first)
        return;
    give_turn(run, first);
    fibre_resume(first->stack);
    if (run->is_watched && !run->abandoned)
        copies_end_group();
}

// Launches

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
    if (!run->types || !run->parameters || !run->parameter_addresses)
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

    bool has_usual_stacks = run->stack_bytes == USUAL_STACK_BYTES;
    if (!has_usual_stacks)
        drop_stacks(0);
    const uint64_t *counts = run->launch->group_count;
    for (uint64_t group = 0; group < counts[0] * counts[1] * counts[2] && !run->abandoned; group++)
        run_group(run, group);
    drop_stacks(has_usual_stacks ? KEPT_STACKS : 0);
    return run->failure;
}

const char *reference_run(const kernel_code *code, const kernel_signature *kernel,
                          const weft_launch *launch, void *local, footprint **touched)
{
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
        .stack_bytes =
            max_u64(code->info->scratch_item_bytes + SPARE_STACK_BYTES, USUAL_STACK_BYTES),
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

    free(run.types);
    free(run.parameters);
    free(run.parameter_addresses);
    return failure ? failure : finding;
}
