#include "runtime/core/context.h"

#include "base/log.h"
#include "runtime/host/pages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    context_tell(context, message, TEXT_ONE_LINE);
}

void context_tell(cl_context context, char *message, text_layout layout)
{
    text_clean(message, layout);
    for (const char *line = message; *line;) {
        size_t length = strcspn(line, "\n");
        log_print(LOG_ERROR, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
    if (context && context->options.on_error)
        context->options.on_error(message, NULL, 0, context->options.user_data);
}
