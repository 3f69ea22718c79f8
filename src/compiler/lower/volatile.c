#include "compiler/lower/volatile.h"

#include "compiler/ir/address.h"
#include "compiler/lower/effects.h"

#define LOCKSTEP_TAG "weft.lockstep"

static bool is_volatile(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           LLVMGetVolatile(instruction) && !LLVMIsAtomic(instruction);
}

static bool is_private(const ir_unit *ir, LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(address_of(ir, pointer).base)) == IR_PRIVATE;
}

bool volatile_drop_private(const ir_unit *ir)
{
    bool has_changed = false;
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (access, function) {
            if (is_volatile(access) && is_private(ir, ir_accessed_address(access))) {
                LLVMSetVolatile(access, false);
                has_changed = true;
            } else if (LLVMIsAMemIntrinsic(access) && !LLVMIsNull(LLVMGetOperand(access, 3)) &&
                       is_private(ir, LLVMGetOperand(access, 0)) &&
                       (LLVMIsAMemSetInst(access) || is_private(ir, LLVMGetOperand(access, 1)))) {
                LLVMSetOperand(access, 3, ir_integer(ir->i1, 0));
                has_changed = true;
            }
        }
    }
    return has_changed;
}

static object_set reach_of(const item *work, LLVMValueRef access)
{
    return effects_overlapping(work, effects_origins(work, ir_accessed_address(access)));
}

// A search from one store up to the next barriers.
typedef struct search {
    const item *work;
    LLVMValueRef pointer;
    object_set objects;
    bool meets_same, meets_other, moves_pointer;
} search;

// Returns whether it came to the end of the block.
static bool search_block(search *self, LLVMValueRef from)
{
    for (LLVMValueRef each = from; each; each = LLVMGetNextInstruction(each)) {
        if (ir_calls(each, ITEM_BARRIER))
            return false;
        self->moves_pointer |= each == self->pointer;
        if (ir_accessed_address(each) == self->pointer)
            self->meets_same = true;
        else if (is_volatile(each) &&
                 reach_of(self->work, each) & (self->objects | EFFECTS_UNKNOWN))
            self->meets_other = true;
    }
    return true;
}

// Whether another item's access may follow the store with no barrier between.
static bool may_be_exchange(const item *work, LLVMValueRef store)
{
    search self = {work, ir_accessed_address(store), reach_of(work, store), .meets_same = false};
    arena scratch = {0};
    map seen = {0};
    ir_values pending = {0};
    VECTOR_PUSH(&scratch, &pending, LLVMGetNextInstruction(store));
    while (pending.count && !self.meets_other) {
        LLVMValueRef from = pending.items[--pending.count];
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(from));
        for (unsigned i = search_block(&self, from) ? LLVMGetNumSuccessors(jump) : 0; i-- > 0;) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(jump, i);
            if (map_get(&seen, next))
                continue;
            map_put(&scratch, &seen, next, next);
            VECTOR_PUSH(&scratch, &pending, LLVMGetFirstInstruction(next));
        }
    }
    arena_free(&scratch);
    // The items of a sub-group are promised to run together, so even one address may be shared.
    return self.meets_other ||
           (self.meets_same && (self.moves_pointer || work->kernel->sub_group_size));
}

// The objects whose accesses must stay as they are.
static object_set find_kept(const item *work)
{
    object_set global = work->objects.global, kept = EFFECTS_UNKNOWN;
    effects found = effects_of(work);
    if (effects_may_be_watched(work) || found.bypasses_arguments)
        kept |= global;
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (!ir_accessed_address(access) || ir_is_plain_access(access))
            continue;
        object_set objects = reach_of(work, access);
        if (ir_polls(access))
            kept |= (objects & (global | EFFECTS_UNKNOWN) ? global : 0) |
                    (objects & ~global ? ~global : 0);
        // An atomic may announce what was stored before it to another group.
        if (LLVMIsAtomic(access) && effects_may_be_global(work, access))
            kept |= effects_overlapping(work, (found.written | found.reduced) & global);
    }
    return kept;
}

void volatile_drop_shared(const item *work)
{
    ir_values accesses = {0};
    IR_EACH_IN_FUNCTION (access, work->function)
        if (is_volatile(access))
            VECTOR_PUSH(work->ir->memory, &accesses, access);
    if (!accesses.count)
        return;
    object_set kept = find_kept(work), exchanged = 0;
    VECTOR_EACH (access, &accesses)
        if (LLVMIsAStoreInst(*access) && reach_of(work, *access) & ~exchanged & ~kept &&
            may_be_exchange(work, *access))
            exchanged |= reach_of(work, *access);
    VECTOR_EACH (access, &accesses) {
        object_set objects = reach_of(work, *access);
        if (objects & kept)
            continue;
        if (objects & exchanged)
            ir_tag(work->ir, *access, LOCKSTEP_TAG);
        else
            LLVMSetVolatile(*access, false);
    }
}

// The fences make no code. They keep the vectoriser from joining accesses across a store.
void volatile_drop_lockstep(const item *work)
{
    ir_unit *ir = work->ir;
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (!is_volatile(access) || !ir_metadata(ir, access, LOCKSTEP_TAG))
            continue;
        LLVMSetVolatile(access, false);
        LLVMValueRef sides[] = {access, LLVMGetNextInstruction(access)};
        for (unsigned i = 0; i < 2 && LLVMIsAStoreInst(access); i++) {
            LLVMPositionBuilderBefore(ir->builder, sides[i]);
            ir_tag(ir, LLVMBuildFence(ir->builder, LLVMAtomicOrderingAcquireRelease, true, ""),
                   IR_NEVER_POLLS_TAG);
        }
    }
}
