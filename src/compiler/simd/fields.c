// Groups the loads, and the stores, of a block that touch neighbouring fields of one record.
//
// Loads move up to the first of their group and stores down to the last. Items may run in any
// order, so only the same item's other accesses can stand in the way.
#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"
#include "compiler/simd/access.h"
#include "compiler/simd/shuffles.h"

#include <stdlib.h>

enum {
    MAX_OFFSET = 1 << 20,
    MAX_DISTANCE = 128, // memory instructions between members
    CONFLICTING_STRIDE = 1024,
    MAX_WASTE = 4, // elements of a dense access, for each one that is wanted
};

typedef struct site {
    LLVMValueRef instruction;
    affine place;
    int64_t size; // zero for what is no plain access
} site;

typedef VECTOR(site) site_list;

static site locate(const shapes *known, LLVMValueRef instruction)
{
    if (!ir_is_plain_access(instruction))
        return (site){.instruction = instruction};
    return (site){instruction, affine_of(known->addresses, ir_accessed_address(instruction)),
                  (int64_t)ir_size(known->ir, ir_accessed_type(instruction))};
}

// If so, stores how far `a` lies after `b`. Offsets may be right in their low 32 bits only, so only
// small ones can be compared.
static bool share_a_record(const site *a, const site *b, int64_t *bytes)
{
    return a->size && b->size && affine_distance(a->place, b->place, bytes) &&
           *bytes <= MAX_OFFSET && *bytes >= -MAX_OFFSET;
}

static bool may_swap(const ir_unit *ir, const site *a, const site *b)
{
    int64_t bytes;
    if (!bridge_has_effects(a->instruction) && !bridge_has_effects(b->instruction))
        return true;
    if (share_a_record(a, b, &bytes))
        return bytes + a->size <= 0 || b->size <= bytes;
    return alias_are_apart(ir, a->instruction, b->instruction);
}

bool fields_are_dense(const ir_unit *ir, const field_group *group, int64_t stride)
{
    int64_t size = (int64_t)ir_size(ir, ir_accessed_type(group->leader));
    int64_t fields = llabs(stride) / size;
    if (stride % size || fields < group->span || fields > MAX_FIELDS ||
        fields > MAX_WASTE * group->count)
        return false;
    // A store must leave the gaps alone.
    return LLVMIsALoadInst(group->leader) || fields == group->count || ir->cpu->set->has_predicates;
}

static bool is_groupable(const ir_unit *ir, const site *at, const map *groups)
{
    return access_widens(ir, at->instruction) && !map_get(groups, at->instruction) &&
           !ir_is_kind(ir_accessed_type(at->instruction), LLVMPointerTypeKind);
}

// Whether `access` can pass the one at `at`, and with it the later loads that have moved up there.
static bool can_pass(const ir_unit *ir, const site_list *sites, const site *access, unsigned at,
                     const map *groups)
{
    const field_group *group = map_get(groups, sites->items[at].instruction);
    bool leads_loads = group && group->count > 1 && LLVMIsALoadInst(group->leader);
    for (unsigned i = at + 1; leads_loads && i < sites->count && i < at + MAX_DISTANCE; i++)
        if (map_get(groups, sites->items[i].instruction) == group &&
            !may_swap(ir, access, &sites->items[i]))
            return false;
    return may_swap(ir, access, &sites->items[at]);
}

static bool can_move(const ir_unit *ir, const site_list *sites, int from, int to, const map *groups)
{
    int step = from < to ? 1 : -1;
    for (int i = from + step; i != to; i += step)
        if (!can_pass(ir, sites, &sites->items[from], (unsigned)i, groups))
            return false;
    return true;
}

static void add_field(field_group *group, int64_t distance, LLVMValueRef access, unsigned limit)
{
    int64_t position = group->leader_field + distance;
    int64_t shift = position < 0 ? -position : 0;
    int64_t span = position >= group->span ? position + 1 : group->span + shift;
    if (span > limit || (position >= 0 && group->fields[position]))
        return;
    for (int64_t i = span; shift && i-- > 0;)
        group->fields[i] = i >= shift ? group->fields[i - shift] : NULL;
    group->fields[position + shift] = access;
    group->leader_field += shift;
    group->span = span;
    group->count++;
}

// How much of its record a lane takes at once. A long run needs many registers, and pays only
// where the lanes' cache lines may evict each other before the rest is read.
static int64_t bytes_at_once(const ir_unit *ir, const site *leader, shape lanes)
{
    if (lanes.kind == SHAPE_VARYING)
        return CACHE_LINE;
    bool is_table = llabs(lanes.stride) > MAX_FIELDS * leader->size &&
                    lanes.stride % CONFLICTING_STRIDE && LLVMIsALoadInst(leader->instruction);
    return is_table && !ir->cpu->set->has_wide_shuffles ? SHUFFLE_PIECE_BYTES : llabs(lanes.stride);
}

static void collect(const shapes *known, const site_list *sites, int at, field_group *group,
                    const map *groups)
{
    const ir_unit *ir = known->ir;
    const site *leader = &sites->items[at];
    shape lanes = access_form_of(known, ir_accessed_address(leader->instruction)).lanes;
    int64_t limit = bytes_at_once(ir, leader, lanes) / leader->size;
    int step = LLVMIsALoadInst(leader->instruction) ? 1 : -1;
    for (int i = at + step;
         limit > 1 && i >= 0 && i < (int)sites->count && abs(i - at) < MAX_DISTANCE; i += step) {
        const site *other = &sites->items[i];
        int64_t bytes;
        if (ir_opcode(other->instruction) == ir_opcode(leader->instruction) &&
            is_groupable(ir, other, groups) && share_a_record(other, leader, &bytes) &&
            other->size == leader->size && bytes % leader->size == 0 &&
            can_move(ir, sites, i, at, groups))
            add_field(group, bytes / leader->size, other->instruction,
                      limit < MAX_FIELDS ? limit : MAX_FIELDS);
    }
    bool worthwhile = LLVMIsALoadInst(leader->instruction) ? 2 * group->count >= group->span
                                                           : group->count == group->span;
    if (!worthwhile && (lanes.kind == SHAPE_VARYING || !fields_are_dense(ir, group, lanes.stride)))
        *group = (field_group){{leader->instruction}, 1, 1, leader->instruction, 0};
}

static void start_group(const shapes *known, const site_list *sites, int at, LLVMOpcode kind,
                        map *groups)
{
    const ir_unit *ir = known->ir;
    LLVMValueRef leader = sites->items[at].instruction;
    if (ir_opcode(leader) != kind || !access_widens(ir, leader) || map_get(groups, leader))
        return;
    field_group *group = ARENA_NEW(ir->memory, field_group, 1);
    *group = (field_group){{leader}, 1, 1, leader, 0};
    if (is_groupable(ir, &sites->items[at], groups))
        collect(known, sites, at, group, groups);
    for (unsigned i = 0; i < group->span; i++)
        if (group->fields[i])
            map_put(ir->memory, groups, group->fields[i], group);
}

void fields_find(const shapes *known, LLVMBasicBlockRef block, map *groups)
{
    site_list sites = {0};
    IR_EACH_INSTRUCTION (instruction, block)
        if (bridge_has_effects(instruction) || bridge_reads_memory(instruction))
            VECTOR_PUSH(known->ir->memory, &sites, locate(known, instruction));
    for (int i = 0; i < (int)sites.count; i++)
        start_group(known, &sites, i, LLVMLoad, groups);
    for (int i = (int)sites.count; i-- > 0;)
        start_group(known, &sites, i, LLVMStore, groups);
}
