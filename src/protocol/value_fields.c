#include "protocol/value_fields.h"

#include "base/numbers.h"

static unsigned words_of(const kernel_argument *argument)
{
    return argument->kind == ARGUMENT_VALUE ? divide_up(argument->offset % 4 + argument->size, 4)
                                            : 0;
}

static void add(value_fields *fields, value_field field)
{
    if (fields->count < VALUE_FIELDS_MOST)
        fields->items[fields->count++] = field;
}

void value_fields_list(const kernel_signature *kernel, value_fields *fields)
{
    const kernel_argument *end = kernel->arguments + kernel->argument_count;
    fields->count = 0;
    for (const kernel_argument *each = kernel->arguments; each < end; each++)
        if (words_of(each) == 1 || words_of(each) == 2)
            add(fields, (value_field){each->offset & ~3U, words_of(each), false});
    for (const kernel_argument *each = kernel->arguments; each < end; each++) {
        unsigned words = words_of(each) > 2 ? min_u64(words_of(each), VALUE_FIELDS_MOST) : 0;
        for (unsigned w = 0; w < words; w++) {
            uint32_t offset = (each->offset & ~3U) + 4 * w;
            add(fields, (value_field){offset, 1, w > 0 && offset % 8 == 4});
        }
    }
}
