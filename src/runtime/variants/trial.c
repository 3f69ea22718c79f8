#include "runtime/variants/trial.h"

#include "base/log.h"

enum {
    LAUNCHES_EACH = 5,
    // Long launches vary less, and each one on a slow schedule costs more.
    FEW_LAUNCHES_EACH = 2,
    LONG_NANOSECONDS = 10000000,
};

// The planner's favourite keeps its place unless a rival is clearly faster.
static const double required_gain = 0.96;

static edition *rival_of(edition *favourite, unsigned schedule)
{
    specialisation level = favourite->level;
    variant facts = favourite->facts;
    facts.schedule = level.schedule = schedule;
    return edition_for(favourite->set, &level, &facts);
}

static bool has_run_enough(const edition *runner)
{
    const trial_score *score = &runner->score;
    return score->launches >= LAUNCHES_EACH ||
           (score->launches >= FEW_LAUNCHES_EACH && score->nanoseconds >= 2 * LONG_NANOSECONDS);
}

static edition *declare_winner(edition **runners, unsigned count)
{
    edition *winner = runners[0];
    double to_beat = required_gain * winner->score.least;
    for (unsigned i = 1; i < count; i++) {
        if (runners[i]->score.least < to_beat) {
            winner = runners[i];
            to_beat = winner->score.least;
        }
    }
    log_print(LOG_INFO, "schedule %u of %s is the fastest of %u, at %.2f of the first one's time",
              winner->level.schedule, winner->set->signature->name, count,
              winner->score.least / runners[0]->score.least);
    edition_record(winner, HISTORY_WON);
    return winner;
}

// Returns how many there are once all are loaded, and zero until then.
static unsigned gather_runners(edition *favourite, edition **runners)
{
    unsigned count = favourite->code.info->schedules;
    runners[0] = favourite;
    for (unsigned i = 1; i < count; i++) {
        runners[i] = rival_of(favourite, i);
        edition_state state = runners[i] ? atomic_load(&runners[i]->state) : EDITION_FAILED;
        if (state != EDITION_LOADED && state != EDITION_FAILED)
            edition_order(runners[i], ERRAND_EARNED);
        if (state != EDITION_LOADED)
            return 0;
    }
    return count;
}

edition *trial_choose(edition *best)
{
    variant_set *set = best->set;
    // Rivals are compiled one at a time, and a launch beside the compiler is no fair measure.
    if (best->code.info->schedules < 2 || atomic_load(&best->history_flags) & HISTORY_WON ||
        edition_is_on_order(set, ERRAND_EARNED) || atomic_load(&set->settled) ||
        atomic_load(&best->score.total_nanoseconds) <
            policy_compile_nanoseconds(best->code.info->instructions))
        return best;
    edition *runners[WEFT_MOST_SCHEDULES];
    unsigned count = gather_runners(best, runners);
    if (!count)
        return best;

    lock_acquire(&set->trial_lock);
    edition *next = NULL;
    for (unsigned i = 0; i < count; i++) {
        runners[i]->score.is_open = true;
        if (!has_run_enough(runners[i]) &&
            (!next || runners[i]->score.launches < next->score.launches))
            next = runners[i];
    }
    if (!next)
        next = declare_winner(runners, count);
    lock_release(&set->trial_lock);
    return next;
}

// Launches of one variant may still differ in size. They take turns, so that evens out.
void trial_count(edition *runner, const launch_facts *facts, uint64_t nanoseconds)
{
    trial_score *score = &runner->score;
    if (runner->code.info->schedules < 2 || atomic_load(&runner->history_flags) & HISTORY_WON)
        return;
    atomic_fetch_add_explicit(&score->total_nanoseconds, nanoseconds, memory_order_relaxed);
    if (!atomic_load(&score->is_open))
        return;
    lock_acquire(&runner->set->trial_lock);
    double each = (double)nanoseconds / (double)facts->items;
    if (score->launches++ == 0 || each < score->least)
        score->least = each;
    score->nanoseconds += nanoseconds;
    lock_release(&runner->set->trial_lock);
}
