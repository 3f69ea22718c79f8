#include "runtime/queue/launch.h"

#include "base/log.h"
#include "base/settings.h"
#include "isa/cpu.h"
#include "runtime/core/overlaps.h"
#include "runtime/host/cancellation.h"
#include "runtime/host/clock.h"
#include "runtime/host/profile.h"
#include "runtime/output/faults.h"
#include "runtime/output/findings.h"
#include "runtime/output/printf_output.h"
#include "runtime/queue/execution.h"
#include "runtime/queue/imports.h"

#include <assert.h>
#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

enum {
    FEW_ITEMS_PER_CORE = 2,
    MANY_ROWS = 32,
};

typedef struct launch {
    unit *executable;    // held
    unsigned dimensions; // the rest of the NDRange is among the facts of `run`
    execution run;
    printf_output output;
    weft_parent parent;
    alignas(WEFT_ALIGNMENT) char arguments[]; // followed by the overlaps, if there are any
} launch;

static_assert(sizeof(launch) <= 512, "a longer command would miss malloc's cache for each thread");

static ndrange range_of(const launch *work)
{
    const variant_range *sizes = &work->run.facts.range;
    ndrange range = {.dimensions = work->dimensions};
    memcpy(range.offset, sizes->offset, sizeof range.offset);
    memcpy(range.global, sizes->global, sizeof range.global);
    memcpy(range.local, sizes->local, sizeof range.local);
    return range;
}

static const char *name_of(const launch *work)
{
    return work->run.variants->signature->name;
}

static void share_out(command *self, const ndrange *range)
{
    launch *work = self->payload;
    execution_share_out(&work->run, range, self->event.queue->device->workers.size);
}

static cl_int run_constructor(command *root, unit *executable);

// Gives the launch its device's program-scope variables. The first launch of a C++ program
// constructs them while the others wait, and if that fails the next one tries again.
static cl_int find_variables(command *self)
{
    launch *work = self->payload;
    unit *executable = work->executable;
    variable_copy *copy = unit_variables(executable, self->event.queue->device);
    if (!copy) {
        context_report_failure(self->event.header.context,
                               "kernel %s failed: no memory for its program's variables",
                               name_of(work));
        return CL_OUT_OF_HOST_MEMORY;
    }
    work->run.record.program_data = copy->memory.data;
    if (!executable->binary->variables.has_constructor ||
        work->run.variants == &executable->constructor)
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
    cl_int error = work->executable->binary->variables.bytes ? find_variables(self) : CL_SUCCESS;
    if (error)
        return error;
    if (self->tiny)
        return CL_SUCCESS;
    byte_buffer log = {0};
    build_status status = variants_obtain(work->run.variants, &work->run.facts, kernel_imports,
                                          &work->run.code, &log);
    if (status != BUILD_OK)
        context_report_failure(self->event.header.context, "kernel %s was not compiled: %s",
                               name_of(work),
                               status == BUILD_NO_MEMORY ? "out of memory" : bytes_text(&log));
    bytes_free(&log);
    if (status != BUILD_OK)
        return status == BUILD_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    self->tiny = execution_is_tiny(&work->run);
    ndrange range = range_of(work);
    share_out(self, &range);
    return CL_SUCCESS;
}

static void log_launch(const launch *work)
{
    const uint64_t *global = work->run.facts.range.global, *local = work->run.facts.range.local;
    log_print(LOG_INFO,
              "launch %s: global %" PRIu64 "x%" PRIu64 "x%" PRIu64 ", local %" PRIu64 "x%" PRIu64
              "x%" PRIu64 ": %s%s",
              name_of(work), global[0], global[1], global[2], local[0], local[1], local[2],
              work->run.code->info->summary,
              work->run.code->info->flags & WEFT_INFO_QUICK ? " (quick code)" : "");
}

static cl_int run_timed(command *self)
{
    launch *work = self->payload;
    // Reading the clock would be a good part of a tiny launch.
    bool estimated = self->tiny && !settings_get()->profile;
    uint64_t start = estimated ? 0 : clock_nanoseconds();
    work->run.touched = self->event.history ? &self->event.history->footprints : NULL;
    execution_begin(&work->run, start);
    cl_int status = command_run_range(self, &work->run.groups);
    uint64_t time =
        estimated ? execution_estimate_nanoseconds(&work->run) : clock_nanoseconds() - start;
    execution_end(&work->run, time);
    if (!estimated)
        profile_add_launch(name_of(work), time, atomic_load(&work->run.latest)->info->width);
    return status;
}

static cl_int run_items(command *self)
{
    launch *work = self->payload;
    cl_context context = self->event.header.context;
    if (!work->run.facts.items)
        return CL_SUCCESS;
    if (log_enabled(LOG_INFO))
        log_launch(work);

    fault_list faults;
    bool is_checked = settings_get()->check;
    if (is_checked && !faults_open(&faults, &work->run.record, work->run.variants->signature,
                                   &context->shared, self->held, self->held_count)) {
        context_report_failure(context, "kernel %s failed: out of memory", name_of(work));
        return CL_OUT_OF_HOST_MEMORY;
    }
    printf_output_open(&work->output, context);
    cl_int status = run_timed(self);
    printf_output_close(&work->output);
    if (is_checked) {
        ndrange range = range_of(work);
        if (faults_close(&faults, &range))
            work->run.failure = FINDINGS_FAILURE;
    }
    if (traps_failure(&work->run.traps))
        work->run.failure = traps_failure(&work->run.traps);
    if (!work->run.failure)
        return status;
    if (strcmp(work->run.failure, FINDINGS_FAILURE) == 0) {
        context_report(context, "kernel %s failed: %s", name_of(work), work->run.failure);
        return COMMAND_HAS_FINDINGS;
    }
    context_report_failure(context, "kernel %s failed: %s", name_of(work), work->run.failure);
    traps_free(&work->run.traps);
    return CL_OUT_OF_RESOURCES;
}

static cl_int run(command *self)
{
    launch *work = self->payload;
    family children = {.root = self, .executable = work->executable};
    work->parent.family = &children;
    return children_run(&children, run_items(self));
}

static void dispose(command *self)
{
    unit_drop(((launch *)self->payload)->executable);
}

static const command_kind launch_kind = {prepare, run, dispose};

static bool is_rounded_up(const kernel_signature *signature, const ndrange *range,
                          const char *arguments)
{
    const kernel_argument *first = signature->arguments;
    if (!signature->argument_count || first->kind != ARGUMENT_VALUE || first->offset != 0 ||
        first->size < range->dimensions * sizeof(uint64_t))
        return false;
    uint64_t excess = 0;
    for (unsigned d = 0; d < range->dimensions; d++) {
        uint64_t size;
        memcpy(&size, arguments + variant_true_size_offset(range->dimensions, d), sizeof size);
        if (size > range->global[d] || size <= range->global[d] / 2)
            return false;
        excess |= range->global[d] - size;
    }
    return excess;
}

static launch_facts gather_facts(const kernel_signature *signature, uint32_t memory_facts,
                                 const ndrange *range, const char *arguments)
{
    launch_facts facts = {
        .flags = memory_facts | VARIANT_SMALL_IDS | VARIANT_NO_OFFSET,
        .items = ndrange_volume(range->global),
        .arguments = arguments,
    };
    if (facts.items <= (uint64_t)FEW_ITEMS_PER_CORE * machine_get()->unit_count)
        facts.flags |= VARIANT_FEW_ITEMS;
    for (unsigned d = 0; d < 2 && range->dimensions > 1; d++)
        if (range->global[d] <= VARIANT_SHORT_SIZE && facts.items / MANY_ROWS >= range->global[d])
            facts.flags |= VARIANT_SHORT_0 << d;
    if (is_rounded_up(signature, range, arguments))
        facts.flags |= VARIANT_ROUNDED_1D << (range->dimensions - 1);
    bool uniform = ndrange_is_uniform(range);
    for (unsigned d = 0; d < 3; d++) {
        if (range->offset[d] + range->global[d] >= VARIANT_SMALL_LIMIT)
            facts.flags &= ~VARIANT_SMALL_IDS;
        if (range->offset[d])
            facts.flags &= ~VARIANT_NO_OFFSET;
        facts.range.offset[d] = range->offset[d];
        facts.range.global[d] = range->global[d];
        facts.range.local[d] = range->local[d];
        facts.local_size[d] = uniform ? range->local[d] : 0;
    }
    return facts;
}

static void initialise(command *self, const kernel_target *target, const ndrange *range,
                       const char *arguments, uint64_t local_extent, uint32_t memory_facts,
                       const variant_overlaps *overlaps)
{
    const kernel_signature *signature = target->variants->signature;
    unit_hold(target->executable);

    launch *work = self->payload;
    memcpy(work->arguments, arguments, signature->block_bytes);
    work->executable = target->executable;
    work->run.variants = target->variants;
    work->parent = (weft_parent){0};
    work->dimensions = range->dimensions;
    work->run.facts = gather_facts(signature, memory_facts, range, work->arguments);
    if (overlaps)
        work->run.facts.overlaps = memcpy(work->arguments + signature->block_bytes, overlaps,
                                          variant_overlaps_bytes(overlaps));
    work->run.record = (weft_launch){
        .local_argument_bytes = local_extent,
        .arguments = work->arguments,
        .command = &work->output,
        .parent = &work->parent,
    };
    self->task.name = signature->name;
    uint64_t items = work->run.facts.items;
    work->run.code =
        items <= VARIANT_QUICK_RUNS ? variants_find(target->variants, &work->run.facts) : NULL;
    self->tiny = !items || (work->run.code && execution_is_tiny(&work->run));
    if (items && self->tiny)
        share_out(self, range);
}

command *launch_create(const command_request *request, cl_kernel kernel,
                       const kernel_target *target, const ndrange *range)
{
    const kernel_signature *signature = kernel->signature;
    variant_overlaps overlaps;
    uint32_t memory_facts = overlaps_find(kernel, &overlaps);
    size_t overlap_bytes =
        overlaps.count || overlaps.is_watched ? variant_overlaps_bytes(&overlaps) : 0;
    command *self = command_create(request, &launch_kind,
                                   sizeof(launch) + signature->block_bytes + overlap_bytes,
                                   kernel->memory_count);
    if (!self)
        return NULL;
    for (uint32_t i = 0; i < signature->argument_count; i++)
        if (kernel->slots[i].memory)
            command_hold(self, &kernel->slots[i].memory->header);
    initialise(self, target, range, kernel->block, kernel->local_extent, memory_facts,
               overlap_bytes ? &overlaps : NULL);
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
               block->local_extent, 0, NULL);
    // Under this name, a thread that waits for the root may help with the step's range.
    step->task.lane = root->task.lane;
    step->task.ticket = root->task.ticket;
    step->event.history = root->event.history;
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

void launch_expect(cl_kernel kernel)
{
    int cancellation = cancellation_defer();
    for (cl_uint i = 0; i < kernel->program->target_count; i++)
        if (kernel->targets[i].variants)
            variants_expect(kernel->targets[i].variants, kernel_imports);
    cancellation_allow(cancellation);
}
