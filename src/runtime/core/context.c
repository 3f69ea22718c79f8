#include "runtime/core/context.h"

#include "base/log.h"
#include "protocol/digest.h"
#include "runtime/host/pages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_BYTES = 2048
};

static void destroy_context(object *self)
{
    cl_context context = (cl_context)self;
    destructors_run(&context->destructors, context);
    shared_free_all(&context->shared);
    for (cl_uint i = 0; i < context->device_count; i++)
        object_drop(&context->devices[i]->header);
    free(context);
    pages_drop_spares();
}

cl_context context_create(const cl_device_id *devices, cl_uint count,
                          const context_options *options)
{
    size_t property_bytes = options->property_length * sizeof *options->properties;
    cl_context context = calloc(1, sizeof *context + count * sizeof *devices + property_bytes);
    if (!context)
        return NULL;
    object_init(&context->header, OBJECT_CONTEXT, NULL, destroy_context);
    context->options = *options;
    if (property_bytes)
        context->options.properties =
            memcpy(context->devices + count, options->properties, property_bytes);
    for (cl_uint i = 0; i < count; i++) {
        if (context_has_device(context, devices[i]))
            continue;
        object_hold(&devices[i]->header);
        context->devices[context->device_count++] = devices[i];
    }
    return context;
}

bool context_has_device(cl_context context, cl_device_id device)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == device)
            return true;
    return false;
}

void context_report(cl_context context, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    context_tell(context, message, TEXT_ONE_LINE);
}

static void print_lines(log_level level, const char *prefix, const char *message)
{
    for (const char *line = message; *line;) {
        size_t length = strcspn(line, "\n");
        log_print(level, "%s%.*s", prefix, (int)length, line);
        line += length + (line[length] != '\0');
    }
}

void context_tell(cl_context context, char *message, text_layout layout)
{
    text_clean(message, layout);
    print_lines(LOG_ERROR, "", message);
    if (context && context->options.on_error)
        context->options.on_error(message, NULL, 0, context->options.user_data);
}

static bool is_news(cl_context context, const char *message)
{
    uint64_t hash;
    digest text = digest_of(span_of_string(message));
    memcpy(&hash, text.bytes, sizeof hash);
    for (unsigned i = 0; i < CONTEXT_REMEMBERED_FAILURES; i++)
        if (context->printed_failures[i] == hash)
            return false;
    context->printed_failures[context->printed_count++ % CONTEXT_REMEMBERED_FAILURES] = hash;
    return true;
}

void context_report_failure(cl_context context, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);

    text_clean(message, TEXT_LINES);
    if (!log_enabled(LOG_ERROR) && is_news(context, message))
        print_lines(LOG_ALWAYS, "error: ", message);
    context_tell(context, message, TEXT_LINES);
}
