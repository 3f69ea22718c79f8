// Which bytes of buffers, images and device allocations nothing has written yet.
//
// The masks are found by address, so sub-buffers and images share them with their parents. Only
// *tracked* memory can be unwritten: the host may write to any other without telling. Every
// function is safe on any thread, and takes no lock.
#pragma once

#include "runtime/shadow/words.h"

#include <stdatomic.h>
#include <stddef.h>

// For new memory, which starts a word and shares no word with another allocation. If there is no
// room for the masks, it counts as written.
void unwritten_track(const void *start, size_t bytes);
// Before it is freed.
void unwritten_untrack(const void *start, size_t bytes);

void unwritten_clear(const void *start, size_t bytes);
void unwritten_clear_word(uintptr_t address, uint64_t mask);
// For a copy, which leaves unwritten what was unwritten in its source.
void unwritten_copy(const void *to, const void *from, size_t bytes);
// Makes some bytes of one word unwritten again, if it is tracked.
void unwritten_restore(uintptr_t address, uint64_t mask);

// The mask of the word at `address`, followed by those of the rest of its page. They last for ever.
// NULL if nothing there has ever been tracked.
_Atomic uint64_t *unwritten_masks(uintptr_t address);
