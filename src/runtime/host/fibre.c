#include "runtime/host/fibre.h"

#include "base/numbers.h"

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

// Pushes the preserved registers, stores the stack pointer in `from`, and pops them from `to`. A
// new fibre "returns" into its first function with `argument` as that function's argument.
void fibre_switch_stacks(void *argument, void **from, void *to);

// clang-format off
#if defined(__x86_64__)
enum { FRAME_WORDS = 8, RETURN_WORD = 6 }; // the last word is the null return address of `start`
#define SWITCH_STACKS \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n" \
    "mov %rsp, (%rsi); mov %rdx, %rsp\n" \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n" \
    "ret\n"
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, RETURN_WORD = 1 };
#define SWITCH_STACKS \
    "stp x29, x30, [sp, #-160]!; stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]\n" \
    "stp x23, x24, [sp, #48]; stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]\n" \
    "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]\n" \
    "stp d14, d15, [sp, #144]; mov x3, sp; str x3, [x1]; mov sp, x2\n" \
    "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]\n" \
    "ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]; ldp d8, d9, [sp, #96]\n" \
    "ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n" \
    "ldp x29, x30, [sp], #160; ret\n"
#else
#error "Fibres are not implemented for this architecture"
#endif

__asm__(".pushsection .text; .p2align 4\n"
        ".globl fibre_switch_stacks; .hidden fibre_switch_stacks\n"
        ".type fibre_switch_stacks, %function\n"
        "fibre_switch_stacks:\n" SWITCH_STACKS
        ".size fibre_switch_stacks, . - fibre_switch_stacks; .popsection\n");
// clang-format on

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
    fibre_switch_stacks(self, &from->stack_pointer, to->stack_pointer);
    finish_switch(fake_stack, to);
}

static void start(fibre *self)
{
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
    uintptr_t *frame = (uintptr_t *)self - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    *self = (fibre){
        .own = {frame, mapping + page, bytes - page - header, NULL},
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
