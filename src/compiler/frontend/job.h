// What all steps of one request to the compiler share.
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

#include <llvm-c/Types.h>

typedef struct compiler_job {
    arena memory;
    LLVMContextRef context; // owns every module of the job
    byte_buffer log;
    bool failed;
    byte_buffer dependencies; // REPLY_DEPENDENCY records
    bool used_clock;
} compiler_job;

// The job must not move while it is open. LLVM's own errors reach its log and fail it.
void job_open(compiler_job *job);
void job_close(compiler_job *job);

// Logs an error and fails the job. `place` is an instruction or function whose source line is at
// fault, or NULL.
void job_error(compiler_job *job, LLVMValueRef place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Fails the job, with `fault` and then LLVM's reasons, if the module is not valid IR.
bool job_verify(compiler_job *job, LLVMModuleRef module, const char *fault);

// Passes are named as for `opt -passes`, and know of no CPU.
void job_run_passes(LLVMModuleRef module, const char *passes);
void job_run_passes_on(LLVMValueRef function, const char *passes);

// Returns a copy in the job's arena, followed by a NUL.
const char *job_copy(compiler_job *job, byte_span text);
