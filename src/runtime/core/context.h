// Contexts. All devices share the host's memory and run the same code, so a context is little more
// than a list of devices and a place to report errors.
#pragma once

#include "base/text.h"
#include "runtime/core/device.h"
#include "runtime/core/shared_memory.h"

typedef void(CL_CALLBACK *context_error_callback)(const char *message, const void *private_info,
                                                  size_t private_bytes, void *user_data);
// Of cl_arm_printf.
typedef void(CL_CALLBACK *context_printf_callback)(const char *text, size_t length, size_t complete,
                                                   void *user_data);

typedef struct context_options {
    const cl_context_properties *properties; // as given, with the final zero
    size_t property_length;
    context_error_callback on_error;
    context_printf_callback on_printf; // NULL prints to standard output
    size_t printf_bytes;
    uint32_t build_flags; // option_flags for every program
    void *user_data;      // for both callbacks
} context_options;

enum {
    CONTEXT_REMEMBERED_FAILURES = 32
};

struct _cl_context {
    object header;
    context_options options;
    destructor_list destructors;
    shared_memory shared;
    lock queues_lock;
    cl_command_queue queues; // not held; each links and unlinks itself
    _Atomic uint64_t printed_failures[CONTEXT_REMEMBERED_FAILURES]; // hashes of the latest texts
    atomic_uint printed_count;
    cl_uint device_count;
    cl_device_id devices[]; // held, without duplicates
};

// Copies the options and their properties. Returns NULL when memory runs out.
cl_context context_create(const cl_device_id *devices, cl_uint count,
                          const context_options *options);

bool context_has_device(cl_context context, cl_device_id device);

// Tells WEFT_LOG and the context's callback of an error. `context` may be NULL. The callback may
// call the API, so hold no lock.
void context_report(cl_context context, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// The same for a finished message, which it cleans in place.
void context_tell(cl_context context, char *message, text_layout layout);
// The same for the cause of a command's failure, which no call is there to return. That goes to
// standard error even without WEFT_LOG, unless the context has printed the same text before.
void context_report_failure(cl_context context, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
