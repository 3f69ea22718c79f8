// The facts about a launch that one piece of machine code may rely on.
//
// A variant has no pointers and no padding, and unused entries are zero, so that it can be hashed,
// compared and sent as bytes. All zero is the general variant, which suits every launch.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum variant_flags {
    // Every global id and size is below VARIANT_SMALL_LIMIT.
    VARIANT_SMALL_IDS = 1 << 0,
    // Every memory object and allocation that the arguments name is under VARIANT_SMALL_LIMIT
    // bytes.
    VARIANT_SMALL_BUFFERS = 1 << 1,
    // The arguments overlap only as the variant's `overlaps` say.
    VARIANT_KNOWN_OVERLAPS = 1 << 2,
    // The buffers are far larger than the caches.
    VARIANT_STREAMING = 1 << 3,
    // The kernel has little work, so compile time matters more than the speed of the code.
    VARIANT_QUICK = 1 << 4,
    // Code for the reference executor.
    VARIANT_REFERENCE = 1 << 5,
    // The global offset is zero.
    VARIANT_NO_OFFSET = 1 << 6,
    // The launch has so many dimensions, and its first argument begins with a 64-bit size for each,
    // the last dimension's first. None exceeds the global size, which is rounded up from them.
    VARIANT_ROUNDED_1D = 1 << 9,
    VARIANT_ROUNDED_2D = 1 << 10,
    VARIANT_ROUNDED_3D = 1 << 11,
    VARIANT_ROUNDED = VARIANT_ROUNDED_1D | VARIANT_ROUNDED_2D | VARIANT_ROUNDED_3D,
    // There are only a few items for each core, so each must be fast by itself.
    VARIANT_FEW_ITEMS = 1 << 14,
    // A launch of many items has at most VARIANT_SHORT_SIZE along this dimension.
    VARIANT_SHORT_0 = 1 << 12,
    VARIANT_SHORT_1 = 1 << 13,
    // With VARIANT_REFERENCE and the next: the code reports its accesses to the race checker.
    VARIANT_CHECK_RACES = 1 << 7,
    // The code tests its accesses and barriers, as weft/faults.h describes.
    VARIANT_CHECKED = 1 << 8,
    // These say what code is wanted. The others are facts, which a launch must have to use it.
    VARIANT_KINDS_OF_CODE =
        VARIANT_QUICK | VARIANT_REFERENCE | VARIANT_CHECK_RACES | VARIANT_CHECKED,
};

enum {
    VARIANT_SMALL_LIMIT = 0x7f000000,
    VARIANT_SHORT_SIZE = 4,
    VARIANT_MAX_WORDS = 30,
    VARIANT_MAX_POINTERS = 32,
    // Quick code is for launches that run each instruction fewer times than this, on average.
    VARIANT_QUICK_RUNS = 32768,
};

// Zero without one of those flags.
static inline unsigned variant_rounded_dimensions(uint32_t flags)
{
    return __builtin_ffs((int)((flags & VARIANT_ROUNDED) / VARIANT_ROUNDED_1D));
}

// In the argument block.
static inline size_t variant_true_size_offset(unsigned dimensions, unsigned dimension)
{
    return (dimensions - 1 - dimension) * sizeof(uint64_t);
}

// Four bytes of the argument block whose value is known: part of a scalar argument, of a sampler
// or of an image's format.
typedef struct variant_word {
    uint32_t offset; // a multiple of four
    uint32_t value;
} variant_word;

// A buffer or image argument that overlaps another, or a pointer inside a by-value argument.
typedef struct variant_pointer {
    uint32_t offset;   // in the argument block
    uint32_t overlaps; // a bit for each other entry whose memory it may reach
} variant_pointer;

// A buffer or image argument without an entry overlaps nothing. A pointer inside a by-value
// argument without one may point anywhere.
typedef struct variant_overlaps {
    uint32_t is_watched; // the host may use atomics on some of the memory while the kernel runs
    uint32_t count;
    variant_pointer pointers[VARIANT_MAX_POINTERS];
} variant_overlaps;

// Of the part that is in use.
static inline size_t variant_overlaps_bytes(const variant_overlaps *overlaps)
{
    return offsetof(variant_overlaps, pointers) + overlaps->count * sizeof(variant_pointer);
}

typedef struct variant {
    uint32_t flags;
    uint32_t local_size[3]; // of every group; zero when unknown or when groups differ
    uint32_t forced_width;  // lanes that every region must use; zero leaves it to the cost model
    uint32_t schedule;      // which of the planner's close choices; zero is its favourite
    uint32_t word_count;
    variant_word words[VARIANT_MAX_WORDS];
    variant_overlaps overlaps;
} variant;

// The size of one launch. No code relies on it, but it tells how much work there is.
typedef struct variant_range {
    uint64_t offset[3], global[3], local[3];
} variant_range;
