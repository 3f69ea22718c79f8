// Translates SPIR-V to the kind of module that the Clang front end makes: for spir64, with opaque
// types as plain pointers, built-ins as mangled declarations, and each kernel as a spir_kernel stub
// that carries Clang's metadata. From there on both take the same path.
#pragma once

#include "compiler/frontend/job.h"

// Whether the bytes begin with SPIR-V's magic number, as no OpenCL C text can.
bool spirv_is_module(byte_span bytes);

// `binary` is in the host's byte order, with its specialisation constants already set. Returns NULL
// if the module is invalid or unsupported, having logged the instruction or capability at fault.
LLVMModuleRef spirv_translate(compiler_job *job, byte_span binary, bool uniform_groups);
