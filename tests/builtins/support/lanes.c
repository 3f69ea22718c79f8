#include "builtins/support/lanes.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A multiple of every vector size.
#define LANE_COUNT (48 * 96)
#define EDGE_COUNT 14

const lane_type lane_types[TYPE_COUNT] = {
    {"char", 8, true, 0, 0},
    {"uchar", 8, false, 0, 0},
    {"short", 16, true, 0, 0},
    {"ushort", 16, false, 0, 0},
    {"int", 32, true, 0, 0},
    {"uint", 32, false, 0, 0},
    {"long", 64, true, 0, 0},
    {"ulong", 64, false, 0, 0},
    {"half", 16, true, 11, -13},
    {"float", 32, true, FLT_MANT_DIG, FLT_MIN_EXP},
    {"double", 64, true, DBL_MANT_DIG, DBL_MIN_EXP},
};

const lane_type *lanes_integer_type(unsigned bits, bool is_signed)
{
    return &lane_types[2 * __builtin_ctz(bits / 8) + !is_signed];
}

number lanes_greatest(const lane_type *type)
{
    if (type->digits)
        return ldexpl(1 - ldexpl(1, -type->digits), 3 - type->least_exponent);
    return UINT64_MAX >> (64 - type->bits + type->is_signed);
}

number lanes_least(const lane_type *type)
{
    return type->is_signed ? -lanes_greatest(type) - !type->digits : 0;
}

number lanes_ulp(const lane_type *type, number value)
{
    int exponent = isfinite(value) && value != 0 ? ilogbl(value) + 1 : type->least_exponent;
    return ldexpl(1, (exponent > type->least_exponent ? exponent : type->least_exponent) -
                         type->digits);
}

typedef union scalar {
    uint64_t bits;
    _Float16 as_half;
    float as_float;
    double as_double;
} scalar;

uint64_t lanes_to_bits(const lane_type *type, number value)
{
    scalar stored = {0};
    if (!type->digits)
        stored.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    else if (type->bits == 16)
        stored.as_half = (_Float16)value;
    else if (type->bits == 32)
        stored.as_float = (float)value;
    else
        stored.as_double = (double)value;
    return stored.bits & UINT64_MAX >> (64 - type->bits);
}

number lanes_from_bits(const lane_type *type, uint64_t bits)
{
    scalar stored = {bits};
    unsigned spare = 64 - type->bits;
    if (!type->digits)
        return type->is_signed ? (number)((int64_t)(bits << spare) >> spare)
                               : (number)(bits << spare >> spare);
    if (type->bits == 16)
        return stored.as_half;
    return type->bits == 32 ? (number)stored.as_float : (number)stored.as_double;
}

static uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint64_t edge_value(const lane_type *type, unsigned index)
{
    number top = lanes_greatest(type), bottom = lanes_least(type), root = floorl(sqrtl(top));
    number integers[EDGE_COUNT] = {
        0,      1,          2,    7,        -1,   -2, top, top - 1, floorl(top / 2) + 1,
        bottom, bottom + 1, root, root + 1, -root};
    if (!type->digits)
        return lanes_to_bits(type, integers[index]);
    number tiny = lanes_ulp(type, 0), normal = ldexpl(0.5, type->least_exponent);
    number floats[EDGE_COUNT] = {0,     -0.0,   1,   -1,     0.5,      -2.5,      tiny,
                                 -tiny, normal, top, bottom, INFINITY, -INFINITY, NAN};
    return lanes_to_bits(type, floats[index]);
}

// Limits and ties of rounding lie beside sums of one or two powers of two.
static uint64_t random_value(const lane_type *type, uint64_t *seed)
{
    uint64_t choice = random_bits(seed);
    number sign = choice & 4 && type->is_signed ? -1 : 1;
    int exponent =
        (int)(random_bits(seed) % (type->digits ? 96 : type->bits - 1)) - (type->digits ? 30 : 0);
    static const int gaps[] = {1, 2, 8, 11, 24, 53};
    number power = ldexpl(sign, exponent);
    uint64_t nudge = random_bits(seed) % 3 - 1;
    switch (choice % 4) {
    case 0:
        return random_bits(seed);
    case 1:
        return lanes_to_bits(type, power) + nudge;
    case 2:
        return lanes_to_bits(type,
                             power + ldexpl(power, -gaps[random_bits(seed) % COUNT_OF(gaps)])) +
               nudge;
    default:
        return lanes_to_bits(type, sign * (random_bits(seed) % 4096) / 16);
    }
}

static cl_mem make_operand(const lane_type *type, unsigned operand, number *values)
{
    static char bytes[LANE_COUNT * sizeof(uint64_t)];
    static const unsigned periods[] = {1, EDGE_COUNT, EDGE_COUNT * EDGE_COUNT};
    uint64_t seed = operand;
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        uint64_t bits = i < EDGE_COUNT * periods[2]
                            ? edge_value(type, i / periods[operand] % EDGE_COUNT)
                            : random_value(type, &seed);
        values[i] = lanes_from_bits(type, bits);
        bits = lanes_to_bits(type, values[i]); // makes a NaN quiet, as the host sees it
        memcpy(bytes + i * type->bits / 8, &bits, type->bits / 8);
    }
    return fixture_buffer(sizeof bytes, bytes);
}

static void write_expanded(FILE *source, const char *text, const lane_type *type, unsigned size)
{
    for (; *text; text++) {
        if (*text == '#')
            fprintf(source, "%.0u", size == 1 ? 0 : size);
        else if (*text != '$')
            fputc(*text, source);
        else if (*++text == 'T')
            fputs(type->name, source);
        else
            fputs(lanes_integer_type(type->bits, *text == 'S')->name, source);
    }
}

static const lane_type *result_type(const lane_case *test, const lane_type *type)
{
    return test->result ? test->result : type;
}

static cl_kernel make_kernel(const lane_type *type, unsigned size, const lane_case *cases,
                             size_t count)
{
    char *text;
    size_t length;
    FILE *source = open_memstream(&text, &length);
    fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
          "#define vload(i, p) (p)[i]\n"
          "#define vstore(value, i, p) (p)[i] = (value)\n",
          source);
    write_expanded(
        source,
        "kernel void test(global $T *as, global $T *bs, global $T *cs, global ulong *out) {\n"
        "size_t i = get_global_id(0);\n"
        "$T# a = vload#(i, as), b = vload#(i, bs), c = vload#(i, cs);\n",
        type, size);
    for (size_t i = 0; i < count; i++) {
        write_expanded(source, "vstore#(", type, size);
        write_expanded(source, cases[i].expression, type, size);
        fprintf(source, ", i, (global %s *)(out + %zu));\n", result_type(&cases[i], type)->name,
                i * LANE_COUNT);
    }
    fputs("}\n", source);
    fclose(source);
    cl_kernel kernel = fixture_kernel(text, "-cl-std=CL3.0", "test");
    free(text);
    return kernel;
}

static bool agrees(number result, number expected, number tolerance)
{
    if (isnan(expected))
        return isnan(result);
    if (tolerance == 0 || isinf(expected))
        return result == expected && !signbit(result) == !signbit(expected);
    return fabsl(result - expected) <= tolerance;
}

static void check_case(const lane_case *test, const lane_type *type, unsigned size,
                       number operands[3][LANE_COUNT], const char *results)
{
    const lane_type *output = result_type(test, type);
    unsigned defined = 0;
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        unsigned first = i - i % size;
        lane query = {test,
                      type,
                      size,
                      i % size,
                      operands[0] + first,
                      operands[1] + first,
                      operands[2] + first,
                      operands[0][i],
                      operands[1][i],
                      operands[2][i],
                      0};
        number expected = test->reference(&query);
        if (isinf(query.tolerance))
            continue;
        defined++;
        uint64_t bits = 0;
        memcpy(&bits, results + i * output->bits / 8, output->bits / 8);
        number result = lanes_from_bits(output, bits);
        if (!output->digits && expected == 0)
            expected = 0; // integers have no negative zero
        if (!agrees(result, expected, query.tolerance))
            fail_msg("%s on %s x %u, lane %u: %.21Lg, %.21Lg, %.21Lg gave %.21Lg, not %.21Lg",
                     test->expression, type->name, size, query.index, query.x, query.y, query.z,
                     result, expected);
    }
    assert_true(defined > LANE_COUNT / 100);
}

void lanes_check(const lane_type *type, unsigned size, const lane_case *cases, size_t count)
{
    static number operands[3][LANE_COUNT];
    size_t case_bytes = LANE_COUNT * sizeof(uint64_t);
    cl_mem buffers[4] = {[3] = fixture_buffer(count * case_bytes, NULL)};
    for (unsigned i = 0; i < 3; i++)
        buffers[i] = make_operand(type, i, operands[i]);

    cl_kernel kernel = make_kernel(type, size, cases, count);
    fixture_set_buffers(kernel, 4, buffers);
    fixture_run(kernel, LANE_COUNT / size, 0);
    char *results = malloc(count * case_bytes);
    fixture_read(buffers[3], count * case_bytes, results);
    for (size_t i = 0; i < count; i++)
        check_case(&cases[i], type, size, operands, results + i * case_bytes);

    free(results);
    assert_cl(clReleaseKernel(kernel));
    for (unsigned i = 0; i < 4; i++)
        assert_cl(clReleaseMemObject(buffers[i]));
}

void lanes_check_sizes(const lane_type *type, const lane_case *cases, size_t count)
{
    static const unsigned sizes[] = {16, 8, 4, 3, 2};
    static unsigned turn;
    lanes_check(type, 1, cases, count);
    lanes_check(type, sizes[turn++ % COUNT_OF(sizes)], cases, count);
}
