// Any option string is refused with a reason, or gives Clang only arguments that are harmless.
#include "protocol/options.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);

static bool is_harmless(const char *argument)
{
    if (argument[0] != '-')
        return false;
    if (argument[1] && strchr("DUI", argument[1]))
        return argument[2] != '\0'; // or it would take the next argument for its value
    if (argument[1] == 'W')
        return !strpbrk(argument, ",/ ");
    return strcmp(argument, "-w") == 0 || strncmp(argument, "-cl-", 4) == 0;
}

static void check(const char *text, option_stage stage)
{
    build_options options;
    byte_buffer log = {0};
    if ((options_parse(text, stage, &options, &log) == BUILD_OK) != (log.size == 0))
        abort();
    const byte_buffer *arguments = &options.arguments;
    for (size_t at = 0; at < arguments->size; at += strlen(arguments->data + at) + 1)
        if (!is_harmless(arguments->data + at))
            abort();
    options_free(&options);
    bytes_free(&log);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    char *text = span_to_string((byte_span){data, size});
    check(text, STAGE_BUILD);
    check(text, STAGE_LINK);
    free(text);
    return 0;
}
