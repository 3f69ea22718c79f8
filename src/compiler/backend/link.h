// Links a kernel's object file into a shared object that depends on no other library.
#pragma once

#include "base/bytes.h"
#include "compiler/backend/backend.h"

// Appends to `output`. Returns NULL, or an error message that lives in the job's arena.
const char *link_shared_object(const backend_job *job, LLVMMemoryBufferRef object,
                               byte_buffer *output);
