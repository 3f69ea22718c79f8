// What a launch costs the pool grows with the logarithm of its workers. This prints the counts
// that docs/runtime.md gives.
#include "machine.h"
#include "meter.h"

#include "base/numbers.h"
#include "runtime/host/machine.h"
#include "runtime/host/topology.h"
#include "runtime/pool/parts.h"
#include "runtime/pool/pool.h"
#include "support/child.h"
#include "support/fixture.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    INDICES_EACH = 5,
    INDEX_NANOSECONDS = 1000,
    LAUNCHES = 3,
    CPUS_PER_CACHE = 8,
};

typedef struct launch {
    pool_task task;
    atomic_uint runs[MACHINE_MAX_UNITS * INDICES_EACH];
    atomic_bool is_done;
} launch;

static void run_indices(void *data, void *memory, uint64_t first, uint64_t end)
{
    (void)memory;
    meter_sleep((end - first) * INDEX_NANOSECONDS);
    while (first < end)
        ((launch *)data)->runs[first++]++;
}

static void run_launch(pool_task *task)
{
    pool_range range = {.count = (uint64_t)machine_get()->unit_count * INDICES_EACH,
                        .run = run_indices,
                        .data = task,
                        .first_leads = true};
    assert_true(pool_run_range(task, &range));
    ((launch *)task)->is_done = true;
}

static bool is_done(void *data)
{
    return ((launch *)data)->is_done;
}

// As a program's enqueue and finish.
static reading measure_launch(pool_lane *lane)
{
    static launch self;
    self = (launch){.task = {run_launch, lane, .ticket = 1}};
    meter_start();
    assert_true(pool_submit(&self.task));
    while (!is_done(&self)) {
        pool_task *task = pool_attend(&(pool_interest){lane, 1, 1, is_done, &self});
        if (task)
            task->run(task);
    }
    reading counts = meter_read();
    for (unsigned i = 0; i < machine_get()->unit_count * INDICES_EACH; i++)
        assert_int_equal(self.runs[i], 1);
    return counts;
}

// A thread that the real machine holds up has its part stolen, which makes the chain longer.
static reading measure_best(pool_lane *lane, bool asleep)
{
    reading best = {.chain = UINT_MAX};
    for (int i = 0; i < LAUNCHES; i++) {
        for (int pause = 0; pause < 3; pause++) {
            meter_skip(asleep ? 1000000 : 0);
            meter_sleep(INDEX_NANOSECONDS);
        }
        reading counts = measure_launch(lane);
        best = counts.chain < best.chain ? counts : best;
    }
    return best;
}

static unsigned worker_count;
static reading *shared_readings; // with workers that spin, and that sleep

static void measure_machine(void)
{
    static pool_lane lane;
    machine_pretend(worker_count, worker_count > 16 ? 2 : 1,
                    divide_up(worker_count, CPUS_PER_CACHE));
    pool_lane_init(&lane, (team){.size = worker_count});
    measure_launch(&lane);
    for (int asleep = 0; asleep < 2; asleep++)
        shared_readings[asleep] = measure_best(&lane, asleep);
}

TEST(the_cost_of_a_launch_grows_with_the_logarithm_of_the_workers)
{
    static const unsigned logarithms[] = {1, 4, 7, 8};
    shared_readings =
        mmap(NULL, 2 * sizeof(reading), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    puts("workers  idle ones  chain  line writes  parts visited  wake-ups  by one thread");
    for (size_t i = 0; i < COUNT_OF(logarithms); i++) {
        unsigned levels = logarithms[i];
        worker_count = 1U << levels;
        fflush(stdout);
        child_run(measure_machine);
        for (int asleep = 0; asleep < 2; asleep++) {
            reading counts = shared_readings[asleep];
            printf("%7u  %9s  %5u  %11u  %13u  %8u  %13u\n", worker_count,
                   asleep ? "sleep" : "spin", counts.chain, counts.line_writes,
                   counts.parts_visited, counts.wakes, counts.wakes_by_one);
            assert_in_range(counts.chain, levels, 40 * levels);
            assert_in_range(counts.line_writes, 1, 8 + 2 * levels);
            assert_in_range(counts.parts_visited, 1, 4 + 8 * levels);
            assert_in_range(counts.wakes, 0, worker_count + 2);
            assert_in_range(counts.wakes_by_one, 0, 3 + levels);
        }
    }
}

static void empty_part(const parts *cut, unsigned part)
{
    for (haul taken = {.part = part}; parts_take(cut, &taken);)
        continue;
}

// A thief takes one part after another: all those of its cache, then of its node, then the rest.
static void steal_everything(const parts *cut, unsigned own)
{
    static const topology_domain order[] = {DOMAIN_L3, DOMAIN_NUMA};
    size_t reach = 0;
    for (unsigned visits = 0, crowd; !parts_are_all_taken(cut); visits++) {
        assert_true(visits < cut->count);
        unsigned victim = parts_find(cut, own, &crowd);
        size_t distance = 0;
        while (distance < COUNT_OF(order) &&
               topology_group(parts_first_unit(cut, victim), order[distance]) !=
                   topology_group(parts_first_unit(cut, own), order[distance]))
            distance++;
        assert_true(distance >= reach);
        reach = distance;
        empty_part(cut, victim);
    }
    assert_int_equal(reach, COUNT_OF(order));
}

static void steal_on_an_odd_machine(void)
{
    enum {
        CPUS = 90,
        NODES = 3,
        CACHES = 15
    };
    machine_pretend(CPUS, NODES, CACHES);
    for (unsigned unit = 0; unit < CPUS; unit++) {
        assert_int_equal(topology_group(unit, DOMAIN_NUMA), unit - unit % (CPUS / NODES));
        assert_int_equal(topology_group(unit, DOMAIN_L3), unit - unit % (CPUS / CACHES));
    }
    parts cut = {parts_allocate(), .smallest_chunk = 1000, .workers = {.size = CPUS}};
    for (cut.count = CPUS; cut.count > 10; cut.count = cut.count / 2 + 2) {
        for (unsigned own = 0; own < cut.count; own += 11) {
            cut.first = cut.end;
            cut.end += 1000;
            steal_everything(&cut, own);
        }
    }
    free(cut.states);
}

TEST(thieves_keep_to_their_cache_and_then_to_their_node)
{
    child_run(steal_on_an_odd_machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cost_of_a_launch_grows_with_the_logarithm_of_the_workers),
        cmocka_unit_test(thieves_keep_to_their_cache_and_then_to_their_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
