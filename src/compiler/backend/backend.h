// Turns one kernel of a front-end module into machine code.
#pragma once

#include "base/arena.h"
#include "compiler/ir/target.h"
#include "protocol/binary.h"
#include "protocol/variant.h"

#include <llvm-c/Types.h>

typedef struct backend_job {
    arena *memory;
    const target *cpu;
    LLVMModuleRef module;         // as the front end left it; the job changes it
    const program_binary *binary; // that the module came from
    const kernel_signature *kernel;
    const variant *facts;
    const char *source_folder; // for debug_source_path, or NULL
    // Unless NULL, the launch that waits for quick code, and its argument block.
    const variant_range *range;
    byte_span arguments;
    bool optimise;       // false under -cl-opt-disable
    byte_buffer *report; // unless NULL, gets an account of the plan, and no code is made
} backend_job;

// What backend_transform returns if `range` has too much work for quick code.
extern const char backend_declined[];

// Rewrites the module so that it exports just the symbols of weft/launch.h. Returns NULL, or an
// error message that lives in the job's arena.
const char *backend_transform(const backend_job *job);

// Generates an object file, or assembly text, from the transformed module. Fails as above.
const char *backend_emit(const backend_job *job, bool assembly, LLVMMemoryBufferRef *output);
