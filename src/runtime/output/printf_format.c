#include "runtime/output/printf_format.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

// Far above any real use, and low enough that one directive cannot exhaust memory.
enum {
    MAX_FIELD = 1 << 20
};

typedef struct argument_list {
    const weft_printf_type *next_type;
    const unsigned char *next_value;
} argument_list;

typedef struct argument {
    weft_printf_type type;
    const unsigned char *bytes;
} argument;

typedef struct directive {
    char flags[6];
    int width;
    int precision;          // negative when absent
    unsigned elements;      // of a vector, or one
    unsigned integer_bytes; // what the length modifier asks for
    char conversion;
} directive;

static argument take_argument(argument_list *list)
{
    argument taken = {*list->next_type, list->next_value};
    if (taken.type.kind != WEFT_PRINTF_END)
        list->next_type++;
    if (taken.type.elements)
        list->next_value += taken.type.elements * taken.type.element_bytes;
    return taken;
}

static uint64_t element_bits(argument value, unsigned index)
{
    uint64_t bits = 0; // every target is little-endian
    memcpy(&bits, value.bytes + index * value.type.element_bytes, value.type.element_bytes);
    return bits;
}

static int64_t sign_extend(uint64_t bits, unsigned bytes)
{
    unsigned unused = 64 - 8 * bytes;
    return (int64_t)(bits << unused) >> unused;
}

static double half_to_double(uint16_t bits)
{
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = fraction * 0x1p-24;
    else
        magnitude = (1024 + fraction) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

static double element_number(argument value, unsigned index)
{
    union {
        uint64_t bits;
        float single;
        double twice;
    } element = {element_bits(value, index)};
    if (value.type.element_bytes == sizeof(double))
        return element.twice;
    return value.type.element_bytes == sizeof(float) ? element.single
                                                     : half_to_double(element.bits);
}

// Reads digits, or takes an argument for a star. Values out of range come back as MAX_FIELD + 1.
static int parse_field(const char **cursor, argument_list *list)
{
    int64_t value = 0;
    if (**cursor == '*') {
        ++*cursor;
        argument given = take_argument(list);
        if (given.type.kind != WEFT_PRINTF_INTEGER)
            return MAX_FIELD + 1;
        value = sign_extend(element_bits(given, 0), given.type.element_bytes);
        return value < -MAX_FIELD || value > MAX_FIELD ? MAX_FIELD + 1 : value;
    }
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        value = min_u64(value * 10 + (**cursor - '0'), MAX_FIELD + 1);
    return value;
}

static unsigned parse_length(const char **cursor)
{
    static const struct {
        char text[3];
        unsigned bytes;
    } modifiers[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        size_t length = strlen(modifiers[i].text);
        if (strncmp(*cursor, modifiers[i].text, length) == 0) {
            *cursor += length;
            return modifiers[i].bytes;
        }
    }
    return sizeof(int32_t);
}

// Starts after the percent sign, and stops after the conversion or at the end of the string.
static bool parse_directive(const char **cursor, argument_list *list, directive *parsed)
{
    *parsed = (directive){.precision = -1, .elements = 1};
    for (; **cursor && strchr("-+ #0", **cursor); ++*cursor)
        if (!strchr(parsed->flags, **cursor))
            parsed->flags[strlen(parsed->flags)] = **cursor;
    parsed->width = parse_field(cursor, list);
    if (**cursor == '.') {
        ++*cursor;
        parsed->precision = parse_field(cursor, list);
    }
    if (**cursor == 'v') {
        ++*cursor;
        parsed->elements = parse_field(cursor, list);
    }
    parsed->integer_bytes = parse_length(cursor);
    parsed->conversion = **cursor;
    if (!parsed->conversion)
        return false;
    ++*cursor;
    return parsed->width <= MAX_FIELD && parsed->precision <= MAX_FIELD;
}

static weft_printf_kind kind_for_conversion(char conversion)
{
    if (strchr("diouxXc", conversion))
        return WEFT_PRINTF_INTEGER;
    if (strchr("fFeEgGaA", conversion))
        return WEFT_PRINTF_FLOATING;
    return strchr("sp", conversion) ? WEFT_PRINTF_POINTER : WEFT_PRINTF_OTHER;
}

static bool suits(const directive *wanted, argument value)
{
    weft_printf_kind kind = kind_for_conversion(wanted->conversion);
    if (kind == WEFT_PRINTF_OTHER || !value.type.elements ||
        value.type.elements != wanted->elements)
        return false;
    // Addresses are often printed with %x, and integers with %p. Only %s follows its argument.
    if (kind != WEFT_PRINTF_FLOATING && wanted->conversion != 's')
        return value.type.kind != WEFT_PRINTF_FLOATING;
    return value.type.kind == kind;
}

static void print_element(FILE *stream, const directive *wanted, argument value, unsigned index)
{
    char conversion = wanted->conversion, host[16];
    weft_printf_kind kind = kind_for_conversion(conversion);
    bool is_long = kind == WEFT_PRINTF_INTEGER && conversion != 'c';
    snprintf(host, sizeof host, "%%%s*.*%s%c", wanted->flags, is_long ? "ll" : "", conversion);

    int width = wanted->width, precision = wanted->precision;
    uint64_t bits = element_bits(value, index);
    unsigned bytes = min_u64(wanted->integer_bytes, value.type.element_bytes);
    if (kind == WEFT_PRINTF_FLOATING)
        fprintf(stream, host, width, precision, element_number(value, index));
    else if (conversion == 's')
        fprintf(stream, host, width, precision, bits ? (const char *)bits : "(null)");
    else if (conversion == 'p')
        fprintf(stream, host, width, -1, (void *)bits);
    else if (conversion == 'c')
        fprintf(stream, host, width, -1, (unsigned char)bits);
    else if (conversion == 'd' || conversion == 'i')
        fprintf(stream, host, width, precision, (long long)sign_extend(bits, bytes));
    else
        fprintf(stream, host, width, precision,
                (unsigned long long)bits & UINT64_MAX >> (64 - 8 * bytes));
}

static bool print_directive(FILE *stream, const char **cursor, argument_list *list)
{
    directive wanted;
    if (!parse_directive(cursor, list, &wanted))
        return false;
    if (wanted.conversion == '%') {
        fputc('%', stream);
        return true;
    }
    argument value = take_argument(list);
    if (!suits(&wanted, value))
        return false;
    for (unsigned i = 0; i < wanted.elements; i++) {
        if (i)
            fputc(',', stream);
        print_element(stream, &wanted, value, i);
    }
    return true;
}

bool printf_format(FILE *stream, const char *format, const weft_printf_type *types,
                   const void *record)
{
    argument_list list = {types, record};
    bool valid = true;
    for (const char *cursor = format;;) {
        const char *percent = strchrnul(cursor, '%');
        fwrite(cursor, 1, percent - cursor, stream);
        if (!*percent)
            return valid;
        cursor = percent + 1;
        if (!print_directive(stream, &cursor, &list)) {
            fwrite(percent, 1, cursor - percent, stream);
            valid = false;
        }
    }
}
