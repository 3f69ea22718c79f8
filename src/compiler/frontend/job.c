#include "compiler/frontend/job.h"

#include "base/text.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void hear_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *job)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    job_error(job, NULL, "%s", message);
    LLVMDisposeMessage(message);
}

void job_open(compiler_job *job)
{
    *job = (compiler_job){.context = LLVMContextCreate()};
    LLVMContextSetDiagnosticHandler(job->context, hear_diagnostic, job);
}

void job_close(compiler_job *job)
{
    LLVMContextDispose(job->context);
    bytes_free(&job->dependencies);
    bytes_free(&job->log);
    arena_free(&job->memory);
}

void job_error(compiler_job *job, LLVMValueRef place, const char *format, ...)
{
    unsigned line = place ? LLVMGetDebugLocLine(place) : 0;
    if (line) {
        unsigned length, column = LLVMIsAInstruction(place) ? LLVMGetDebugLocColumn(place) : 1;
        const char *file = LLVMGetDebugLocFilename(place, &length);
        text_append_name(&job->log, job_copy(job, (byte_span){file, length}));
        bytes_printf(&job->log, ":%u:%u: ", line, column);
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    text_clean(message, strchr(format, '\n') ? TEXT_LINES : TEXT_ONE_LINE);
    bytes_printf(&job->log, "error: %s\n", message);
    job->failed = true;
}

bool job_verify(compiler_job *job, LLVMModuleRef module, const char *fault)
{
    char *message;
    bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (broken)
        job_error(job, NULL, "%s:\n%s", fault, message);
    LLVMDisposeMessage(message);
    return !broken;
}

void job_run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

void job_run_passes_on(LLVMValueRef function, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(function, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

const char *job_copy(compiler_job *job, byte_span text)
{
    char *copy = ARENA_NEW(&job->memory, char, text.size + 1);
    return text.size ? memcpy(copy, text.data, text.size) : copy;
}
