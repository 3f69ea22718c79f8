// Extra threads, for a gang (pool/job.h) whose workers are busy with something else.
//
// Two gangs may each hold some of the workers, and wait for the rest for ever. An extra thread
// lets a moment pass, takes a place that is still vacant, and ends when it has done its part.
#pragma once

// Sees that one is on its way. It calls for the next if that is needed.
void extras_call(void);
