// Checks that the entry points for programs share.
#pragma once

#include "runtime/api/call.h"
#include "runtime/core/program.h"

// The list and its length agree, and its devices are those of the call's context.
bool check_device_list(api_call *call, device_choice list);

// Returns the device's target, or fails the call if the device is not one of the program's.
program_target *check_program_device(api_call *call, cl_program program, cl_device_id device,
                                     const char *argument);
