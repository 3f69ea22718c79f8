// The CPUs that the process was given. Linux keeps a mask for each thread, and none for the whole.
#pragma once

#include "runtime/host/cpu_mask.h"

// Those of the calling thread and of the main thread. Never empty.
void affinity_read(cpu_mask *cpus);

// OpenMP, when told to bind its threads, binds the main one before `main` begins. This adds the
// CPUs that it has dealt out to the others, which are those that the process started with.
void affinity_add_openmp_places(cpu_mask *cpus);
