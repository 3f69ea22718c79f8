#include "runtime/reference/copies.h"

#include "runtime/reference/races.h"
#include "runtime/reference/values.h"

#include <string.h>

enum {
    MOST_COPIES = PARTY_ANOTHER_ITEM - PARTY_FIRST_COPY // that are remembered
};

typedef enum copy_state {
    COPY_STARTED,
    COPY_AWAITED, // by an item that has yet to pass the wait's barrier
    COPY_DONE,
} copy_state;

typedef struct copy {
    uint64_t number; // in the group, from zero
    fault_party starter;
    uint32_t epoch;
    copy_state state;
    uint64_t event;
    uint64_t arguments[WEFT_MOST_COPY_ARGUMENTS];
} copy;

// The reference executor's lock guards all of this.
static struct group {
    uint32_t item_count;
    uint64_t count;
    uint64_t first_pending, first_unfenced;
    uint64_t settled; // so many were called for before the last barrier

    // While an item is in a call.
    fault_party caller;
    uint64_t event;
} group;
static copy copies[MOST_COPIES];                // by number, round and round
static uint64_t reached[WEFT_MOST_GROUP_ITEMS]; // how many calls each item has made

void copies_begin_group(uint32_t item_count)
{
    if (group.count)
        memset(reached, 0, group.item_count * sizeof *reached);
    group = (struct group){.item_count = item_count};
}

// NULL if it has been forgotten.
static copy *copy_at(uint64_t number)
{
    copy *found = &copies[number % MOST_COPIES];
    return found->number == number ? found : NULL;
}

uint32_t weft_watch_copy(const uint64_t *arguments, uint32_t count, uint32_t site)
{
    group.caller = races_party(site, 0);
    uint64_t number = reached[races_actor.item]++;
    group.event = arguments[count - 1] ? arguments[count - 1] : number + 1;
    if (number == group.count) {
        copy *fresh = &copies[group.count++ % MOST_COPIES];
        *fresh = (copy){number, group.caller, races_epoch(), COPY_STARTED, .event = group.event};
        memcpy(fresh->arguments, arguments, count * sizeof *arguments);
    } else {
        const copy *known = copy_at(number);
        if (!known || memcmp(known->arguments, arguments, count * sizeof *arguments) == 0)
            return false;
        // What this item asks for is copied too, or the fault would set off others.
        race_report_add(&(fault){FAULT_DIFFERENT_COPY, known->starter, .second = group.caller});
    }
    races_actor.item = PARTY_FIRST_COPY + number % MOST_COPIES;
    values_begin_block();
    return true;
}

uint64_t weft_watch_copy_end(void)
{
    if (races_actor.item >= PARTY_FIRST_COPY)
        values_end_block(true);
    races_actor.item = group.caller.item;
    return group.event;
}

void weft_watch_copy_wait(uint64_t event)
{
    for (uint64_t i = group.first_pending; i < reached[races_actor.item]; i++)
        if (copy_at(i) && copy_at(i)->event == event && copy_at(i)->state == COPY_STARTED)
            copy_at(i)->state = COPY_AWAITED;
}

void weft_watch_copy_fence(void)
{
    group.first_unfenced = reached[races_actor.item];
}

static void compare_calls(void)
{
    for (uint32_t item = 0; group.settled < group.count && item < group.item_count; item++) {
        const copy *missed = reached[item] < group.count ? copy_at(reached[item]) : NULL;
        if (missed)
            race_report_add(&(fault){FAULT_MISSED_COPY, missed->starter,
                                     .second = {races_actor.group, item, WEFT_NO_SITE, 0}});
        reached[item] = group.count;
    }
    group.settled = group.count;
}

void copies_pass_barrier(void)
{
    compare_calls();
    for (uint64_t i = group.first_pending; i < group.count; i++) {
        copy *each = copy_at(i);
        if (each && each->state == COPY_AWAITED)
            each->state = COPY_DONE;
        if (i == group.first_pending && (!each || each->state == COPY_DONE))
            group.first_pending++;
    }
}

void copies_end_group(void)
{
    copies_pass_barrier();
    for (uint64_t i = group.first_pending; i < group.count; i++) {
        const copy *each = copy_at(i);
        if (each && each->state != COPY_DONE)
            race_report_add(
                &(fault){FAULT_NEVER_AWAITED, each->starter,
                         .second = {races_actor.group, each->starter.item, WEFT_NO_SITE, 0}});
    }
}

bool copies_is_pending(uint32_t actor, uint32_t epoch)
{
    const copy *found = &copies[actor - PARTY_FIRST_COPY];
    bool is_fenced = races_actor.item >= PARTY_FIRST_COPY && found->number < group.first_unfenced;
    return found->epoch == epoch && found->state != COPY_DONE && !is_fenced;
}

bool copies_has_reached(uint32_t actor)
{
    return races_actor.item >= PARTY_FIRST_COPY ||
           copies[actor - PARTY_FIRST_COPY].number < reached[races_actor.item];
}
