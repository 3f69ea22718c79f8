#include "compiler/lower/locks.h"

#include "base/numbers.h"
#include "compiler/lower/effects.h"
#include "compiler/lower/polling.h"

typedef struct finder {
    const item *work;
    ir_values accesses; // to global memory
    map taken;          // the addresses of the atomics that may take a lock
} finder;

static bool may_try_lock(LLVMValueRef access)
{
    if (LLVMIsAAtomicCmpXchgInst(access))
        return LLVMIsConstant(LLVMGetOperand(access, 1));
    return LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) == LLVMAtomicRMWBinOpXchg;
}

// A plain store counts only as in `*lock = 0`, since the lock's buffer may also hold its data.
static bool may_synchronise(const finder *self, LLVMValueRef access)
{
    return !ir_is_plain_access(access) ||
           (LLVMIsAStoreInst(access) && LLVMIsConstant(LLVMGetOperand(access, 0)) &&
            map_get(&self->taken, ir_accessed_address(access)));
}

// A lock is waited for, or else tried in one place and given back in another.
static object_set find_locks(const finder *self)
{
    object_set polled = 0, tried = 0, written = 0, written_again = 0;
    VECTOR_EACH (access, &self->accesses) {
        if (!may_synchronise(self, *access))
            continue;
        object_set objects = polling_reach(self->work, *access);
        polled |= ir_polls(*access) ? objects : 0;
        tried |= may_try_lock(*access) ? objects : 0;
        if (!LLVMIsALoadInst(*access)) {
            written_again |= written & objects;
            written |= objects;
        }
    }
    return polled | (tried & written_again);
}

// Whether its result can tell an item how far others have come. An extreme or a real sum cannot.
static bool may_count(LLVMValueRef access)
{
    return ir_is_used(access) && (LLVMIsAAtomicCmpXchgInst(access) ||
                                  (LLVMIsAAtomicRMWInst(access) &&
                                   LLVMGetAtomicRMWBinOp(access) <= LLVMAtomicRMWBinOpXor));
}

// The group that draws the last ticket from a counter may go on to read what the others wrote, and
// nobody waits. That needs a read, besides the ticket, of memory that the kernel also writes.
static object_set find_tickets(const finder *self)
{
    const item *work = self->work;
    object_set tickets = 0;
    VECTOR_EACH (access, &self->accesses)
        tickets |= may_count(*access) ? polling_reach(work, *access) : 0;
    if (!tickets)
        return 0;
    effects found = effects_of(work);
    object_set written = effects_overlapping(work, found.written | found.reduced);
    unsigned reads = 0;
    VECTOR_EACH (access, &self->accesses) {
        object_set objects = polling_reach(work, *access);
        reads += ir_is_used(*access) && objects & written;
    }
    // Calls and copies of memory read too.
    bool reads_others = found.read & written & work->objects.global & ~tickets;
    return reads > 1 || reads_others || found.bypasses_arguments ? tickets : 0;
}

static bool can_be_atomic(const ir_unit *ir, LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    uint64_t bits = ir_bits(ir, type);
    return ir_is_scalar(type) && bits >= 8 && bits <= 64 && is_power_of_two(bits) &&
           8 * LLVMGetAlignment(access) >= bits;
}

static void make_ordered(const ir_unit *ir, LLVMValueRef access)
{
    if (LLVMIsAAtomicCmpXchgInst(access)) {
        if (LLVMGetCmpXchgSuccessOrdering(access) != LLVMAtomicOrderingMonotonic)
            return;
        LLVMSetCmpXchgSuccessOrdering(access, LLVMAtomicOrderingAcquireRelease);
        LLVMSetCmpXchgFailureOrdering(access, LLVMAtomicOrderingAcquire); // it may be a mere look
    } else if (LLVMIsAtomic(access) ? LLVMGetOrdering(access) == LLVMAtomicOrderingMonotonic
                                    : can_be_atomic(ir, access)) {
        LLVMSetOrdering(access, LLVMIsALoadInst(access)    ? LLVMAtomicOrderingAcquire
                                : LLVMIsAStoreInst(access) ? LLVMAtomicOrderingRelease
                                                           : LLVMAtomicOrderingAcquireRelease);
    }
}

void locks_order(const item *work)
{
    ir_unit *ir = work->ir;
    finder self = {work, .accesses = {0}};
    bool has_suspects = false;
    IR_EACH_IN_FUNCTION (access, work->function)
        has_suspects |= ir_accessed_address(access) && !ir_is_plain_access(access);
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (!has_suspects || !ir_accessed_address(access) || !effects_may_be_global(work, access))
            continue;
        VECTOR_PUSH(ir->memory, &self.accesses, access);
        if (LLVMIsAtomic(access) && (may_try_lock(access) || ir_polls(access)))
            map_put(ir->memory, &self.taken, ir_accessed_address(access), access);
    }
    object_set locks = find_locks(&self);
    // On x86 every atomic update is a full fence anyway.
    object_set tickets = ir->cpu->set->architecture->reorders_memory ? find_tickets(&self) : 0;
    VECTOR_EACH (access, &self.accesses)
        if (may_synchronise(&self, *access) &&
            polling_reach(work, *access) & (LLVMIsAtomic(*access) ? locks | tickets : locks))
            make_ordered(ir, *access);
}
