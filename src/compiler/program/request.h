// Carries out the requests of protocol/message.h.
#pragma once

#include "compiler/frontend/job.h"

// Appends the program binary or shared object to `output`, or fails the job.
void request_run(compiler_job *job, byte_span request, byte_buffer *output);
