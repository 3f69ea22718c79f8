#include "runtime/pool/extras.h"

#include "runtime/host/lock.h"
#include "runtime/host/thread.h"
#include "runtime/pool/job.h"
#include "runtime/pool/workers.h"

#include <unistd.h>

enum {
    PATIENCE_MICROSECONDS = 1000
};

// One more than the fork_generation in which a thread was started that has yet to look; or zero.
static _Atomic uint32_t on_its_way;

static void keep_to_team(const team *workers)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (unsigned unit = 0; unit < machine_get()->unit_count; unit++) {
        if (!team_has(workers, unit))
            continue;
        cpu_set_t own;
        machine_unit_cpus(unit, workers->confined, &own);
        CPU_OR(&cpus, &cpus, &own);
    }
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void stand_in(void *unused)
{
    (void)unused;
    usleep(PATIENCE_MICROSECONDS);
    atomic_store(&on_its_way, 0);
    job *joined = job_join_gang(WORKER_NONE);
    if (!joined)
        return;
    job_call_helpers();
    keep_to_team(job_team(joined));
    job_help(joined);
    job_leave(joined);
}

void extras_call(void)
{
    uint32_t mark = fork_generation() + 1;
    if (atomic_exchange(&on_its_way, mark) != mark && !thread_start("weft-extra", stand_in, NULL))
        atomic_store(&on_its_way, 0);
}
