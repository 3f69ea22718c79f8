#include "runtime/variants/trial.h"

#include "base/log.h"
#include "runtime/variants/edition.h"

enum {
    // A variant must first run for this many times as long as a schedule takes to compile.
    PRICE_FACTOR = 4,
    TURN_NANOSECONDS = 400000,
};

// Launches differ and so do their groups, so a rival must be this much faster in all rounds but
// one.
static const double required_gain = 0.97;

static edition *rival_of(edition *favourite, unsigned schedule)
{
    specialisation level = favourite->level;
    variant facts = favourite->facts;
    facts.schedule = level.schedule = schedule;
    return edition_for(favourite->set, &level, &facts);
}

void trial_prepare(edition *favourite, uint64_t run_nanoseconds)
{
    const weft_info *info = favourite->code.info;
    trial *contest = &favourite->contest;
    uint64_t price = PRICE_FACTOR * policy_compile_nanoseconds(info->instructions);
    if (info->schedules < 2 || run_nanoseconds < favourite->loaded_at + price ||
        atomic_load(&favourite->history_flags) & HISTORY_WON || atomic_load(&contest->current))
        return;
    edition *runners[WEFT_MOST_SCHEDULES] = {favourite};
    for (unsigned i = 1; i < info->schedules; i++) {
        runners[i] = rival_of(favourite, i);
        if (!runners[i])
            return;
        if (atomic_load(&runners[i]->state) != EDITION_LOADED) {
            edition_order(runners[i], ERRAND_EARNED);
            return;
        }
    }
    lock_acquire(&contest->guard);
    for (unsigned i = 0; i < info->schedules; i++)
        contest->runners[i] = runners[i];
    if (!atomic_load(&contest->current))
        atomic_store(&contest->current, favourite);
    lock_release(&contest->guard);
}

static bool beats(const trial *contest, unsigned rival, unsigned holder)
{
    unsigned wins = 0;
    for (unsigned round = 0; round < TRIAL_ROUNDS; round++)
        wins += contest->paces[round][rival] < required_gain * contest->paces[round][holder];
    return wins >= TRIAL_ROUNDS - 1;
}

static edition *find_winner(const trial *contest, unsigned count)
{
    unsigned winner = 0;
    for (unsigned rival = 1; rival < count; rival++)
        if (beats(contest, rival, winner))
            winner = rival;
    return contest->runners[winner];
}

// Returns the winner if that was the last turn.
static edition *end_turn(trial *contest, unsigned count)
{
    contest->paces[contest->turns / count][contest->turns % count] =
        (double)contest->turn_nanoseconds / (double)contest->turn_items;
    contest->turn_nanoseconds = contest->turn_items = 0;
    edition *winner = ++contest->turns == TRIAL_ROUNDS * count ? find_winner(contest, count) : NULL;
    atomic_store(&contest->current, winner ? winner : contest->runners[contest->turns % count]);
    return winner;
}

void trial_count(edition *favourite, const edition *runner, uint64_t items, uint64_t nanoseconds)
{
    trial *contest = &favourite->contest;
    unsigned count = favourite->code.info->schedules;
    edition *winner = NULL;
    lock_acquire(&contest->guard);
    if (contest->turns < TRIAL_ROUNDS * count && runner == atomic_load(&contest->current)) {
        contest->turn_items += items;
        contest->turn_nanoseconds += nanoseconds;
        if (contest->turn_nanoseconds >= TURN_NANOSECONDS)
            winner = end_turn(contest, count);
    }
    lock_release(&contest->guard);
    if (!winner)
        return;
    edition_record(winner, HISTORY_WON);
    log_print(LOG_INFO, "schedule %u of %s is the fastest of %u: %s", winner->level.schedule,
              winner->set->signature->name, count, winner->code.info->summary);
}
