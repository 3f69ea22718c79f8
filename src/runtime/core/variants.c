#include "runtime/core/variants.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"
#include "runtime/host/debugger.h"
#include "weft/image.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE_LAUNCH_ITEMS = 32768,
    FULL_CODE_NANOSECONDS = 2000000,
    STEADY_NANOSECONDS = 20000000,
    // A kernel that is slow to compile must run for this fraction of that time to earn better code.
    COMPILE_TIME_DIVISOR = 4,
    // With this many variants, only a launch that has become a habit gets code of its own.
    FEW_VARIANTS = 5,
    // With this many, not even image formats are compiled in.
    MANY_VARIANTS = 24,
    // These facts hardly ever differ between launches, so even general code relies on them.
    USUAL_FLAGS = VARIANT_SMALL_IDS | VARIANT_SMALL_BUFFERS,
};

// Which of a launch's facts some code relies on.
typedef struct specialisation {
    uint32_t flags; // without VARIANT_QUICK
    bool full;      // as opposed to quick
    bool local_size;
    bool formats; // of images and samplers
    uint64_t arguments;
} specialisation;

// Sums over a variant and all older ones.
typedef struct history {
    unsigned variants;
    unsigned promotions; // variants that were made for a habit
    uint64_t useful_arguments;
    uint64_t longest_compile;
} history;

// Immutable once it is in the list.
typedef struct loaded_variant {
    struct loaded_variant *older;
    history past;
    specialisation level;
    kernel_code code;
    variant facts;
} loaded_variant;

static uint64_t relaxed(const _Atomic uint64_t *value)
{
    return atomic_load_explicit(value, memory_order_relaxed);
}

static const history *history_of(const variant_set *set)
{
    static const history none;
    const loaded_variant *newest = atomic_load(&set->newest);
    return newest ? &newest->past : &none;
}

static uint32_t word_at(const char *block, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, block + offset, sizeof word);
    return word;
}

// Habits

// How many aligned words hold the argument; zero for one that is not a small value.
static unsigned scalar_words(const kernel_argument *argument)
{
    unsigned words = divide_up(argument->offset % 4 + argument->size, 4);
    return argument->kind == ARGUMENT_VALUE && words <= 2 ? words : 0;
}

// Launches on several threads may race here. That can only cost or save a compilation, because
// `suits` checks every fact against the launch itself.
static bool is_steady(habit *watched, uint64_t value, uint64_t now, uint64_t long_enough)
{
    if (relaxed(&watched->value) == value)
        return now >= relaxed(&watched->since) + long_enough;
    atomic_store_explicit(&watched->value, value, memory_order_relaxed);
    atomic_store_explicit(&watched->since, now, memory_order_relaxed);
    return false;
}

typedef struct steadiness {
    bool shape;
    uint64_t arguments;
} steadiness;

static steadiness watch_habits(variant_set *set, const launch_facts *facts)
{
    const history *past = history_of(set);
    uint64_t now = relaxed(&set->run_nanoseconds);
    // Doubling bounds the share of time lost to values that change just after being compiled in.
    uint64_t long_enough = max_u64(STEADY_NANOSECONDS, past->longest_compile / COMPILE_TIME_DIVISOR)
                           << past->promotions;
    uint64_t shape = facts->flags;
    for (unsigned d = 0; d < 3; d++)
        shape = shape << 16 | facts->local_size[d];
    steadiness steady = {is_steady(&set->shape, shape, now, long_enough), 0};

    unsigned count = min_u64(set->signature->argument_count, VARIANTS_WATCHED_ARGUMENTS);
    for (unsigned i = 0; i < count; i++) {
        const kernel_argument *argument = &set->signature->arguments[i];
        unsigned words = scalar_words(argument);
        uint64_t value = 0;
        for (unsigned w = 0; w < words; w++)
            value = value << 32 | word_at(facts->arguments, (argument->offset & ~3U) + 4 * w);
        if (words && is_steady(&set->arguments[i], value, now, long_enough))
            steady.arguments |= UINT64_C(1) << i;
    }
    steady.arguments &= past->useful_arguments;
    return steady;
}

// What a launch deserves

static bool deserves_full_code(const variant_set *set, const launch_facts *facts)
{
    if (settings_get()->code)
        return settings_get()->code == SETTINGS_FULL_CODE;
    uint64_t price =
        max_u64(FULL_CODE_NANOSECONDS, history_of(set)->longest_compile / COMPILE_TIME_DIVISOR);
    return facts->items >= LARGE_LAUNCH_ITEMS || relaxed(&set->run_nanoseconds) >= price ||
           settings_get()->width;
}

static specialisation plan(const variant_set *set, const launch_facts *facts, steadiness steady)
{
    if (atomic_load_explicit(&set->settled, memory_order_relaxed))
        return (specialisation){0};
    unsigned variants = history_of(set)->variants;
    specialisation wanted = {
        .flags = facts->flags & USUAL_FLAGS,
        .full = deserves_full_code(set, facts),
        .formats = variants < MANY_VARIANTS,
    };
    if (wanted.full && variants < (steady.shape ? MANY_VARIANTS : FEW_VARIANTS)) {
        wanted.flags = facts->flags;
        wanted.local_size = facts->local_size[0] != 0;
        wanted.arguments = steady.arguments;
    }
    return wanted;
}

// Finding code

// Whether the code computes this launch correctly. Everything else here is about speed.
static bool suits(const loaded_variant *each, const launch_facts *facts)
{
    if (each->level.flags & ~facts->flags)
        return false;
    if (each->facts.local_size[0] && !(each->code.info->flags & WEFT_INFO_IGNORES_GROUPS) &&
        memcmp(each->facts.local_size, facts->local_size, sizeof facts->local_size) != 0)
        return false;
    for (uint32_t i = 0; i < each->facts.word_count; i++)
        if (word_at(facts->arguments, each->facts.words[i].offset) != each->facts.words[i].value)
            return false;
    return true;
}

static bool covers(const specialisation *level, const specialisation *wanted)
{
    return !(wanted->flags & ~level->flags) && !(wanted->arguments & ~level->arguments) &&
           level->full >= wanted->full && level->local_size >= wanted->local_size &&
           level->formats >= wanted->formats;
}

static const kernel_code *find_best(const variant_set *set, const launch_facts *facts,
                                    const specialisation *wanted)
{
    const loaded_variant *best = NULL;
    for (const loaded_variant *each = atomic_load(&set->newest); each; each = each->older)
        if (covers(&each->level, best ? &best->level : wanted) && suits(each, facts))
            best = each;
    return best ? &best->code : NULL;
}

const kernel_code *variants_find(variant_set *set, const launch_facts *facts)
{
    specialisation wanted = plan(set, facts, (steadiness){0});
    return find_best(set, facts, &wanted);
}

// Making code

static void add_words(variant *described, const char *block, uint32_t offset, unsigned count)
{
    if (described->word_count + count > VARIANT_MAX_WORDS)
        return;
    for (offset &= ~3U; count--; offset += 4)
        described->words[described->word_count++] = (variant_word){offset, word_at(block, offset)};
}

static variant describe(const variant_set *set, const launch_facts *facts,
                        const specialisation *level)
{
    uint32_t checks = settings_get()->check ? VARIANT_CHECKED : 0;
    if (set->reference_flags)
        return (variant){.flags = set->reference_flags | checks};
    const kernel_signature *signature = set->signature;
    variant described = {.flags = level->flags | checks, .forced_width = settings_get()->width};
    if (!level->full && !described.forced_width)
        described.flags |= VARIANT_QUICK;
    if (level->local_size)
        memcpy(described.local_size, facts->local_size, sizeof described.local_size);
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        const kernel_argument *argument = &signature->arguments[i];
        unsigned words = 0;
        if (argument->kind == ARGUMENT_IMAGE && level->formats)
            words = WEFT_IMAGE_FORMAT_WORDS;
        else if (argument->kind == ARGUMENT_SAMPLER && level->formats)
            words = 1;
        else if (i < VARIANTS_WATCHED_ARGUMENTS && level->arguments >> i & 1)
            words = scalar_words(argument);
        add_words(&described, facts->arguments, argument->offset, words);
    }
    return described;
}

static void publish(variant_set *set, loaded_variant *added, uint64_t compile_time)
{
    const weft_info *info = added->code.info;
    history past = *history_of(set);
    past.promotions +=
        added->level.arguments || (added->level.local_size && past.variants >= FEW_VARIANTS);
    past.variants++;
    past.useful_arguments |= info->steady_arguments;
    past.longest_compile = max_u64(past.longest_compile, compile_time);
    added->past = past;
    added->level.local_size |= (info->flags & WEFT_INFO_IGNORES_GROUPS) != 0;
    added->older = atomic_load(&set->newest);
    atomic_store(&set->newest, added);
}

static build_status compile(variant_set *set, const launch_facts *facts,
                            const specialisation *level, const kernel_import *imports,
                            const kernel_code **code, byte_buffer *log)
{
    loaded_variant *added = malloc(sizeof *added);
    if (!added)
        return BUILD_NO_MEMORY;
    *added = (loaded_variant){.level = *level, .facts = describe(set, facts, level)};
    uint64_t start = clock_nanoseconds();
    build_status status =
        loader_open(set->binary, set->signature, &added->facts, imports, &added->code, log);
    if (status != BUILD_OK) {
        free(added);
        return status;
    }
    publish(set, added, clock_nanoseconds() - start);
    log_print(LOG_INFO, "variant %u of %s: %s, local size %s, %u known words", added->past.variants,
              set->signature->name, added->facts.flags & VARIANT_QUICK ? "quick" : "full",
              added->facts.local_size[0] ? "known" : "open", added->facts.word_count);
    *code = &added->code;
    return BUILD_OK;
}

build_status variants_obtain(variant_set *set, const launch_facts *facts,
                             const kernel_import *imports, const kernel_code **code,
                             byte_buffer *log)
{
    specialisation wanted = plan(set, facts, watch_habits(set, facts));
    *code = find_best(set, facts, &wanted);
    if (*code)
        return BUILD_OK;

    lock_acquire(&set->compile_lock);
    *code = find_best(set, facts, &wanted);
    build_status status = *code ? BUILD_OK : compile(set, facts, &wanted, imports, code, log);
    lock_release(&set->compile_lock);
    if (status == BUILD_OK)
        return status;

    // Failing to improve on code that works is no reason to fail the launch, or to try again.
    *code = find_best(set, facts, &(specialisation){0});
    if (!*code)
        return status;
    atomic_store(&set->settled, true);
    log_print(LOG_ERROR, "kernel %s keeps its slower code: %s", set->signature->name,
              bytes_text(log));
    return BUILD_OK;
}

// Only the reference executor's code has lines and variables. But -g alone is often left on, and
// must then cost nothing.
static uint32_t choose_reference_flags(const program_binary *binary)
{
    if (settings_get()->check == SETTINGS_CHECK_RACES)
        return VARIANT_REFERENCE | VARIANT_CHECK_RACES;
    bool debugged = !settings_get()->check && binary->flags & OPTION_DEBUG &&
                    (binary->flags & OPTION_NO_OPTIMISATION || debugger_is_attached());
    return debugged || settings_get()->executor == SETTINGS_REFERENCE ? VARIANT_REFERENCE : 0;
}

void variants_init(variant_set *set, const program_binary *binary,
                   const kernel_signature *signature)
{
    uint32_t reference_flags = choose_reference_flags(binary);
    *set = (variant_set){
        .binary = binary,
        .signature = signature,
        .reference_flags = reference_flags,
        .settled = reference_flags || binary->flags & OPTION_NO_OPTIMISATION,
    };
}

void variants_free(variant_set *set)
{
    for (loaded_variant *older, *each = atomic_load(&set->newest); each; each = older) {
        older = each->older;
        loader_close(&each->code);
        free(each);
    }
}
