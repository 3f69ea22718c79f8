// The statements of the themes about how lanes reach memory, laid out like theme_statements.c.
#include "differential/grammar.h"

#define UNIT(template) UNIT_BEGIN template UNIT_END

// clang-format off
static const production ramp_uses[] = {
    {4, 0, UNIT("v0 += in[$ramp_id * $run_time_stride + $small];\n")},
    {2, 0, UNIT("v1 ^= in[4 * count + ($signed_type)id * ($run_time_stride - 2)];\n")},
    {2, 0, UNIT("if ($guard)\n    v0 += in[$ramp_id * $run_time_stride];\n")},
    {2, 0, UNIT("{\nuint2 pair = vload2($ramp_id * ($run_time_stride & 3), in);\nv1 += pair.x * 3 + pair.y;\n}\n")},
    {2, 0, UNIT("v2 += in[key & 4 ? $ramp_id * $run_time_stride : $ramp_id << (key & 1)];\n")},
    {2, 0, UNIT("{\nsize_t at = $small;\nfor (int k = 0; k < (key & 3); k++)\n    at += $ramp_id * (in[k] & 1);\nv0 += in[at];\n}\n")},
    {2, 0, UNIT("if ($inside)\n    a[($index_type)id * (1 + zero)] += v0 + $uint;\n")},
    {2, 0, UNIT("if ($inside)\n    b[count - 1 + ($signed_type)id * (zero - 1)] ^= v1;\n")},
    {1, 0, UNIT("v0 += in[((uint)id * $run_time_stride + (0xfffffff0u + zero)) + 16u];\n")},
    {0},
};

static const production quotient_uses[] = {
    {4, 0, UNIT("v0 += in[$ramp_id / $run_length=1 * 3 + $ramp_id % $1 * $run_time_stride];\n")},
    {3, 0, UNIT("{\n$index_type=1 rest = id, at = 0;\nfor (int k = 0; k < (key & 3); k++) {\n"
                "$1 length = $run_length, next = rest / length;\nat += (rest - next * length) * (in[k] & 1);\n"
                "rest = next;\n}\nv1 += in[at + rest];\n}\n")},
    {3, 0, UNIT("v2 += (uint)(($index_type=1)($axis $quotient_shift) / ($1)$any_length=2) * 5 + (uint)(($1)($axis $quotient_shift) % ($1)$2);\n")},
    {2, 0, UNIT("v0 += in[(($index_type)id >> 8) + (id & $long_mask) % 4000];\n")},
    {2, 0, UNIT("v1 += in[id & $long_mask] * in[id / 300] + in[id % 257];\n")},
    {1, 0, UNIT("v2 += FOLD((($uint + 0UL) << $small * 2) / (ulong)$any_length) + FOLD((long)(int)$uint % (long)(int)(($uint | 2) & ~1));\n")},
    {0},
};

static const production column_reads[] = {
    {4, 0, "in[(lid + (k & 3) * $group_size) * get_num_groups(0) + get_group_id(0)]"},
    {2, 0, "in[(lid + (k & 1) * $group_size) * get_num_groups(0) + get_group_id(0) % (3 + (key & 63))]"},
    {1, 0, "in[(lid ^ 1) * get_num_groups(0) + (get_num_groups(0) - get_group_id(0)) + k]"},
    {0},
};

static const production column_exchanges[] = {
    {4, 0, UNIT("$barrier tile[lid] = v0;\n$barrier v1 += tile[(lid + $small) % $group_size];\n$barrier")},
    {3, 0, UNIT("$barrier tile[lid] = v0;\nfor (int s = $group_size / 2; s > 0; s /= 2) {\n$barrier if (lid < s)\n"
                "    tile[lid] += tile[lid + s];\n}\n$barrier v2 += tile[0];\n$barrier")},
    {2, OPENCL_3, UNIT("v1 += work_group_$collective(v0);\n")},
    {1, 0, UNIT("if (get_group_id(0) & 1) {\n$barrier tile[lid] = v0;\n$barrier v1 += tile[0];\n$barrier}\n")},
    {1, 0, UNIT("$barrier tile[lid] = v0;\n$barrier for (int s = tile[0] & 3; s > 0; s--) {\nv1 += s;\n$barrier}\n$barrier")},
    {1, 0, UNIT("v2 += (uint)get_global_id(0) * (uint)get_group_id(0);\n")},
    {0},
};

// Each leaves its result in `at`. The keys are not sorted, so only the same steps give the same end.
static const production searches[] = {
    {3, 0, "$index_type=1 base = $search_base, at = base, left = $search_length;\nwhile (left > 0) {\n$1 step = left >> 1;\n"
           "if (in[at + step - base] < v0) {\nat += step + 1;\nleft -= step + 1;\n} else\n    left = step;\n}\n"},
    {3, 0, "$index_type=1 base = $search_base, at = base, end = base + $search_length;\nwhile (at < end) {\n"
           "$1 middle = at + (end - at) / 2;\nif (in[middle - base] <= v1)\n    at = middle + 1;\nelse\n    end = middle;\n}\n"},
    {2, 0, "global const uint *from = in + ($axis & 63);\nfor (long left = $search_length; left > 0;) {\nlong step = left / 2;\n"
           "bool is_later = from[step] < v0;\nfrom = is_later ? from + step + 1 : from;\n"
           "left = is_later ? left - step - 1 : step;\n}\nlong at = from - in;\n"},
    {2, 0, "long at = $search_base, other = (key & 15) - 3;\nfor (int k = 0; k < 4 + (key & 31); k++) {\n"
           "bool is_odd = in[at & 511] & 1;\nlong sum = at + other;\nother = is_odd ? at : other - 7;\nat = is_odd ? sum + at : sum >> 1;\n}\n"},
    {0},
};

static const production lookup_uses[] = {
    {3, 0, UNIT("v0 += ($condition ? in : edge)[id % n];\n")},
    {3, 0, UNIT("v1 += in[id] & 1 ? in[id + $small] : edge[x % n];\n")},
    {2, 0, UNIT("if ($inside)\n    v2 += v0 & 8 ? a[id * $owned_row_length] : in[id];\n")},
    {3, 0, UNIT("if ($inside)\n    for (int k = 0; k < 2 + (int)($uint & 3); k++)\n"
                "        a[id * $owned_row_length + (in[id + k] & 31)] += $uint;\n")},
    {2, 0, UNIT("{\nuchar counts[8] = {0};\nfor (int k = 0; k < 3 + (key & 7); k++)\n    counts[in[id + k] & 7]++;\n"
                "v0 += counts[v1 & 7];\n}\n")},
    {1, 0, UNIT("if ($inside)\n    v1 += b[id * $owned_row_length + (in[id] & 31)] += 3;\n")},
    {0},
};

static const production bounded_rounds[] = {
    {4, 0, "for (int k = 0; k < 1 + (key & 7); k++) {\n$index_type=1 at = ($1)$axis + k * $small;\n"
           "if (at $compare ($1)$round_limit)\n    v0 = v0 * 3 + in[id + k];\n}\n"},
    {2, 0, "for (int k = 0; k < 1 + (key & 7); k++) {\n$index_type=1 at = ($1)$axis * $slope + k + $span_edge;\n"
           "if (at $compare ($1)$round_limit && ($1)$axis $compare at + ($1)k)\n    v1 += in[id + k];\nelse\n    v2++;\n}\n"},
    {2, 0, "for ($index_type=1 at = id; at < ($1)count + (key & 127); at += 20 + (key & 63) + count / 3)\n    v0 = v0 * 3 + in[at];\n"},
    {2, 0, "if ($guard)\n    for (int k = in[id] & $few_or_none; k < (key & 7); k++)\n        v1 = v1 * 3 + in[id + k];\n"},
    {0},
};

const symbol access_theme_symbols[] = {
    {"index_type", ONE_OF({2, 0, "size_t"}, {2, 0, "long"}, {1, 0, "int"}, {1, 0, "uint"}), NULL},
    {"signed_type", ONE_OF({1, 0, "long"}, {1, 0, "int"}), NULL},

    {"ramps", ONE_OF({1, 0, "$ramp_use$ramp_use$ramp_use"}), NULL},
    {"ramp_use", ramp_uses, NULL},
    {"ramp_id", ONE_OF({1, 0, "id"}, {1, 0, "(int)x"}, {2, 0, "(size_t)id"}, {1, 0, "(long)x"}), NULL},
    {"run_time_stride", ONE_OF({3, 0, "(key & 3)"}, {2, 0, "(1 + zero)"}, {1, 0, "zero"}, {1, 0, "(int)(in[$small] & 3)"},
                               {1, 0, "(int)(r.word - 32)"}), NULL},

    {"quotients", ONE_OF({1, 0, "$quotient_use$quotient_use$extra"}), NULL},
    {"quotient_use", quotient_uses, NULL},
    {"run_length", ONE_OF({3, 0, "(1 + (key & 255))"}, {1, 0, "(1 + (key >> 3 & 3))"}, {1, 0, "(32 << (key & 3))"},
                          {1, 0, "(int)r.word"}, {1, 0, "(int)(1 + in[$small] % 200)"}), NULL},
    {"any_length", ONE_OF({3, 0, "$run_length"}, {1, 0, "(-2 - (key & 63))"}, {1, 0, "((key | 2) & ~1)"},
                          {1, 0, "(zero + 0x7fffffff)"}), NULL},
    {"quotient_shift", ONE_OF({3, 0, "+ 0L"}, {1, 0, "- 40L"}, {1, 0, "+ 0x7fffffe0L"}, {1, 0, "+ 0xffffffe0L"},
                              {1, 0, "* (long)$run_time_stride"}, {1, 0, "* (long)key"}), NULL},
    {"long_mask", ONE_OF({2, 0, "255"}, {1, 0, "1023"}, {1, 0, "~255"}, {1, 0, "0x5ff"}, {1, 0, "0x500"}), NULL},

    {"columns", ONE_OF({1, 0, "for (int k = 0; k < 2 + (key & 7); k++)\n    v0 = v0 * 3 + $column_read;\n"
                              "$column_exchange$column_exchange"}), NULL},
    {"column_read", column_reads, NULL},
    {"column_exchange", column_exchanges, NULL},

    {"searches", ONE_OF({1, 0, "$search$search$extra"}), NULL},
    {"search", ONE_OF({2, 0, UNIT("{\n$any_search v2 += FOLD(at);\n}\n")},
                      {1, 0, UNIT("if ($guard) {\n$any_search v0 ^= FOLD(at);\n}\n")}), NULL},
    {"any_search", searches, NULL},
    {"search_base", ONE_OF({3, 0, "zero"}, {2, 0, "($axis & 63)"}, {2, 0, "(0x7ffffc0 + (key & 63))"},
                           {1, 0, "(($uint & 3) << 27)"}), NULL},
    {"search_length", ONE_OF({2, 0, "(key & 511)"}, {2, 0, "($uint & 63)"}, {1, 0, "65"}), NULL},

    {"lookups", ONE_OF({1, 0, "$lookup_use$lookup_use"}), NULL},
    {"lookup_use", lookup_uses, NULL},

    {"bounded_rounds", ONE_OF({1, 0, UNIT("$bounded_round") UNIT("$bounded_round") "$extra"}), NULL},
    {"bounded_round", bounded_rounds, NULL},
    {"round_limit", ONE_OF({2, 0, "w"}, {1, 0, "(key & 127)"}, {1, 0, "(int)(in[k] & 255)"}, {1, 0, "(k * 40)"}), NULL},
    {"few_or_none", ONE_OF({1, 0, "zero"}, {1, 0, "1"}, {1, 0, "7"}), NULL},
    {0},
};
// clang-format on
