// Reads a kernel's arguments and attributes from the metadata that Clang gives it.
#pragma once

#include "compiler/frontend/job.h"
#include "protocol/signature.h"

// The signature lives in the job's arena. An argument that no host could set fails the job.
kernel_signature describe_kernel(compiler_job *job, LLVMValueRef kernel);
