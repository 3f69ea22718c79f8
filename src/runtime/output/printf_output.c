#include "runtime/output/printf_output.h"

#include "base/write_guard.h"
#include "runtime/output/printf_format.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

static void deliver(printf_output *output, bool complete)
{
    const context_options *to = output->destination;
    if (to->on_printf) {
        // Callbacks commonly treat the text as a string, and a reused stream does not end it.
        output->text[output->length] = '\0';
        to->on_printf(output->text, output->length, complete, to->user_data);
    } else {
        write_guard guard = write_guard_begin();
        fwrite(output->text, 1, output->length, stdout);
        if (complete)
            fflush(stdout);
        write_guard_end(&guard);
    }
    fseek(output->stream, 0, SEEK_SET);
    clearerr(output->stream);
    output->length = 0;
}

// Text for stdout is passed on at once, so that a terminal shows how far a stuck kernel came.
static bool is_due(const printf_output *output)
{
    return !output->destination->on_printf || output->length >= output->destination->printf_bytes;
}

static bool append(printf_output *output, const char *format, const weft_printf_type *types,
                   const void *record)
{
    if (!output->stream)
        output->stream = open_memstream(&output->text, &output->length);
    locale_t plain = output->stream ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return false;
    locale_t host = uselocale(plain);
    bool valid = printf_format(output->stream, format, types, record);
    uselocale(host);
    freelocale(plain);

    valid &= fflush(output->stream) == 0 && !ferror(output->stream);
    if (is_due(output))
        deliver(output, false);
    return valid;
}

int weft_printf(const weft_launch *launch, const char *format, const weft_printf_type *types,
                const void *record)
{
    if (!format)
        return -1;
    printf_output *output = launch->command;
    int host_errno = errno;
    lock_acquire(&output->stream_lock);
    bool printed = append(output, format, types, record);
    lock_release(&output->stream_lock);
    errno = host_errno;
    return printed ? 0 : -1;
}

void printf_output_close(printf_output *output)
{
    if (!output->stream)
        return;
    if (output->text)
        deliver(output, true);
    fclose(output->stream);
    free(output->text);
    output->stream = NULL;
}
