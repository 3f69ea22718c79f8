// Statements and control flow. Every loop has a counter that only its own header changes, so every
// kernel ends. Between statements an item may use its own slot of the tile; whatever touches other
// slots stands between two barriers of its own, so deleting a statement never makes a race.
#include "differential/grammar.h"

enum {
    MAX_BLOCK_DEPTH = 4,
    ANY_JUMP = MAY_BREAK | MAY_LEAVE | MAY_RETURN,
};

static const char *enter_statement(generator *state, scope *where)
{
    state->statements_left -= state->statements_left > 0;
    bool nests = state->statements_left > 0 && where->block_depth < MAX_BLOCK_DEPTH &&
                 where->loop_depth < MAX_LOOP_DEPTH;
    where->flags = nests ? where->flags | NESTING : where->flags & ~NESTING;
    where->expression_depth = 0;
    return UNIT_BEGIN "$any_statement" UNIT_END;
}

static const char *block(generator *state, scope *where)
{
    where->block_depth++;
    return state->statements_left > 1 && random_percent(&state->random, 45) ? "$statement$statement"
                                                                            : "$statement";
}

// A block that a label or `goto` repeats.
static const char *repeated_block(generator *state, scope *where)
{
    where->loop_depth++;
    where->flags |= IN_LOOP;
    return block(state, where);
}

static const char *loop_body(generator *state, scope *where)
{
    where->flags |= MAY_BREAK;
    repeated_block(state, where);
    return NULL;
}

static const char *labelled_block(generator *state, scope *where)
{
    (void)state;
    where->flags |= MAY_LEAVE;
    where->exit_label = where->instance;
    return "$block$block";
}

void statements_diverge(scope *where)
{
    if (!(where->flags & CONVERGED))
        return;
    uint64_t ends_early = EARLY_EXITS | IN_KERNEL;
    bool may_return = !(where->flags & BARRIERS) || (where->flags & ends_early) == ends_early;
    where->flags &= ~(CONVERGED | MAY_BREAK | MAY_LEAVE | (may_return ? 0 : MAY_RETURN));
}

static const char *enter_divergence(generator *state, scope *where)
{
    (void)state;
    statements_diverge(where);
    return NULL;
}

// With a lock on the guard's common side too, the kernel would simply stay scalar.
static const char *unlocked_block(generator *state, scope *where)
{
    (void)state;
    statements_diverge(where);
    where->flags &= ~LOCKS;
    return "$row_loop$block";
}

static const char *enter_inside(generator *state, scope *where)
{
    if (where->flags & INSIDE)
        return "$store_owned";
    enter_divergence(state, where);
    where->flags |= INSIDE;
    return NULL;
}

static void leave_own_slot(scope *where, uint64_t phase)
{
    where->flags = (where->flags & ~(OWN_SLOT | CALLEE_ALONE | CONVERGED | ANY_JUMP)) | phase;
}

static const char *reading_phase(generator *state, scope *where)
{
    (void)state;
    leave_own_slot(where, TILE_READS);
    return NULL;
}

static const char *adding_phase(generator *state, scope *where)
{
    (void)state;
    leave_own_slot(where, TILE_ATOMICS);
    return "$statement";
}

static const char *counter(generator *state, scope *where)
{
    return arena_printf(state->memory, "i%u", where->loop_depth);
}

static const char *exit_label(generator *state, scope *where)
{
    return arena_printf(state->memory, "after%u", where->exit_label);
}

static const char *return_statement(generator *state, scope *where)
{
    (void)state;
    return where->flags & IN_KERNEL ? "return;\n" : "return $uint;\n";
}

static const char *inside_test(generator *state, scope *where)
{
    static const char *const tests[] = {"x < w", "x < w && y < h", "x < w && y < h && z < d"};
    (void)where;
    return tests[state->kernel->dimensions - 1];
}

// clang-format off
static const production statements[] = {
    {14, 0, "$variable $assign $uint;\n"},
    {3, 0, "{\nuint old = v0;\nv0 = $uint;\nv1 = old;\n}\n"},
    {3, INSIDE, "$row_walk"},
    {2, 0, "narrow = ($narrow_type)($uint + narrow);\n"},
    {4, CONVERGED, "u$bit $assign $uniform;\n"},
    {14, 0, "$store"},
    {6, OWN_SLOT, "tile[lid] $assign $uint;\n"},
    {90, TILE_ATOMICS, "atomic_add(&tile[$uint % $group_size], $uint);\n"},
    {30, TILE_ATOMICS, "atomic_inc(&tile[$small % $group_size]);\n"},
    {32, ATOMICS, "$atomic"},
    {10, FLOATS, "f$bit $float_assign $float;\n"},
    {5, LONGS, "wide $assign $ulong;\n"},
    {4, LONGS | FLOATS, "precise $float_assign $double;\n"},
    {6, VECTORS, "uv $assign $uint_vector;\n"},
    {3, VECTORS, "uv.$component $assign $uint;\n"},
    {1, VECTORS, "uv.$swizzle_two = $uint_vector.$swizzle_two;\n"},
    {10, VECTORS, "$swizzle_in_place"},
    {14, MATH, "f$bit $float_assign $math;\n"},
    {2, FLOATS, "for (int j = 0; j < $row_length; j++) {\nfloat t = f0 + j * 0.1f;\nf1 += t * t;\n}\n"},
    {8, VECTORS | FLOATS, "fv $float_assign $float_vector;\n"},
    {18, ARRAYS, "$array_store"},
    {40, UNALIGNED, "$unaligned_store"},
    {8, STRUCTS, "r.$member $assign $uint;\n"},
    {3, STRUCTS, "{\nrecord pair[2] = {r, {$uint, $uint}};\nr = pair[$uint & 1];\n}\n"},
    {35, IN_KERNEL | CALLEE_ALONE, "$call"},
    {25, IN_KERNEL | CALLEE_MEETS | CONVERGED, "$call"},
    {45, BARRIERS | CONVERGED, "$meeting"},
    {70, SUB_GROUPS | CONVERGED, "$sub_group_statement"},
    {25, LOCKS | NESTING, "$locked"},
    {20, MODES | MAY_TANGLE | NESTING, "$tangle"},
    {40, NESTING, "$divergent_control"},
    {14, NESTING | CONVERGED, "$control"},
    {30, NESTING | CONVERGED | BARRIERS, "$control"},
    {0},
};

static const production array_stores[] = {
    {10, 0, "$private_element $assign $uint;\n"},
    {2, 0, "((uchar *)array)[$uint % (4 * $array_length)] = (uchar)$uint;\n"},
    {1, 0, "((ushort *)array)[$uint % (2 * $array_length)] = (ushort)$uint;\n"},
    {2, 0, "*($condition ? &$variable : &$private_element) $assign $uint;\n"},
    {1, 0, "for (uint *p = array + $uint % $array_length; p > array; p--)\n    p[0] += p[-1];\n"},
    {6, OPENCL_3 | OWN_SLOT, "*($condition ? (uint *)&tile[lid] : &$private_element) += $uint;\n"},
    {2, VECTORS, "vstore2($uint_vector.xz, 0, array + $uint % ($array_length - 1));\n"},
    {0},
};

// Only through a variable does Clang lose sight of the array, and claim the type's alignment.
static const production unaligned_stores[] = {
    {8, 0, "{\nuint *place = (uint *)((uchar *)array + $uint % (4 * $array_length - 3));\n"
           "*place $assign $uint;\n}\n"},
    {3, 0, "{\nushort *place = (ushort *)((uchar *)array + $uint % (4 * $array_length - 1));\n"
           "$variable += *place;\n*place = $uint;\n}\n"},
    {4, LONGS, "{\nulong *place = (ulong *)((uchar *)array + $uint % (4 * $array_length - 7));\n"
               "*place $assign $ulong;\n}\n"},
    {2, 0, "*(uint *)((uchar *)array + $uint % (4 * $array_length - 3)) $assign $uint;\n"},
    {0},
};

// One item of the group has the local vector to itself, and one of the launch the global one.
static const production swizzles_in_place[] = {
    {2, 0, "uv$permutation = uv.$swizzle;\n"},
    {1, 0, "uv.xz = uv.zx;\n"},
    {4, GROUPS | IN_KERNEL, "if (lid == 0) {\ngroup_vector = $uint_vector;\n"
                            "group_vector$permutation = group_vector.$swizzle;\nuv += group_vector;\n}\n"},
    {2, GROUPS | IN_KERNEL, "item_vectors[lid] = $uint_vector;\n"
                            "item_vectors[lid]$permutation = item_vectors[lid].$swizzle;\n"
                            "uv ^= item_vectors[lid];\n"},
    {8, OPENCL_3, "if (id == 0) {\nprogram_vector = $uint_vector;\n"
                  "program_vector$permutation = program_vector.$swizzle;\nuv += program_vector;\n}\n"},
    {0},
};

// Few items take the lock, on either side of a guard.
static const production locks[] = {
    {1, 0, "if ($coordinate < $small) {\n$critical_section}\n"},
    {6, 0, "if (x >= 1 + $small) {\n$unlocked_block} else {\n$critical_section}\n"},
    {2, 0, "if (x < w - 1 - $small) {\n$unlocked_block} else {\n$critical_section}\n"},
    {1, 0, "if ($guard && id % 16 < 3) {\n$critical_section}\n"},
    {0},
};

// Converged, these may hold barriers. Their tests are then uniform.
static const production controls[] = {
    {12, 0, "if ($test) {\n$block}\n"},
    {9, 0, "if ($test) {\n$block} else {\n$block}\n"},
    {10, 0, "for ($counter=1 = 0; $1 < $trips; $1++) {\n$loop_body}\n"},
    {3, 0, "for ($counter=1 = $trips; $1 > 0; $1 >>= 1) {\n$loop_body}\n$variable += $1;\n"},
    {4, 0, "$counter=1 = 0;\nwhile ($test && ++$1 < 6) {\n$loop_body}\n$variable += $1;\n"},
    {2, 0, "$counter=1 = 0;\ndo {\n$loop_body} while (++$1 < $trips);\n"},
    {3, 0, "switch ($selector % 5) {\ncase 0:\n$block break;\ncase 1:\ncase 3:\n$block "
           "default:\n$block}\n"},
    {1, 0, "if (zero != 0 && $test) {\nwhile (1) {\n}\n}\n"},
    {24, JUMPS | MAY_BREAK, "$loop_jump"},
    {24, JUMPS | MAY_LEAVE, "if ($test) {\n$maybe_block goto $exit_label;\n}\n"},
    {4, JUMPS | MAY_RETURN, "if ($test && $test) {\n$maybe_block$return}\n"},
    {4, JUMPS, "{\n$labelled_block}\nafter$#:;\n"},
    {3, JUMPS, "$counter=1 = 0;\nif ($test)\n    goto middle$#;\ntop$#:;\n$repeated_block "
               "middle$#:;\n$repeated_block if (++$1 < $trips)\n    goto top$#;\n"},
    {1, JUMPS, "$counter=1 = 0;\nswitch ($selector & 3) {\ncase 0:\ndo {\n$loop_body "
               "case 1:\n$loop_body} while (++$1 < 3);\n}\n"},
    {0},
};

// Each item reads along a row of its own.
static const production row_walks[] = {
    {2, 0, "for (int k = 0, length = $row_length; k < length; k++)\n"
           "    $variable = $variable * 3 + $load_row;\n"},
    {2, FLOATS, "for (int k = 0, length = $row_length; k < length; k++)\n"
                "    f0 += (short)$load_row * f1;\n"},
    {1, 0, "for (int k = 0, length = $row_length; k < length && $test; k++)\n"
           "    $variable += $load_row;\n"},
    {0},
};

static const production meetings[] = {
    {5, 0, "$barrier"},
    {10, 0, "tile[lid] += $uint;\n$barrier$reading_phase$barrier"},
    {2, 0, "$barrier u$bit = tile[$uniform % $group_size];\n$barrier"},
    {5, ATOMICS, "$barrier$adding_phase$barrier"},
    {2, ATOMICS, "$barrier if ($group_size > 1 && $guard)\n    atomic_add(&tile[$group_size - 1], "
                 "popcount(atomic_inc(&tile[0]) * 2654435761u));\n$barrier"},
    {6, OPENCL_3, "$variable = work_group_$collective($uint);\n"},
    {2, OPENCL_3, "u$bit += work_group_reduce_add($uint);\n"},
    {2, OPENCL_3, "u$bit ^= work_group_any($condition) != 0;\n"},
    {2, OPENCL_3, "u$bit = work_group_broadcast($uint, $uniform % get_local_size(0), 0, 0);\n"},
    // A tree reduction, a scan, and a step of a sorting network.
    {2, 0, "$barrier for (int s = $group_size / 2; s > 0; s >>= 1) {\nif (lid < s)\n"
           "    tile[lid] += tile[lid + s];\n$barrier}\n"},
    {2, 0, "$barrier for (int s = $group_size / 2; s > 0; s >>= 1) {\nif (lid < s)\n"
           "    VOLATILE(tile[lid]) += VOLATILE(tile[lid + s]);\n$maybe_twice$barrier}\n"},
    {1, 0, "for (int s = 1; s < $group_size; s *= 4) {\n$barrier "
           "uint before = lid >= s ? tile[lid - s] : 0;\n$barrier tile[lid] += before;\n}\n"},
    {1, 0, "$barrier if ((lid ^ $small=1) > lid && (lid ^ $1) < $group_size) {\n"
           "uint mine = tile[lid];\ntile[lid] = min(mine, tile[lid ^ $1]);\n"
           "tile[lid ^ $1] = max(mine, tile[lid ^ $1]);\n}\n$barrier"},
    // A value and its successor are both alive at a barrier.
    {2, 0, "for (int round = 0; round < $trips; round++) {\nuint next = v0 * 3 + $uint;\n"
           "$barrier v1 ^= v0 + tile[(lid + 1) % $group_size];\n$barrier v0 = next;\n}\n"},
    // An index and a pointer advance between barriers.
    {2, 0, "{\nint at = $axis;\nglobal const uchar *from = (global const uchar *)in + $axis;\n"
           "for (int round = 0; round < 3; round++, at += key & 7, from += key & 3) {\n"
           "$barrier v1 += *from + ((global const uchar *)in)[at];\n}\n}\n"},
    // The trip count differs between items, but all of them meet in the first trip.
    {1, 0, "for (int trip = 0, last = $uint & 3; trip <= last; trip++) {\nv1 += v0 + trip;\n"
           "if (trip == 0 && $test)\n    $barrier}\n"},
    {0},
};

const symbol statement_symbols[] = {
    {"statement", NULL, enter_statement},
    {"any_statement", statements, NULL},
    {"array_store", array_stores, NULL},
    {"unaligned_store", unaligned_stores, NULL},
    {"control", controls, NULL},
    {"divergent_control", controls, enter_divergence},
    {"unlocked_block", NULL, unlocked_block},
    {"swizzle_in_place", swizzles_in_place, NULL},
    {"permutation", ONE_OF({3, 0, ""}, {1, 0, ".ywxz"}), NULL},
    {"row_loop", ONE_OF({1, 0, ""}, {1, 0, "for (int k = 0; k < $row_length; k++)\n    v0 = v0 * 31 + (v0 >> 3);\n"}), NULL},
    {"locked", locks, NULL},
    {"critical_section", ONE_OF({1, 0, "while (atomic_cmpxchg(&counters[18], 0, 1) != 0) {\n}\n"
                                       "((volatile global uint *)counters)[19] += $variable;\n"
                                       "mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                                       "atomic_xchg(&counters[18], 0);\n"}), NULL},
    {"meeting", meetings, NULL},
    {"maybe_twice", ONE_OF({1, 0, ""}, {1, 0, "if (lid < s)\n    VOLATILE(tile[lid + s]) ^= VOLATILE(tile[lid]);\n"}), NULL},
    {"row_walk", row_walks, NULL},
    {"row_length", ONE_OF({3, 0, "(key & 31) + 9"}, {1, 0, "$small"}, {1, 0, "32"}), NULL},
    {"block", NULL, block},
    {"maybe_block", ONE_OF({2, 0, ""}, {1, NESTING, "$block"}), NULL},
    {"repeated_block", NULL, repeated_block},
    {"labelled_block", NULL, labelled_block},
    {"loop_body", ONE_OF({3, 0, "$block"}, {1, JUMPS, "$block$loop_jump"},
                         {1, JUMPS, "$loop_jump$block"}), loop_body},
    {"loop_jump", ONE_OF({3, 0, "if ($test) {\n$maybe_block break;\n}\n"},
                         {2, 0, "if ($test) {\n$maybe_block continue;\n}\n"}), NULL},
    {"reading_phase", ONE_OF({3, 0, "$variable += $load_tile;\n"}, {2, 0, "$statement"},
                             {1, 0, "$statement$variable ^= $load_tile;\n"}), reading_phase},
    {"adding_phase", NULL, adding_phase},
    {"store", ONE_OF({1, 0, "if ($inside) {\n$store_owned}\n"}), enter_inside},
    {"call", ONE_OF({1, 0, "$variable = callee(ARGUMENTS, $uint, $uniform, &$variable);\n"},
                    {1, ARRAYS, "$variable = callee(ARGUMENTS, $uint, u0, &$private_element);\n"}), NULL},
    {"collective", ONE_OF({1, 0, "reduce_max"}, {1, 0, "scan_inclusive_add"},
                          {1, 0, "scan_exclusive_min"}), NULL},
    {"assign", ONE_OF({3, 0, "="}, {4, 0, "+="}, {3, 0, "^="}), NULL},
    {"float_assign", ONE_OF({2, 0, "="}, {3, 0, "+="}, {1, 0, "*="}), NULL},
    {"counter", NULL, counter},
    {"exit_label", NULL, exit_label},
    {"return", NULL, return_statement},
    {"inside", NULL, inside_test},
    {0},
};
// clang-format on
