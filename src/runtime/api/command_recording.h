// What all clCommand* calls share.
#pragma once

#include "runtime/api/call.h"
#include "runtime/queue/command_buffer.h"

// The parameters before and after a command's own.
#define LEADING \
    cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties
#define TRAILING                                                                           \
    cl_uint wait_count, const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point, \
        cl_mutable_command_khr *mutable_handle

typedef struct record_request {
    api_call call;
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    const cl_properties *properties;
    cl_uint wait_count;
    const cl_sync_point_khr *wait_list;
    cl_sync_point_khr *sync_point;
    cl_mutable_command_khr *mutable_handle;
    cl_event made; // the event of a command from the buffer's recorder
} record_request;

// Gathers the LEADING and TRAILING parameters.
#define RECORD_REQUEST(call_name)                                                         \
    {{.name = (call_name)}, buffer, queue, properties, wait_count, wait_list, sync_point, \
     mutable_handle,        NULL}

// Checks the buffer, the queue and the sync points. Call it first.
bool check_record(record_request *request);

// Appends a step, which is NULL if there was no memory for it, and gives its index.
bool record_step(record_request *request, buffer_step *step, size_t *index);
