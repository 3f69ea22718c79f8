#include "runtime/host/fibre.h"

#include "base/numbers.h"
#include "isa/cpu.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

// One end of a switch. Sanitizers must be told which stack a thread is on.
typedef struct side {
    void *stack_pointer;
    const void *stack_bottom;
    size_t stack_bytes;
    void *race_detector_state;
} side;

// Lies at the top of its own mapping, above the stack.
struct fibre {
    side own, resumer;
    fibre_function *function;
    void *context;
    void *mapping;
    size_t mapping_bytes;
};

static void finish_switch(void *fake_stack, side *previous)
{
    (void)fake_stack, (void)previous;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack, &previous->stack_bottom, &previous->stack_bytes);
#endif
}

static void switch_sides(fibre *self, side *from, side *to)
{
    void *fake_stack = NULL;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack, to->stack_bottom, to->stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    from->race_detector_state = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->race_detector_state, 0);
#endif
    cpu_switch_stacks(self, &from->stack_pointer, to->stack_pointer);
    finish_switch(fake_stack, to);
}

static void start(void *argument)
{
    fibre *self = argument;
    finish_switch(NULL, &self->resumer);
    self->function(self, self->context);
}

fibre *fibre_create(size_t stack_bytes, fibre_function *function, void *context)
{
    size_t page = sysconf(_SC_PAGESIZE), header = round_up(sizeof(fibre), 64);
    size_t bytes = page + round_up(stack_bytes + header, page);
    char *mapping = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping + page, bytes - page, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, bytes);
        return NULL;
    }
    fibre *self = (fibre *)(mapping + bytes - header);
    *self = (fibre){
        .own = {cpu_prepare_stack(self, start), mapping + page, bytes - page - header, NULL},
        .function = function,
        .context = context,
        .mapping = mapping,
        .mapping_bytes = bytes,
    };
#ifdef __SANITIZE_THREAD__
    self->own.race_detector_state = __tsan_create_fiber(0);
#endif
    return self;
}

void fibre_destroy(fibre *self)
{
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(self->own.stack_bottom, self->own.stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    __tsan_destroy_fiber(self->own.race_detector_state);
#endif
    munmap(self->mapping, self->mapping_bytes);
}

bool fibre_stack_holds(const fibre *self, const void *address)
{
    return (uintptr_t)address - (uintptr_t)self->mapping < self->mapping_bytes;
}

void fibre_resume(fibre *self)
{
    switch_sides(self, &self->resumer, &self->own);
}

void fibre_yield(fibre *self)
{
    switch_sides(self, &self->own, &self->resumer);
}
