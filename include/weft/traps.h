// How a kernel gives up its launch. Only kernels with KERNEL_MAY_TRAP may call these.
#pragma once

#include "weft/launch.h"

#define WEFT_TRAP_SYMBOL "weft_trap"
#define WEFT_ASSERTION_SYMBOL "weft_fail_assertion"
#define WEFT_FOLLOW_TRAP_SYMBOL "weft_follow_trap"

// Fails the launch, and leaves the kernel's code at once. `cause` goes on from "work-item 6", whose
// global ids are given.
_Noreturn void weft_trap(const weft_launch *launch, const char *cause, uint64_t x, uint64_t y,
                         uint64_t z);

// The same for an assertion that does not hold. The strings may be NULL.
_Noreturn void weft_fail_assertion(const weft_launch *launch, const char *text, const char *file,
                                   int32_t line, const char *function, uint64_t x, uint64_t y,
                                   uint64_t z);

// Leaves the kernel's code if an item on another thread has trapped. A loop that may be waiting for
// that item calls this.
void weft_follow_trap(const weft_launch *launch);
