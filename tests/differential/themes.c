#include "differential/themes.h"

#include <string.h>

static void set_local_size(plan *kernel, unsigned dimensions, size_t x, size_t y, size_t z)
{
    kernel->dimensions = dimensions;
    memcpy(kernel->local, (size_t[]){x, y, z}, sizeof kernel->local);
    memset(kernel->offset, 0, sizeof kernel->offset);
    kernel->group_size = x * y * z;
}

static void rebuild_ids(plan *kernel, random_state *random)
{
    kernel->rebuilds_ids = true;
    kernel->driver_picks_local_size = false;
    kernel->has_partial_groups &= random_percent(random, 30);
}

static void flatten(plan *kernel, random_state *random)
{
    set_local_size(kernel, 1, kernel->local[0], 1, 1);
    kernel->is_hot = random_percent(random, 50);
    kernel->repeats = random_percent(random, 25) ? 2 + random_below(random, 3) : 0;
    if (random_percent(random, 20))
        rebuild_ids(kernel, random);
}

static void own_rows(plan *kernel, random_state *random)
{
    kernel->overlap = random_percent(random, 75) ? DISJOINT : SAME_BUFFER;
    kernel->owned[0].fields = THEME_ROW_LENGTH;
    kernel->owned[0].interleaved = true;
    kernel->owned[1] = kernel->owned[0];
    kernel->box_fills_range = true;
}

static void deepen(plan *kernel, random_state *random)
{
    static const size_t depths[] = {4, 7, 8, 8, 16, 16, 19};
    size_t x = 1 + random_below(random, 3), y = 1 + random_below(random, 4);
    set_local_size(kernel, 3, x, y, RANDOM_ITEM(random, depths));
    kernel->owned[0].place = kernel->owned[1].place = "((x * h + y) * d + z)";
}

static void shrink_elements(plan *kernel, random_state *random)
{
    const element_type *type = plan_type_named(random_percent(random, 65) ? "uchar" : "short");
    kernel->in_type = kernel->owned[0].type = kernel->owned[1].type = type;
    size_t x = 32 << random_below(random, 2), y = 1 + random_below(random, 4);
    if (random_percent(random, 70))
        set_local_size(kernel, y > 2 ? 2 : 1, x, y > 2 ? y : 1, 1);
}

static void require_sub_groups(plan *kernel, random_state *random)
{
    kernel->sub_group_size = 4 << random_below(random, 3);
}

static void own_one_element(plan *kernel, random_state *random)
{
    (void)random;
    kernel->overlap = DISJOINT;
    kernel->owned[0].fields = 1;
    kernel->owned[1] = kernel->owned[0];
}

static void use_one_dimension(plan *kernel, random_state *random)
{
    set_local_size(kernel, 1, kernel->local[0], 1, 1);
    kernel->has_partial_groups &= random_percent(random, 20);
}

static void lengthen_rows(plan *kernel, random_state *random)
{
    if (random_percent(random, 70))
        set_local_size(kernel, 1, 32 << random_below(random, 3), 1, 1);
}

static const theme themes[] = {
    {"group_ids", 0, OPENCL_3 | LONGS, rebuild_ids},
    {"flat_ids", 0, OPENCL_3 | LONGS, flatten},
    {"inductions", GROUPS | BARRIERS, LONGS, NULL},
    {"wide_indices", LONGS, GROUPS, NULL},
    {"recurrences", 0, FLOATS, own_rows},
    {"bounds", 0, GROUPS | BARRIERS, NULL},
    {"periods", 0, GROUPS | BARRIERS, NULL},
    {"rows", 0, FLOATS, own_rows},
    {"depth", 0, GROUPS | BARRIERS, deepen},
    {"small_elements", 0, GROUPS, shrink_elements},
    {"sub_group_blocks", GROUPS | SUB_GROUPS, FLOATS | BARRIERS, require_sub_groups},
    {"divergent_loops", 0, FLOATS | DIVISIONS, NULL},
    {"spans", 0, GROUPS | LONGS, NULL},
    {"wrapped_indices", 0, LONGS, NULL},
    {"flags", GROUPS | BARRIERS, 0, NULL},
    {"accumulators", 0, GROUPS | BARRIERS, NULL},
    {"ramps", LONGS, GROUPS, own_one_element},
    {"quotients", LONGS, GROUPS, lengthen_rows},
    {"columns", GROUPS | BARRIERS, OPENCL_3, use_one_dimension},
    {"searches", LONGS, GROUPS, NULL},
    {"lookups", 0, GROUPS, own_rows},
    {"bounded_rounds", LONGS, GROUPS, NULL},
};

const theme *theme_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(themes); i++)
        if (strcmp(themes[i].name, name) == 0)
            return &themes[i];
    return NULL;
}

const theme *theme_pick(random_state *random)
{
    return &RANDOM_ITEM(random, themes);
}
