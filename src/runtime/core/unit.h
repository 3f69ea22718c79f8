// The result of one build: a program binary, and the machine code made from it so far.
//
// A unit is shared by the devices that it was built for and by the launches that run it, so a
// program may be rebuilt or released while those are in flight.
#pragma once

#include "runtime/host/pages.h"
#include "runtime/variants/variants.h"
#include "weft/opencl.h"

// The program-scope variables of one device.
typedef struct variable_copy {
    struct variable_copy *next;
    cl_device_id device;
    pages memory;
    lock construction_lock; // guards `constructed`
    bool constructed;
} variable_copy;

typedef struct unit {
    variant_owner owner; // first
    program_binary *binary;
    lock copies_lock;
    variable_copy *copies;
    variant_set constructor;
    variant_set kernels[]; // one for each of the binary's
} unit;

// Takes the binary, gives it the option flags that its context demands, and starts with one hold.
// When memory runs out, frees it and returns NULL.
unit *unit_create(program_binary *binary, uint32_t context_flags);

// Both accept NULL.
unit *unit_hold(unit *self);
void unit_drop(unit *self);

// Returns the device's own copy of the program-scope variables, which the first call sets up, or
// NULL when memory runs out. The binary must have such variables.
variable_copy *unit_variables(unit *self, cl_device_id device);

// Returns NULL if there is no such kernel.
variant_set *unit_find_kernel(unit *self, const char *name);
