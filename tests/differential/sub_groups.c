// Statements in which a sub-group's items cooperate. Each starts where the group is converged, and
// brings its own divergence, simple enough that there is no doubt which items take part.
#include "differential/grammar.h"

// clang-format off
static const production statements[] = {
    {10, 0, "$exchange"},
    {6, 0, "if ($condition) {\n$exchange}\n"},
    {3, 0, "if ($condition) {\n$exchange} else {\n$exchange}\n$exchange"},
    {2, 0, "if (sub_group_non_uniform_any($condition)) {\n$exchange}\n"},
    {4, 0, "for (uint trips = $uint & 3; trips > 0; trips--) {\n$exchange if ($condition) {\n"
           "$exchange}\n}\n"},
    {2, 0, "for (int trip = 0; trip < 4 && !sub_group_non_uniform_all($condition); trip++) {\n"
           "$variable += trip + $uint;\n}\n"},
    // No item of an OpenCL 3 kernel with barriers ends early.
    {12, OPENCL_3 | OWN_SLOT,
     "tile[lid] += $uint;\n$sub_group_barrier $variable ^= tile[lid - get_sub_group_local_id() + "
     "$uint % get_sub_group_size()];\n$sub_group_barrier"},
    // Each sub-group waits for the next.
    {12, OPENCL_3 | OWN_SLOT,
     "{\nuint kept = tile[lid], next = lid + get_max_sub_group_size();\ntile[lid] = 0;\n$barrier "
     "if (next < $group_size && $condition) {\nwhile (!atomic_or(&tile[next], 0)) {\n}\n}\n"
     "$exchange atomic_xchg(&tile[lid], 1);\n$barrier tile[lid] = kept;\n}\n"},
    {0},
};

static const production exchanges[] = {
    {8, 0, "$variable $assign sub_group_non_uniform_$span$combiner($uint);\n"},
    {2, 0, "$variable $assign sub_group_non_uniform_$span$combiner((int)$uint);\n"},
    {2, 0, "$variable $assign sub_group_non_uniform_$span$combiner(($narrow_type)$uint);\n"},
    {2, 0, "$variable $assign sub_group_clustered_reduce$combiner($uint, 2 << $bit);\n"},
    {6, LONGS, "wide $assign sub_group_non_uniform_$span$combiner($ulong);\n"},
    {6, FLOATS, "f$bit $float_assign sub_group_non_uniform_$span$rounding_combiner($float);\n"},
    {6, VECTORS, "uv $assign sub_group_non_uniform_broadcast($uint_vector, "
                 "sub_group_ballot_find_msb(sub_group_ballot(1)));\n"},
    {2, 0, "$variable $assign sub_group_broadcast_first($uint);\n"},
    {2, 0, "$variable $assign sub_group_ballot($condition).$swizzle_two.x;\n"},
    {2, 0, "$variable += sub_group_ballot_$ballot_query(sub_group_ballot($condition));\n"},
    {1, 0, "$variable += sub_group_elect() + sub_group_non_uniform_all_equal($uint & 64);\n"},
    {3, 0, "$variable += get_sub_group_local_id() * 3 + get_sub_group_id() * get_sub_group_size();\n"},
    {4, 0, "$variable ^= $load_by_lane;\n"},
    // The value of a lane that is not active is undefined.
    {8, 0, "{\nuint from = $source_lane % get_max_sub_group_size();\n"
           "uint4 active = sub_group_ballot(1);\nuint got = sub_group_shuffle($uint, from);\n"
           "$variable += sub_group_ballot_bit_extract(active, from) ? got : 7;\n}\n"},
    {0},
};

const symbol sub_group_symbols[] = {
    {"sub_group_statement", statements, NULL},
    {"exchange", exchanges, NULL},
    {"sub_group_barrier", ONE_OF({1, 0, "sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"}), NULL},
    {"span", ONE_OF({2, 0, "reduce"}, {1, 0, "scan_inclusive"}, {1, 0, "scan_exclusive"}), NULL},
    {"combiner", ONE_OF({3, 0, "_add"}, {1, 0, "_mul"}, {1, 0, "_min"}, {1, 0, "_max"},
                        {1, 0, "_and"}, {1, 0, "_or"}, {1, 0, "_xor"}), NULL},
    {"rounding_combiner", ONE_OF({3, 0, "_add"}, {1, 0, "_mul"}), NULL},
    {"ballot_query", ONE_OF({1, 0, "bit_count"}, {1, 0, "exclusive_scan"}, {1, 0, "find_msb"}), NULL},
    {"source_lane", ONE_OF({2, 0, "$uint"}, {2, 0, "$uniform"},
                           {1, 0, "(get_sub_group_local_id() ^ $small)"},
                           {1, 0, "(get_sub_group_local_id() + $uniform)"}), NULL},
    {0},
};
// clang-format on
