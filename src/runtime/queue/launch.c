#include "runtime/queue/launch.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"
#include "runtime/host/cpu.h"
#include "runtime/host/profile.h"
#include "runtime/host/stack.h"
#include "runtime/output/faults.h"
#include "runtime/output/findings.h"
#include "runtime/output/printf_output.h"
#include "runtime/queue/imports.h"
#include "runtime/queue/traps.h"
#include "runtime/reference/reference.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

enum {
    // Less work than this is not worth handing to another thread.
    GRAIN_CYCLES = 16384,
    // A launch of less work runs inside the enqueue call.
    TINY_CYCLES = 2 * GRAIN_CYCLES,
    CYCLES_PER_NANOSECOND = 3,
    FEW_ITEMS_PER_CORE = 2,
};

typedef struct launch {
    kernel_target target; // its executable is held
    ndrange range;
    launch_facts facts;
    const kernel_code *code;
    weft_launch record;
    pool_range groups;
    const char *failure;
    printf_output output;
    weft_parent parent;
    fault_list faults;
    trap_state traps;
    alignas(WEFT_ALIGNMENT) char arguments[];
} launch;

static const char *name_of(const launch *work)
{
    return work->target.variants->signature->name;
}

typedef struct chunk {
    launch *work;
    void *memory;
    uint64_t first, end; // of the groups
} chunk;

static void run_code(const weft_launch *record, const void *data)
{
    const chunk *groups = data;
    launch *work = groups->work;
    void *memory = groups->memory;
    if (work->code->entry)
        work->code->entry(record, memory, (char *)memory + record->local_bytes, groups->first,
                          groups->end);
    else
        work->failure = reference_run(work->code, work->target.variants->signature, record, memory);
}

static void run_chunk(void *data)
{
    const chunk *groups = data;
    launch *work = groups->work;
    const variant_set *kernel = work->target.variants;
    bool flushes = kernel->binary->flags & OPTION_FLUSH_DENORMALS;
    cpu_float_state saved = flushes ? cpu_float_flush_denormals() : (cpu_float_state){0};
    if (kernel->signature->flags & KERNEL_MAY_TRAP)
        traps_run(&work->traps, &work->record, !work->code->entry, run_code, groups);
    else
        run_code(&work->record, groups);
    if (flushes)
        cpu_float_leave(saved);
}

static void run_groups(void *data, void *memory, uint64_t first, uint64_t end)
{
    stack_call_with_room(run_chunk, &(chunk){data, memory, first, end});
}

// Zero if there is no telling.
static uint64_t item_cycles(const weft_info *info)
{
    return info->flags & WEFT_INFO_BOUNDED ? max_u64(info->item_cost, 1) : 0;
}

// Whether the launch has code that will surely be done in microseconds.
static bool is_tiny(const launch *work)
{
    uint64_t cycles = work->code ? item_cycles(work->code->info) : 0;
    return cycles && work->facts.items <= TINY_CYCLES && cycles * work->facts.items <= TINY_CYCLES;
}

// Groups that may wait for each other must not share a tile, if each could have a worker.
static bool runs_in_tiles(const weft_info *info, const ndrange *range, unsigned workers)
{
    if (!(info->flags & (WEFT_INFO_IGNORES_GROUPS | WEFT_INFO_MERGES_GROUPS)))
        return false;
    if (!(info->flags & WEFT_INFO_MAY_WAIT))
        return true;
    uint64_t groups = 1;
    for (unsigned d = 0; d < 3; d++)
        groups *= divide_up(range->global[d], range->local[d]);
    return groups == 1 || groups > workers;
}

// Fills the launch record for the code, and says how the workers are to share the groups.
static void share_out(command *self)
{
    launch *work = self->payload;
    const weft_info *info = work->code->info;
    uint64_t grain_items = item_cycles(info) ? divide_up(GRAIN_CYCLES, item_cycles(info)) : 1;
    unsigned workers = self->event.queue->device->workers.size;
    ndrange range = work->range;
    bool has_tiles = runs_in_tiles(info, &range, workers);
    if (has_tiles) {
        if (self->tiny)
            memcpy(range.local, range.global, sizeof range.local);
        else
            ndrange_cut_into_tiles(&range, info, workers, grain_items);
    }
    ndrange_describe(&range, &work->record);
    work->record.local_bytes = info->local_bytes + work->record.local_argument_bytes;
    work->groups = (pool_range){
        .count = 1, .memory_bytes = work->record.local_bytes, .run = run_groups, .data = work};
    if (!work->code->entry)
        return; // the reference executor takes the whole NDRange, and has stacks for scratch

    uint64_t items = ndrange_volume(range.local);
    work->groups.count = ndrange_volume(work->record.group_count);
    work->groups.grain = self->tiny ? work->groups.count : divide_up(grain_items, items);
    work->groups.pace = &work->target.variants->pace;
    work->groups.weight = items;
    work->groups.first_leads = true;
    work->groups.may_wait = info->flags & WEFT_INFO_MAY_WAIT && !has_tiles;
    work->record.scratch_bytes =
        info->scratch_bytes + info->scratch_item_bytes * round_up(items, WEFT_ALIGNMENT);
    work->groups.memory_bytes += work->record.scratch_bytes;
}

static cl_int run_constructor(command *root, unit *executable);

// Gives the launch its device's program-scope variables. The first launch of a C++ program
// constructs them while the others wait, and if that fails the next one tries again.
static cl_int find_variables(command *self)
{
    launch *work = self->payload;
    unit *executable = work->target.executable;
    variable_copy *copy = unit_variables(executable, self->event.queue->device);
    if (!copy) {
        context_report_failure(self->event.header.context,
                               "kernel %s failed: no memory for its program's variables",
                               name_of(work));
        return CL_OUT_OF_HOST_MEMORY;
    }
    work->record.program_data = copy->memory.data;
    if (!executable->binary->variables.has_constructor ||
        work->target.variants == &executable->constructor)
        return CL_SUCCESS;
    lock_acquire(&copy->construction_lock);
    cl_int status = copy->constructed ? CL_SUCCESS : run_constructor(self, executable);
    copy->constructed = status == CL_SUCCESS;
    lock_release(&copy->construction_lock);
    return status;
}

static cl_int prepare(command *self)
{
    launch *work = self->payload;
    cl_int error =
        work->target.executable->binary->variables.bytes ? find_variables(self) : CL_SUCCESS;
    if (error)
        return error;
    if (self->tiny)
        return CL_SUCCESS;
    byte_buffer log = {0};
    build_status status =
        variants_obtain(work->target.variants, &work->facts, kernel_imports, &work->code, &log);
    if (status != BUILD_OK)
        context_report_failure(self->event.header.context, "kernel %s was not compiled: %s",
                               name_of(work),
                               status == BUILD_NO_MEMORY ? "out of memory" : bytes_text(&log));
    bytes_free(&log);
    if (status != BUILD_OK)
        return status == BUILD_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    self->tiny = is_tiny(work);
    share_out(self);
    return CL_SUCCESS;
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

static cl_int run_timed(command *self)
{
    launch *work = self->payload;
    // Reading the clock would be a good part of a tiny launch.
    bool estimated = self->tiny && !settings_get()->profile;
    uint64_t start = estimated ? 0 : clock_nanoseconds();
    cl_int status = command_run_range(self, &work->groups);
    const weft_info *info = work->code->info;
    uint64_t time = estimated ? work->facts.items * item_cycles(info) / CYCLES_PER_NANOSECOND
                              : clock_nanoseconds() - start;
    variants_add_run_time(work->target.variants, time);
    if (!estimated)
        profile_add_launch(name_of(work), time, info->width);
    return status;
}

static cl_int run_items(command *self)
{
    launch *work = self->payload;
    cl_context context = self->event.header.context;
    if (!work->facts.items)
        return CL_SUCCESS;
    if (log_enabled(LOG_INFO))
        log_launch(work);

    work->failure = NULL;
    work->faults = (fault_list){0};
    work->traps = (trap_state){0};
    printf_output_open(&work->output, context);
    cl_int status = run_timed(self);
    printf_output_close(&work->output);
    if (faults_close(&work->faults, &work->range, name_of(work)))
        work->failure = FINDINGS_FAILURE;
    if (traps_failure(&work->traps))
        work->failure = traps_failure(&work->traps);
    if (!work->failure)
        return status;
    if (strcmp(work->failure, FINDINGS_FAILURE) == 0) {
        context_report(context, "kernel %s failed: %s", name_of(work), work->failure);
        return COMMAND_HAS_FINDINGS;
    }
    context_report_failure(context, "kernel %s failed: %s", name_of(work), work->failure);
    traps_free(&work->traps);
    return CL_OUT_OF_RESOURCES;
}

static cl_int run(command *self)
{
    launch *work = self->payload;
    family children = {.root = self, .executable = work->target.executable};
    work->parent.family = &children;
    return children_run(&children, run_items(self));
}

static void dispose(command *self)
{
    unit_drop(((launch *)self->payload)->target.executable);
}

static const command_kind launch_kind = {prepare, run, dispose};

static launch_facts gather_facts(uint32_t memory_facts, const ndrange *range, const char *arguments)
{
    launch_facts facts = {
        .flags = memory_facts | VARIANT_SMALL_IDS | VARIANT_NO_OFFSET,
        .items = ndrange_volume(range->global),
        .arguments = arguments,
    };
    if (facts.items <= (uint64_t)FEW_ITEMS_PER_CORE * machine_get()->unit_count)
        facts.flags |= VARIANT_FEW_ITEMS;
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

static void initialise(command *self, const kernel_target *target, const ndrange *range,
                       const char *arguments, uint64_t local_extent, uint32_t memory_facts)
{
    const kernel_signature *signature = target->variants->signature;
    unit_hold(target->executable);

    launch *work = self->payload;
    memcpy(work->arguments, arguments, signature->block_bytes);
    work->target = *target;
    work->parent = (weft_parent){0};
    work->range = *range;
    work->facts = gather_facts(memory_facts, range, work->arguments);
    work->record = (weft_launch){
        .local_argument_bytes = local_extent,
        .arguments = work->arguments,
        .command = &work->output,
        .faults = &work->faults,
        .parent = &work->parent,
    };
    self->task.name = signature->name;
    uint64_t items = work->facts.items;
    work->code = items <= TINY_CYCLES ? variants_find(target->variants, &work->facts) : NULL;
    self->tiny = !items || is_tiny(work);
    if (items && self->tiny)
        share_out(self);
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
    initialise(self, target, range, kernel->block, kernel->local_extent,
               kernel_memory_facts(kernel));
    return self;
}

// Makes a launch that runs as a part of `root`. Returns NULL, and says so, when memory runs out.
static command *create_within(command *root, unit *executable, const block_launch *block)
{
    const kernel_signature *signature = block->variants->signature;
    command_request request = {root->event.queue, .type = CL_COMMAND_NDRANGE_KERNEL};
    command *step =
        command_create(&request, &launch_kind, sizeof(launch) + signature->block_bytes, 0);
    if (!step) {
        context_report_failure(root->event.header.context, "kernel %s failed: out of memory",
                               signature->name);
        return NULL;
    }
    initialise(step, &(kernel_target){executable, block->variants}, &block->range, block->arguments,
               block->local_extent, 0);
    // Under this name, a thread that waits for the root may help with the step's range.
    step->task.lane = root->task.lane;
    step->task.ticket = root->task.ticket;
    return step;
}

static cl_int run_constructor(command *root, unit *executable)
{
    block_launch one_item = {
        &executable->constructor, {1, .global = {1, 1, 1}, .local = {1, 1, 1}}, .arguments = ""};
    command *step = create_within(root, executable, &one_item);
    if (!step)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = prepare(step);
    cpu_float_state saved = cpu_float_enter();
    if (status == CL_SUCCESS)
        status = run(step);
    cpu_float_leave(saved);
    command_discard(step);
    return status;
}

cl_int launch_run_block(const block_launch *block, weft_parent self)
{
    command *step = create_within(self.family->root, self.family->executable, block);
    if (!step)
        return CL_OUT_OF_HOST_MEMORY;
    ((launch *)step->payload)->parent = self;
    cl_int status = prepare(step);
    if (status == CL_SUCCESS)
        status = run_items(step);
    command_discard(step);
    return status;
}
