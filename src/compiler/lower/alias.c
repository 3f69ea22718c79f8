#include "compiler/lower/alias.h"

#include "base/map.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"

#include <string.h>

enum {
    MAX_OBJECTS = 64, // the lists grow with the square of this
    UNKNOWN = -1,     // a pointer into any object
    UNDECIDED = -2,   // a pointer that adds no new object, as on a loop's way back
};

typedef struct finder {
    item *work;
    int *of_argument;
    map of_variable; // local variable -> int
} finder;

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
    LLVMValueRef inside = ir_metadata(ir, a, "alias.scope");
    LLVMValueRef outside = ir_metadata(ir, b, "noalias");
    if (!inside || !outside || LLVMGetMDNodeNumOperands(inside) != 1)
        return false;
    LLVMValueRef scope;
    LLVMGetMDNodeOperands(inside, &scope);
    return list_contains(ir, outside, scope);
}

static LLVMMetadataRef text(const ir_unit *ir, const char *string)
{
    return LLVMMDStringInContext2(ir->context, string, strlen(string));
}

static void create_scopes(const ir_unit *ir, alias_scopes *scopes)
{
    unsigned count = scopes->count;
    LLVMMetadataRef domain =
        LLVMMDNodeInContext2(ir->context, (LLVMMetadataRef[]){text(ir, "weft")}, 1);
    // Twice round, so that all but one are always next to each other.
    LLVMMetadataRef *ring = ARENA_NEW(ir->memory, LLVMMetadataRef, 2 * count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef fields[] = {text(ir, arena_printf(ir->memory, "object %u", i)), domain};
        ring[i] = ring[count + i] = LLVMMDNodeInContext2(ir->context, fields, 2);
    }
    scopes->inside = ARENA_NEW(ir->memory, LLVMValueRef, count);
    scopes->outside = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        scopes->inside[i] =
            LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, ring + i, 1));
        scopes->outside[i] = LLVMMetadataAsValue(
            ir->context, LLVMMDNodeInContext2(ir->context, ring + i + 1, count - 1));
    }
}

static int new_object(alias_scopes *scopes)
{
    return scopes->count < MAX_OBJECTS ? (int)scopes->count++ : UNKNOWN;
}

static void number_objects(finder *find)
{
    item *work = find->work;
    work->scopes.count = ALIAS_FIRST_FREE;
    for (unsigned i = 0; i < work->kernel->argument_count; i++) {
        argument_kind kind = work->kernel->arguments[i].kind;
        if (kind != ARGUMENT_BUFFER && kind != ARGUMENT_IMAGE)
            find->of_argument[i] = UNKNOWN;
        else if (work->restricted[i] || item_knows(work, VARIANT_DISJOINT_BUFFERS))
            find->of_argument[i] = new_object(&work->scopes);
        else
            find->of_argument[i] = ALIAS_ANY_BUFFER;
    }
    IR_EACH_GLOBAL (global, work->ir->module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != IR_LOCAL)
            continue;
        int *object = ARENA_NEW(work->ir->memory, int, 1);
        *object = new_object(&work->scopes);
        map_put(work->ir->memory, &find->of_variable, global, object);
    }
}

static int object_of_loaded_pointer(const finder *find, LLVMValueRef load)
{
    int argument = item_argument_at(find->work, LLVMGetOperand(load, 0));
    return argument < 0 ? UNKNOWN : find->of_argument[argument];
}

static int object_of(finder *find, LLVMValueRef pointer, map *seen)
{
    LLVMValueRef base = address_of(find->work->ir, pointer).base;
    if (LLVMIsALoadInst(base))
        return object_of_loaded_pointer(find, base);
    if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) {
        const int *variable = map_get(&find->of_variable, base);
        return variable ? *variable : UNKNOWN;
    }
    if (map_get(seen, base))
        return UNDECIDED;
    map_put(find->work->ir->memory, seen, base, base);

    int object = UNDECIDED;
    for (int i = LLVMIsASelectInst(base) ? 1 : 0; i < LLVMGetNumOperands(base) && object != UNKNOWN;
         i++) {
        int other = object_of(find, LLVMGetOperand(base, i), seen);
        if (other != UNDECIDED)
            object = object == UNDECIDED || object == other ? other : UNKNOWN;
    }
    return object;
}

void lower_aliasing(item *work)
{
    ir_unit *ir = work->ir;
    finder find = {work, ARENA_NEW(ir->memory, int, work->kernel->argument_count), {0}};
    number_objects(&find);
    create_scopes(ir, &work->scopes);

    IR_EACH_IN_FUNCTION (access, work->function) {
        LLVMValueRef pointer = ir_accessed_address(access);
        // An atomic that orders other accesses must not be known apart from them.
        bool relaxed =
            LLVMIsAAtomicRMWInst(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingMonotonic;
        if (!ir_is_plain_access(access) && !relaxed)
            continue;
        map seen = {0};
        int object = object_of(&find, pointer, &seen);
        if (object >= 0)
            alias_mark(ir, &work->scopes, access, (unsigned)object);
    }
}
