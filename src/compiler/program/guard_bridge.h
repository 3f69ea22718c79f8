// The one hook of guard.c that C cannot reach.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Calls `handler`, which must not return, when `new` or one of LLVM's allocators finds no memory.
void guard_on_failed_allocation(void (*handler)(void));

#ifdef __cplusplus
}
#endif
