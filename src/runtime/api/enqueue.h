// What all clEnqueue* calls share:
//
//     command_request request = {queue, CL_COMMAND_..., wait_count, wait_list, event, blocking};
//     if (!check_request(&call, &request) || ...)
//         return call.error;
//     return enqueue_submit(&call, &request, transfer_copy(&request, ...));
#pragma once

#include "runtime/api/call.h"
#include "runtime/queue/command.h"

// A queue that can run commands.
bool check_queue(api_call *call, cl_command_queue queue);

// Checks the queue and the wait list. Call it first: it gives the call its context.
bool check_request(api_call *call, const command_request *request);

// Submits a command, which is NULL if there was no memory for it, and returns the call's result.
cl_int enqueue_submit(api_call *call, const command_request *request, command *work);
