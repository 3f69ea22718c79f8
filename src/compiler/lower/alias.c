#include "compiler/lower/alias.h"

#include "compiler/lower/effects.h"

#include <string.h>

void alias_mark(const ir_unit *ir, const alias_scopes *scopes, LLVMValueRef access, unsigned object)
{
    ir_set_metadata(ir, access, "alias.scope", scopes->inside[object]);
    ir_set_metadata(ir, access, "noalias", scopes->outside[object]);
}

void alias_copy(const ir_unit *ir, LLVMValueRef to, LLVMValueRef from)
{
    ir_set_metadata(ir, to, "alias.scope", ir_metadata(ir, from, "alias.scope"));
    ir_set_metadata(ir, to, "noalias", ir_metadata(ir, from, "noalias"));
}

static bool list_contains(const ir_unit *ir, LLVMValueRef list, LLVMValueRef scope)
{
    unsigned count = LLVMGetMDNodeNumOperands(list);
    LLVMValueRef *members = ARENA_NEW(ir->memory, LLVMValueRef, count);
    LLVMGetMDNodeOperands(list, members);
    for (unsigned i = 0; i < count; i++)
        if (members[i] == scope)
            return true;
    return false;
}

bool alias_are_apart(const ir_unit *ir, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef first = ir_metadata(ir, a, ALIAS_ARRAY_TAG),
                 second = ir_metadata(ir, b, ALIAS_ARRAY_TAG);
    if (first && second && first != second)
        return true;
    LLVMValueRef inside = ir_metadata(ir, a, "alias.scope");
    LLVMValueRef outside = ir_metadata(ir, b, "noalias");
    if (!inside || !outside)
        return false;
    unsigned count = LLVMGetMDNodeNumOperands(inside);
    LLVMValueRef *scopes = ARENA_NEW(ir->memory, LLVMValueRef, count);
    LLVMGetMDNodeOperands(inside, scopes);
    for (unsigned i = 0; i < count; i++)
        if (!list_contains(ir, outside, scopes[i]))
            return false;
    return count > 0;
}

static LLVMMetadataRef text(const ir_unit *ir, const char *string)
{
    return LLVMMDStringInContext2(ir->context, string, strlen(string));
}

static LLVMValueRef list_of(const item *work, object_set objects)
{
    LLVMMetadataRef members[ALIAS_MAX_OBJECTS];
    unsigned count = 0;
    for (unsigned i = 0; i < work->objects.count; i++)
        if (objects >> i & 1)
            members[count++] = work->scopes.nodes[i];
    LLVMContextRef context = work->ir->context;
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, members, count));
}

static object_set apart_from(const item *work, object_set objects)
{
    object_set restricted = work->objects.restricted;
    return ~(objects | (effects_overlapping(work, objects & ~restricted) & ~restricted));
}

static void create_scopes(item *work)
{
    const ir_unit *ir = work->ir;
    alias_scopes *scopes = &work->scopes;
    unsigned count = work->objects.count;
    LLVMMetadataRef domain =
        LLVMMDNodeInContext2(ir->context, (LLVMMetadataRef[]){text(ir, "weft")}, 1);
    scopes->nodes = ARENA_NEW(ir->memory, LLVMMetadataRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef fields[] = {text(ir, arena_printf(ir->memory, "object %u", i)), domain};
        scopes->nodes[i] = LLVMMDNodeInContext2(ir->context, fields, 2);
    }
    scopes->inside = ARENA_NEW(ir->memory, LLVMValueRef, count);
    scopes->outside = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        scopes->inside[i] = list_of(work, UINT64_C(1) << i);
        scopes->outside[i] = list_of(work, apart_from(work, UINT64_C(1) << i));
    }
}

void alias_mark_objects(const item *work, LLVMValueRef access, object_set objects)
{
    if (objects & (objects - 1)) {
        ir_set_metadata(work->ir, access, "alias.scope", list_of(work, objects));
        ir_set_metadata(work->ir, access, "noalias", list_of(work, apart_from(work, objects)));
    } else if (objects) {
        alias_mark(work->ir, &work->scopes, access, __builtin_ctzll(objects));
    }
}

void lower_aliasing(item *work)
{
    create_scopes(work);
    IR_EACH_IN_FUNCTION (access, work->function) {
        // An atomic that orders other accesses must not be known apart from them.
        bool relaxed =
            LLVMIsAAtomicRMWInst(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingMonotonic;
        if (!ir_is_plain_access(access) && !relaxed)
            continue;
        object_set objects = effects_origins(work, ir_accessed_address(access));
        if (!(objects & (EFFECTS_UNKNOWN | UINT64_C(1) << ALIAS_PRIVATE_ARRAYS)))
            alias_mark_objects(work, access, objects);
    }
}
