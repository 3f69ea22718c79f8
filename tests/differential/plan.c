#include "differential/plan.h"

#include "differential/themes.h"

#include <string.h>

enum {
    LARGE_LAUNCH_ITEMS = 32768, // as in runtime/core/variants.c
    ITEM_LOOPS_PERIOD = 10,     // of seeds
    THEME_PERIOD = 3,
    XOR_PADDING = 8,
    MAX_ROW_LENGTH = 40,
    MODE_COUNT = 4,
    KIND_COUNT = 3,
    LARGE_ROUNDS = 2, // each is slow on the oracle
};

static const element_type types[] = {
    {"uint", 4, 0, 0, "$element", "$uint"},
    {"int", 4, 0, 0, "(uint)$element", "(int)$uint"},
    {"uchar", 1, 0, 0, "(uint)$element", "(uchar)$uint"},
    {"short", 2, 0, 0, "(uint)$element", "(short)$uint"},
    {"ulong", 8, 0, LONGS, "FOLD($element)", "$ulong"},
    {"float", 4, 4, FLOATS, "BITS($element)", "$float"},
    {"double", 8, 8, FLOATS | LONGS, "BITS((float)$element)", "$double"},
    {"uchar4", 4, 0, VECTORS, "as_uint($element)", "convert_uchar4($uint_vector)"},
    {"uint2", 8, 0, VECTORS, "$element.s$bit", "$uint_vector.$swizzle_two"},
    {"uint4", 16, 0, VECTORS, "$element.$component", "$uint_vector"},
    {"float4", 16, 4, VECTORS | FLOATS, "BITS($element.$component)", "$float_vector"},
    {"record", 16, 0, STRUCTS, "(uint)$element.$member", "r"},
};

static const element_type *const word_type = &types[0];

const element_type *plan_type_named(const char *name)
{
    const element_type *type = types;
    while (strcmp(type->name, name) != 0)
        type++;
    return type;
}

static unsigned pick_features(random_state *random, bool is_one_tangle)
{
    static const struct {
        unsigned features, percent;
    } chances[] = {
        {GROUPS, 25},
        {GROUPS | BARRIERS, 40},
        {EARLY_EXITS, 20},
        {FLOATS, 35},
        {LONGS, 20},
        {VECTORS, 25},
        {ARRAYS, 30},
        {STRUCTS, 15},
        {ATOMICS, 20},
        {JUMPS, 55},
        {CALLS, 20},
        {DIVISIONS, 20},
        {OPENCL_3, 20},
        {MODES, 35},
        {FLOATS | MATH, 12},
        {LOCKS, 8},
        {ARRAYS | UNALIGNED, 8},
    };
    unsigned features = is_one_tangle ? MODES : 0;
    for (size_t i = 0; i < COUNT_OF(chances); i++)
        if (random_percent(random, chances[i].percent))
            features |= chances[i].features;
    if (is_one_tangle)
        features &= random_percent(random, 75)
                        ? MODES
                        : MODES | GROUPS | FLOATS | ARRAYS | UNALIGNED | ATOMICS;
    // A collective has no value to take from an item that has ended.
    return features & OPENCL_3 ? features & ~EARLY_EXITS : features;
}

static const element_type *pick_type(random_state *random, unsigned features)
{
    for (;;) {
        const element_type *type = &RANDOM_ITEM(random, types);
        // Types that need a feature are rarely possible, so they are preferred when they are.
        if (type->needs ? !(type->needs & ~features)
                        : type == word_type || random_percent(random, 35))
            return type;
    }
}

static owned_buffer pick_owned(random_state *random, unsigned features)
{
    static const char *const places[] = {
        "id",
        "id",
        "id",
        "id",
        "id",
        "((z * w + x) * h + y)",
        "((z * w + x) * h + y)",
        "(count - 1 - id)",
        "((id + 5) % count)",
        "(id ^ 1)",
        "(id ^ 6)",
    };
    static const unsigned fields[] = {1, 1, 1, 2, 2, 3, 3, 4, 5, 8};
    owned_buffer buffer = {.type = pick_type(random, features)};
    buffer.place = RANDOM_ITEM(random, places);
    buffer.fields = RANDOM_ITEM(random, fields);
    buffer.interleaved = random_percent(random, 60);
    return buffer;
}

static void pick_range(plan *kernel, random_state *random)
{
    static const size_t rows[] = {1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 17, 24, 31, 32, 33, 64};
    static const size_t lines[] = {1, 1, 3, 8, 13, 16, 32, 37, 48, 64, 64, 65, 100, 128, 256};
    static const size_t others[] = {1, 1, 2, 2, 3, 4, 5, 8, 16};
    static const size_t offsets[] = {0, 1, 3, 16, 250, 65530, 0x7ffffff5, 0xfffffff3, 0x100000005};
    static const unsigned dimensions[] = {1, 1, 1, 2, 2, 2, 3};
    kernel->dimensions =
        kernel->is_one_tangle && random_percent(random, 70) ? 1 : RANDOM_ITEM(random, dimensions);
    bool has_offset = random_percent(random, 30);
    kernel->local[0] =
        kernel->dimensions == 1 ? RANDOM_ITEM(random, lines) : RANDOM_ITEM(random, rows);
    kernel->group_size = kernel->local[0];
    for (unsigned d = 1; d < 3; d++) {
        size_t size = RANDOM_ITEM(random, others);
        kernel->local[d] = d < kernel->dimensions && kernel->group_size * size <= 256 ? size : 1;
        kernel->group_size *= kernel->local[d];
    }
    for (unsigned d = 0; has_offset && d < kernel->dimensions; d++)
        kernel->offset[d] = RANDOM_ITEM(random, offsets);
    kernel->driver_picks_local_size = !(kernel->features & GROUPS) && random_percent(random, 25);
    kernel->has_partial_groups = (kernel->features & (OPENCL_3 | BARRIERS)) == OPENCL_3;
    kernel->box_fills_range = random_percent(random, kernel->is_one_tangle ? 75 : 35);
}

static void pick_sub_groups(plan *kernel)
{
    static const unsigned sizes[] = {4, 8, 16, 16, 32, 64};
    random_state random = random_stream(kernel->seed, 4);
    // A sub-group's items cannot wait for each other's locks.
    if (!(kernel->features & GROUPS) || kernel->features & LOCKS || kernel->is_one_tangle ||
        !random_percent(&random, 20))
        return;
    kernel->features |= SUB_GROUPS;
    kernel->sub_group_size = RANDOM_ITEM(&random, sizes);
}

static const char *pick_math_options(const plan *kernel, random_state *random)
{
    static const char *const options[] = {
        "-cl-fast-relaxed-math",
        "-cl-fast-relaxed-math",
        "-cl-unsafe-math-optimizations",
        "-cl-mad-enable",
        "-cl-finite-math-only",
        "-cl-no-signed-zeros",
        "-cl-single-precision-constant -cl-mad-enable",
    };
    return kernel->features & FLOATS && random_percent(random, 40) ? RANDOM_ITEM(random, options)
                                                                   : "";
}

// Its stores are to be cheap enough to run without a test.
static void simplify_buffers(plan *kernel)
{
    kernel->owned[0] = kernel->owned[1] =
        (owned_buffer){word_type, "id", kernel->owned[0].fields, false};
    kernel->in_type = word_type;
}

static plan plan_item_loops(uint64_t seed, random_state *random)
{
    plan kernel = {.seed = seed,
                   .features = GROUPS | FLOATS | LONGS,
                   .is_item_loops = true,
                   .dimensions = 1,
                   .local = {1, 1, 1},
                   .box_fills_range = true,
                   .edge_stride = 1};
    kernel.math_options = pick_math_options(&kernel, random);
    kernel.local[0] = kernel.group_size = random_percent(random, 80) ? 1 : 4;
    kernel.guard_page_before = random_percent(random, 25);
    kernel.overlap = random_percent(random, 75) ? DISJOINT : SAME_BUFFER;
    kernel.owned[0] = kernel.owned[1] = (owned_buffer){word_type, "id", ITEM_ROW_LENGTH, true};
    kernel.in_type = kernel.edge_type = word_type;
    return kernel;
}

static plan plan_theme(uint64_t seed, random_state *random)
{
    plan kernel = {.seed = seed, .theme = theme_pick(random), .math_options = "", .edge_stride = 1};
    kernel.features = kernel.theme->features | (kernel.theme->optional & random_bits(random));
    if (!(kernel.features & GROUPS))
        kernel.features &= ~BARRIERS;
    pick_range(&kernel, random);
    if (random_percent(random, 70))
        memset(kernel.offset, 0, sizeof kernel.offset);
    kernel.guard_page_before = random_percent(random, 25);
    kernel.overlap = random_percent(random, 85) ? DISJOINT : SAME_BUFFER;
    kernel.is_hot = random_percent(random, 25);
    kernel.tile_home = random_below(random, 2);
    kernel.owned[0].fields = 1 + random_below(random, 2);
    kernel.edge_type = word_type;
    simplify_buffers(&kernel);
    if (kernel.theme->adapt)
        kernel.theme->adapt(&kernel, random);
    return kernel;
}

plan plan_make(uint64_t seed)
{
    random_state random = random_stream(seed, 0);
    if (seed % ITEM_LOOPS_PERIOD == 0)
        return plan_item_loops(seed, &random);
    if (seed % THEME_PERIOD == 0)
        return plan_theme(seed, &random);
    plan kernel = {.seed = seed, .is_one_tangle = random_percent(&random, 55)};
    kernel.features = pick_features(&random, kernel.is_one_tangle);
    kernel.math_options = pick_math_options(&kernel, &random);
    pick_range(&kernel, &random);
    pick_sub_groups(&kernel);
    kernel.guard_page_before = random_percent(&random, 25);
    kernel.overlap = random_percent(&random, 80) ? DISJOINT : 1 + random_below(&random, 2);
    kernel.owned[0] = pick_owned(&random, kernel.features);
    kernel.owned[1] = kernel.overlap ? kernel.owned[0] : pick_owned(&random, kernel.features);
    kernel.in_type = pick_type(&random, kernel.features);
    kernel.edge_type = pick_type(&random, kernel.features);
    kernel.is_hot = random_percent(&random, 25);
    kernel.in_padding = random_percent(&random, 15) ? (size_t)1 << 30 : 0;
    kernel.edge_stride = 1 + random_below(&random, 4);
    kernel.tile_home = random_percent(&random, 15) ? TILE_GLOBAL : random_below(&random, 2);
    if (kernel.is_one_tangle && random_percent(&random, 80))
        simplify_buffers(&kernel);
    return kernel;
}

static size_t item_count(const size_t *sizes)
{
    return sizes[0] * sizes[1] * sizes[2];
}

static void pick_global_size(const plan *kernel, size_t items, size_t *global, random_state *random)
{
    for (unsigned d = 0; d < 3; d++)
        global[d] = kernel->local[d];
    while (item_count(global) < items) {
        unsigned d = random_percent(random, 40) ? 0 : random_below(random, kernel->dimensions);
        global[d] += kernel->local[d];
    }
    for (unsigned d = 0; kernel->has_partial_groups && d < kernel->dimensions; d++)
        global[d] += random_below(random, kernel->local[d]);
}

static size_t owned_elements(const owned_buffer *buffer, const launch_scalars *scalars)
{
    bool is_xor = strchr(buffer->place, '^');
    size_t places = is_xor ? round_up(scalars->count, XOR_PADDING) : (size_t)scalars->count;
    return buffer->interleaved ? places * buffer->fields
                               : (buffer->fields - 1) * scalars->pitch + places;
}

static void set_buffer(launch_shape *shape, buffer_role role, const element_type *type,
                       size_t count)
{
    shape->types[role] = type;
    shape->bytes[role] = count * type->size;
}

launch_shape plan_launch(const plan *kernel, launch_size size)
{
    random_state random = random_stream(kernel->seed, 1 + size);
    launch_shape shape = {0};
    size_t least = random_below(&random, 1000) + (size == LARGE_LAUNCH ? LARGE_LAUNCH_ITEMS : 0);
    pick_global_size(kernel, kernel->is_item_loops ? least % 64 : least, shape.global, &random);
    size_t box[3], items = item_count(shape.global);
    for (unsigned d = 0; d < 3; d++) {
        unsigned slack =
            kernel->box_fills_range ? 1 : min_u64(shape.global[d], kernel->local[d] + 3);
        box[d] = shape.global[d] - random_below(&random, slack);
    }
    int32_t count = item_count(box), n = (count - 1) * kernel->edge_stride + 1;
    shape.scalars = (launch_scalars){box[0], box[1],
                                     box[2], count,
                                     n,      round_up(count, 128),
                                     0,      .key = (int32_t)random_bits(&random)};

    set_buffer(&shape, BUFFER_OUT, word_type, count);
    for (int i = 0; i < 2; i++)
        set_buffer(&shape, BUFFER_A + i, kernel->owned[i].type,
                   owned_elements(&kernel->owned[i], &shape.scalars));
    set_buffer(&shape, BUFFER_IN, kernel->in_type, MAX_ROW_LENGTH * items + 1024);
    set_buffer(&shape, BUFFER_EDGE, kernel->edge_type, n);
    set_buffer(&shape, BUFFER_COUNTERS, word_type, COUNTER_COUNT);
    set_buffer(&shape, BUFFER_TILES, word_type, items);
    // One plane on, an item's elements of `b` are again its own elements of `a`.
    if (kernel->overlap == SUB_BUFFER && !kernel->owned[0].interleaved)
        shape.b_offset = shape.scalars.pitch * kernel->owned[0].type->size;
    shape.bytes[BUFFER_A] += shape.b_offset;
    return shape;
}

unsigned plan_round_count(const plan *kernel, launch_size size)
{
    if (!(kernel->features & MODES))
        return 1;
    return size == SMALL_LAUNCH ? MODE_COUNT * KIND_COUNT : LARGE_ROUNDS;
}

// The counts have no common factor, so that many rounds give every pair.
launch_scalars plan_round(const plan *kernel, launch_scalars scalars, unsigned round)
{
    scalars.mode = (kernel->seed / 8 + round) % MODE_COUNT;
    scalars.kind = (kernel->seed + round) % KIND_COUNT;
    return scalars;
}
