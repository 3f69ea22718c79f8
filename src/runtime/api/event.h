// The list of events that clWaitForEvents and clEnqueueWaitForEvents take.
#pragma once

#include "runtime/api/call.h"

// The list is not empty, and has only events of one context.
bool check_event_list(api_call *call, cl_uint count, const cl_event *events);
