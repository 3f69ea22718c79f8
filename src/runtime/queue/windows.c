// Places the windows of privatised reductions where the updates fall.
//
// Clearing and merging a window takes time in proportion to its size. Each miss pays for a few
// bytes of that, so scattered updates lose little, and those that repeat soon stop missing.
#include "runtime/queue/windows.h"

#include "base/numbers.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum {
    FIRST_MISSES = 4,
    MISSES_PER_REVIEW = 32,
    BYTES_PER_MISS = 4,
    // A window that fits a core's own caches is that much cheaper.
    CHEAP_BYTES = 512 << 10,
    CHEAP_DIVISOR = 8,
    LEAST_MARGIN_BYTES = 1024,
    MARGIN_DIVISOR = 8,
    LINE_WORDS = 8,
};

static_assert(sizeof(weft_window) <= WEFT_WINDOW_HEADER_BYTES, "the header holds the record");

static uint64_t *elements_of(weft_window *window)
{
    return (uint64_t *)((char *)window + WEFT_WINDOW_HEADER_BYTES);
}

static uint64_t neutral_word(const weft_window *window)
{
    return window->form.element_bytes == 8 ? window->form.neutral
                                           : window->form.neutral << 32 | window->form.neutral;
}

// The neutral value is the worst, so the better of two values is the one farther from it.
#define DEFINE_APPLY(name, T)                                                               \
    static void name(const weft_window *window, uint64_t address, T value)                  \
    {                                                                                       \
        __typeof__(value) *place = (void *)address, neutral = (T)window->form.neutral, old; \
        if (value == neutral)                                                               \
            return;                                                                         \
        switch (window->form.operation) {                                                   \
        case WEFT_WINDOW_ADD:                                                               \
            __atomic_fetch_add(place, value, __ATOMIC_RELAXED);                             \
            break;                                                                          \
        case WEFT_WINDOW_AND:                                                               \
            __atomic_fetch_and(place, value, __ATOMIC_RELAXED);                             \
            break;                                                                          \
        case WEFT_WINDOW_OR:                                                                \
            __atomic_fetch_or(place, value, __ATOMIC_RELAXED);                              \
            break;                                                                          \
        case WEFT_WINDOW_XOR:                                                               \
            __atomic_fetch_xor(place, value, __ATOMIC_RELAXED);                             \
            break;                                                                          \
        default:                                                                            \
            old = __atomic_load_n(place, __ATOMIC_RELAXED);                                 \
            while ((value ^ neutral) > (old ^ neutral) &&                                   \
                   !__atomic_compare_exchange_n(place, &old, value, true, __ATOMIC_RELAXED, \
                                                __ATOMIC_RELAXED)) {                        \
            }                                                                               \
        }                                                                                   \
    }
DEFINE_APPLY(apply_32, uint32_t)
DEFINE_APPLY(apply_64, uint64_t)

static void merge(weft_window *window)
{
    uint64_t neutral = neutral_word(window);
    size_t words = window->count * window->form.element_bytes / sizeof neutral;
    for (size_t line = 0; line < words; line += LINE_WORDS) {
        uint64_t changes = 0;
        for (size_t i = 0; i < LINE_WORDS; i++)
            changes |= elements_of(window)[line + i] ^ neutral;
        for (size_t i = line; changes && i < line + LINE_WORDS; i++) {
            uint64_t address = window->first + i * sizeof neutral, word = elements_of(window)[i];
            if (window->form.element_bytes == 8) {
                apply_64(window, address, word);
            } else {
                apply_32(window, address, (uint32_t)word);
                apply_32(window, address + 4, word >> 32);
            }
        }
    }
}

static void move(weft_window *window, uint64_t first, uint64_t bytes)
{
    merge(window);
    window->first = first;
    window->count = bytes / window->form.element_bytes;
    uint64_t neutral = neutral_word(window);
    if (neutral == 0 || neutral == UINT64_MAX)
        memset(elements_of(window), (unsigned char)neutral, bytes);
    else
        for (size_t i = 0; i < bytes / sizeof neutral; i++)
            elements_of(window)[i] = neutral;
}

void weft_window_review(weft_window *window, uint64_t missed)
{
    window->countdown = MISSES_PER_REVIEW;
    window->credit += (uint64_t)MISSES_PER_REVIEW * BYTES_PER_MISS;
    window->lowest = window->highest ? min_u64(window->lowest, missed) : missed;
    window->highest = max_u64(window->highest, missed);

    uint64_t spread = window->highest - window->lowest;
    if (spread + 2 * (uint64_t)(LEAST_MARGIN_BYTES + WEFT_ALIGNMENT) > window->form.capacity) {
        window->lowest = window->highest = missed;
        window->credit = 0;
        return;
    }
    uint64_t margin = min_u64(max_u64(spread / MARGIN_DIVISOR, LEAST_MARGIN_BYTES),
                              (window->form.capacity - spread) / 2 - WEFT_ALIGNMENT);
    uint64_t first = (window->lowest - margin) & -(uint64_t)WEFT_ALIGNMENT;
    uint64_t bytes = round_up(window->highest + margin - first, WEFT_ALIGNMENT);
    uint64_t price = bytes <= CHEAP_BYTES ? bytes / CHEAP_DIVISOR : bytes;
    if (window->count && price > window->credit)
        return;
    window->credit -= min_u64(price, window->credit);
    move(window, first, bytes);
}

static weft_window *window_at(const weft_window_form *form, const weft_launch *launch, void *local)
{
    return (weft_window *)((char *)local + launch->local_argument_bytes + form->offset);
}

void windows_open(const weft_info *info, const weft_launch *launch, void *local)
{
    for (const weft_window_form *form = info->windows; form < info->windows + info->window_count;
         form++)
        *window_at(form, launch, local) = (weft_window){.countdown = FIRST_MISSES, .form = *form};
}

void windows_merge(const weft_info *info, const weft_launch *launch, void *local)
{
    for (const weft_window_form *form = info->windows; form < info->windows + info->window_count;
         form++)
        merge(window_at(form, launch, local));
}
