// A thread's private window onto memory that a kernel only reduces into.
//
// The window stands for the `count` elements from address `first`, and starts out empty. Compiled
// code applies an update to them if it falls there. Otherwise it updates the memory itself
// and counts down, and at zero the runtime may move or widen the window.
#pragma once

#include "weft/abi_types.h"

#define WEFT_WINDOW_REVIEW_SYMBOL "weft_window_review"

#define WEFT_MOST_WINDOWS 16
// From the start of a weft_window to its elements.
#define WEFT_WINDOW_HEADER_BYTES 128

// The neutral value tells signed extremes from unsigned ones.
typedef enum weft_window_operation {
    WEFT_WINDOW_ADD,
    WEFT_WINDOW_AND,
    WEFT_WINDOW_OR,
    WEFT_WINDOW_XOR,
    WEFT_WINDOW_MAX,
    WEFT_WINDOW_MIN,
} weft_window_operation;

// What the compiler says of a window.
typedef struct weft_window_form {
    uint64_t offset; // in local memory, less the `local` arguments, which come before it
    uint64_t neutral;
    uint32_t capacity;      // bytes that the elements may take
    uint16_t element_bytes; // four or eight
    uint16_t operation;
} weft_window_form;

typedef struct weft_window {
    uint64_t first, count;
    uint64_t countdown;
    // The rest is the runtime's own.
    weft_window_form form;
    uint64_t lowest, highest; // of the addresses that it has been shown
    uint64_t credit;          // bytes of window that the misses have paid for
} weft_window;

// `missed` is the address of the latest update outside the window.
void weft_window_review(weft_window *window, uint64_t missed);
