#include "runtime/queue/launch.h"

#include "base/log.h"
#include "base/numbers.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"
#include "runtime/host/cpu.h"
#include "runtime/queue/printf_output.h"
#include "runtime/queue/reference.h"
#include "weft/printf.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

enum {
    // Less work than this is not worth handing to another thread.
    GRAIN_CYCLES = 16384,
    // A launch of less work runs inside the enqueue call.
    TINY_CYCLES = 2 * GRAIN_CYCLES,
    CYCLES_PER_NANOSECOND = 3,
};

typedef struct launch {
    kernel_target target; // its executable is held
    ndrange range;
    launch_facts facts;
    const kernel_code *code;
    weft_launch record;
    const char *failure; // of the reference executor
    printf_output output;
    alignas(WEFT_ALIGNMENT) char arguments[];
} launch;

typedef void any_function(void);

static const kernel_import imports[] = {
    {WEFT_PRINTF_SYMBOL, (any_function *)weft_printf},
    {"__weft_launch", (any_function *)reference_launch},
    {"__weft_global_id", (any_function *)reference_global_id},
    {"__weft_local_id", (any_function *)reference_local_id},
    {"__weft_group_id", (any_function *)reference_group_id},
    {"__weft_local_size", (any_function *)reference_local_size},
    {"__weft_is_local", (any_function *)reference_is_local},
    {"__weft_is_private", (any_function *)reference_is_private},
    {"__weft_barrier", reference_barrier},
    {NULL, NULL},
};

static const char *name_of(const launch *work)
{
    return work->target.variants->signature->name;
}

static cl_int prepare(command *self)
{
    launch *work = self->payload;
    unit *executable = work->target.executable;
    if (executable->binary->variables.bytes) {
        work->record.program_data = unit_variables(executable, self->event.queue->device);
        if (!work->record.program_data)
            return CL_OUT_OF_HOST_MEMORY;
    }
    if (work->code)
        return CL_SUCCESS;
    byte_buffer log = {0};
    build_status status =
        variants_obtain(work->target.variants, &work->facts, imports, &work->code, &log);
    if (status != BUILD_OK)
        context_report(self->event.header.context, "kernel %s was not compiled: %s", name_of(work),
                       status == BUILD_NO_MEMORY ? "out of memory" : bytes_text(&log));
    bytes_free(&log);
    if (status == BUILD_OK)
        return CL_SUCCESS;
    return status == BUILD_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

static void run_groups(void *data, void *memory, uint64_t first, uint64_t end)
{
    const launch *work = data;
    work->code->entry(&work->record, memory, (char *)memory + work->record.local_bytes, first, end);
}

static void run_groups_without_denormals(void *data, void *memory, uint64_t first, uint64_t end)
{
    cpu_float_state saved = cpu_float_flush_denormals();
    run_groups(data, memory, first, end);
    cpu_float_leave(saved);
}

static void run_reference(void *data, void *memory, uint64_t first, uint64_t end)
{
    (void)first, (void)end;
    launch *work = data;
    work->failure =
        reference_run(work->code, work->target.variants->signature, &work->record, memory);
}

// Zero if there is no telling.
static uint64_t item_cycles(const weft_info *info)
{
    return info->flags & WEFT_INFO_BOUNDED ? max_u64(info->item_cost, 1) : 0;
}

// Fills the launch record, and says how the workers are to share the groups.
static pool_range share_out(launch *work, unsigned workers, bool tiny)
{
    const weft_info *info = work->code->info;
    uint64_t grain_items = item_cycles(info) ? divide_up(GRAIN_CYCLES, item_cycles(info)) : 1;
    if (info->flags & WEFT_INFO_IGNORES_GROUPS) {
        if (tiny)
            memcpy(work->range.local, work->range.global, sizeof work->range.local);
        else
            ndrange_cut_into_tiles(&work->range, info, workers, grain_items);
    }
    ndrange_describe(&work->range, &work->record);
    work->record.local_bytes = info->local_bytes + work->record.local_argument_bytes;
    if (!work->code->entry)
        return (pool_range){1, 1, work->record.local_bytes, run_reference, work};

    uint64_t groups = ndrange_volume(work->record.group_count);
    uint64_t group_items = ndrange_volume(work->range.local);
    work->record.scratch_bytes =
        info->scratch_bytes + info->scratch_item_bytes * round_up(group_items, WEFT_ALIGNMENT);
    return (pool_range){
        .count = groups,
        .grain = tiny ? groups : divide_up(grain_items, group_items),
        .memory_bytes = work->record.local_bytes + work->record.scratch_bytes,
        .run = work->target.executable->binary->flags & OPTION_FLUSH_DENORMALS
                   ? run_groups_without_denormals
                   : run_groups,
        .data = work,
    };
}

// The system grants more memory than it has, and kills the host when that is touched. So groups
// with huge private arrays run on fewer workers, or not at all.
static bool fit_into_memory(pool_range *range, unsigned workers)
{
    uint64_t budget = machine_get()->memory_bytes / 2;
    if (range->memory_bytes > budget)
        return false;
    if (range->memory_bytes * workers > budget)
        range->grain = max_u64(range->grain, divide_up(range->count, budget / range->memory_bytes));
    return true;
}

static void log_launch(const launch *work)
{
    const uint64_t *global = work->range.global, *local = work->range.local;
    log_print(LOG_INFO,
              "launch %s: global %" PRIu64 "x%" PRIu64 "x%" PRIu64 ", local %" PRIu64 "x%" PRIu64
              "x%" PRIu64 ": %s",
              name_of(work), global[0], global[1], global[2], local[0], local[1], local[2],
              work->code->info->summary);
}

static cl_int run_timed(command *self, const pool_range *range)
{
    launch *work = self->payload;
    // Reading the clock would be a good part of a tiny launch.
    uint64_t start = self->tiny ? 0 : clock_nanoseconds();
    cl_int status = command_run_range(self, range);
    variants_add_run_time(work->target.variants, self->tiny ? work->facts.items *
                                                                  item_cycles(work->code->info) /
                                                                  CYCLES_PER_NANOSECOND
                                                            : clock_nanoseconds() - start);
    return status;
}

static cl_int run(command *self)
{
    launch *work = self->payload;
    cl_context context = self->event.header.context;
    unsigned workers = self->event.queue->device->workers.size;
    if (log_enabled(LOG_INFO))
        log_launch(work);

    cl_int status = CL_OUT_OF_RESOURCES;
    pool_range range = share_out(work, workers, self->tiny);
    if (fit_into_memory(&range, workers)) {
        printf_output_open(&work->output, context);
        status = run_timed(self, &range);
        printf_output_close(&work->output);
    } else {
        work->failure = "the private memory of a work-group does not fit in this machine";
    }
    if (!work->failure)
        return status;
    context_report(context, "kernel %s failed: %s", name_of(work), work->failure);
    return CL_OUT_OF_RESOURCES;
}

static void dispose(command *self)
{
    unit_drop(((launch *)self->payload)->target.executable);
}

static const command_kind launch_kind = {prepare, run, dispose};

static launch_facts gather_facts(cl_kernel kernel, const ndrange *range, const char *arguments)
{
    launch_facts facts = {
        .flags = kernel_memory_facts(kernel) | VARIANT_SMALL_IDS | VARIANT_NO_OFFSET,
        .items = ndrange_volume(range->global),
        .arguments = arguments,
    };
    bool uniform = ndrange_is_uniform(range);
    for (unsigned d = 0; d < 3; d++) {
        if (range->offset[d] + range->global[d] >= VARIANT_SMALL_LIMIT)
            facts.flags &= ~VARIANT_SMALL_IDS;
        if (range->offset[d])
            facts.flags &= ~VARIANT_NO_OFFSET;
        facts.local_size[d] = uniform ? range->local[d] : 0;
    }
    return facts;
}

// Returns the launch's code if that exists and will surely be done in microseconds, or else NULL.
static const kernel_code *find_tiny_code(const launch *work)
{
    if (work->facts.items > TINY_CYCLES)
        return NULL;
    const kernel_code *code = variants_find(work->target.variants, &work->facts);
    uint64_t cycles = code ? item_cycles(code->info) * work->facts.items : 0;
    return cycles && cycles <= TINY_CYCLES ? code : NULL;
}

command *launch_create(const command_request *request, cl_kernel kernel,
                       const kernel_target *target, const ndrange *range)
{
    const kernel_signature *signature = kernel->signature;
    command *self = command_create(request, &launch_kind, sizeof(launch) + signature->block_bytes,
                                   kernel->memory_count);
    if (!self)
        return NULL;
    for (uint32_t i = 0; i < signature->argument_count; i++)
        if (kernel->slots[i].memory)
            command_hold(self, &kernel->slots[i].memory->header);
    unit_hold(target->executable);

    launch *work = self->payload;
    memcpy(work->arguments, kernel->block, signature->block_bytes);
    work->target = *target;
    work->range = *range;
    work->facts = gather_facts(kernel, range, work->arguments);
    work->record = (weft_launch){
        .local_argument_bytes = kernel->local_extent,
        .arguments = work->arguments,
        .command = &work->output,
    };
    work->failure = NULL;
    work->code = find_tiny_code(work);
    self->tiny = work->code != NULL;
    return self;
}
