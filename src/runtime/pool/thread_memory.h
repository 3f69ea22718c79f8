// Each thread's working memory for ranges, kept from one to the next and freed when it exits.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `*memory` is valid until this thread's next call of either function.
bool thread_memory_get(size_t bytes, void **memory);
// Gives an unusually large block back to the system.
void thread_memory_trim(void);

// The most that all the threads of one range should use together.
size_t thread_memory_budget(void);
