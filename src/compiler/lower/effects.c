#include "compiler/lower/effects.h"

#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/reductions.h"

// Numbering

// Those that come too late share the last number.
static object_set new_object(memory_objects *objects)
{
    unsigned number = objects->count < ALIAS_MAX_OBJECTS ? objects->count++ : ALIAS_MAX_OBJECTS - 1;
    return UINT64_C(1) << number;
}

static const void *key_of(int64_t offset)
{
    return (const void *)(uintptr_t)(2 * offset + 1);
}

static object_set object_at(const item *work, int64_t offset)
{
    return (uintptr_t)map_get(&work->objects.by_key, key_of(offset));
}

static object_set add_object(item *work, const void *key)
{
    object_set object = new_object(&work->objects);
    map_put(work->ir->memory, &work->objects.by_key, key, (void *)(uintptr_t)object);
    return object;
}

static void note_overlaps(item *work)
{
    memory_objects *objects = &work->objects;
    const variant_overlaps *known = &work->facts->overlaps;
    for (unsigned i = 0; i < objects->count && !item_knows(work, VARIANT_KNOWN_OVERLAPS); i++)
        if (objects->global >> i & 1)
            objects->overlaps[i] = objects->global;
    for (uint32_t i = 0; i < known->count; i++) {
        unsigned own = __builtin_ctzll(object_at(work, known->pointers[i].offset));
        for (uint32_t other = 0; other < known->count; other++)
            if (known->pointers[i].overlaps >> other & 1)
                objects->overlaps[own] |= object_at(work, known->pointers[other].offset);
    }
}

void effects_number_objects(item *work)
{
    memory_objects *objects = &work->objects;
    objects->count = ALIAS_FIRST_FREE;
    for (unsigned i = 0; i < work->kernel->argument_count; i++) {
        const kernel_argument *argument = &work->kernel->arguments[i];
        if (argument->kind != ARGUMENT_BUFFER && argument->kind != ARGUMENT_IMAGE)
            continue;
        object_set object = add_object(work, key_of(argument->offset));
        objects->global |= object;
        if (work->restricted[i] && objects->count < ALIAS_MAX_OBJECTS)
            objects->restricted |= object;
    }
    for (uint32_t i = 0; i < work->facts->overlaps.count; i++) {
        uint32_t offset = work->facts->overlaps.pointers[i].offset;
        if (!object_at(work, offset))
            objects->global |= add_object(work, key_of(offset));
    }
    note_overlaps(work);
    IR_EACH_GLOBAL (global, work->ir->module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == IR_LOCAL)
            add_object(work, global);
}

object_set effects_overlapping(const item *work, object_set objects)
{
    object_set all = objects;
    for (object_set rest = objects & work->objects.global; rest; rest &= rest - 1)
        all |= work->objects.overlaps[__builtin_ctzll(rest)];
    return all;
}

bool effects_restricted_may_overlap(const item *work)
{
    for (object_set rest = work->objects.restricted; rest; rest &= rest - 1)
        if (work->objects.overlaps[__builtin_ctzll(rest)])
            return true;
    return false;
}

// Origins

static bool is_global_pointer(LLVMTypeRef type)
{
    if (!ir_is_kind(type, LLVMPointerTypeKind))
        return false;
    unsigned space = LLVMGetPointerAddressSpace(type);
    return space != IR_PRIVATE && space != IR_LOCAL;
}

static object_set origin_of_load(const item *work, LLVMValueRef load)
{
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    address place = address_of(work->ir, pointer);
    if (place.base == LLVMGetParam(work->function, ITEM_LAUNCH))
        return EFFECTS_UNNUMBERED;
    int index = item_argument_at(work, pointer);
    if (index < 0 || ir_size(work->ir, LLVMTypeOf(load)) != sizeof(uint64_t))
        return EFFECTS_FOREIGN;
    const kernel_argument *argument = &work->kernel->arguments[index];
    bool is_value = argument->kind == ARGUMENT_VALUE;
    object_set object = object_at(work, is_value ? place.offset : argument->offset);
    return object ? object : is_value ? EFFECTS_FOREIGN : EFFECTS_UNNUMBERED;
}

static object_set origin_of_base(const item *work, LLVMValueRef base)
{
    if (LLVMIsAAllocaInst(base))
        return UINT64_C(1) << ALIAS_PRIVATE_ARRAYS;
    if (LLVMIsAGlobalVariable(base) && map_get(&work->objects.by_key, base))
        return (uintptr_t)map_get(&work->objects.by_key, base);
    if (!is_global_pointer(LLVMTypeOf(base)) || LLVMIsAGlobalValue(base) || LLVMIsAArgument(base) ||
        LLVMIsACallInst(base) || LLVMIsNull(base))
        return EFFECTS_UNNUMBERED;
    LLVMValueRef load = LLVMIsALoadInst(LLVMIsAIntToPtrInst(base) ? LLVMGetOperand(base, 0) : base);
    return load ? origin_of_load(work, load) : EFFECTS_FOREIGN;
}

static bool passes_pointers_on(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || LLVMIsAFreezeInst(value);
}

static object_set origins_of(const item *work, LLVMValueRef pointer, arena *memory, map *seen)
{
    while (address_is_step(pointer) || address_is_cast(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (!passes_pointers_on(pointer))
        return LLVMIsUndef(pointer) ? 0 : origin_of_base(work, pointer);
    if (map_get(seen, pointer))
        return 0;
    map_put(memory, seen, pointer, pointer);
    object_set found = 0;
    for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
        if (!LLVMIsNull(LLVMGetOperand(pointer, i)))
            found |= origins_of(work, LLVMGetOperand(pointer, i), memory, seen);
    return found;
}

object_set effects_origins(const item *work, LLVMValueRef pointer)
{
    arena scratch = {0};
    object_set found = origins_of(work, pointer, &scratch, &(map){0});
    arena_free(&scratch);
    return found;
}

bool effects_may_be_global(const item *work, LLVMValueRef access)
{
    LLVMValueRef pointer = ir_accessed_address(access);
    return is_global_pointer(LLVMTypeOf(address_of(work->ir, pointer).base)) &&
           effects_origins(work, pointer) & (work->objects.global | EFFECTS_UNKNOWN);
}

bool effects_may_be_watched(const item *work)
{
    return !item_knows(work, VARIANT_KNOWN_OVERLAPS) || work->facts->overlaps.is_watched;
}

// Effects

bool effects_only_reduces(LLVMValueRef access)
{
    return LLVMIsAAtomicRMWInst(access) && !ir_is_used(access) && reduction_of(access);
}

static bool leaves_memory_alone(LLVMValueRef instruction)
{
    return passes_pointers_on(instruction) || address_is_step(instruction) ||
           address_is_cast(instruction) || LLVMIsAICmpInst(instruction) ||
           LLVMIsAPtrToIntInst(instruction) || ir_calls(instruction, "llvm.prefetch");
}

static void add_use(effects *found, LLVMValueRef user, unsigned operand, object_set objects)
{
    bool is_address = ir_accessed_address(user) && operand == (LLVMIsAStoreInst(user) ? 1 : 0);
    if (is_address && effects_only_reduces(user)) {
        found->reduced |= objects;
        return;
    }
    if (!is_address || !LLVMIsAStoreInst(user))
        found->read |= objects;
    if (!(is_address && LLVMIsALoadInst(user)) && !(LLVMIsAMemCpyInst(user) && operand == 1))
        found->written |= objects;
}

static bool makes_up_pointers(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (is_global_pointer(LLVMTypeOf(instruction)) && !LLVMIsACallInst(instruction) &&
            !leaves_memory_alone(instruction))
            return true;
    return false;
}

effects effects_of(const item *work)
{
    effects found = {0};
    IR_EACH_IN_FUNCTION (instruction, work->function) {
        for (unsigned i = 0; !leaves_memory_alone(instruction) && i < ir_input_count(instruction);
             i++) {
            LLVMValueRef input = LLVMGetOperand(instruction, i);
            if (ir_is_kind(LLVMTypeOf(input), LLVMPointerTypeKind))
                add_use(&found, instruction, i, effects_origins(work, input));
        }
    }
    found.bypasses_arguments = (found.read | found.written | found.reduced) & EFFECTS_FOREIGN;
    IR_EACH_FUNCTION (function, work->ir->module)
        found.bypasses_arguments |= function != work->function && makes_up_pointers(function);
    return found;
}

static bool is_stored_back(LLVMValueRef load)
{
    for (LLVMValueRef next = load; next; next = LLVMGetNextInstruction(next))
        if (LLVMIsAStoreInst(next) && ir_accessed_address(next) == ir_accessed_address(load))
            return true;
    return false;
}

static bool hands_on_global_memory(const item *work, LLVMValueRef call)
{
    for (unsigned i = 0; !leaves_memory_alone(call) && i < ir_input_count(call); i++) {
        LLVMValueRef input = LLVMGetOperand(call, i);
        if (is_global_pointer(LLVMTypeOf(input)) &&
            effects_origins(work, input) & (work->objects.global | EFFECTS_FOREIGN))
            return true;
    }
    return false;
}

bool effects_groups_may_communicate(const item *work)
{
    enum {
        MOST_UPDATES = 64 // since each is searched for
    };
    object_set written = 0, written_elsewhere = 0;
    LLVMBasicBlockRef block = NULL; // of the latest store
    ir_values loads = {0};
    IR_EACH_IN_FUNCTION (each, work->function) {
        if (LLVMIsACallInst(each) && hands_on_global_memory(work, each))
            return true;
        if (!ir_accessed_address(each) || !effects_may_be_global(work, each))
            continue;
        if (!ir_is_plain_access(each))
            return true;
        if (LLVMIsALoadInst(each)) {
            VECTOR_PUSH(work->ir->memory, &loads, each);
            continue;
        }
        if (LLVMGetInstructionParent(each) != block)
            written_elsewhere = written;
        block = LLVMGetInstructionParent(each);
        LLVMValueRef pointer = ir_accessed_address(each);
        address place = address_of(work->ir, pointer);
        object_set objects = effects_origins(work, pointer);
        if (objects & written_elsewhere || (!place.terms.count && !passes_pointers_on(place.base)))
            return true;
        written |= effects_overlapping(work, objects);
    }
    written = written & EFFECTS_FOREIGN ? UINT64_MAX : written;
    unsigned updates = 0;
    VECTOR_EACH (load, &loads) {
        object_set read = effects_origins(work, ir_accessed_address(*load));
        if (written && read & (written | EFFECTS_FOREIGN) &&
            (++updates > MOST_UPDATES || !is_stored_back(*load)))
            return true;
    }
    return false;
}

// Stores that bypass the caches are ordered with no other access, not even to the same memory.
void effects_mark_streams(const item *work, const effects *found)
{
    if (!item_knows(work, VARIANT_STREAMING) || !item_knows(work, VARIANT_KNOWN_OVERLAPS) ||
        found->bypasses_arguments)
        return;
    object_set unfit =
        effects_overlapping(work, found->read | found->reduced) | ~work->objects.global;
    for (unsigned i = 0; i < work->objects.count; i++)
        if (work->objects.overlaps[i] & found->written)
            unfit |= UINT64_C(1) << i;
    // Such a store may announce the others, and would overtake them.
    IR_EACH_IN_FUNCTION (store, work->function)
        if (LLVMIsAStoreInst(store) && !ir_is_plain_access(store) &&
            effects_may_be_global(work, store))
            return;
    IR_EACH_IN_FUNCTION (store, work->function)
        if (LLVMIsAStoreInst(store) && !(effects_origins(work, ir_accessed_address(store)) & unfit))
            ir_tag(work->ir, store, BUFFERS_STREAMING_TAG);
}
