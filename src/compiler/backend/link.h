// Links a kernel's object file into a shared object that depends on no other library.
#pragma once

#include "compiler/backend/backend.h"

// Returns NULL, or an error message that lives in the job's arena.
const char *link_shared_object(const backend_job *job, LLVMMemoryBufferRef object,
                               LLVMMemoryBufferRef *shared_object);
