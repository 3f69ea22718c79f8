#include "runtime/variants/edition.h"

#include "base/log.h"
#include "base/settings.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"

#include <stdlib.h>
#include <string.h>

static uint32_t this_generation(void)
{
    return fork_generation() + 1;
}

// With the list's lock held.
static edition *find_or_add(variant_set *set, const specialisation *level, const variant *facts,
                            edition_state state, uint32_t history_flags)
{
    EDITION_EACH(each, set)
    if (memcmp(&each->facts, facts, sizeof *facts) == 0 &&
        specialisation_covers(&each->level, level))
        return each;
    edition *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (edition){.older = atomic_load(&set->newest),
                       .set = set,
                       .level = *level,
                       .facts = *facts,
                       .state = state,
                       .history_flags = history_flags};
    atomic_store(&set->newest, added);
    return added;
}

edition *edition_for(variant_set *set, const specialisation *level, const variant *facts)
{
    lock_acquire(&set->list_lock);
    edition *found = find_or_add(set, level, facts, EDITION_WANTED, 0);
    lock_release(&set->list_lock);
    return found;
}

static void learn(kernel_usage *usage, uint64_t useful_fields, uint32_t instructions)
{
    atomic_fetch_or(&usage->useful_fields, useful_fields);
    if (instructions > atomic_load(&usage->instructions))
        atomic_store(&usage->instructions, instructions);
}

// Settings that force one kind of code neither use the history nor add to it.
static bool has_history(const variant_set *set)
{
    return !set->reference_flags && !(set->binary->flags & OPTION_NO_OPTIMISATION) &&
           !settings_force_code();
}

static edition_state recalled_state(uint32_t flags)
{
    if (flags & HISTORY_FINISHED)
        return EDITION_STORED;
    return flags & HISTORY_FAILED ? EDITION_WANTED : EDITION_UNFINISHED;
}

void edition_recall_all(variant_set *set)
{
    if (atomic_load(&set->remembered))
        return;
    byte_buffer stored = {0};
    lock_acquire(&set->list_lock);
    if (!atomic_load(&set->remembered) && has_history(set))
        history_read(set->binary, set->signature, &stored);
    const history_record *records = (const history_record *)stored.data;
    for (size_t i = 0; i < stored.size / sizeof *records; i++) {
        find_or_add(set, &records[i].level, &records[i].facts, recalled_state(records[i].flags),
                    records[i].flags);
        learn(&set->usage, records[i].useful_fields, records[i].instructions);
    }
    atomic_store(&set->remembered, true);
    lock_release(&set->list_lock);
    bytes_free(&stored);
}

void edition_record(edition *self, uint32_t flags)
{
    const variant_set *set = self->set;
    uint32_t before = atomic_fetch_or(&self->history_flags, flags);
    if (self->level.full && has_history(set) && (!flags || flags & ~before))
        history_add(set->binary, set->signature,
                    &(history_record){self->facts, self->level,
                                      atomic_load(&set->usage.useful_fields),
                                      atomic_load(&set->usage.instructions), before | flags});
}

static bool ignores_groups(const edition *self)
{
    return atomic_load_explicit(&self->history_flags, memory_order_relaxed) &
           HISTORY_IGNORES_GROUPS;
}

bool edition_suits(const edition *self, const launch_facts *facts)
{
    return variant_suits(&self->facts, ignores_groups(self), facts);
}

specialisation edition_level(const edition *self)
{
    specialisation level = self->level;
    level.local_size |= level.full && ignores_groups(self);
    return level;
}

bool edition_is_being_made(const edition *self)
{
    return atomic_load(&self->started_in) == this_generation();
}

static void publish(edition *self)
{
    variant_set *set = self->set;
    const weft_info *info = self->code.info;
    learn(&set->usage, info->steady_fields, info->instructions);
    unsigned earlier = atomic_fetch_add(&set->usage.variants, !self->level.schedule);
    if (!self->level.schedule &&
        (self->level.fields || (self->level.local_size && earlier >= POLICY_FEW_VARIANTS)))
        atomic_fetch_add(&set->usage.promotions, 1);
    edition_record(self, HISTORY_FINISHED |
                             (info->flags & WEFT_INFO_IGNORES_GROUPS ? HISTORY_IGNORES_GROUPS : 0));
    log_print(
        LOG_INFO, "variant %u of %s: %s, local size %s, %u known words, overlaps %s (%u listed)",
        earlier + 1, set->signature->name, self->facts.flags & VARIANT_QUICK ? "quick" : "full",
        self->facts.local_size[0] ? "known" : "open", self->facts.word_count,
        self->facts.flags & VARIANT_KNOWN_OVERLAPS ? "known" : "open", self->facts.overlaps.count);
    self->loaded_at = atomic_load(&set->usage.run_nanoseconds);
    atomic_store(&self->state, EDITION_LOADED);
}

static build_status copy_file(const kernel_file *original, kernel_file *copy)
{
    *copy = *original;
    copy->contents = (byte_buffer){0};
    bytes_append(&copy->contents, original->contents.data, original->contents.size);
    return copy->contents.failed ? BUILD_NO_MEMORY : BUILD_OK;
}

// With the load lock held.
static build_status fetch(edition *self, const loader_terms *terms, kernel_file *file,
                          byte_buffer *log)
{
    if (edition_is_being_made(self))
        return copy_file(self->fetched, file);
    self->fetched = file;
    atomic_store(&self->started_in, this_generation());
    return loader_fetch(self->set->binary, self->set->signature, &self->facts, terms, file, log);
}

// Each thread that needs the code links it for itself, and the first to finish publishes it. One
// that is in a library's constructor would wait for ever for another to do so.
build_status edition_load(edition *self, const loader_terms *terms, byte_buffer *log)
{
    kernel_file file = {0};
    kernel_code code = {0};
    uint64_t start = clock_nanoseconds();
    lock_acquire(&self->load_lock);
    if (atomic_load(&self->state) == EDITION_LOADED) {
        lock_release(&self->load_lock);
        return BUILD_OK;
    }
    build_status status = fetch(self, terms, &file, log);
    bool has_fetched = self->fetched == &file;
    if (status == BUILD_OK) {
        lock_release(&self->load_lock);
        status = loader_link(&file, atomic_load(&self->set->imports), &code, log);
        lock_acquire(&self->load_lock);
    }
    if (atomic_load(&self->state) == EDITION_LOADED) {
        status = BUILD_OK;
    } else if (status == BUILD_OK) {
        self->code = code;
        code = (kernel_code){0};
        loader_report(self->set->signature, &file, start);
        publish(self);
    } else if (status == BUILD_DECLINED) {
        atomic_store(&self->state, EDITION_WANTED);
    } else {
        edition_record(self, HISTORY_FAILED);
        atomic_store(&self->state, EDITION_FAILED);
    }
    if (has_fetched)
        atomic_store(&self->started_in, 0);
    lock_release(&self->load_lock);
    loader_close(&code);
    bytes_free(&file.contents);
    return status;
}

static void hold_for_order(variant_owner *owner)
{
    variant_owner_hold(owner);
    atomic_fetch_add(&owner->orders, 1);
}

static void drop_for_order(variant_owner *owner)
{
    atomic_fetch_sub(&owner->orders, 1);
    variant_owner_drop(owner);
}

static void carry_out(errand *task)
{
    variant_order *order = (variant_order *)task;
    variant_set *set = order->subject->set;
    bool is_earned = order == &set->orders[ERRAND_EARNED];
    bool is_released = atomic_load(&set->owner->holds) == atomic_load(&set->owner->orders);
    byte_buffer log = {0};
    // Failing to improve on code that works is no reason to fail a launch, or to try again. If a
    // guess fails, the launch that needs code meets the failure too, and reports it.
    if (!is_released && (is_earned || !atomic_load(&set->launched)) &&
        edition_load(order->subject, NULL, &log) != BUILD_OK && is_earned) {
        atomic_store(&set->settled, true);
        log_print(LOG_ERROR, "kernel %s keeps its slower code: %s", set->signature->name,
                  bytes_text(&log));
    }
    bytes_free(&log);
    atomic_store(&order->placed_in, 0);
    drop_for_order(set->owner);
}

bool edition_is_on_order(const variant_set *set, errand_urgency urgency)
{
    return atomic_load(&set->orders[urgency].placed_in) == this_generation();
}

void edition_order(edition *self, errand_urgency urgency)
{
    variant_set *set = self->set;
    variant_order *order = &set->orders[urgency];
    if (atomic_exchange(&order->placed_in, this_generation()) == this_generation())
        return;
    if (urgency == ERRAND_EARNED)
        edition_record(self, 0);
    order->task.run = carry_out;
    order->subject = self;
    hold_for_order(set->owner);
    if (background_submit(&order->task, urgency))
        return;
    if (urgency == ERRAND_EARNED)
        atomic_store(&set->settled, true);
    drop_for_order(set->owner);
}
