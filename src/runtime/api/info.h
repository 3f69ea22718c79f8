// Replies to clGet*Info, one line a query:
//
//     info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
//     switch (param_name) {
//     case CL_MEM_SIZE:
//         return info_size(&reply, memory->size);
//     default:
//         return info_unknown(&reply, param_name);
//     }
#pragma once

#include "runtime/api/call.h"

typedef struct info_reply {
    api_call *call;
    size_t capacity;
    void *value;
    size_t *size_ret;
} info_reply;

// Each returns the call's result: CL_INVALID_VALUE if the application's buffer is too small.
cl_int info_bytes(const info_reply *reply, const void *bytes, size_t size);
cl_int info_string(const info_reply *reply, const char *text);
cl_int info_uint(const info_reply *reply, cl_uint value);   // also cl_bool, cl_int and enumerations
cl_int info_ulong(const info_reply *reply, cl_ulong value); // also bit fields
cl_int info_size(const info_reply *reply, size_t value);
cl_int info_pointer(const info_reply *reply, const void *value); // also handles
cl_int info_unknown(const info_reply *reply, cl_uint param_name);

// Checks and reports the size alone, for a caller that then fills `reply->value` unless it is NULL.
cl_int info_reserve(const info_reply *reply, size_t size);
