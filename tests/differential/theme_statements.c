// The statements of each theme. In each table the first rows are what the planner transforms, and
// the later ones only look like it.
#include "differential/grammar.h"
#include "differential/themes.h"

#define UNIT(template) UNIT_BEGIN template UNIT_END

// The items of a repeated range share their elements, so they may only read.
static const char *enter_extra(generator *state, scope *where)
{
    (void)where;
    state->statements_left = 1 + random_below(&state->random, 2);
    return !state->kernel->repeats && random_percent(&state->random, 30) ? "$statement" : "";
}

static const char *enter_guarded(generator *state, scope *where)
{
    (void)state;
    statements_diverge(where);
    return NULL;
}

static const char *enter_round(generator *state, scope *where)
{
    where->flags |= IN_LOOP;
    where->loop_depth++;
    return enter_guarded(state, where);
}

static const char *enter_leaving(generator *state, scope *where)
{
    (void)state;
    return where->flags & BARRIERS ? "" : NULL;
}

static const char *enter_wide_value(generator *state, scope *where)
{
    bool deeper = where->block_depth++ < 3 && random_percent(&state->random, 75);
    where->flags = deeper ? where->flags | DEEPER : where->flags & ~DEEPER;
    where->expression_depth = 2;
    return NULL;
}

static const char *owned_row_length(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "%d", THEME_ROW_LENGTH);
}

static const char *fill_tile(generator *state, scope *where)
{
    (void)state;
    return where->flags & BARRIERS ? "$barrier tile[lid] += in[id + 5];\n$barrier" : "";
}

// clang-format off
static const production group_id_uses[] = {
    {4, 0, UNIT("v0 += in[$rebuilt_id];\n")},
    {3, 0, UNIT("v1 ^= (uint)(get_group_id($dimension=1) * get_local_size($1) * $small=2 + get_local_id($1) * $2);\n")},
    {2, 0, UNIT("v1 += (uint)get_group_id($dimension=1) * (uint)get_local_size($1) * key + (uint)get_local_id($1) * key;\n")},
    {2, 0, UNIT("if ($rebuilt_id $compare $bound)\n    v0 += $uint;\n")},
    {2, 0, UNIT("for (int k = 0; k < (key & 7); k++)\n    v2 += in[$rebuilt_id + k] * k;\n")},
    {1, 0, UNIT("v0 += (uint)(get_group_id($dimension=1) * get_local_size($1) - get_local_id($1));\n")},
    {1, 0, UNIT("v0 += (uint)(get_group_id($dimension=1) * (get_local_size($1) $sign 1) + get_local_id($1));\n")},
    {1, 0, UNIT("v0 += (uint)(get_group_id($dimension) * get_local_size($dimension) + get_local_id($dimension));\n")},
    {1, 0, UNIT("v0 += (uchar)(get_group_id($dimension=1) * get_local_size($1)) + (uint)get_local_id($1);\n")},
    {6, 0, UNIT("for (int k = 0; k < 2 + (key & 1); k++)\n"
                "    v1 += in[k * 200 + get_local_id(0)] * in[get_group_id(0) + k];\n")},
    {1, 0, UNIT("v0 += (uint)(get_num_groups($size_dimension) * 5 + get_local_size($size_dimension));\n")},
    {1, 0, UNIT("v0 += (uint)$rebuilt_id * (uint)get_local_id($dimension);\n")},
    {0},
};

static const production flat_id_uses[] = {
    {6, 0, UNIT("v0 += in[x / $row_divisor=1 + x % $1 * 3 % 1000] + x / $1 * 77u;\n")},
    {3, 0, UNIT("{\nint row = x / $row_divisor=1, column = x - row * $1;\nv1 += in[row] * in[column & 511];\n"
                "if (column $compare $small && row $compare $small)\n    v0 ^= $uint;\n}\n")},
    {3, 0, UNIT("v1 += in[x >> $row_shift=1] ^ in[x & ((1 << $1) - 1)] * 3;\n")},
    {2, 0, UNIT("for (int k = 0; k < (key & 7); k++)\n    v0 += in[x / $row_divisor=1 + k] * in[k * 64 + x % $1 % 64];\n")},
    {3, 0, UNIT("v2 += x % $row_divisor=1 + x / $1 % $small=2 * 100 + x / ($1 * $2) * 10000 + x % ($1 * $2) * 7;\n")},
    {2, 0, UNIT("v0 += x / $row_divisor + (uint)get_global_size($size_dimension) * 3;\n")},
    {2, 0, UNIT("v1 += (x & ~((1 << $row_shift) - 1)) + (x & $small * 8) * 5;\n")},
    {2, 0, UNIT("v2 += (x + $row_divisor=1 * $small) / $1 + (x $sign $small) % $1 * 64 + (x - $1) / $1 * 9;\n")},
    {1, 0, UNIT("v2 += (uint)(x * $stride) / $row_divisor=1 + ((uint)x + (uint)key * $1) % $1;\n")},
    {1, 0, UNIT("for (size_t k = x; k < 2 * count; k += get_global_size(0))\n    v1 += k / $row_divisor=1 + k % $1;\n")},
    {0},
};

// `from` and `at` stay within a thousand elements of an id.
static const char inductions[] =
    "global const uint *from = in + 50 + $axis;\nint at = 50 + $axis;\nuint turn = $uint;\nulong far = id;\n"
    "for (int round = 0; round < 1 + (key & 3); round++) {\n"
    "$advance$advance$advance$barrier v2 += *from + in[at];\n$advance$advance}\n"
    "v0 += from[2] + at + turn + FOLD(far);\n$extra";

static const production advances[] = {
    {4, 0, UNIT("from += $advance_step;\n")},
    {4, 0, UNIT("at += $advance_step;\n")},
    {2, 0, UNIT("from -= key & 1;\nat -= 1;\n")},
    {2, 0, UNIT("turn += key * $constant;\nfar -= (ulong)key << 9;\n")},
    {5, 0, UNIT("$barrier")},
    {4, 0, UNIT("v1 = v1 * 3 + *from + in[at] + turn + FOLD(far);\n")},
    {2, 0, UNIT("tile[lid] += from[1];\n$barrier v0 += tile[(lid + $small) % $group_size];\n$barrier")},
    {3, 0, UNIT("if (($uniform + round) & 1) {\nfrom += 2;\n$maybe_barrier} else {\nat += $advance_step;\n}\n")},
    {3, 0, UNIT("for (int k = 0; k < (key & 3); k++, from++, at += 2) {\nv0 += *from ^ in[at];\n$maybe_barrier}\n")},
    {2, 0, UNIT("if ($guard) {\nfrom += $advance_step;\nat++;\n}\n")},
    {1, 0, UNIT("for (int k = 0; k < ($axis & 3); k++, from++, turn++)\n    v0 += *from;\n")},
    {1, 0, UNIT("if (round == (key & 3))\n    from = in + 50 + $axis;\n")},
    {1, 0, UNIT("{\nint old = at;\nat = from - in;\nfrom = in + old;\n}\n")},
    {1, 0, UNIT("at += *from & 1;\nturn = key - turn;\n")},
    {0},
};

static const production wide_values[] = {
    {6, 0, "(size_t)$axis"},
    {2, 0, "get_global_id($dimension)"},
    {2, 0, "(size_t)($uint & $wide_mask)"},
    {1, 0, "(size_t)(long)((int)$axis - $small)"},
    {8, DEEPER, "($wide_value $operator $wide_value)"},
    {3, DEEPER, "(($wide_value * $wide_factor) & $wide_mask)"},
    {4, DEEPER, "($wide_value $divide $wide_factor)"},
    {2, DEEPER, "($wide_value $divide ($wide_value | 1))"},
    {2, DEEPER, "($wide_value $divide (size_t)$wide_divisor)"},
    {3, DEEPER, "($wide_value $shift $small)"},
    {2, DEEPER, "$extremum($wide_value, (size_t)$wide_factor)"},
    {2, DEEPER, "(size_t)$extremum((long)$wide_value, (long)$wide_value)"},
    {2, DEEPER, "($guard ? $wide_value : $wide_value)"},
    {0},
};

static const production wide_uses[] = {
    {4, 0, UNIT("wide += $wide_value;\n")},
    {3, 0, UNIT("v0 += in[$wide_value % 1000];\n")},
    {2, 0, UNIT("for (size_t k = $wide_value & 7; k < 9; k += 1 + (k & 1))\n    wide ^= (k ^ $wide_value) + in[k];\n")},
    {2, 0, UNIT("for (size_t k = $wide_value & $wide_mask; k > 0; k >>= 3)\n    wide += k % 5;\n")},
    {1, 0, UNIT("for (long k = 0x7ffffffdL - ($axis & 3); k < 0x80000002L; k++)\n    wide += k >> $small;\n")},
    {0},
};

// In these `k` is from 4 to 35.
static const production recurrence_loops[] = {
    {6, 0, "for (int k = 4; k < 4 + (key & 31); k++) {\nuint got = row[k - $mostly_one];\n$recurrence_body}\n"},
    {3, 0, "for (int k = 4 + (key & 31); k > 4; k--) {\nuint got = row[k + $mostly_one];\n$recurrence_body}\n"},
    {2, 0, "for (uint k = 4; k < 5 + (id & 15); k += 2) {\nuint got = row[k - 2 * $mostly_one];\n$recurrence_body}\n"},
    {1, 0, "for (int k = 4; k < 4 + (key & 31); k++) {\nrow[k] += v0;\nv0 = v0 * 3 + row[k - $mostly_one];\n}\n"},
    {1, 0, "for (size_t k = 4; k < 4 + (key & 31) && row[k] % 16; k++) {\nuint got = row[k - 1];\n$recurrence_body}\n"},
    {0},
};

static const production recurrence_bodies[] = {
    {8, 0, "row[k] = got * 3 + $uint;\n"},
    {3, 0, "row[k] = got + other[k];\nv0 += got;\n"},
    {2, 0, "row[k] = got * 5 + 1;\nother[k $sign $mostly_one] ^= got;\n"},
    {2, 0, "if ((got + k) & 2)\n    row[k] = got + 7;\nv1 += got;\n"},
    {1, 0, "row[k] = got + 9;\nif (got & 4)\n    row[k] ^= 5;\n"},
    {1, 0, "row[k] = got + 9;\n((global uchar *)row)[4 * k + 1] = k;\n"},
    {1, 0, "row[k] = got + 9;\natomic_inc(&other[k]);\n"},
    {1, 0, "((global uchar *)row)[4 * k] = got + 1;\n"},
    {0},
};

static const production moving_sides[] = {
    {3, 0, "(int)$axis"},
    {3, 0, "($bound_offset - (int)$axis)"},
    {4, 0, "((int)$axis * $slope + $bound_offset)"},
    {5, 0, "((int)$axis * $slope + (int)$axis * $slope)"},
    {2, 0, "((int)x * $slope + (int)y * $slope + (int)z * $slope - $small)"},
    {2, 0, "((long)$axis * $slope - (long)$axis * key)"},
    {2, 0, "((uint)$axis * $slope + $constant)"},
    {2, 0, "(int)((uint)$axis * $slope + (uint)$axis * $slope + $constant)"},
    {2, 0, "((uint)$axis * ((uint)key >> $small) + $constant)"},
    {1, 0, "((ulong)$axis * $slope + 0x7ffffffffffffff0UL)"},
    {1, 0, "((int)$coordinate * ((int)$coordinate & 63))"},
    {1, 0, "(min((int)$axis, $bound_offset) + (int)$axis)"},
    {0},
};

static const production moving_guards[] = {
    {8, 0, "($moving_side $any_compare $bound)"},
    {2, 0, "($bound $any_compare $moving_side)"},
    {3, 0, "((((int)$axis - $small) | (int)$moving_side) $any_compare $merged_limit)"},
    {2, 0, "((uint)$axis < 16 && (uint)$moving_side < 16)"},
    {2, 0, "(($moving_side & $high_mask) $any_compare 8 * ($small & 3))"},
    {2, 0, "$any_or_all((int2)((int)$moving_side, (int)$axis) $any_compare (int2)((int)$bound, $bound_offset))"},
    {2, 0, "(clamp((int4)((int)$axis, (int)$axis, key & 7, (int)$axis).$swizzle * $small - (int4)(1, 2, 3, 4), "
           "(int4)(0), (int4)(w)).$component $any_compare $bound)"},
    {6, 0, "($moving_side $any_compare $moving_side)"},
    {2, 0, "($moving_side $any_compare $moving_side && $moving_side $any_compare $bound)"},
    {2, 0, "($moving_side $any_compare $bound || $moving_side $any_compare $bound)"},
    {0},
};

static const production periodic_guards[] = {
    {6, 0, "($dividend % $period == $residue)"},
    {2, 0, "((uint)$dividend % (uint)$period == $residue)"},
    {2, 0, "((int)$dividend % (int)$period == $residue)"},
    {1, 0, "((long)$dividend % ((long)$period << 31) == $residue)"},
    {4, 0, "(($dividend & ($period - 1u)) == $residue)"},
    {1, 0, "(($dividend & $period) == $residue)"},
    {3, 0, "($dividend % $period == $residue && $moving_guard)"},
    {2, 0, "($dividend % $period == $residue && $dividend % $period == 0)"},
    {1, 0, "($dividend % $period != $residue)"},
    {0},
};

static const production periods[] = {
    {4, 0, "(2 << (key & 3))"},
    {3, 0, "(1 + (key & 15))"},
    {3, 0, "$small"},
    {2, 0, "16"},
    {6, IN_LOOP, "(2 << $enclosing)"},
    {1, 0, "((key & 7) - 9)"},
    {1, 0, "zero"},
    {1, 0, "(key | 0x1000000)"},
    {1, 0, "((uint)zero + 0x80000000u)"},
    {0},
};

// Only a guard that stands round all that a region does lets items be skipped.
#define GUARDED(test) \
    ONE_OF({6, 0, "$leave_unless_" test " v0 += $uint;\n$extra"}, \
           {2, 0, UNIT("if ($" test ") {\n$guarded_work} else {\nv1++;\n}\n") "$extra"}, \
           {1, 0, UNIT("v1 += $" test " ? $uint : 5;\n") "$extra"}, \
           {60, BARRIERS, "for (i0 = 0; i0 < 4 + zero; i0++) {\n$barrier$round_with_" test " $barrier}\n"})
#define LEAVE_UNLESS(test) \
    {"leave_unless_" test, ONE_OF({1, 0, UNIT("if (!$" test ")\n    return;\n")}), enter_leaving}
#define ROUND_WITH(test) \
    {"round_with_" test, ONE_OF({1, 0, "if ($" test ")\n    tile[lid] += in[lid] + i0;\n"}), enter_round}

// `source` has `length` elements, and `row` and `other` at least as many.
static const production row_loops[] = {
    {5, 0, "for (int k = 0; k < length; k++) {\n$row_step}\n"},
    {4, 0, "for (int k = length - 1; k >= 0; k--) {\n$row_step}\n"},
    {2, 0, "for (uint k = length; k-- > 0;) {\n$row_step}\n"},
    {3, 0, "for (int pair = 0; pair + 1 < length; pair += 2) {\nint k = pair;\n$row_step=1k++;\n$1}\n"},
    {1, 0, "for (int four = length - 4; four >= 0; four -= 4) {\nint k = four + 3;\n"
           "$row_step=1k--;\n$1k--;\n$1k--;\n$1}\n"},
    {1, 0, "for (global const uint *p = source; p != source + length; p++)\n    v0 = v0 * 3 + *p;\n"},
    {2, 0, "for (int k = 0; k < length - (int)(id % 3); k++) {\n$row_step}\n"},
    {2, 0, "for (int k = key & 1; k < length; k += $stride) {\n$row_step}\n"},
    {0},
};

static const production row_steps[] = {
    {4, 0, "v0 = v0 * 3 + source[k];\n"},
    {4, FLOATS, "f0 += (short)source[k] * f1;\n"},
    {3, 0, "row[k] = v0 += source[k];\n"},
    {2, 0, "row[length - 1 - k] = v0 = v0 * 5 + other[k];\n"},
    {2, 0, "v0 = v0 * 3 + row[k];\nrow[k] = v0;\nv1 ^= other[k];\n"},
    {3, 0, "if (source[k] > v1) {\nv1 = source[k] / 2;\nv2 += in[v1 & 63];\n}\nv0 += row[k];\n"},
    {2, 0, "if (source[k] & 4)\n    row[k] = v0;\nv0 += other[k];\n"},
    {1, 0, "if (source[k] & 4)\n    row[min((int)k + 1, length - 1)] = v0;\nv0 += row[k];\n"},
    {2, 0, "{\nwords moved = *(global const words *)(source + k);\nmoved.first += v0++;\n"
           "*(global words *)(row + k / 3 * 3 % 36) = moved;\n}\n"},
    {1, 0, "if (v0 & 2)\n    v1 += source[k];\nv0 += v1 + k;\n"},
    {1, 0, "v0 += source[k];\nif (v0 % 16 == 0)\n    break;\n"},
    {0},
};

static const production small_stores[] = {
    {4, 0, UNIT("$small_place = $small_value $operator $small_value;\n")},
    {3, 0, UNIT("$small_place = $integer_function((uchar)$small_value, (uchar)$small_value);\n")},
    {2, 0, UNIT("$small_place = $small_value > $small_value ? $small_value : $small_value >> 1;\n")},
    {2, 0, UNIT("{\nuchar best = 0;\nfor (int k = 0; k < (key & 7) + 2; k++)\n"
                "    best = $integer_function(best, (uchar)in[id + k]) ^ 1;\n$small_place = best;\n}\n")},
    {1, 0, UNIT("if ($small_value & 1)\n    $small_place += $small_value;\n")},
    {1, 0, UNIT("if ($guard)\n    $small_place ^= $small_value;\n")},
    {0},
};

static const production divergent_loops[] = {
    {3, 0, UNIT("for (int k = 0; k < 3 + (int)($uint % 6) && k < 9; k++) {\n$lane_work}\n")},
    {3, 0, UNIT("for (int k = $axis; k < count; k += 1 + count / 5) {\nv0 += in[k];\n$lane_work}\n")},
    {2, 0, UNIT("for (uint k = $uint | 64; k > 1; k >>= 2) {\n$lane_work v2 += k;\n}\n")},
    {3, 0, UNIT("{\nint k = 0;\nfor (; k < 12; k++) {\n$lane_work if ($uint % 16 == 0)\n    break;\n$lane_work}\nv1 += k;\n}\n")},
    {2, 0, UNIT("if ($guard) {\nint k = 0;\ndo {\n$lane_work} while (++k < 9 && (v0 + k) % 8);\nv1 ^= k;\n}\n")},
    {2, 0, UNIT("for (int j = 0; j < 2 + ($axis & 1); j++)\nfor (int k = j; k < 4 + ($uint & 3); k++) {\n$lane_work}\n")},
    {1, 0, UNIT("for (int k = 0; k < 9; k++) {\n$lane_work if ($uint % 32 == 0)\n    return;\n}\n")},
    {0},
};

// Loops whose ends both move with the item. `k` is from 0 to 17.
static const production spans[] = {
    {4, 0, "int first = $span_start;\nfor (int at = first; at $span_compare first + $span_length; at += $span_step) {\n"
           "int k = at - first;\n$span_work}\n"},
    {2, 0, "int first = $span_start;\nfor (int at = first + $span_length; at > first; at -= $span_step) {\n"
           "int k = at - first;\n$span_work}\n"},
    {3, 0, "for (int at = max((int)$axis=1 - 2, 0); at <= min((int)$1 + 2, w - 1); at++) {\n"
           "int k = at - (int)$1 + 2;\n$span_work}\n"},
    {3, 0, "$unsigned_type=1 first = ($1)$span_start + $span_edge, end = first + $span_length;\n"
           "for ($1 at = first; at < end; at++) {\nint k = at - first;\n$span_work}\n"},
    {2, LONGS, "long middle = (long)$span_start + $span_edge;\nfor (int at = middle - 2, k = 0; at <= middle + 2 && k < 9; at++, k++) {\n$span_work}\n"},
    {2, 0, "global const uint *first = in + $axis * $stride, *end = first + $span_length;\n"
           "for (global const uint *at = first; at < end; at += $span_step) {\nint k = at - first;\nv2 ^= *at;\n$span_work}\n"},
    {5, 0, "for (int k = 0; k < $span_length=1; k++) {\nif ((int)$axis * $1 + k $compare $run_limit) {\n$span_work}\n}\n"},
    {3, 0, "for (int k = 0; k < $span_length=1; k++) {\nif ($run_limit $compare (int)$axis * $1 + k)\n    break;\n$span_work}\n"},
    {1, 0, "int k = 0;\ndo {\nif ((int)$axis * ((key & 7) - 4) + k $compare $run_limit - 50)\n    v1 += in[id];\n"
           "} while (++k < (key & 7) - 4);\n"},
    {1, 0, "uint first = (uint)$axis * key;\nfor (uint at = first; at != first + $span_length; at++) {\n"
           "int k = at - first;\n$span_work}\n"},
    {1, 0, "int first = (int)$axis - $small;\nfor (int at = first; at < first + 9; at++) {\n"
           "int k = (uint)at < (uint)(first + 4);\n$span_work}\n"},
    {1, 0, "int first = $span_start;\nfor (int at = first; at < first + $span_length + ($axis & 1); at++) {\n"
           "int k = at - first;\n$span_work}\n"},
    {0},
};

static const char accumulators[] =
    "enum { SUMS = $sum_count };\nuint sums[SUMS] = {0};\n"
    "for (int outer = 0; outer < 1 + (key & 3); outer++) {\n$fill_tile "
    "_Pragma(\"unroll\") for (int step = 0; step < $stride; step++) {\n"
    "int k = outer * 8 + step;\nuint left = in[id + k];\n"
    "_Pragma(\"unroll\") for (int j = 0; j < SUMS; j++) {\n$accumulation}\n}\n}\n"
    "_Pragma(\"unroll\") for (int j = 0; j < SUMS; j++)\n    v0 = v0 * 31 + sums[j];\n$fill_tile";

static const production accumulations[] = {
    {4, 0, "sums[j] += in[k * 24 + j] * left;\n"},
    {3, 0, "sums[j] += in[id + k * 4 + j % 4] * in[y + k * 8 + j / 4];\n"},
    {8, BARRIERS, "sums[j] += tile[(lid + j % 4) % $group_size] * tile[(k + j / 4) % $group_size];\n"},
    {1, 0, "sums[j] = sums[j] * 3 + (sums[(j + 1) % SUMS] ^ left);\n"},
    {3, INSIDE, "sums[j] += left * j + a[id];\nif (j % 8 == 3)\n    b[id] = sums[j];\n"},
    {0},
};

// All of these are unsigned, and most follow the id for a while.
static const production wrapped_indices[] = {
    {5, 0, "((uint)$axis + k)"},
    {2, 0, "((uint)$axis * $small - k - $small)"},
    {2, 0, "(key - (uint)$axis + k)"},
    {1, 0, "((uint)$axis + k + $span_edge)"},
    {4, DEEPER, "($wrapped_index % $wrap)"},
    {3, DEEPER, "(uint)((int)$wrapped_index % (int)$wrap)"},
    {3, DEEPER, "($wrapped_index & ($wrap - 1))"},
    {1, DEEPER, "(($wrapped_index & -$wrap) + (uint)$axis)"},
    {2, DEEPER, "($wrapped_index / $wrap * key + (uint)$axis % $wrap)"},
    {1, DEEPER, "((uint)((int)$wrapped_index >> 6) + $wrapped_index)"},
    {2, DEEPER, "$extremum($wrapped_index, $wrap)"},
    {2, DEEPER, "(uint)$extremum((int)$wrapped_index, (int)$wrapped_index)"},
    {1, DEEPER | LONGS, "(uint)((long)(int)$wrapped_index % (long)$wrap)"},
    {0},
};

static const production flag_settings[] = {
    {4, 0, "if ($moving_guard && $moving_guard && $guard) {\nflag = 1;\nv0 += in[id];\n}\n"},
    {2, 0, "flag = 1;\nif ($moving_guard || $periodic_guard) {\nflag = 0;\nv1 ^= in[id];\n}\n"},
    {2, 0, "if ($moving_guard) {\nv0 += in[id];\nif (v0 & 1) {\nv1 += in[id + 1];\nflag = $small;\n}\n}\n"},
    {1, 0, "if (id > 0) {\nif (in[id] / (uint)id & 1) {\nflag = 1;\nv1 += in[id];\n}\n}\n"},
    {1, 0, "if ($moving_guard) {\nflag = 1;\nv0 += in[id];\n} else if ($guard) {\nflag = 2;\nv1 += in[id];\n}\n"},
    {0},
};

#define SOME(name) "$" name "$" name "$extra"
#define ROWS "global uint *row = a + id * $owned_row_length, *other = b + id * $owned_row_length;\n"

const symbol theme_symbols[] = {
    {"extra", NULL, enter_extra},

    {"group_ids", ONE_OF({1, 0, SOME("group_id_use")}), NULL},
    {"group_id_use", group_id_uses, NULL},
    {"rebuilt_id", ONE_OF({2, 0, "(get_group_id($dimension=1) * get_local_size($1) + get_local_id($1))"},
                          {1, 0, "mad24((int)get_group_id($dimension=1), (int)get_local_size($1), (int)get_local_id($1))"}), NULL},

    {"flat_ids", ONE_OF({1, 0, SOME("flat_id_use")}), NULL},
    {"flat_id_use", flat_id_uses, NULL},
    {"row_divisor", ONE_OF({3, 0, "8"}, {3, 0, "16"}, {2, 0, "24"}, {2, 0, "37"}, {2, 0, "64"}, {1, 0, "100"},
                           {1, 0, "5000"}, {1, 0, "12"}, {3, 0, "(25 + (key & 31))"}), NULL},
    {"row_shift", ONE_OF({1, 0, "2"}, {2, 0, "3"}, {2, 0, "4"}, {2, 0, "6"}), NULL},
    {"size_dimension", ONE_OF({5, 0, "0"}, {1, 0, "1"}, {1, 0, "key & 1"}), NULL},

    {"inductions", ONE_OF({1, 0, inductions}), NULL},
    {"advance", advances, NULL},
    {"advance_step", ONE_OF({2, 0, "key & 7"}, {1, 0, "$stride"}, {1, 0, "round"}), NULL},
    {"maybe_barrier", ONE_OF({1, 0, ""}, {2, 0, "$barrier"}), NULL},

    {"wide_indices", ONE_OF({1, 0, SOME("wide_use")}), NULL},
    {"wide_use", wide_uses, NULL},
    {"wide_value", wide_values, enter_wide_value},
    {"wide_mask", ONE_OF({2, 0, "1023"}, {2, 0, "0x3fffffff"}, {2, 0, "0x7fffffff"}, {1, 0, "0xffffffffUL"},
                         {1, 0, "0x1ffffffffUL"}), NULL},
    {"wide_factor", ONE_OF({3, 0, "$small"}, {1, 0, "65537"}, {1, 0, "0x7fffffff"}, {1, 0, "0x80000001UL"},
                           {1, 0, "0x100000003UL"}), NULL},
    {"wide_divisor", ONE_OF({2, 0, "w"}, {1, 0, "(key | 1)"}, {1, 0, "(zero + 0x100000003L)"}), NULL},
    {"extremum", ONE_OF({1, 0, "min"}, {1, 0, "max"}), NULL},

    {"recurrences", ONE_OF({1, 0, ROWS "$recurrence$extra"}, {1, 0, ROWS SOME("recurrence")}), NULL},
    {"recurrence", ONE_OF({1, 0, UNIT("$recurrence_loop")}), NULL},
    {"recurrence_loop", recurrence_loops, NULL},
    {"recurrence_body", recurrence_bodies, NULL},
    {"mostly_one", ONE_OF({6, 0, "1"}, {1, 0, "2"}, {1, 0, "0"}, {1, 0, "(key & 1)"}), NULL},
    {"owned_row_length", NULL, owned_row_length},

    {"bounds", GUARDED("moving_guard"), NULL},
    {"moving_guard", moving_guards, NULL},
    {"moving_side", moving_sides, NULL},
    LEAVE_UNLESS("moving_guard"),
    ROUND_WITH("moving_guard"),
    {"slope", ONE_OF({3, 0, "1"}, {3, 0, "-1"}, {2, 0, "$small"}, {2, 0, "-$small"}, {3, 0, "((key & 7) - 3)"},
                     {1, 0, "zero"}, {1, 0, "(w & 255)"}, {1, 0, "-(h & 255)"}), NULL},
    {"high_mask", ONE_OF({2, 0, "~7"}, {1, 0, "~15"}, {1, 0, "56"}, {1, 0, "248"}, {1, 0, "~23"}), NULL},
    {"merged_limit", ONE_OF({4, 0, "0"}, {1, 0, "-1"}, {1, 0, "16u"}, {1, 0, "15u"}, {1, 0, "$small"}), NULL},
    {"any_or_all", ONE_OF({1, 0, "any"}, {1, 0, "all"}), NULL},
    {"bound_offset", ONE_OF({2, 0, "$small"}, {2, 0, "w"}, {1, 0, "(key & 63)"}), NULL},
    {"any_compare", ONE_OF({3, 0, "$compare"}, {1, 0, "=="}, {1, 0, "!="}), NULL},
    {"guarded_work", ONE_OF({1, 0, "v0 += in[$index] * $uint;\n"}, {1, 0, "v0 += $uint;\n$store"}), enter_guarded},

    {"periods", GUARDED("periodic_guard"), NULL},
    {"periodic_guard", periodic_guards, NULL},
    LEAVE_UNLESS("periodic_guard"),
    ROUND_WITH("periodic_guard"),
    {"period", periods, NULL},
    {"dividend", ONE_OF({6, 0, "$coordinate"}, {6, GROUPS, "(int)get_local_id($dimension)"}, {1, 0, "$any_id"},
                        {3, 0, "($coordinate + $small)"}, {1, 0, "($coordinate - $small)"},
                        {1, 0, "($coordinate * $stride)"}), NULL},
    {"residue", ONE_OF({6, 0, "0"}, {2, 0, "1"}, {2, 0, "(key & 3)"}, {1, 0, "$small"}, {1, 0, "zero - 1"}), NULL},

    {"rows", ONE_OF({1, 0, ROWS "int length = $row_length;\nglobal const uint *source = in + id * length;\n"
                           UNIT("$row_wise_loop") "$extra"}), NULL},
    {"row_wise_loop", row_loops, NULL},
    {"row_step", row_steps, NULL},

    {"depth", ONE_OF({1, 0, "for (int k = 0; k < 2 + (key & 7); k++)\n"
                            "    v0 += in[(x * h + y) * d + z + k] * in[k * d + z];\n$store$extra"},
                     {1, 0, "$leave_unless_moving_guard for (int k = 0; k < 2 + (key & 7); k++)\n"
                            "    v0 = v0 * 3 + in[(y * w + x + k) * d + z];\n$store$store"},
                     {1, 0, "$leave_unless_deep_guard for (int k = 0; k < 2 + (key & 7); k++)\n"
                            "    v0 = v0 * 3 + in[(y * w + x + k) * d + z];\n$fill_tile$store"}), NULL},
    {"deep_guard", ONE_OF({2, 0, "(z % $period == $residue)"}, {1, 0, "$periodic_guard"}), NULL},
    LEAVE_UNLESS("deep_guard"),

    {"small_elements", ONE_OF({1, 0, "if ($inside) {\n$small_store$small_store$small_store}\n"},
                              {2, 0, "if ($inside) {\n$small_store$small_store}\nreturn;\n"}), NULL},
    {"small_store", small_stores, NULL},
    {"small_value", ONE_OF({8, 0, "in[id + $small]"}, {2, 0, "in[y * w + x]"}, {1, 0, "in[count - id]"},
                           {1, 0, "in[id * $stride + 1]"}, {2, 0, "(uchar)key"}), NULL},
    {"small_place", ONE_OF({1, 0, "a[id]"}, {1, 0, "b[id]"}), NULL},

    {"sub_group_blocks", ONE_OF({2, 0, "for (int k = 0; k < 2 + (key & 3); k++) {\nv0 += in[id + k];\n$exchange}\n$extra"},
                                {2, 0, "if ($sub_group_guard) {\nfor (int k = 0; k < 2 + (key & 3); k++) {\n$exchange}\n}\n"},
                                {2, 0, "$leave_unless_sub_group_guard$exchange$exchange$exchange"}), NULL},
    {"sub_group_guard", ONE_OF({2, 0, "(get_sub_group_id() $compare $small)"},
                               {1, 0, "(get_sub_group_id() % $period == $residue)"},
                               {1, 0, "(get_sub_group_local_id() $compare $small)"},
                               {2, 0, "$moving_guard"}, {1, 0, "$periodic_guard"}), NULL},
    LEAVE_UNLESS("sub_group_guard"),

    {"wrapped_indices", ONE_OF({1, 0, SOME("wrapped_loop")}), NULL},
    {"wrapped_loop", ONE_OF({1, 0, "for (uint k = 0; k < 2 + (key & 7); k++)\n    v0 = v0 * 3 + in[$wrapped_index $into_input];\n"}), NULL},
    {"wrapped_index", wrapped_indices, enter_wide_value},
    {"into_input", ONE_OF({2, 0, "% 1000"}, {1, 0, "& 511"}), NULL},
    {"wrap", ONE_OF({2, 0, "64u"}, {1, 0, "100u"}, {1, 0, "256u"}, {2, 0, "(1u + (key & 255))"},
                    {2, 0, "(32u << (key & 3))"}, {1, 0, "0x7fffffffu"}), NULL},

    {"flags", ONE_OF({1, 0, "for (int round = 0; round < 1 + (key & 3); round++) {\nint flag = 0;\n$flag_setting$barrier "
                            "if (flag)\n    tile[lid] = v0 + flag + round;\n$barrier v1 += tile[(lid + 1) % $group_size];\n$barrier}\n"}), NULL},
    {"flag_setting", flag_settings, NULL},

    {"divergent_loops", ONE_OF({1, 0, SOME("divergent_loop")}), NULL},
    {"divergent_loop", divergent_loops, enter_guarded},
    {"lane_work", ONE_OF({3, 0, "v0 = v0 * 3 + $uint;\n"}, {1, 0, "$store"}, {3, FLOATS, "f0 = f0 * 0.5f + $float;\n"},
                         {1, 0, "if ($condition)\n    v1 += v0;\n"}), NULL},

    {"spans", ONE_OF({1, 0, SOME("span_loop")}), NULL},
    {"span_loop", ONE_OF({1, 0, UNIT("{\n$any_span}\n")}), enter_guarded},
    {"any_span", spans, NULL},
    {"span_start", ONE_OF({2, 0, "(int)$axis * $slope"}, {1, 0, "((int)$axis - $small)"}, {1, 0, "(int)($uint >> 2)"}), NULL},
    {"span_length", ONE_OF({3, 0, "(key & 15)"}, {1, 0, "(2 + (key & 1))"}, {2, 0, "$stride"}, {1, 0, "zero"}), NULL},
    {"run_limit", ONE_OF({2, 0, "(key >> 8 & 127)"}, {2, 0, "w"}, {1, 0, "(count * 3 - 1)"}), NULL},
    {"span_compare", ONE_OF({2, 0, "<"}, {1, 0, "<="}), NULL},
    {"span_step", ONE_OF({4, 0, "1"}, {1, 0, "3"}, {1, 0, "1 + (key >> 4 & 1)"}), NULL},
    {"span_edge", ONE_OF({2, 0, "0"}, {1, 0, "-20"}, {1, 0, "0x7fffffe0"}), NULL},
    {"unsigned_type", ONE_OF({1, 0, "uint"}, {1, 0, "size_t"}), NULL},
    {"span_work", ONE_OF({4, 0, "v0 = v0 * 3 + in[id + k];\n"}, {1, 0, "v0 += k;\n$lane_work"},
                         {1, 0, "v1 += k;\nif ((v1 + in[id + k]) % 8 == 0)\n    break;\n"}), NULL},

    {"accumulators", ONE_OF({1, 0, accumulators}), NULL},
    {"accumulation", accumulations, NULL},
    {"sum_count", ONE_OF({1, 0, "12"}, {2, 0, "16"}, {1, 0, "24"}), NULL},
    {"fill_tile", NULL, fill_tile},
    {0},
};
// clang-format on
