#include "runtime/variants/policy.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "weft/image.h"

#include <string.h>

enum {
    // Measured on Zen 3, for the item function's instructions.
    COMPILE_NANOSECONDS = 20000000,
    COMPILE_NANOSECONDS_EACH = 100000,
    // What fraction of that time a kernel must run, in quick code and in full code.
    FULL_CODE_DIVISOR = 32,
    STEADY_CODE_DIVISOR = 4,
    // A value that has changed before must last this much longer, and for this many launches.
    FICKLE_FACTOR = 4,
    FICKLE_REPEATS = 3,
    // These facts hardly ever differ between launches, so even general code relies on them.
    USUAL_FLAGS = VARIANT_SMALL_IDS | VARIANT_SMALL_BUFFERS,
};

#define PEEK(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define POKE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

static uint32_t word_at(const char *block, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, block + offset, sizeof word);
    return word;
}

// Habits

static uint64_t value_of(value_field field, const launch_facts *facts)
{
    uint64_t value = 0;
    for (unsigned w = 0; w < field.words; w++)
        value = value << 32 | word_at(facts->arguments, field.offset + 4 * w);
    return value;
}

static uint64_t shape_of(const launch_facts *facts)
{
    uint64_t shape = facts->flags;
    for (unsigned d = 0; d < 3; d++)
        shape = shape * 8191 + facts->local_size[d];
    for (uint32_t i = 0; facts->overlaps && i < facts->overlaps->count; i++)
        shape = (shape * 8191 + facts->overlaps->pointers[i].offset) * 8191 +
                facts->overlaps->pointers[i].overlaps;
    return shape;
}

static void watch(habit *watched, uint64_t value, uint64_t now)
{
    uint32_t changes = PEEK(watched->changes), repeats = PEEK(watched->repeats);
    if (changes && PEEK(watched->value) == value) {
        if (repeats < FICKLE_REPEATS)
            POKE(watched->repeats, repeats + 1);
        return;
    }
    POKE(watched->value, value);
    POKE(watched->since, now);
    POKE(watched->repeats, 0);
    POKE(watched->changes, changes ? 2 : 1);
}

void policy_watch(kernel_usage *usage, const kernel_signature *kernel, const launch_facts *facts)
{
    uint64_t now = PEEK(usage->run_nanoseconds);
    watch(&usage->shape, shape_of(facts), now);
    value_fields fields;
    value_fields_list(kernel, &fields);
    for (unsigned i = 0; i < fields.count; i++)
        watch(&usage->fields[i], value_of(fields.items[i], facts), now);
}

static bool is_steady(const habit *watched, uint64_t value, uint64_t now, uint64_t price)
{
    if (PEEK(watched->value) != value)
        return false;
    if (PEEK(watched->changes) <= 1)
        return now >= PEEK(watched->since) + price;
    return PEEK(watched->repeats) >= FICKLE_REPEATS &&
           now >= PEEK(watched->since) + FICKLE_FACTOR * price;
}

// What a launch deserves

uint64_t policy_compile_nanoseconds(uint32_t instructions)
{
    return COMPILE_NANOSECONDS + (uint64_t)instructions * COMPILE_NANOSECONDS_EACH;
}

static specialisation general(const kernel_usage *usage, const launch_facts *facts, bool full)
{
    return (specialisation){.flags = facts->flags & USUAL_FLAGS,
                            .full = full,
                            .formats = PEEK(usage->variants) < POLICY_MANY_VARIANTS};
}

static specialisation exact(const kernel_usage *usage, const launch_facts *facts)
{
    specialisation level = general(usage, facts, true);
    level.flags = facts->flags;
    level.local_size = facts->local_size[0] != 0;
    return level;
}

specialisation policy_full(const kernel_usage *usage, const launch_facts *facts)
{
    return PEEK(usage->variants) < POLICY_FEW_VARIANTS ? exact(usage, facts)
                                                       : general(usage, facts, true);
}

specialisation policy_general(const kernel_usage *usage, const launch_facts *facts)
{
    return general(usage, facts, true);
}

static specialisation earned_by(const kernel_usage *usage, const launch_facts *facts, uint64_t now)
{
    uint64_t price = policy_compile_nanoseconds(PEEK(usage->instructions)) / FULL_CODE_DIVISOR;
    bool full = settings_get()->code
                    ? settings_get()->code == SETTINGS_FULL_CODE
                    : settings_force_code() || facts->items >= VARIANT_QUICK_RUNS || now >= price;
    return full ? policy_full(usage, facts) : general(usage, facts, false);
}

specialisation policy_earned_at_least(const kernel_usage *usage, const launch_facts *facts)
{
    return earned_by(usage, facts, PEEK(usage->run_nanoseconds));
}

// The upper half of a count hardly ever changes, but is of no use without the lower one.
static uint64_t steady_fields(const kernel_usage *usage, const kernel_signature *kernel,
                              const launch_facts *facts, uint64_t now, uint64_t price)
{
    uint64_t useful = PEEK(usage->useful_fields), steady = 0;
    value_fields fields;
    value_fields_list(kernel, &fields);
    for (unsigned i = 0; i < fields.count; i++) {
        bool is_orphan = fields.items[i].may_continue && ((useful & ~steady) << 1) >> i & 1;
        if (useful >> i & 1 && !is_orphan &&
            is_steady(&usage->fields[i], value_of(fields.items[i], facts), now, price))
            steady |= UINT64_C(1) << i;
    }
    return steady;
}

specialisation policy_earned(const kernel_usage *usage, const kernel_signature *kernel,
                             const launch_facts *facts, uint64_t running)
{
    uint64_t now = PEEK(usage->run_nanoseconds) + running;
    specialisation level = earned_by(usage, facts, now);
    // Doubling bounds the share of time lost to values that change just after being compiled in.
    uint64_t price = policy_compile_nanoseconds(PEEK(usage->instructions)) / STEADY_CODE_DIVISOR
                     << min_u64(PEEK(usage->promotions), POLICY_MANY_VARIANTS);
    if (!level.full || now < price || PEEK(usage->variants) >= POLICY_MANY_VARIANTS)
        return level;
    if (is_steady(&usage->shape, shape_of(facts), now, price))
        level = exact(usage, facts);
    else if (PEEK(usage->variants) >= POLICY_FEW_VARIANTS)
        return level;
    level.fields = steady_fields(usage, kernel, facts, now, price);
    return level;
}

// Levels

bool specialisation_covers(const specialisation *level, const specialisation *wanted)
{
    return !(wanted->flags & ~level->flags) && !(wanted->fields & ~level->fields) &&
           level->full >= wanted->full && level->local_size >= wanted->local_size &&
           level->formats >= wanted->formats;
}

unsigned specialisation_rank(const specialisation *level)
{
    return level->full << 16 | level->formats << 15 | level->local_size << 14 |
           __builtin_popcount(level->flags) << 8 | __builtin_popcountll(level->fields);
}

static void add_words(variant *described, const char *block, uint32_t offset, unsigned count)
{
    if (described->word_count + count > VARIANT_MAX_WORDS)
        return;
    for (offset &= ~3U; count--; offset += 4)
        described->words[described->word_count++] = (variant_word){offset, word_at(block, offset)};
}

variant specialisation_describe(const specialisation *level, const kernel_signature *kernel,
                                const launch_facts *facts)
{
    variant described = {.flags = level->flags | (settings_get()->check ? VARIANT_CHECKED : 0),
                         .forced_width = settings_get()->width,
                         .schedule = settings_get()->schedule};
    if (!level->full && !described.forced_width)
        described.flags |= VARIANT_QUICK;
    if (level->flags & VARIANT_KNOWN_OVERLAPS && facts->overlaps)
        memcpy(&described.overlaps, facts->overlaps, variant_overlaps_bytes(facts->overlaps));
    if (level->local_size)
        memcpy(described.local_size, facts->local_size, sizeof described.local_size);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const kernel_argument *argument = &kernel->arguments[i];
        unsigned words = 0;
        if (argument->kind == ARGUMENT_IMAGE && level->formats)
            words = WEFT_IMAGE_FORMAT_WORDS;
        else if (argument->kind == ARGUMENT_SAMPLER && level->formats)
            words = 1;
        add_words(&described, facts->arguments, argument->offset, words);
    }
    value_fields fields;
    value_fields_list(kernel, &fields);
    for (unsigned i = 0; i < fields.count; i++)
        if (level->fields >> i & 1)
            add_words(&described, facts->arguments, fields.items[i].offset, fields.items[i].words);
    return described;
}

// Code for more overlaps than the launch has would be right too, but would keep it from better.
static bool has_overlaps(const launch_facts *facts, const variant_overlaps *relied)
{
    if (!facts->overlaps)
        return !relied->count && !relied->is_watched;
    return relied->count == facts->overlaps->count &&
           memcmp(relied, facts->overlaps, variant_overlaps_bytes(relied)) == 0;
}

bool variant_suits(const variant *relied, bool ignores_groups, const launch_facts *facts)
{
    if (relied->flags & ~VARIANT_KINDS_OF_CODE & ~facts->flags)
        return false;
    if (relied->flags & VARIANT_KNOWN_OVERLAPS && !has_overlaps(facts, &relied->overlaps))
        return false;
    if (relied->local_size[0] && !ignores_groups &&
        memcmp(relied->local_size, facts->local_size, sizeof facts->local_size) != 0)
        return false;
    for (uint32_t i = 0; i < relied->word_count; i++)
        if (word_at(facts->arguments, relied->words[i].offset) != relied->words[i].value)
            return false;
    return true;
}
