#include "runtime/variants/variants.h"

#include "base/log.h"
#include "base/settings.h"
#include "protocol/options.h"
#include "runtime/build/client.h"
#include "runtime/host/debugger.h"
#include "runtime/variants/edition.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    // A process may be too short ever to finish its code in the background. So a kernel's first
    // launch waits for what an earlier process left unfinished, if that takes less than this.
    UNFINISHED_NANOSECONDS = 100000000,
};

// Sets of edition_states.
enum {
    LOADED = 1 << EDITION_LOADED,
    READY = LOADED | 1 << EDITION_STORED,
    UNFINISHED = 1 << EDITION_UNFINISHED,
};

void variant_owner_hold(variant_owner *owner)
{
    atomic_fetch_add_explicit(&owner->holds, 1, memory_order_relaxed);
}

void variant_owner_drop(variant_owner *owner)
{
    if (atomic_fetch_sub_explicit(&owner->holds, 1, memory_order_acq_rel) == 1)
        owner->destroy(owner);
}

// Finding code

// Zero for a schedule that has not won its trial.
static unsigned merit(const edition *each, edition_state state)
{
    bool won = atomic_load_explicit(&each->history_flags, memory_order_relaxed) & HISTORY_WON;
    specialisation level = edition_level(each);
    if (level.schedule && !won)
        return 0;
    return (specialisation_rank(&level) + 1) << 2 | won << 1 | (state == EDITION_LOADED);
}

static edition *find_best(const variant_set *set, const launch_facts *facts, unsigned states)
{
    edition *best = NULL;
    unsigned best_merit = 0;
    EDITION_EACH(each, set)
    {
        edition_state state = atomic_load(&each->state);
        unsigned own = states >> state & 1 ? merit(each, state) : 0;
        if (own > best_merit && edition_suits(each, facts)) {
            best = each;
            best_merit = own;
        }
    }
    return best;
}

// The best code that needs no compiler. The cache may have lost what its history names.
static edition *load_best(const variant_set *set, const launch_facts *facts)
{
    byte_buffer log = {0};
    edition *best;
    while ((best = find_best(set, facts, READY)) && atomic_load(&best->state) != EDITION_LOADED)
        edition_load(best, &(loader_terms){.only_cached = true}, &log);
    bytes_free(&log);
    return best;
}

static bool is_good_enough(const variant_set *set, const edition *have,
                           const specialisation *wanted)
{
    specialisation level = edition_level(have);
    return specialisation_covers(&level, wanted) ||
           specialisation_rank(&level) > specialisation_rank(wanted) ||
           atomic_load_explicit(&set->settled, memory_order_relaxed);
}

static bool expects_more_items(const edition *each, const launch_facts *facts)
{
    return facts->flags & ~each->level.flags & VARIANT_FEW_ITEMS;
}

// A few items would leave most lanes empty, and better code cannot take over within an item. So a
// first launch that may be long does not settle for such code, which was a guess.
static bool wastes_lanes(const edition *loaded, const launch_facts *facts)
{
    return expects_more_items(loaded, facts) && loaded->level.full &&
           loaded->code.info->width > 1 && !(loaded->code.info->flags & WEFT_INFO_BOUNDED);
}

const kernel_code *variants_find(variant_set *set, const launch_facts *facts)
{
    edition *best = find_best(set, facts, READY);
    if (!best || atomic_load(&best->state) != EDITION_LOADED ||
        (!atomic_load_explicit(&set->launched, memory_order_relaxed) && wastes_lanes(best, facts)))
        return NULL;
    specialisation wanted = policy_earned_at_least(&set->usage, facts);
    return is_good_enough(set, best, &wanted) || edition_is_on_order(set, ERRAND_EARNED)
               ? &best->code
               : NULL;
}

// Making code

static edition *edition_at(variant_set *set, const specialisation *level, const launch_facts *facts)
{
    variant described = specialisation_describe(level, set->signature, facts);
    if (set->reference_flags)
        described = (variant){.flags = set->reference_flags | (described.flags & VARIANT_CHECKED)};
    return edition_for(set, level, &described);
}

static build_status make(edition *wanted, const loader_terms *terms, edition **made,
                         byte_buffer *log)
{
    build_status status = wanted ? edition_load(wanted, terms, log) : BUILD_NO_MEMORY;
    if (status == BUILD_OK)
        *made = wanted;
    return status;
}

static edition *find_under_way(const variant_set *set, const launch_facts *facts)
{
    EDITION_EACH(each, set)
    if (each->level.full && edition_is_being_made(each) && edition_suits(each, facts) &&
        !expects_more_items(each, facts))
        return each;
    return NULL;
}

// The compiler sees the loops, so it decides whether a small launch is short too.
static build_status make_first(variant_set *set, const launch_facts *facts, edition **made,
                               byte_buffer *log)
{
    bool settled = set->reference_flags || set->binary->flags & OPTION_NO_OPTIMISATION;
    specialisation level =
        settled ? (specialisation){0} : policy_earned_at_least(&set->usage, facts);
    if (settled || settings_force_code())
        return make(edition_at(set, &level, facts), NULL, made, log);
    if (!level.full) {
        loader_terms terms = {.range = &facts->range,
                              .arguments = {facts->arguments, set->signature->block_bytes}};
        build_status status = make(edition_at(set, &level, facts), &terms, made, log);
        if (status != BUILD_DECLINED)
            return status;
        level = policy_full(&set->usage, facts);
    }
    edition *under_way = find_under_way(set, facts);
    return make(under_way ? under_way : edition_at(set, &level, facts), NULL, made, log);
}

static void finish_earlier_work(variant_set *set, const launch_facts *facts)
{
    edition *best = find_best(set, facts, READY | UNFINISHED);
    if (!best || atomic_load(&best->state) != EDITION_UNFINISHED)
        return;
    byte_buffer log = {0};
    if (policy_compile_nanoseconds(atomic_load(&set->usage.instructions)) <= UNFINISHED_NANOSECONDS)
        edition_load(best, NULL, &log);
    else if (find_best(set, facts, READY))
        edition_order(best, ERRAND_EARNED);
    bytes_free(&log);
}

static void order_earned(variant_set *set, const launch_facts *facts, edition *have,
                         uint64_t running)
{
    if (settings_force_code() || edition_is_on_order(set, ERRAND_EARNED) ||
        atomic_load_explicit(&set->settled, memory_order_relaxed))
        return;
    specialisation wanted = policy_earned(&set->usage, set->signature, facts, running);
    edition *better = is_good_enough(set, have, &wanted) ? NULL : edition_at(set, &wanted, facts);
    if (better && atomic_load(&better->state) != EDITION_LOADED)
        edition_order(better, ERRAND_EARNED);
    else
        trial_prepare(have, atomic_load(&set->usage.run_nanoseconds) + running);
}

static void wait_for_earned(variant_set *set, const launch_facts *facts, edition **best,
                            byte_buffer *log)
{
    specialisation wanted = policy_earned(&set->usage, set->signature, facts, 0);
    if (is_good_enough(set, *best, &wanted) ||
        make(edition_at(set, &wanted, facts), NULL, best, log) == BUILD_OK)
        return;
    atomic_store(&set->settled, true);
    log_print(LOG_ERROR, "kernel %s keeps its slower code: %s", set->signature->name,
              bytes_text(log));
}

build_status variants_obtain(variant_set *set, const launch_facts *facts,
                             const kernel_import *imports, const kernel_code **code,
                             byte_buffer *log)
{
    bool is_first = !atomic_load(&set->launched);
    if (is_first) {
        atomic_store(&set->imports, imports);
        edition_recall_all(set);
        finish_earlier_work(set, facts);
        atomic_store(&set->launched, true);
    }
    policy_watch(&set->usage, set->signature, facts);
    edition *best = load_best(set, facts);
    if (best && is_first && wastes_lanes(best, facts))
        best = NULL;
    build_status status = best ? BUILD_OK : make_first(set, facts, &best, log);
    if (status != BUILD_OK)
        return status;
    if (settings_force_code())
        wait_for_earned(set, facts, &best, log);
    order_earned(set, facts, best, 0);
    *code = &best->code;
    return BUILD_OK;
}

static edition *edition_of(const kernel_code *code)
{
    return (edition *)((const char *)code - offsetof(edition, code));
}

static bool can_take_over(const edition *next, const edition *current, bool has_tiles)
{
    return (!has_tiles || variants_takes_tiles(next->code.info)) &&
           next->code.info->row_length == current->code.info->row_length;
}

// Returns general code if it is ready, and otherwise asks for it.
static edition *find_general(variant_set *set, const launch_facts *facts)
{
    specialisation level = policy_general(&set->usage, facts);
    edition *general = edition_at(set, &level, facts);
    if (general && atomic_load(&general->state) == EDITION_LOADED)
        return general;
    if (general && !atomic_load(&set->settled) && !settings_force_code())
        edition_order(general, ERRAND_EARNED);
    return NULL;
}

const kernel_code *variants_review(variant_set *set, const launch_facts *facts,
                                   const kernel_code *running_code, bool has_tiles,
                                   uint64_t running)
{
    edition *best = find_best(set, facts, LOADED), *current = edition_of(running_code);
    bool is_stranded =
        !current->level.full && best->level.full && !can_take_over(best, current, has_tiles);
    edition *next = is_stranded ? find_general(set, facts) : best;
    order_earned(set, facts, best, running);
    if (!next || !can_take_over(next, current, has_tiles))
        return NULL;
    specialisation ready = edition_level(next), reached = edition_level(current);
    return specialisation_rank(&ready) > specialisation_rank(&reached) ? &next->code : NULL;
}

const kernel_code *variants_next_turn(const kernel_code *code)
{
    edition *favourite = edition_of(code), *runner = atomic_load(&favourite->contest.current);
    bool has_won =
        atomic_load_explicit(&favourite->history_flags, memory_order_relaxed) & HISTORY_WON;
    return runner && !has_won ? &runner->code : NULL;
}

void variants_count_turn(const kernel_code *code, const kernel_code *runner, uint64_t items,
                         uint64_t nanoseconds)
{
    trial_count(edition_of(code), edition_of(runner), items, nanoseconds);
}

// Code for images depends on their formats, which only a launch can tell. With barriers, code for
// any local size takes twice as long to make as the right code, and is slower.
static bool can_be_guessed(const kernel_signature *kernel)
{
    if (kernel->flags & KERNEL_USES_BARRIERS && !kernel->required_local_size[0])
        return false;
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == ARGUMENT_IMAGE ||
            kernel->arguments[i].kind == ARGUMENT_SAMPLER)
            return false;
    return true;
}

// A process that has needed no compiler has a warm cache. Its kernels without code are then those
// that it never launches.
void variants_expect(variant_set *set, const kernel_import *imports)
{
    if (!client_has_been_used() || atomic_load(&set->launched) || atomic_load(&set->settled) ||
        settings_force_code() || !can_be_guessed(set->signature))
        return;
    atomic_store(&set->imports, imports);
    edition_recall_all(set);
    if (atomic_load(&set->newest))
        return;
    launch_facts likeliest = {.flags = VARIANT_SMALL_IDS | VARIANT_SMALL_BUFFERS |
                                       VARIANT_KNOWN_OVERLAPS | VARIANT_NO_OFFSET};
    memcpy(likeliest.local_size, set->signature->required_local_size, sizeof likeliest.local_size);
    specialisation level = policy_full(&set->usage, &likeliest);
    edition *guess = edition_at(set, &level, &likeliest);
    if (guess)
        edition_order(guess, ERRAND_SPECULATIVE);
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

void variants_init(variant_set *set, variant_owner *owner, const program_binary *binary,
                   const kernel_signature *signature)
{
    uint32_t reference_flags = choose_reference_flags(binary);
    *set = (variant_set){
        .owner = owner,
        .binary = binary,
        .signature = signature,
        .reference_flags = reference_flags,
        .settled = reference_flags || binary->flags & OPTION_NO_OPTIMISATION,
    };
}

void variants_free(variant_set *set)
{
    for (edition *older, *each = atomic_load(&set->newest); each; each = older) {
        older = each->older;
        loader_close(&each->code);
        free(each);
    }
}
