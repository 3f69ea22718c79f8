// Each thread's working memory for ranges, kept from one to the next and freed when it exits.
#pragma once

#include "runtime/host/pages.h"

typedef struct thread_memory {
    pages block;
    size_t bytes;
} thread_memory;

// Lends out this thread's block, with at least `bytes`. A range that starts within another, from a
// printf callback, gets a second one. Returns false, and lends nothing, if there is too little.
bool thread_memory_take(size_t bytes, thread_memory *loan);
// The thread keeps the block, unless it is unusually large.
void thread_memory_return(thread_memory *loan);

// The most that all the threads of one range should use together.
size_t thread_memory_budget(void);
