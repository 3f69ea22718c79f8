// Expressions. None has a side effect, and each has one result in Weft, whatever code runs. Signed
// arithmetic is done only on ids and other small numbers. BITS hides which NaN a float is.
#include "differential/grammar.h"

enum {
    MAX_EXPRESSION_DEPTH = 2
};

static const char *enter_operand(generator *state, scope *where)
{
    bool deeper = where->expression_depth < MAX_EXPRESSION_DEPTH &&
                  random_percent(&state->random, where->expression_depth ? 35 : 85);
    where->expression_depth++;
    where->flags = deeper ? where->flags | DEEPER : where->flags & ~DEEPER;
    return NULL;
}

static const char *enter_uniform(generator *state, scope *where)
{
    (void)state;
    where->flags &= ~VARYING;
    return NULL;
}

// What steers converged control flow must be uniform. Elsewhere it sometimes is.
static const char *enter_steering(generator *state, scope *where)
{
    if (where->flags & CONVERGED || random_percent(&state->random, 20))
        where->flags &= ~VARYING;
    where->expression_depth = 1;
    return NULL;
}

static const char *small_number(generator *state, scope *where)
{
    (void)where;
    unsigned limit = random_percent(&state->random, 70) ? 8 : 40;
    return arena_printf(state->memory, "%u", 1 + random_below(&state->random, limit));
}

static const char *dimension(generator *state, scope *where)
{
    (void)where;
    unsigned count = random_percent(&state->random, 90) ? state->kernel->dimensions : 3;
    return arena_printf(state->memory, "%u", random_below(&state->random, count));
}

static const char *coordinate(generator *state, scope *where)
{
    static const char *const names[] = {"x", "y", "z"};
    (void)where;
    return names[random_below(&state->random, state->kernel->dimensions)];
}

static const char *enclosing_counter(generator *state, scope *where)
{
    return arena_printf(state->memory, "i%u", random_below(&state->random, where->loop_depth));
}

// clang-format off
static const production uints[] = {
    {8, VARYING, "$variable"},
    {3, VARYING, "(uint)$axis"},
    {3, 0, "u$bit"},
    {2, 0, "$constant"},
    {1, 0, "(uint)key"},
    {4, IN_LOOP, "(uint)$enclosing"},
    {1, GROUPS, "(uint)$group_fact"},
    {1, VARYING, "(uint)narrow"},
    {1, BARRIERS, "(uint)(x * zero)"}, // uniform, though no compiler can prove it
    {3, VARYING | VECTORS, "uv.$component"},
    {3, VARYING | STRUCTS, "(uint)r.$member"},
    {30, DEEPER, "($uint $operator $uint)"},
    {6, DEEPER, "($uint $shift $small)"},
    {2, DEEPER, "($uint $shift $uint)"},
    {2, DEEPER, "(uint)((int)$uint >> $small)"},
    {4, DEEPER, "(uint)($narrow_type)$uint"},
    {6, DEEPER, "($condition ? $uint : $uint)"},
    {2, DEEPER, "(uint)$condition"},
    {3, DEEPER, "$integer_function($uint, $uint)"},
    {2, DEEPER, "(uint)$integer_function((int)$uint, (int)$uint)"},
    {1, DEEPER, "clz($uint)"},
    {1, DEEPER, "popcount($uint)"},
    {24, DEEPER, "$load"},
    {6, DEEPER | VARYING, "(uint)$any_index"},
    {24, DEEPER | DIVISIONS, "$division"},
    {8, DEEPER | LONGS, "FOLD($ulong)"},
    {6, DEEPER | FLOATS, "BITS($float)"},
    {3, DEEPER | FLOATS, "(uint)convert_int_sat($float)"},
    {2, DEEPER | MATH, "(uint)($narrow_type)$float"},
    {2, DEEPER | MATH, "(uint)$float"},
    {5, DEEPER | VECTORS, "$uint_vector.$component"},
    {2, DEEPER | VECTORS, "as_uint(convert_uchar4_sat($uint_vector))"},
    {2, DEEPER | VECTORS, "shuffle($uint_vector, (uint2)($uint)).x"},
    {0},
};

static const production divisions[] = {
    {3, 0, "($divisor=1 != 0 ? $uint $divide $1 : $uint)"},
    {2, 0, "((int)$divisor=1 > 0 ? (uint)((int)$uint $divide (int)$1) : 7u)"},
    {1, 0, "($divisor=1 + 1 > 1 ? (uint)((int)$uint $divide (int)$1) : 9u)"},
    {2, 0, "($uint $divide $small)"},
    {2, 0, "(uint)((int)$uint $divide $small)"},
    {2, VARYING, "(uint)(($axis - $small) $divide w)"},
    {2, LONGS, "($divisor=1 != 0 ? FOLD($ulong $divide $1) : 3u)"},
    {0},
};

static const production conditions[] = {
    {4, 0, "($uint $compare $uint)"},
    {2, 0, "((int)$uint $compare (int)$uint)"},
    {4, 0, "(($uint & $small) != 0)"},
    {2, 0, "($uint % 5 $compare 2)"},
    {12, VARYING, "$guard"},
    {16, MODES, "$mode_test"},
    {3, FLOATS, "($float $compare $float)"},
    {2, LONGS, "((long)$ulong $compare (long)$ulong)"},
    {1, VECTORS, "any($uint_vector > $uint_vector)"},
    {4, DEEPER, "($condition && $condition)"},
    {3, DEEPER, "($condition || $condition)"},
    {1, DEEPER, "(!$condition)"},
    {0},
};

// Conditions on ids. The first few can become loop bounds, and the rest only look as if they could.
static const production guards[] = {
    {8, 0, "($any_id $compare $bound)"},
    {2, 0, "($bound $compare $any_id)"},
    {3, 0, "($axis=1 >= $small && $1 < $bound)"},
    {2, 0, "($axis $sign $small $compare $bound)"},
    {2, 0, "($axis * $small $compare $bound)"},
    {2, 0, "($small - $axis $compare $bound)"},
    {2, 0, "($axis $sign $axis $compare $bound)"},
    {1, 0, "($axis $compare $axis)"},
    {2, 0, "($axis=1 < $small || $1 > $bound)"},
    {2, 0, "((uint)($axis - $small) $compare (uint)$bound)"},
    {2, 0, "((int)((uint)$axis + $constant) $compare $bound)"},
    {1, 0, "((uint)$axis * $constant $compare $constant)"},
    {2, 0, "(($narrow_type)($axis * $small) $compare $small)"},
    {2, 0, "($axis % $small == 0)"},
    {1, 0, "(($axis ^ $small) $compare $bound)"},
    {0},
};

static const production floats[] = {
    {6, VARYING, "f$bit"},
    {1, 0, "0.375f"},
    {1, 0, "-$small.1f"},
    {1, VARYING, "(float)$axis"},
    {1, 0, "(float)(u0 & 255)"},
    {1, 0, "(w * 0.7f)"},
    {2, IN_LOOP, "(float)$enclosing"},
    {3, DEEPER | MATH, "$math"},
    {2, DEEPER, "($float - $float * $float)"},
    {16, DEEPER, "($float $float_operator $float)"},
    {4, DEEPER, "($float * $float + $float)"},
    {2, DEEPER, "fma($float, $float, $float)"},
    {3, DEEPER, "$float_function($float)"},
    {3, DEEPER, "($condition ? $float : $float)"},
    {3, DEEPER, "(float)(short)$uint"},
    {2, DEEPER, "(float)$uint"},
    {4, DEEPER | LONGS, "(float)$double"},
    {6, DEEPER | VECTORS, "$float_vector.$component"},
    {0},
};

static const production maths[] = {
    {8, 0, "$math_function($float)"},
    {4, 0, "$math_function($float * 0.01f)"},
    {4, 0, "$binary_function($float, $float)"},
    {2, 0, "pow($float, (int)($uint % 35) * 0.5f - 8.5f)"},
    {1, 0, "pown($float, (key & 15) - $small)"},
    {3, 0, "$ternary_function($float, $float, $float)"},
    {3, 0, "$fast_function($float)"},
    {5, LONGS, "(float)$math_function($double)"},
    {2, LONGS, "(float)$binary_function($double, $double)"},
    {3, VECTORS, "dot($float_vector, $float_vector)"},
    {2, VECTORS, "length($float_vector)"},
    {1, VECTORS, "$math_function($float_vector.lo).y"},
    {0},
};

static const production ulongs[] = {
    {5, VARYING, "wide"},
    {2, VARYING, "(ulong)get_global_id($dimension)"},
    {2, VARYING, "(ulong)(long)(int)$any_id"},
    {1, 0, "0x123456789abcdefUL"},
    {1, 0, "(ulong)u1"},
    {10, DEEPER, "($ulong $operator $ulong)"},
    {3, DEEPER, "($ulong $shift $small)"},
    {3, DEEPER, "(ulong)(long)(int)$uint"},
    {2, DEEPER, "upsample($uint, $uint)"},
    {0},
};

static const production uint_vectors[] = {
    {6, VARYING, "uv"},
    {1, 0, "((uint4)(u0, 1, u1, 3))"},
    {8, DEEPER, "($uint_vector $operator $uint_vector)"},
    {2, DEEPER, "($uint_vector $shift $small)"},
    {2, DEEPER, "((uint4)($uint))"},
    {2, DEEPER, "((uint4)($uint, $uint_vector.xzw))"},
    {3, DEEPER, "$uint_vector.$swizzle"},
    {2, DEEPER, "($uint_vector=1 > $uint_vector ? $1 : $uint_vector)"},
    {2, DEEPER, "($condition ? $uint_vector : $uint_vector)"},
    {1, DEEPER, "convert_uint4(as_uchar4($uint))"},
    {1, DEEPER, "as_uint4(as_ushort8($uint_vector).s70615243)"},
    {1, DEEPER, "as_uint4(as_uchar16($uint_vector) + (uchar)$uint)"},
    {1, DEEPER | LONGS, "as_uint4((ulong2)($ulong, $ulong))"},
    {2, DEEPER | FLOATS, "convert_uint4_sat($float_vector)"},
    {0},
};

static const production float_vectors[] = {
    {6, VARYING, "fv"},
    {1, 0, "((float4)(0.5f, -1.25f, 3.0f, 0.1f))"},
    {8, DEEPER, "($float_vector $float_operator $float_vector)"},
    {3, DEEPER, "($float_vector * $float)"},
    {2, DEEPER, "((float4)($float_vector.xyz * $float_vector.zxw, $float))"},
    {2, DEEPER, "$float_vector.$swizzle"},
    {1, DEEPER, "$float_function($float_vector)"},
    {1, DEEPER, "select($float_vector, $float_vector, $float_vector > 0.0f)"},
    {2, DEEPER, "convert_float4($uint_vector & 1023)"},
    {0},
};

const symbol expression_symbols[] = {
    {"uint", uints, enter_operand},
    {"ulong", ulongs, enter_operand},
    {"float", floats, enter_operand},
    {"uint_vector", uint_vectors, enter_operand},
    {"float_vector", float_vectors, enter_operand},
    {"condition", conditions, enter_operand},
    {"double", ONE_OF({3, VARYING, "precise"}, {1, 0, "0.3"}, {2, DEEPER, "(double)$float"},
                      {5, DEEPER, "($double $float_operator $double)"}), enter_operand},
    {"math", maths, NULL},
    {"math_function", ONE_OF({3, 0, "exp"}, {3, 0, "log"}, {2, 0, "sin"}, {1, 0, "cos"}, {1, 0, "tan"},
                             {1, 0, "exp2"}, {1, 0, "log1p"}, {1, 0, "tanh"}, {1, 0, "cbrt"},
                             {1, 0, "rsqrt"}, {1, 0, "atan"}, {1, 0, "asin"}, {1, 0, "erf"},
                             {1, 0, "round"}, {1, 0, "sinpi"}), NULL},
    {"binary_function", ONE_OF({2, 0, "pow"}, {2, 0, "fmin"}, {2, 0, "fmax"}, {1, 0, "atan2"},
                               {1, 0, "hypot"}, {1, 0, "fmod"}, {1, 0, "fdim"}), NULL},
    {"ternary_function", ONE_OF({2, 0, "mad"}, {1, 0, "mix"}, {1, 0, "clamp"}), NULL},
    {"fast_function", ONE_OF({1, 0, "native_exp"}, {1, 0, "native_log"}, {1, 0, "native_sin"},
                             {1, 0, "native_rsqrt"}, {1, 0, "native_recip"}, {1, 0, "half_sqrt"}), NULL},
    {"division", divisions, NULL},
    {"guard", guards, NULL},
    {"uniform", ONE_OF({1, 0, "$uint"}), enter_uniform},
    {"test", ONE_OF({1, 0, "$condition"}), enter_steering},
    {"selector", ONE_OF({1, 0, "$uint"}), enter_steering},
    {"trips", ONE_OF({3, 0, "(int)($uint % 5)"}, {1, 0, "3"}, {1, 0, "(key & 7)"},
                     {1, VARYING, "(int)($axis & 7)"}), enter_steering},
    {"small", NULL, small_number},
    {"dimension", NULL, dimension},
    {"coordinate", NULL, coordinate},
    {"enclosing", NULL, enclosing_counter},
    {"variable", ONE_OF({3, 0, "v0"}, {2, 0, "v1"}, {1, 0, "v2"}), NULL},
    // From zero to the number of items.
    {"axis", ONE_OF({4, 0, "$coordinate"}, {2, 0, "x"}, {1, 0, "id"}, {2, GROUPS, "lid"},
                    {2, GROUPS, "(int)get_local_id($dimension)"},
                    {1, GROUPS, "get_local_id($dimension)"}), NULL},
    {"any_id", ONE_OF({6, 0, "$axis"}, {1, 0, "get_global_id($dimension)"},
                      {1, 0, "(int)get_global_id($dimension)"},
                      {1, 0, "(uint)get_global_id($dimension)"}), NULL},
    {"bound", ONE_OF({3, 0, "w - $small"}, {1, 0, "h - 1"}, {1, 0, "count / 2"}, {3, 0, "$small"},
                     {3, 0, "(int)($uniform % 40) - 4"}, {1, 0, "(int)$uniform"},
                     {1, 0, "$uniform % 70"}, {1, 0, "$constant"},
                     {3, IN_LOOP, "($enclosing * $small)"}), NULL},
    {"group_fact", ONE_OF({3, 0, "get_group_id($dimension)"}, {1, 0, "get_local_size($dimension)"},
                          {1, 0, "get_num_groups($dimension)"},
                          {1, 0, "get_global_size($dimension)"},
                          {1, 0, "get_group_id(key & 3)"}, {1, 0, "get_num_groups(key & 1)"}), NULL},
    {"constant", ONE_OF({4, 0, "(uint)$small"}, {1, 0, "0u"}, {1, 0, "250u"}, {1, 0, "65530u"},
                        {1, 0, "0x7ffffff9u"}, {1, 0, "0x80000000u"}, {1, 0, "0xfffffff5u"},
                        {1, 0, "0xffffffffu"}, {2, 0, "2654435761u"}), NULL},
    {"divisor", ONE_OF({2, 0, "($uint & 3)"}, {1, 0, "($uint % 3 - 1)"}, {1, 0, "$uint"},
                       {1, 0, "(uint)zero"}), NULL},
    {"operator", ONE_OF({4, 0, "+"}, {2, 0, "-"}, {2, 0, "*"}, {3, 0, "^"}, {1, 0, "&"},
                        {1, 0, "|"}), NULL},
    {"float_operator", ONE_OF({3, 0, "+"}, {2, 0, "-"}, {3, 0, "*"}, {1, 0, "/"}), NULL},
    {"compare", ONE_OF({5, 0, "<"}, {2, 0, "<="}, {2, 0, ">"}, {3, 0, ">="}, {1, 0, "=="},
                       {1, 0, "!="}), NULL},
    {"sign", ONE_OF({1, 0, "+"}, {1, 0, "-"}), NULL},
    {"shift", ONE_OF({1, 0, "<<"}, {1, 0, ">>"}), NULL},
    {"divide", ONE_OF({1, 0, "/"}, {1, 0, "%"}), NULL},
    {"bit", ONE_OF({2, 0, "0"}, {1, 0, "1"}), NULL},
    {"narrow_type", ONE_OF({2, 0, "uchar"}, {2, 0, "char"}, {1, 0, "ushort"}, {1, 0, "short"}), NULL},
    {"integer_function", ONE_OF({2, 0, "min"}, {2, 0, "max"}, {1, 0, "rotate"}, {1, 0, "mul_hi"},
                                {1, 0, "add_sat"}, {1, 0, "hadd"}, {1, 0, "abs_diff"}), NULL},
    {"float_function", ONE_OF({1, 0, "fabs"}, {1, 0, "floor"}, {1, 0, "sqrt"}, {1, 0, "rint"}), NULL},
    {"component", ONE_OF({1, 0, "x"}, {1, 0, "y"}, {1, 0, "z"}, {1, 0, "w"}), NULL},
    {"swizzle", ONE_OF({1, 0, "wzyx"}, {1, 0, "yxxw"}, {1, 0, "zwxy"}), NULL},
    {"swizzle_two", ONE_OF({1, 0, "lo"}, {1, 0, "odd"}, {1, 0, "wx"}), NULL},
    {"member", ONE_OF({2, 0, "word"}, {1, 0, "pair.y"}, {1, 0, "narrow_word"},
                      {1, 0, "bytes[$uint & 1]"}), NULL},
    {0},
};
// clang-format on
