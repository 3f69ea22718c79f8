// Decides how many threads a range is worth, and runs it alone while that is one.
#include "base/numbers.h"
#include "runtime/host/machine.h"
#include "runtime/host/trace.h"
#include "runtime/pool/job.h"
#include "runtime/pool/pace.h"

enum {
    SHORT_NANOSECONDS = 8000, // sharing less than this costs more than it saves
    SHORT_CHUNKS = 4,
};

static unsigned useful_threads(const pool_lane *lane, const pool_range *range, uint64_t count)
{
    if (count / 2 < pool_grain(range))
        return 1;
    uint64_t threads = min_u64(lane->workers.size, count / pool_grain(range));
    if (lane->is_throttled && !range->may_wait)
        threads = min_u64(threads, max_u64(lane->workers.size / 2, 1));
    if (!range->may_wait)
        threads = min_u64(threads, machine_cpu_count());
    return min_u64(threads, thread_memory_budget() / max_u64(range->memory_bytes, 1));
}

static bool looks_short(const pool_range *range)
{
    double expected = pace_expected_nanoseconds(range);
    return !range->may_wait && expected > 0 && expected < SHORT_NANOSECONDS;
}

// Runs indices on this thread for as long as the range still looks short. Returns how many.
static uint64_t run_while_short(const pool_task *task, const pool_range *range, void *memory)
{
    uint64_t start = clock_nanoseconds(), done = 0;
    // The first chunk is the smallest, since it is all that a wrong guess costs.
    uint64_t chunk = divide_up(range->count, SHORT_CHUNKS * task->lane->workers.size);
    for (; done < range->count; chunk *= 2) {
        uint64_t end = done + min_u64(chunk, range->count - done);
        range->run(range->data, memory, done, end);
        done = end;
        double projected = (double)(clock_nanoseconds() - start) / done * (range->count - done);
        if (projected > 2 * SHORT_NANOSECONDS)
            break;
    }
    pace_note(range, done, start);
    trace_on_thread("work", task->name, trace_enabled() ? start : 0);
    return done;
}

static void run_rest(const pool_task *task, const pool_range *range, uint64_t first, void *memory)
{
    unsigned threads = useful_threads(task->lane, range, range->count - first);
    if (threads > 1 && job_lead(task, range, first, threads, memory))
        return;
    uint64_t start = trace_begin();
    range->run(range->data, memory, first, range->count);
    trace_on_thread("work", task->name, start);
}

bool pool_run_range(const pool_task *task, const pool_range *range)
{
    thread_memory memory;
    if (!thread_memory_take(range->memory_bytes, &memory))
        return false;
    uint64_t done = 0;
    if (useful_threads(task->lane, range, range->count) > 1 && looks_short(range))
        done = run_while_short(task, range, memory.block.data);
    if (done < range->count)
        run_rest(task, range, done, memory.block.data);
    thread_memory_return(&memory);
    return true;
}
