#include "runtime/host/fibre.h"

#include "base/numbers.h"
#include "isa/cpu.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

enum {
    LINE_BYTES = 64,
    STAGGER_LINES = 7,
    STAGGER_BYTES = 4096,
};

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

// Only the resumer's stack is not known beforehand, and only until a fibre has been resumed.
static void finish_switch(void *fake_stack, side *resumer)
{
    (void)fake_stack, (void)resumer;
#ifdef __SANITIZE_ADDRESS__
    bool learns = resumer && !resumer->stack_bytes;
    __sanitizer_finish_switch_fiber(fake_stack, learns ? &resumer->stack_bottom : NULL,
                                    learns ? &resumer->stack_bytes : NULL);
#endif
}

// `next` is the fibre that `to` belongs to, and `self` the one that `from` does. Either may be
// NULL.
static void switch_sides(fibre *self, side *from, fibre *next, side *to)
{
    void *fake_stack = NULL;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack, to->stack_bottom, to->stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    from->race_detector_state = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->race_detector_state, 0);
#endif
    cpu_switch_stacks(next, &from->stack_pointer, to->stack_pointer);
    finish_switch(fake_stack, self ? &self->resumer : NULL);
}

static void start(void *argument)
{
    fibre *self = argument;
    finish_switch(NULL, &self->resumer);
    self->function(self, self->context);
}

static void begin(fibre *self)
{
    self->own.stack_pointer = cpu_prepare_stack(self, start);
#ifdef __SANITIZE_THREAD__
    self->own.race_detector_state = __tsan_create_fiber(0);
#endif
}

static void end(fibre *self)
{
    (void)self;
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(self->own.stack_bottom, self->own.stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    __tsan_destroy_fiber(self->own.race_detector_state);
#endif
}

// Stacks that took turns would evict each other from the cache, if their tops lay alike in a page.
static size_t next_stagger(void)
{
    static atomic_uint count;
    return (size_t)(count++ * STAGGER_LINES % (STAGGER_BYTES / LINE_BYTES)) * LINE_BYTES;
}

fibre *fibre_create(size_t stack_bytes, fibre_function *function, void *context)
{
    size_t page = sysconf(_SC_PAGESIZE),
           header = round_up(sizeof(fibre), LINE_BYTES) + next_stagger();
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
        .own = {NULL, mapping + page, bytes - page - header, NULL},
        .function = function,
        .context = context,
        .mapping = mapping,
        .mapping_bytes = bytes,
    };
    begin(self);
    return self;
}

void fibre_destroy(fibre *self)
{
    end(self);
    munmap(self->mapping, self->mapping_bytes);
}

void fibre_restart(fibre *self)
{
    end(self);
    begin(self);
}

bool fibre_stack_holds(const fibre *self, const void *address)
{
    return (uintptr_t)address - (uintptr_t)self->mapping < self->mapping_bytes;
}

void fibre_resume(fibre *self)
{
    self->resumer.stack_bytes = 0;
    switch_sides(NULL, &self->resumer, self, &self->own);
}

void fibre_yield(fibre *self)
{
    switch_sides(self, &self->own, NULL, &self->resumer);
}

void fibre_pass(fibre *self, fibre *next)
{
    next->resumer = self->resumer;
    switch_sides(self, &self->own, next, &next->own);
}
