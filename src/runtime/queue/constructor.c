#include "runtime/queue/constructor.h"

#include "runtime/core/ndrange.h"
#include "runtime/host/cpu.h"
#include "runtime/output/printf_output.h"
#include "runtime/reference/reference.h"

// Runs one item on this thread. Returns NULL, or why it could not.
static const char *run_item(const kernel_code *code, void *variables, cl_context context)
{
    printf_output output;
    weft_launch record = {
        .local_bytes = code->info->local_bytes,
        .scratch_bytes =
            code->info->scratch_bytes + code->info->scratch_item_bytes * WEFT_ALIGNMENT,
        .program_data = variables,
        .command = &output,
    };
    ndrange_describe(&(ndrange){1, .global = {1, 1, 1}, .local = {1, 1, 1}}, &record);
    pages memory;
    if (!pages_allocate(&memory, record.local_bytes + record.scratch_bytes + 1, 0))
        return "out of memory";

    const char *failure = NULL;
    printf_output_open(&output, context);
    cpu_float_state saved = cpu_float_enter();
    if (code->entry)
        code->entry(&record, memory.data, memory.data + record.local_bytes, 0, 1);
    else
        failure = reference_run(code, &variables_constructor, &record, memory.data);
    cpu_float_leave(saved);
    printf_output_close(&output);
    pages_free(&memory);
    return failure;
}

static bool construct(unit *executable, variable_copy *copy, cl_context context,
                      const kernel_import *imports)
{
    launch_facts facts = {.local_size = {1, 1, 1}, .items = 1, .arguments = ""};
    const kernel_code *code;
    byte_buffer log = {0};
    build_status status = variants_obtain(&executable->constructor, &facts, imports, &code, &log);
    const char *failure = status == BUILD_OK          ? run_item(code, copy->memory.data, context)
                          : status == BUILD_NO_MEMORY ? "out of memory"
                                                      : bytes_text(&log);
    if (failure)
        context_report(context, "the program's objects were not constructed: %s", failure);
    bytes_free(&log);
    return !failure;
}

bool constructor_run_once(unit *executable, variable_copy *copy, cl_context context,
                          const kernel_import *imports)
{
    if (!executable->binary->variables.has_constructor)
        return true;
    lock_acquire(&copy->construction_lock);
    bool constructed = copy->constructed || construct(executable, copy, context, imports);
    copy->constructed = constructed;
    lock_release(&copy->construction_lock);
    return constructed;
}
