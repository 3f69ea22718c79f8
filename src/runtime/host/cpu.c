#include "runtime/host/cpu.h"

#include "base/numbers.h"

#include <string.h>

#ifdef __x86_64__

#include <emmintrin.h>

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

#elif defined(__aarch64__)

cpu_float_state cpu_float_enter(void)
{
    cpu_float_state saved;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(saved.first), "=r"(saved.second));
    if (saved.first)
        __asm__ volatile("msr fpcr, xzr");
    return saved;
}

void cpu_float_leave(cpu_float_state saved)
{
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(saved.first), "r"(saved.second));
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

#else
#error "Weft runs on x86-64 and AArch64"
#endif
