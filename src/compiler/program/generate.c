#include "compiler/program/generate.h"

#include "compiler/backend/backend.h"
#include "compiler/backend/link.h"
#include "compiler/frontend/unit.h"
#include "compiler/program/targets.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

void generate_print_module(LLVMModuleRef module, byte_buffer *output)
{
    char *text = LLVMPrintModuleToString(module);
    bytes_printf(output, "%s", text);
    LLVMDisposeMessage(text);
}

static const char *write_output(const backend_job *job, output_form form, byte_buffer *output)
{
    if (form == OUTPUT_IR) {
        generate_print_module(job->module, output);
        return NULL;
    }
    LLVMMemoryBufferRef code;
    const char *error = backend_emit(job, form == OUTPUT_ASSEMBLY, &code);
    if (error)
        return error;
    if (form == OUTPUT_SHARED_OBJECT)
        error = link_shared_object(job, code, output);
    else
        bytes_append(output, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    LLVMDisposeMemoryBuffer(code);
    return error;
}

static void run_back_end(compiler_job *job, const generate_order *order,
                         const kernel_signature *kernel, const target *cpu, byte_buffer *output)
{
    LLVMModuleRef module = unit_parse_kernel(job, order->binary->bitcode, kernel->name);
    if (!module)
        return;
    if (!(order->binary->flags & OPTION_DEBUG) && !(order->facts.flags & VARIANT_CHECKED) &&
        order->form != OUTPUT_REPORT)
        LLVMStripModuleDebugInfo(module);
    backend_job back_end = {
        .memory = &job->memory,
        .cpu = cpu,
        .module = module,
        .binary = order->binary,
        .kernel = kernel,
        .facts = &order->facts,
        .range = order->range,
        .arguments = order->arguments,
        .source_folder = order->source_folder,
        .report = order->form == OUTPUT_REPORT ? output : NULL,
        .optimise = !(order->binary->flags & OPTION_NO_OPTIMISATION),
    };
    const char *error = backend_transform(&back_end);
    if (!error && !back_end.report)
        error = write_output(&back_end, order->form, output);
    if (error && error != backend_declined)
        job_error(job, NULL, "in the kernel '%s': %s", kernel->name, error);
}

void generate_kernel(compiler_job *job, const generate_order *order, byte_buffer *output)
{
    const kernel_signature *kernel = binary_find_kernel(order->binary, order->kernel);
    if (order->binary->variables.has_constructor &&
        strcmp(order->kernel, variables_constructor.name) == 0)
        kernel = &variables_constructor;
    bool quick =
        (order->facts.flags & VARIANT_QUICK) || (order->binary->flags & OPTION_NO_OPTIMISATION);
    const target *cpu = targets_get(order->cpu, quick);
    if (!kernel)
        job_error(job, NULL, "the program has no kernel '%s'", order->kernel);
    else if (!cpu)
        job_error(job, NULL, "unknown CPU '%s'", order->cpu);
    else
        run_back_end(job, order, kernel, cpu, output);
}
