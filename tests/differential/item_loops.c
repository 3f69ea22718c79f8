// Kernels whose work lies in the loops of single items, as in programs written for CPUs.
//
// The loops mix work that can run in lanes with all that must stay in order: sums, searches,
// compaction, atomics, and accesses that meet those of other iterations at any distance. Each item
// owns a row of `a` and of `b`, which may be the same buffer. `i` stays within 0 to 150, and every
// index below ITEM_ROW_LENGTH.
#include "differential/grammar.h"

enum {
    MAX_DEPTH = 2
};

static const char *row_size(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "%d", ITEM_ROW_LENGTH);
}

static const char *enter_work(generator *state, scope *where)
{
    (void)state;
    where->flags =
        where->block_depth++ < MAX_DEPTH ? where->flags | NESTING : where->flags & ~NESTING;
    return UNIT_BEGIN "$any_work" UNIT_END;
}

static const char *enter_operand(generator *state, scope *where)
{
    (void)state;
    where->flags =
        where->expression_depth++ < MAX_DEPTH ? where->flags | DEEPER : where->flags & ~DEEPER;
    return NULL;
}

static const char *enter_inner_loop(generator *state, scope *where)
{
    (void)state;
    where->flags |= IN_LOOP;
    return NULL;
}

// clang-format off
static const char whole[] =
    "if (lid == 0) {\n"
    "global uint *row_a = a + id * $row_size, *row_b = b + id * $row_size;\n"
    "uint cells[$row_size], marks[$row_size];\n"
    "uint total = key, seed = id + 1, bits = key * 77u, previous = 3, last = 0;\n"
    "int kept = 0, best_at = -1;\n"
    "float energy = 0.25f, best = 1e9f;\n"
    "float4 force = 0;\n"
    "double fine = 0.1;\n"
    "for (int i = 0; i < $row_size; i++) {\n"
    "cells[i] = in[i] >> 3;\nmarks[i] = i;\nline[i] = in[i + 7] ^ i;\n"
    "bodies[i].x = (short)in[i + 1] * 0.001f;\nbodies[i].pull = i;\nbodies[i].tag = in[i + 2];\n"
    "bodies[i].place = (float4)(i, 1, -2, 0.5f);\n}\n"
    "$item_loop$more_loops "
    "v1 = total ^ seed * 3 ^ bits * 5 ^ previous * 7 ^ last * 9 ^ kept * 11 ^ best_at * 13;\n"
    "v1 += BITS(energy) + 3 * BITS(best) + 5 * BITS(force.x) + 7 * BITS(force.y) + "
    "9 * BITS(force.w) + BITS((float)fine);\n"
    "for (int i = 0; i < $row_size; i++)\n"
    "    v1 = v1 * 31 + cells[i] + 3 * marks[i] + 5 * line[i] + BITS(bodies[i].pull) + "
    "FOLD(bodies[i].tag) + BITS(bodies[i].place.y);\n"
    "}\n";

static const production headers[] = {
    {10, 0, "for (int i = 0; i < $trip_count; i++) {\n"},
    {3, 0, "for (uint i = $few; i < $trip_count; i++) {\n"},
    {3, 0, "for (int i = $trip_count - 1; i >= 0; i--) {\n"},
    {2, 0, "for (size_t i = 0; i <= $trip_count; i += 1 + $few) {\n"},
    {1, 0, "for (int i = 1; i < $trip_count; i += 1 + (key & 3)) {\n"},
    {2, 0, "for (int i = id & 3, step = 1 + id % 3; i < $trip_count; i += step) {\n"},
    {1, 0, "for (uint i = 0, step = 1 + (key & 1); i < $trip_count; i += step) {\n"},
    {2, 0, "for (int i = id & 1; i < get_local_size(1) * $trip_count + get_local_id(0); i++) {\n"},
    {2, 0, "for (uint i = id & 1; i < get_local_size(1) * $trip_count + get_local_id(0); i++) {\n"},
    {1, 0, "for (short i = 0; i <= $trip_count; i++) {\n"},
    // The counter wraps on its way.
    {1, 0, "for (uchar count = 200 + (key & 31), i = 0; count > (id & 63) || count == 255; count += 2, i++) {\n"
           "if (i > 100)\n    break;\n"},
    {1, 0, "for (uchar narrow_i = 200, i = 0; i != $trip_count; i++, last += ++narrow_i) {\n"},
    {2, 0, "for (global uint *at = row_a, *end = at + $trip_count; at < end; at++) {\n"
           "int i = at - row_a;\n*at += $word;\n"},
    {1, 0, "for (int round = 0; round < 3; round++)\nfor (int i = round; i < $trip_count; i++) {\n"},
    {0},
};

static const production trip_counts[] = {
    {3, 0, "32"}, {2, 0, "64"}, {1, 0, "65"}, {1, 0, "100"}, {1, 0, "128"}, {1, 0, "150"},
    {1, 0, "24"}, {1, 0, "37"},
    {8, 0, "(int)((id * 7 + (key & 255)) % 151)"},
    {2, 0, "(int)(id & 15)"},
    {1, 0, "zero"},
    {0},
};

static const production places[] = {
    {40, 0, "i"},
    {3, 0, "i + 1"},
    {2, 0, "i + $few"},
    {1, 0, "i + 7"}, {1, 0, "i + 31"}, {1, 0, "i + 63"}, {1, 0, "i + 64"}, {2, 0, "i + 160"},
    {2, 0, "150 - i"},
    {2, 0, "2 * i + $bit"},
    {2, 0, "i + (int)(id * 5 % 160)"},
    {1, 0, "i * (int)(id % 3)"},
    {1, 0, "i / 2"},
    {1, 0, "$few"},
    {1, 0, "in[i] & 255"},
    {1, 0, "(uchar)(i + 200)"},
    {12, IN_LOOP, "j"},
    {5, IN_LOOP, "i + j"},
    {0},
};

static const production words[] = {
    {5, 0, "in[$place]"},
    {6, 0, "$cell"},
    {2, 0, "(uint)i"},
    {2, 0, "t"},
    {1, 0, "seed"},
    {1, 0, "(uint)bodies[$place].tag"},
    {1, 0, "(uint)((global const uchar *)in)[$place]"},
    {1, 0, "primes[i & 7]"},
    {10, DEEPER, "($word * 2654435761u + ($word >> 7))"},
    {4, DEEPER, "rotate($word ^ key, $word)"},
    {2, DEEPER, "($word / ($word & 15 | 1))"},
    {3, DEEPER, "BITS($real)"},
    {2, DEEPER, "($check ? $word : $word)"},
    {0},
};

static const production reals[] = {
    {5, 0, "((short)$word * 0.001f)"},
    {3, 0, "bodies[$place].x"},
    {1, 0, "bodies[$place].place.$component"},
    {2, 0, "g"},
    {6, DEEPER, "($real * $real + 0.5f)"},
    {3, DEEPER, "sqrt(fabs($real))"},
    {3, DEEPER, "exp(-fabs($real))"},
    {1, DEEPER, "sin($real)"},
    {1, DEEPER, "log(1 + fabs($real))"},
    {2, DEEPER, "($real / (2 + fabs($real)))"},
    {0},
};

static const production checks[] = {
    {5, 0, "($word & 4)"},
    {3, 0, "($word % 16 == 3)"},
    {3, 0, "($real < 0.7f)"},
    {1, 0, "(bits & 1)"},
    {1, 0, "(i > 20)"},
    {1, 0, "(id & 1)"},
    {1, 0, "(total & 8)"},
    {0},
};

static const production work[] = {
    // Independent, if the places allow it.
    {14, 0, "$cell = $word;\n"},
    {8, 0, "$cell += $word;\n"},
    {6, 0, "t = t * 5 + $word;\n"},
    {6, 0, "g += $real;\n"},
    {4, 0, "bodies[$place].pull += $real;\n"},
    {1, 0, "bodies[$place].place.xy += (float2)($real, g);\n"},
    {1, 0, "bodies[$place].tag ^= (ulong)$word << 9;\n"},
    {1, 0, "((local ushort *)line)[$place] = $word;\n"},
    {1, 0, "vstore2((uint2)($word, t), 0, row_b + ($place));\n"},
    // Recurrences.
    {8, 0, "energy += $real;\n"},
    {3, 0, "energy += $real * $real;\n"},
    {3, 0, "force.xyw -= (float3)($real, g, 1) * $real;\n"},
    {1, 0, "fine += $real;\n"},
    {3, 0, "total += $word;\n"},
    {1, 0, "total = max(total >> 1, $word);\n"},
    {2, 0, "g = $real;\nif (g < best) {\nbest = g;\nbest_at = i;\n}\n"},
    {2, 0, "if ($check)\n    marks[kept++ & 255] = $word;\n"},
    {3, 0, "seed = seed * 1664525u + 1013904223u;\nt ^= seed >> 9;\n"},
    {2, 0, "bits = bits >> 1 | bits << 31;\n"},
    {1, 0, "t += previous;\nprevious = $word;\n"},
    {2, 0, "last = $word;\n"},
    {1, 0, "last = total;\n"},
    {1, 0, "$cell = total;\n"},
    // Atomics, and ways out.
    {2, 0, "atomic_add(&counters[$word & 7], $word);\n"},
    {1, 0, "t += atomic_inc(&row_a[$place]);\n"},
    {3, 0, "if ($check)\n    continue;\n"},
    {1, 0, "if ($word % 64 == 5)\n    break;\n"},
    {4, 0, "if (i >= $trip_count)\n    break;\n"},
    {16, NESTING, "if ($check) {\n$works}\n"},
    {4, NESTING, "if ($check) {\n$works} else {\n$works}\n"},
    {8, NESTING, "for (int j = 0; j < $inner_count; j++) {\n$inner_works}\n"},
    // Down a column of a table, whose rows may be shorter than the loop.
    {6, NESTING, "for (int j = 0, pitch = $table_pitch; j < 1 + (key & 1); j++)\n"
                 "    $table=1[j * pitch + i + $column_shift] = $1[j * pitch + i] * 3 + t;\n"},
    {1, NESTING, "for (int j = 0; j < 40; j++) {\nif (in[i + j] % 64 == 1)\n    goto found$#;\n}\n"
                 "$work found$#:;\n"},
    {0},
};

const symbol item_loop_symbols[] = {
    {"item_loops", ONE_OF({1, 0, whole}), NULL},
    {"more_loops", ONE_OF({1, 0, "$item_loop"}, {1, 0, "$item_loop$item_loop"}), NULL},
    {"item_loop", ONE_OF({1, 0, UNIT_BEGIN "{\nuint t = 1;\nfloat g = 2;\n$loop_header "
                                "$early_end$start$works$work}\n}\n" UNIT_END}), NULL},
    // Enough work to make lanes pay.
    {"start", ONE_OF({2, 0, "t = in[i];\ng = (char)t * 0.01f;\n"},
                     {3, 0, "t = in[i];\ng = exp((char)t * 0.01f) / sqrt(1.0f + i);\nt ^= BITS(g);\n"},
                     {2, 0, "seed = seed * 1664525u + 1013904223u;\nbits = bits >> 1 | bits << 31;\n"
                            "g = log(1.0f + (seed >> 20));\nt = BITS(g) + bits;\n"}), NULL},
    {"early_end", ONE_OF({5, 0, ""}, {1, 0, "last += i;\nif (i >= $trip_count)\n    break;\n"}), NULL},
    {"loop_header", headers, NULL},
    {"trip_count", trip_counts, NULL},
    {"row_size", NULL, row_size},
    {"few", ONE_OF({1, 0, "1"}, {1, 0, "2"}, {1, 0, "3"}), NULL},
    {"table", ONE_OF({2, 0, "row_a"}, {1, 0, "line"}, {1, 0, "cells"}), NULL},
    {"table_pitch", ONE_OF({3, 0, "id * 3 % 80"}, {1, 0, "64"}, {1, 0, "30"}), NULL},
    {"column_shift", ONE_OF({3, 0, "pitch"}, {2, 0, "0"}, {1, 0, "1"}), NULL},
    {"place", places, NULL},
    {"cell", ONE_OF({3, 0, "row_a[$place]"}, {3, 0, "row_b[$place]"}, {2, 0, "cells[$place]"},
                    {1, 0, "marks[$place]"}, {2, 0, "line[$place]"}), NULL},
    {"word", words, enter_operand},
    {"real", reals, enter_operand},
    {"check", checks, NULL},
    {"work", NULL, enter_work},
    {"any_work", work, NULL},
    {"works", ONE_OF({3, 0, "$work"}, {2, 0, "$work$work"}), NULL},
    {"inner_works", ONE_OF({3, 0, "g += $real;\n"}, {2, 0, "t = t * 3 + $word;\n"},
                           {1, 0, "if ($check)\n    break;\nt += $word;\n"}, {3, 0, "$works"}),
     enter_inner_loop},
    {"inner_count", ONE_OF({2, 0, "20"}, {2, 0, "(key & 31)"}, {1, 0, "(int)(in[i] & 7)"},
                           {1, 0, "(int)i"}), NULL},
    {0},
};
// clang-format on
