#include "runtime/pool/extras.h"

#include "runtime/host/lock.h"
#include "runtime/host/thread.h"
#include "runtime/host/topology.h"
#include "runtime/pool/job.h"

#include <unistd.h>

enum {
    PATIENCE_MICROSECONDS = 1000
};

// One more than the fork_generation in which a thread was started that has yet to look; or zero.
static _Atomic uint32_t on_its_way;

static void keep_to_team(team workers)
{
    cpu_mask cpus = {0}, own;
    for (unsigned unit = workers.first; team_has(workers, unit); unit++) {
        topology_cpus(unit, workers.confined ? REACH_CPU : REACH_NODE, &own);
        cpu_mask_unite(&cpus, &own);
    }
    cpu_mask_apply(&cpus);
}

static void stand_in(void *unused)
{
    (void)unused;
    usleep(PATIENCE_MICROSECONDS);
    atomic_store(&on_its_way, 0);
    job_place place;
    if (!job_join_hiring(true, &place))
        return;
    if (job_gang_lacks_threads())
        extras_call();
    keep_to_team(place.joined.parts.workers);
    job_help(&place, NULL, NULL);
}

void extras_call(void)
{
    uint32_t mark = fork_generation() + 1;
    if (atomic_exchange(&on_its_way, mark) != mark && !thread_start("weft-extra", stand_in, NULL))
        atomic_store(&on_its_way, 0);
}
