// Accesses to global, local and private memory, all within bounds and free of races.
#include "differential/grammar.h"

#include <string.h>

static const char *group_size(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "%zu", state->kernel->group_size);
}

static const char *array_length(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "%u", state->array_length);
}

static const char *combining_atomic(generator *state, scope *where)
{
    (void)where;
    return state->combining_atomic;
}

static const char *barrier(generator *state, scope *where)
{
    (void)where;
    return state->kernel->tile_home == TILE_GLOBAL ? "barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                                   : "barrier(CLK_LOCAL_MEM_FENCE);\n";
}

static const char *element(generator *state, scope *where)
{
    (void)state;
    return where->element;
}

static const char *element_as_uint(generator *state, scope *where)
{
    (void)state;
    return where->element_type->load;
}

static const char *element_value(generator *state, scope *where)
{
    (void)state;
    return where->element_type->value;
}

static const char *enter_owned(generator *state, scope *where)
{
    unsigned which = random_below(&state->random, 2);
    const owned_buffer *buffer = &state->kernel->owned[which];
    unsigned choices = buffer->fields;
    const char *field =
        random_percent(&state->random, 75)
            ? arena_printf(state->memory, "%u", random_below(&state->random, choices))
            : arena_printf(state->memory, "(int)(%s %% %u)",
                           where->flags & IN_LOOP ? "$enclosing" : "$variable", choices);
    const char *index =
        buffer->interleaved
            ? arena_printf(state->memory, "%s * %u + %s", buffer->place, choices, field)
            : arena_printf(state->memory, "%s + %s * pitch", buffer->place, field);
    where->element = arena_printf(state->memory, "%c[%s]", "ab"[which], index);
    where->element_type = buffer->type;
    where->flags &= ~(WORD_ELEMENT | VECTOR_ELEMENT);
    where->flags |= strchr(buffer->type->name, '4') ? VECTOR_ELEMENT : 0;
    where->flags |= strcmp(buffer->type->name, "uint") == 0 ? WORD_ELEMENT : 0;
    return NULL;
}

static const char *load_in(generator *state, scope *where)
{
    where->element = "$in_element";
    where->element_type = state->kernel->in_type;
    return where->element_type->load;
}

static const char *load_row(generator *state, scope *where)
{
    where->element = "in[$row_index]";
    where->element_type = state->kernel->in_type;
    return where->element_type->load;
}

static const char *load_by_lane(generator *state, scope *where)
{
    where->element = "in[$lane_index]";
    where->element_type = state->kernel->in_type;
    return where->element_type->load;
}

// The guard and the access must have the same index, so it is expanded first.
static const char *load_edge(generator *state, scope *where)
{
    static const char *const guards[] = {
        "((ulong)%1$s < n ? %2$s : $uint)",
        "(%1$s >= 0 && %1$s < n ? %2$s : 0u)",
        "(%1$s < 0 || %1$s >= n ? 1u : %2$s)",
    };
    const char *index = grammar_expand(state, *where, "$any_index");
    where->element = arena_printf(state->memory, "edge[%s]", index);
    where->element_type = state->kernel->edge_type;
    return arena_printf(state->memory, RANDOM_ITEM(&state->random, guards), index,
                        "$element_as_uint");
}

static const char *load_edge_unguarded(generator *state, scope *where)
{
    where->element = "edge[$edge_index]";
    where->element_type = state->kernel->edge_type;
    return where->element_type->load;
}

static const char *edge_stride(generator *state, scope *where)
{
    (void)where;
    return arena_printf(state->memory, "%u", state->kernel->edge_stride);
}

// clang-format off
static const production loads[] = {
    {8, 0, "$load_in"},
    {5, 0, "$load_edge"},
    {3, 0, "$load_edge_unguarded"},
    {6, VARYING | INSIDE, "$load_owned"},
    {6, VARYING | OWN_SLOT, "tile[lid]"},
    {2, VARYING | OWN_SLOT, "VOLATILE(tile[lid])"},
    {2, 0, "(uint)((volatile global const uchar *)in)[$index]"},
    {2, VARYING | ARRAYS, "VOLATILE($private_element)"},
    {1, 0, "({ volatile uint kept = $uint; kept; })"},
    {40, VARYING | TILE_READS, "$load_tile"},
    {16, VARYING | ARRAYS, "$private_element"},
    {3, VARYING | ARRAYS, "(uint)((uchar *)array)[$uint % (4 * $array_length)]"},
    {2, VARYING | ARRAYS, "(uint)((short *)array)[$uint % (2 * $array_length)]"},
    {8, VARYING | UNALIGNED, "(*(uint *)((uchar *)array + $uint % (4 * $array_length - 3)))"},
    {2, VARYING | ARRAYS | VECTORS, "vload2(0, array + $uint % ($array_length - 1)).s$bit"},
    {1, 0, "primes[$uint & 7]"},
    {2, 0, "(uint)*(global const uchar *)((ulong)in + ($index))"},
    {0},
};

// From zero to below ten times the number of items, plus a thousand.
static const production indices[] = {
    {4, VARYING, "$axis"},
    {3, VARYING, "$axis + $small"},
    {4, VARYING, "$axis * $stride + $small"},
    {2, VARYING, "(y + $bit) * w + x + $bit"},
    {2, VARYING, "x * h + y"},
    {1, VARYING, "$axis * (key & 3)"},
    {1, VARYING, "get_global_size(0) - x"},
    {1, VARYING, "abs((int)$axis - $small)"},
    {2, VARYING, "max((int)$axis - $small, 0)"},
    {1, VARYING, "sub_sat((uint)$axis, (uint)key >> 28)"},
    {1, VARYING, "$axis / $stride"},
    {1, VARYING, "$axis ^ $small"},
    {1, VARYING, "$axis % $small"},
    {2, VARYING, "(uchar)($axis + 240)"},
    {1, VARYING, "(char)($axis + 115) + 128"},
    {1, VARYING, "(ushort)($axis % 500 + 65530) % 1000"},
    {1, VARYING, "(uint)get_global_id(0) - (uint)get_global_offset(0)"},
    {1, VARYING, "(long)((uint)$axis + 0xfffffff9u) % 0xffffff00L"},
    {6, VARYING | IN_LOOP, "($enclosing & 7) * w + x"},
    {4, VARYING | IN_LOOP, "$coordinate * 8 + ($enclosing & 7)"},
    {3, IN_LOOP, "$enclosing & 63"},
    {2, 0, "$uint & 511"},
    {1, 0, "$small"},
    {0},
};

static const production any_indices[] = {
    {3, 0, "($index)"},
    {4, VARYING, "($axis $sign $small)"},
    {3, VARYING, "(id * $edge_stride $sign $small)"},
    {2, VARYING, "(n - $axis * $stride)"},
    {2, VARYING, "(n - $small + $axis)"},
    {1, VARYING, "((uint)$axis - $small)"},
    {1, 0, "(n - 1 + (int)($uint & 1))"},
    {1, 0, "((int)$uint)"},
    {0},
};

static const production edge_indices[] = {
    {4, 0, "clamp((int)$any_index, 0, n - 1)"},
    {2, 0, "min((uint)$any_index, (uint)n - 1)"},
    {2, 0, "(uint)$any_index % n"},
    {2, VARYING, "($axis + n - 1) % n"},
    {3, VARYING, "MIRROR($axis $sign $small)"},
    {6, VARYING | INSIDE, "id * $edge_stride"},
    {2, VARYING | INSIDE, "n - 1 - id"},
    {2, VARYING | INSIDE, "y * w + clamp((int)x $sign $small, 0, w - 1)"},
    {0},
};

static const production tile_loads[] = {
    {2, 0, "tile[$uint % $group_size]"},
    {2, 0, "tile[$group_size - 1 - lid]"},
    {3, 0, "tile[(lid + $small) % $group_size]"},
    {2, 0, "(lid >= $small=1 ? tile[lid - $1] : 0u)"},
    {2, 0, "((lid ^ $small=1) < $group_size ? tile[lid ^ $1] : 1u)"},
    {1, 0, "tile[lid / 2]"},
    {1, 0, "tile[get_local_id(0) * get_local_size(1) + get_local_id(1)]"},
    {1, 0, "tile[0]"},
    {4, IN_LOOP, "tile[$enclosing % $group_size]"},
    {0},
};

static const production owned_stores[] = {
    {8, 0, "$element = $element_value;\n"},
    {3, 0, "$element = $element_value;\n$variable += $load_owned;\n"},
    {5, VECTOR_ELEMENT, "$element=1$permutation = $1.$swizzle;\n"},
    {3, WORD_ELEMENT, "$element += $uint;\n"},
    {3, WORD_ELEMENT, "VOLATILE($element) += $uint;\n$variable += VOLATILE($element);\n"},
    {2, WORD_ELEMENT | ATOMICS, "{\nglobal uint *place = &$element;\nuint best = $uint, old = *place, seen;\n"
                                "while (old $relation best && (seen = atomic_cmpxchg(place, old, best)) != old)\n"
                                "    old = seen;\n$variable += old;\n}\n"},
    {6, WORD_ELEMENT | ATOMICS, "atomic_add(&$element, $uint);\n$variable ^= $load_owned;\n"},
    {3, WORD_ELEMENT | ATOMICS, "$variable = atomic_xchg(&$element, $uint);\n"},
    {3, WORD_ELEMENT | ATOMICS, "$variable = atomic_cmpxchg(&$element=1, $1 ^ (v0 & 1), $uint);\n"},
    {0},
};

// The order of the items does not show: each counter meets one kind of operation, and tickets
// are only summed.
static const production atomics[] = {
    {3, 0, "atomic_add(&counters[$uint & 7], $uint);\n"},
    {2, 0, "atomic_inc(&counters[$uint & 7]);\n"},
    {1, 0, "atomic_sub(&counters[2], $uint);\n"},
    {1, 0, "atomic_dec(&counters[$axis & 7]);\n"},
    {3, 0, "$combining_atomic(&counters[8 + ($uint & 7)], $uint);\n"},
    {2, 0, "atomic_add(&counters[17], popcount(atomic_inc(&counters[16]) * 2654435761u));\n"},
    {4, OPENCL_3, "atomic_fetch_add_explicit((global atomic_uint *)counters + ($uint & 7), $uint, "
                  "memory_order_relaxed, memory_scope_device);\n"},
    {3, OPENCL_3, "atomic_fetch_sub((global atomic_uint *)counters + ($uint & 7), $uint);\n"},
    {2, 0, "atomic_add($condition ? counters + 1 : counters + ($uint & 7), $uint);\n"},
    {2, 0, "$combining_atomic(&counters[$bit + 8], $uint);\n"},
    {1, 0, "atomic_inc(&counters[$uint & 7]);\nmem_fence(CLK_GLOBAL_MEM_FENCE);\n"},
    {10, 0, "{\nvolatile global uint *place = &counters[$uint & 7];\nuint step = $uint, old, seen;\n"
            "$retry_loop}\n"},
    {3, 0, "{\nglobal uint *place = &counters[17];\nuint old;\ndo old = counters[16];\n"
           "while (atomic_cmpxchg(&counters[16], old, old + 1) != old);\n"
           "atomic_add(place, popcount(old * 2654435761u));\n}\n"},
    {2, OWN_SLOT, "$variable = atomic_add(&tile[lid], $uint);\n"},
    {0},
};

// Each adds `step` to `*place`, some in ways that no single atomic instruction has.
static const production retry_loops[] = {
    {2, 0, "do old = *place;\nwhile (atomic_cmpxchg(place, old, old + step) != old);\n"},
    {2, 0, "seen = *place;\ndo old = seen;\nwhile ((seen = atomic_cmpxchg(place, old, old - step)) != old);\n"},
    {1, 0, "for (old = 0; (seen = atomic_cmpxchg(place, old, step + old)) != old; old = seen) {\n}\n"},
    {1, 0, "for (bool done = false; !done; done = atomic_cmpxchg(place, old, old + step) == old)\n"
           "    old = *place;\n"},
    {2, 0, "do old = *place;\nwhile (atomic_cmpxchg(place, old, (old ^ step) + 2 * (old & step)) != old);\n"},
    {1, 0, "do old = *place;\nwhile (step > 99 && atomic_cmpxchg(place, old, old + step) != old);\n"},
    {2, OPENCL_3, "old = atomic_load((global atomic_uint *)place);\n"
                  "while (!atomic_compare_exchange_weak((global atomic_uint *)place, &old, old + step)) {\n}\n"},
    {0},
};

const symbol memory_symbols[] = {
    {"retry_loop", retry_loops, NULL},
    {"relation", ONE_OF({2, 0, "<"}, {2, 0, ">"}, {1, 0, "<="}, {1, 0, "!="}), NULL},
    {"load", loads, NULL},
    {"index", indices, NULL},
    {"any_index", any_indices, NULL},
    {"edge_index", edge_indices, NULL},
    {"load_tile", tile_loads, NULL},
    {"atomic", atomics, NULL},
    {"store_owned", owned_stores, enter_owned},
    {"load_owned", ONE_OF({1, 0, "$element_as_uint"}), enter_owned},
    {"load_in", NULL, load_in},
    {"load_row", NULL, load_row},
    {"row_index", ONE_OF({6, 0, "id * length + k"}, {1, 0, "x * length + k"},
                         {1, 0, "id * length + length - 1 - k"}, {1, 0, "id * length + k / 2"}), NULL},
    {"load_by_lane", NULL, load_by_lane},
    {"lane_index", ONE_OF({1, 0, "get_sub_group_id() * $small + (get_sub_group_local_id() >= $small=1 ? "
                                 "get_sub_group_local_id() - $1 : get_sub_group_local_id() * ($small & 3))"}), NULL},
    {"load_edge", NULL, load_edge},
    {"load_edge_unguarded", NULL, load_edge_unguarded},
    {"in_element", ONE_OF({12, 0, "in[$index]"}, {1, 0, "($condition ? in : in + 3)[$index]"}), NULL},
    {"private_element", ONE_OF({3, 0, "array[$uint % $array_length]"}, {2, 0, "array[$bit]"},
                               {2, 0, "array[$uniform % $array_length]"},
                               {4, IN_LOOP, "array[$enclosing % $array_length]"}), NULL},
    {"array_checksum", ONE_OF({1, 0, "(array[0] ^ array[1] * 3 ^ array[(uint)id % $array_length] * 5)"},
                              {1, 0, "({ uint all = 0; for (int i = 0; i < $array_length; i++) "
                                     "all = all * 3 + array[i]; all; })"}), NULL},
    {"stride", ONE_OF({3, 0, "2"}, {3, 0, "3"}, {3, 0, "4"}, {1, 0, "5"}, {1, 0, "8"}), NULL},
    {"element", NULL, element},
    {"element_as_uint", NULL, element_as_uint},
    {"element_value", NULL, element_value},
    {"group_size", NULL, group_size},
    {"array_length", NULL, array_length},
    {"edge_stride", NULL, edge_stride},
    {"combining_atomic", NULL, combining_atomic},
    {"barrier", NULL, barrier},
    {0},
};
// clang-format on
