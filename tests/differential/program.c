#include "differential/program.h"

#include "differential/grammar.h"
#include "differential/themes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char prelude[] =
    "static uint BITS(float f) { return as_uint(f) << 1 > 0xff000000u ? 0x7fc00000u : as_uint(f); "
    "}\n"
    "#define FOLD(l) ((uint)((l) * 0x100000003UL >> 32))\n"
    "#define VOLATILE(place) (*(volatile __typeof__(place) *)&(place))\n"
    "#define ARGUMENTS out, a, b, in, edge, counters, tiles, w, h, d, count, n, pitch, zero, key, "
    "mode, kind, r\n"
    "#define MIRROR(index) ({ int at = index; while (at < 0 || at >= n) "
    "at = at < 0 ? -1 - at : 2 * n - 1 - at; at; })\n"
    "typedef struct { uint2 pair; uint word; ushort narrow_word; uchar bytes[2]; } record;\n"
    "typedef struct { uint first, second, third; } words;\n"
    "constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};\n";

// A function declares the variables that its statements name, and sums them up at its end.
static const struct variable {
    const char *name, *declaration, *checksum;
} variables[] = {
    {"u0", "uint u0 = SHARED;\n", "u0"},
    {"u1", "uint u1 = $small;\n", "u1"},
    {"v0", "uint v0 = MINE;\n", "v0"},
    {"v1", "uint v1 = $axis;\n", "v1"},
    {"v2", "uint v2 = key;\n", "v2"},
    {"state", "uint state = kind;\n", "state"},
    {"fuel", "int fuel = $small;\n", "fuel"},
    {"group_vector", "local uint4 group_vector;\n", NULL},
    {"item_vectors", "local uint4 item_vectors[$group_size];\n", NULL},
    {"bodies",
     "local uint line[$row_size];\n"
     "local struct { float x, pull; ulong tag; float4 place; } bodies[$row_size];\n",
     NULL},
    {"narrow", "$narrow_type narrow = 120 + $axis;\n", "narrow"},
    {"wide", "ulong wide = id * 0x123456789UL;\n", "FOLD(wide)"},
    {"f0", "float f0 = id * 0.37f;\n", "BITS(f0)"},
    {"f1", "float f1 = 1.5f;\n", "BITS(f1)"},
    {"precise", "double precise = x * 0.1;\n", "BITS((float)precise)"},
    {"uv", "uint4 uv = (uint4)(id, key, x * 77u, 5);\n", "(uv.x ^ uv.y * 3 ^ uv.z * 5 ^ uv.w * 7)"},
    {"fv", "float4 fv = (float4)(x, 0.5f, y, -2.0f);\n", "BITS(fv.x + fv.y * 3 + fv.z * 5 - fv.w)"},
    {"array",
     "uint array[$array_length];\nfor (int i = 0; i < $array_length; i++)\n    array[i] = id + i * "
     "9;\n",
     "$array_checksum"},
    {"r", NULL, "(r.word ^ r.pair.y ^ r.narrow_word * 3 ^ r.bytes[0] ^ r.bytes[1] << 9)"},
    {"i0", "int i0 = 0;\n", NULL},
    {"i1", "int i1 = 0;\n", NULL},
    {"i2", "int i2 = 0;\n", NULL},
};

static bool mentions(const char *text, const char *name)
{
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(name)]))
            return true;
    return false;
}

static const char *tile_space(const plan *kernel)
{
    return kernel->tile_home == TILE_GLOBAL ? "global" : "local";
}

static void write_parameters(byte_buffer *text, const plan *kernel)
{
    bytes_printf(
        text,
        "#define PARAMETERS global uint *out, global %s *a, global %s *b, \\\n"
        "    global const %s *in, global const %s *edge, global uint *counters, %s uint *tiles, "
        "\\\n"
        "    int w, int h, int d, int count, int n, int pitch, int zero, int key, \\\n"
        "    int mode, int kind, record r\n",
        kernel->owned[0].type->name, kernel->owned[1].type->name, kernel->in_type->name,
        kernel->edge_type->name, tile_space(kernel));
}

static void write_ids(byte_buffer *text, generator *state)
{
    static const char *const types[] = {"int", "int", "int", "uint", "size_t"};
    const plan *kernel = state->kernel;
    const char *type = RANDOM_ITEM(&state->random, types);
    for (unsigned d = 0; d < 3; d++) {
        bytes_printf(text, "%s %c = ", type, "xyz"[d]);
        if (d >= kernel->dimensions)
            bytes_printf(text, "0;\n");
        else if (kernel->offset[d])
            bytes_printf(text, "get_global_id(%u) - get_global_offset(%u);\n", d, d);
        else if (kernel->rebuilds_ids ||
                 (kernel->features & GROUPS && random_percent(&state->random, 20)))
            bytes_printf(text, "get_group_id(%u) * get_%slocal_size(%u) + get_local_id(%u);\n", d,
                         kernel->has_partial_groups ? "enqueued_" : "", d, d);
        else
            bytes_printf(text, "get_global_id(%u);\n", d);
    }
    bytes_printf(text, "%s id = (z * h + y) * w + x;\n", type);
    static const char *const local_ids[] = {
        "get_local_id(0)",
        "get_local_id(1) * get_local_size(0) + get_local_id(0)",
        "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
        "get_local_id(0)",
    };
    if (kernel->features & GROUPS)
        bytes_printf(text, "%s lid = %s;\n", type,
                     local_ids[kernel->dimensions == 1   ? 0
                               : kernel->dimensions == 2 ? 1
                                                         : 2]);
}

static void write_tile(byte_buffer *text, const plan *kernel)
{
    bytes_printf(text, "%s uint *tile = tiles", tile_space(kernel));
    if (kernel->tile_home == TILE_GLOBAL)
        bytes_printf(text,
                     " + %zu * ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * "
                     "get_num_groups(0) + get_group_id(0))",
                     kernel->group_size);
    bytes_printf(text, ";\n");
}

typedef struct function_body {
    const char *declarations, *statements; // the statements leave a checksum in `sum`
} function_body;

static function_body make_body(generator *state, scope where, unsigned statement_count)
{
    const char *statements = "", *declarations = "uint sum = 0;\n", *sums = "";
    if (state->kernel->is_item_loops)
        statements = grammar_expand(state, where, "$item_loops");
    if (state->kernel->is_one_tangle)
        statements = grammar_expand(state, where, "$tangle");
    if (state->kernel->theme)
        statements = grammar_expand(state, where,
                                    arena_printf(state->memory, "$%s", state->kernel->theme->name));
    for (state->statements_left = *statements ? 0 : statement_count; state->statements_left;)
        statements = arena_printf(state->memory, "%s%s", statements,
                                  grammar_expand(state, where, "$statement"));
    for (const struct variable *each = variables; each < variables + COUNT_OF(variables); each++) {
        if (!mentions(statements, each->name))
            continue;
        if (each->declaration)
            declarations = arena_printf(state->memory, "%s" UNIT_BEGIN "%s" UNIT_END, declarations,
                                        grammar_expand(state, where, each->declaration));
        if (each->checksum)
            sums = arena_printf(state->memory, "%s" UNIT_BEGIN "sum = sum * 31 + %s;\n" UNIT_END,
                                sums, grammar_expand(state, where, each->checksum));
    }
    return (function_body){declarations, arena_printf(state->memory, "%s%s", statements, sums)};
}

static void write_callee(byte_buffer *text, generator *state, scope where)
{
    if (where.flags & CALLEE_ALONE)
        where.flags &= ~CONVERGED;
    function_body body = make_body(state, where, 1 + random_below(&state->random, 3));
    bytes_printf(text, "\n%suint callee(PARAMETERS, uint MINE, uint SHARED, uint *extra)\n{\n",
                 random_percent(&state->random, 60) ? "__attribute__((noinline)) " : "");
    write_ids(text, state);
    if (where.flags & BARRIERS)
        write_tile(text, state->kernel);
    bytes_printf(text, "%s%s" UNIT_BEGIN "*extra += sum;\n" UNIT_END "return sum ^ MINE;\n}\n",
                 body.declarations, body.statements);
}

static void write_kernel(byte_buffer *text, generator *state, scope where, const char *name)
{
    const plan *kernel = state->kernel;
    bool may_end_early = !(where.flags & BARRIERS) || where.flags & EARLY_EXITS;
    bool is_guarded = !kernel->box_fills_range && may_end_early &&
                      (kernel->is_one_tangle || random_percent(&state->random, 75));
    where.flags |= IN_KERNEL | (is_guarded ? INSIDE : 0);
    function_body body = make_body(state, where, 2 + random_below(&state->random, 6));
    const char *inside = kernel->box_fills_range ? "true" : grammar_expand(state, where, "$inside");

    if (kernel->sub_group_size)
        bytes_printf(text, "\n__attribute__((intel_reqd_sub_group_size(%u)))",
                     kernel->sub_group_size);
    bytes_printf(text, "\nkernel void %s(PARAMETERS)\n{\n", name);
    write_ids(text, state);
    bytes_printf(text, "uint SHARED = key, MINE = id * 2654435761u;\n");
    if (where.flags & BARRIERS) {
        if (kernel->tile_home == TILE_VARIABLE)
            bytes_printf(text, "local uint storage[%zu];\ntiles = storage;\n", kernel->group_size);
        write_tile(text, kernel);
        bytes_printf(text, "tile[lid] = MINE;\n");
    }
    if (is_guarded)
        bytes_printf(text, "if (!(%s))\n    return;\n", inside);
    bytes_printf(text, "%s%s", body.declarations, body.statements);
    if (where.flags & BARRIERS)
        bytes_printf(text, UNIT_BEGIN "sum += tile[lid];\n" UNIT_END);
    bytes_printf(text, "if (%s)\n    %s;\n}\n", inside,
                 kernel->repeats ? "atomic_add(&out[id], sum)" : "out[id] = sum");
}

char *program_generate(arena *memory, const plan *kernel)
{
    static const unsigned array_lengths[] = {2, 2, 3, 3, 4, 4, 5, 8, 9, 40};
    static const char *const atomics[] = {"atomic_add", "atomic_xor", "atomic_or",
                                          "atomic_and", "atomic_min", "atomic_max"};
    generator state = {
        .memory = memory, .kernel = kernel, .random = random_stream(kernel->seed, 3)};
    state.array_length = RANDOM_ITEM(&state.random, array_lengths);
    state.combining_atomic = RANDOM_ITEM(&state.random, atomics);
    scope where = {.flags = kernel->features | VARYING | CONVERGED | MAY_RETURN | MAY_TANGLE};
    where.flags |=
        (kernel->features & BARRIERS ? OWN_SLOT : 0) | (kernel->box_fills_range ? INSIDE : 0);

    byte_buffer text = {0};
    bytes_printf(&text, "// Seed %" PRIu64 "\n%s", kernel->seed, prelude);
    if (plan_leaves_barriers(kernel))
        bytes_printf(&text, "// Some items may end before a barrier, which Weft allows.\n");
    if (kernel->features & OPENCL_3 && kernel->features & VECTORS)
        bytes_printf(&text, "global uint4 program_vector;\n");
    write_parameters(&text, kernel);
    if (kernel->features & CALLS) {
        bool meets = kernel->features & BARRIERS && random_percent(&state.random, 70);
        where.flags |= meets ? CALLEE_MEETS : CALLEE_ALONE;
        bytes_printf(&text, UNIT_BEGIN);
        write_callee(&text, &state, where);
        bytes_printf(&text, UNIT_END);
    }
    bool may_have_local_variables =
        kernel->tile_home == TILE_VARIABLE || kernel->features & VECTORS;
    bool calls_kernel = !may_have_local_variables && random_percent(&state.random, 5);
    write_kernel(&text, &state, where, calls_kernel ? "inner" : "generated");
    if (calls_kernel)
        bytes_printf(&text, "\nkernel void generated(PARAMETERS)\n{\ninner(ARGUMENTS);\n}\n");
    char *marked = arena_printf(memory, "%s", bytes_text(&text));
    bytes_free(&text);
    return marked;
}

char *program_render(arena *memory, const char *marked)
{
    byte_buffer text = {0};
    int depth = 0;
    bool at_line_start = true;
    for (const char *next = marked; *next; next++) {
        if (*next == *UNIT_BEGIN || *next == *UNIT_END)
            continue;
        depth -= *next == '}';
        if (at_line_start)
            bytes_printf(&text, "%*s", 4 * depth, "");
        depth += *next == '{';
        at_line_start = *next == '\n';
        bytes_append(&text, next, 1);
    }
    char *source = arena_printf(memory, "%s", bytes_text(&text));
    bytes_free(&text);
    return source;
}
