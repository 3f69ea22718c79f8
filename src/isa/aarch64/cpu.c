#include "isa/cpu.h"

#include "isa/assembly.h"

#include <string.h>

static cpu_float_state read_state(void)
{
    cpu_float_state state;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(state.first), "=r"(state.second));
    return state;
}

// Writing these registers is slow, and most threads have the defaults already.
cpu_float_state cpu_float_enter(void)
{
    cpu_float_state saved = read_state();
    if (saved.first)
        __asm__ volatile("msr fpcr, xzr");
    return saved;
}

void cpu_float_leave(cpu_float_state saved)
{
    cpu_float_state now = read_state();
    if (now.first != saved.first)
        __asm__ volatile("msr fpcr, %0" : : "r"(saved.first));
    if (now.second != saved.second)
        __asm__ volatile("msr fpsr, %0" : : "r"(saved.second));
}

cpu_float_state cpu_float_flush_denormals(void)
{
    cpu_float_state saved = cpu_float_enter();
    __asm__ volatile("msr fpcr, %0" : : "r"(UINT64_C(1) << 24));
    return saved;
}

// These cores notice a run of whole-line stores by themselves.
void cpu_stream_copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void cpu_stream_end(void)
{
}

// Unlike `yield`, this takes a while.
void cpu_relax(void)
{
    __asm__ volatile("isb");
}

ASSEMBLY_FUNCTION("cpu_switch_stacks",
                  "stp x29, x30, [sp, #-160]!; stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]\n"
                  "stp x23, x24, [sp, #48]; stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]\n"
                  "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]\n"
                  "stp d14, d15, [sp, #144]; mov x3, sp; str x3, [x1]; mov sp, x2\n"
                  "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]\n"
                  "ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]; ldp d8, d9, [sp, #96]\n"
                  "ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
                  "ldp x29, x30, [sp], #160; ret\n");

void *cpu_prepare_stack(void *top, void (*start)(void *))
{
    enum {
        FRAME_WORDS = 20,
        RETURN_WORD = 1
    };
    uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    return frame;
}
