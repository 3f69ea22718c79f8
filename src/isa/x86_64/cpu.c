#include "isa/cpu.h"

#include "base/numbers.h"
#include "isa/assembly.h"

#include <emmintrin.h>
#include <string.h>

enum {
    MXCSR_DEFAULT = 0x1f80,
    MXCSR_FLAGS = 0x3f,
    MXCSR_FLUSH = 0x8040, // of results and of operands
    X87_DEFAULT = 0x37f,
    LINE_BYTES = 64
};

// Kernels use no x87 instruction, but the C library's printf takes its rounding mode from there.
static uint16_t read_x87(void)
{
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    return control;
}

static void write_x87(uint16_t control)
{
    __asm__ volatile("fldcw %0" : : "m"(control));
}

// Writing these registers is slow, and most threads have the defaults already.
cpu_float_state cpu_float_enter(void)
{
    cpu_float_state saved = {_mm_getcsr(), read_x87()};
    if ((saved.first & ~MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT);
    if (saved.second != X87_DEFAULT)
        write_x87(X87_DEFAULT);
    return saved;
}

void cpu_float_leave(cpu_float_state saved)
{
    if (_mm_getcsr() != saved.first)
        _mm_setcsr(saved.first);
    if (read_x87() != saved.second)
        write_x87(saved.second);
}

cpu_float_state cpu_float_flush_denormals(void)
{
    cpu_float_state saved = cpu_float_enter();
    _mm_setcsr(MXCSR_DEFAULT | MXCSR_FLUSH);
    return saved;
}

void cpu_stream_copy(void *to, const void *from, size_t bytes)
{
    char *target = to;
    const char *source = from;
    size_t done = min_u64(-(uintptr_t)to % LINE_BYTES, bytes);
    memcpy(target, source, done);
    for (; bytes - done >= LINE_BYTES; done += LINE_BYTES) {
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE_BYTES; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(target + done + i),
                             _mm_loadu_si128((const __m128i *)(source + done + i)));
    }
    memcpy(target + done, source + done, bytes - done);
}

void cpu_stream_end(void)
{
    _mm_sfence();
}

void cpu_relax(void)
{
    _mm_pause();
}

ASSEMBLY_FUNCTION("cpu_switch_stacks",
                  "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                  "mov %rsp, (%rsi); mov %rdx, %rsp\n"
                  "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
                  "ret\n");

void *cpu_prepare_stack(void *top, void (*start)(void *))
{
    enum {
        FRAME_WORDS = 8,
        RETURN_WORD = 6
    }; // the last word is the null return address of `start`
    uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    return frame;
}
