// Atomics, fences and barriers. A CPU's caches are coherent, so the scope of an atomic does not
// matter.
#include "compiler/frontend/spirv/built_ins.h"

// The operands of every atomic instruction.
enum {
    POINTER,
    SCOPE,
    SEMANTICS,
    VALUE
};

// Semantics that are not constant count as the strongest.
static uint64_t semantics_at(spirv_reader *reader, uint32_t index)
{
    LLVMValueRef value = spirv_operand(reader, index);
    return LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : UINT64_MAX;
}

static LLVMAtomicOrdering ordering_at(spirv_reader *reader, uint32_t index)
{
    uint64_t mask = semantics_at(reader, index);
    return mask & SpvMemorySemanticsSequentiallyConsistentMask
               ? LLVMAtomicOrderingSequentiallyConsistent
           : mask & SpvMemorySemanticsAcquireReleaseMask ? LLVMAtomicOrderingAcquireRelease
           : mask & SpvMemorySemanticsAcquireMask        ? LLVMAtomicOrderingAcquire
           : mask & SpvMemorySemanticsReleaseMask        ? LLVMAtomicOrderingRelease
                                                         : LLVMAtomicOrderingMonotonic;
}

static LLVMValueRef checked(spirv_reader *reader, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    spirv_require(reader,
                  !spirv_has_integers(type) || spirv_is_usual_width(spirv_bits(reader, type)),
                  "integers of this width cannot be atomic");
    return value;
}

// An order that means nothing for this kind of access becomes the strongest.
static LLVMValueRef make_atomic(spirv_reader *reader, LLVMValueRef access, LLVMAtomicOrdering own)
{
    LLVMAtomicOrdering ordering = ordering_at(reader, SEMANTICS);
    bool suits = ordering == LLVMAtomicOrderingMonotonic || ordering == own;
    LLVMSetOrdering(access, suits ? ordering : LLVMAtomicOrderingSequentiallyConsistent);
    return access;
}

static LLVMValueRef load(spirv_reader *reader)
{
    LLVMValueRef access = LLVMBuildLoad2(reader->builder, spirv_result_type(reader),
                                         spirv_operand(reader, POINTER), "");
    return make_atomic(reader, checked(reader, access), LLVMAtomicOrderingAcquire);
}

// OpAtomicFlagClear has no value.
static LLVMValueRef store(spirv_reader *reader)
{
    LLVMValueRef value = reader->current->count > VALUE
                             ? checked(reader, spirv_operand(reader, VALUE))
                             : LLVMConstNull(reader->i32);
    return make_atomic(reader,
                       LLVMBuildStore(reader->builder, value, spirv_operand(reader, POINTER)),
                       LLVMAtomicOrderingRelease);
}

static LLVMValueRef update_with(spirv_reader *reader, LLVMValueRef value)
{
    return LLVMBuildAtomicRMW(reader->builder, reader->rule->detail, spirv_operand(reader, POINTER),
                              checked(reader, value), ordering_at(reader, SEMANTICS), false);
}

static LLVMValueRef update(spirv_reader *reader)
{
    return update_with(reader, spirv_operand(reader, VALUE));
}

static LLVMValueRef step(spirv_reader *reader)
{
    return update_with(reader, spirv_integer(reader, spirv_result_type(reader), 1));
}

static LLVMValueRef test_and_set(spirv_reader *reader)
{
    return spirv_is_set(reader, update_with(reader, LLVMConstInt(reader->i32, 1, false)));
}

static LLVMValueRef compare_and_exchange(spirv_reader *reader)
{
    enum {
        DESIRED = 4,
        EXPECTED
    };
    LLVMAtomicOrdering ordering = ordering_at(reader, SEMANTICS);
    if (ordering != LLVMAtomicOrderingMonotonic)
        ordering = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(
        reader->builder, spirv_operand(reader, POINTER), spirv_operand(reader, EXPECTED),
        checked(reader, spirv_operand(reader, DESIRED)), ordering, ordering, false);
    return LLVMBuildExtractValue(reader->builder, outcome, 0, "");
}

// A group's items share a thread. A scope that is not constant may be any.
static bool stays_in_thread(spirv_reader *reader, uint32_t scope_index)
{
    LLVMValueRef value = spirv_operand(reader, scope_index);
    uint64_t scope = LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : SpvScopeDevice;
    return scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup || scope == SpvScopeInvocation;
}

// The semantics follow the scope.
static void fence_at(spirv_reader *reader, uint32_t scope_index)
{
    LLVMAtomicOrdering ordering = ordering_at(reader, scope_index + 1);
    if (ordering != LLVMAtomicOrderingMonotonic)
        LLVMBuildFence(reader->builder, ordering, stays_in_thread(reader, scope_index), "");
}

static LLVMValueRef fence(spirv_reader *reader)
{
    fence_at(reader, 0);
    return NULL;
}

// OpenCL C's, which only the race checker reads.
static unsigned fence_flags_at(spirv_reader *reader, uint32_t index)
{
    uint64_t mask = semantics_at(reader, index);
    return (mask & SpvMemorySemanticsWorkgroupMemoryMask ? 1 : 0) |
           (mask & SpvMemorySemanticsCrossWorkgroupMemoryMask ? 2 : 0) |
           (mask & SpvMemorySemanticsImageMemoryMask ? 4 : 0);
}

static LLVMValueRef barrier(spirv_reader *reader)
{
    if (!stays_in_thread(reader, 1))
        fence_at(reader, 1);
    return SPIRV_CALL(reader, reader->none,
                      spirv_in_work_group(reader) ? "barrier" : "sub_group_barrier",
                      spirv_unsigned(LLVMConstInt(reader->i32, fence_flags_at(reader, 2), false)));
}

static LLVMValueRef read_clock(spirv_reader *reader)
{
    uint64_t scope = spirv_number(reader, spirv_word(reader, 0));
    LLVMTypeRef type = spirv_result_type(reader);
    const char *name =
        arena_printf(reader->memory, "clock_read_%s%s", spirv_lanes(type) ? "hilo_" : "",
                     scope == SpvScopeSubgroup    ? "sub_group"
                     : scope == SpvScopeWorkgroup ? "work_group"
                                                  : "device");
    return spirv_call(reader, type, name, NULL, 0);
}

const spirv_rule spirv_atomic_rules[] = {
    {SpvOpAtomicLoad, .translate = load},
    {SpvOpAtomicStore, .translate = store},
    {SpvOpAtomicFlagClear, .translate = store},
    {SpvOpAtomicFlagTestAndSet, test_and_set, .detail = LLVMAtomicRMWBinOpXchg},
    {SpvOpAtomicCompareExchange, .translate = compare_and_exchange},
    {SpvOpAtomicCompareExchangeWeak, .translate = compare_and_exchange},
    {SpvOpAtomicIIncrement, step, .detail = LLVMAtomicRMWBinOpAdd},
    {SpvOpAtomicIDecrement, step, .detail = LLVMAtomicRMWBinOpSub},
    {SpvOpAtomicExchange, update, .detail = LLVMAtomicRMWBinOpXchg},
    {SpvOpAtomicIAdd, update, .detail = LLVMAtomicRMWBinOpAdd},
    {SpvOpAtomicISub, update, .detail = LLVMAtomicRMWBinOpSub},
    {SpvOpAtomicSMin, update, .detail = LLVMAtomicRMWBinOpMin},
    {SpvOpAtomicUMin, update, .detail = LLVMAtomicRMWBinOpUMin},
    {SpvOpAtomicSMax, update, .detail = LLVMAtomicRMWBinOpMax},
    {SpvOpAtomicUMax, update, .detail = LLVMAtomicRMWBinOpUMax},
    {SpvOpAtomicAnd, update, .detail = LLVMAtomicRMWBinOpAnd},
    {SpvOpAtomicOr, update, .detail = LLVMAtomicRMWBinOpOr},
    {SpvOpAtomicXor, update, .detail = LLVMAtomicRMWBinOpXor},
    {SpvOpAtomicFAddEXT, update, .detail = LLVMAtomicRMWBinOpFAdd},
    {SpvOpAtomicFMinEXT, update, .detail = LLVMAtomicRMWBinOpFMin},
    {SpvOpAtomicFMaxEXT, update, .detail = LLVMAtomicRMWBinOpFMax},
    {SpvOpMemoryBarrier, .translate = fence},
    {SpvOpControlBarrier, .translate = barrier},
    {SpvOpReadClockKHR, .translate = read_clock},
    {0},
};
