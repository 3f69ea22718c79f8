// The questions of ir.h: nothing here changes the IR.
#include "compiler/ir/ir.h"

#include <string.h>

LLVMValueRef ir_first_instruction(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    return entry ? LLVMGetFirstInstruction(entry) : NULL;
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_next_phi(LLVMValueRef phi)
{
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool ir_name_starts_with(LLVMValueRef value, const char *prefix)
{
    return strncmp(ir_name(value), prefix, strlen(prefix)) == 0;
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

LLVMValueRef ir_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_calls(LLVMValueRef value, const char *prefix)
{
    LLVMValueRef callee = ir_callee(value);
    return callee && ir_name_starts_with(callee, prefix);
}

unsigned ir_input_count(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

bool ir_is_integer(LLVMValueRef value, int64_t *number)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || !ir_is_kind(type, LLVMIntegerTypeKind) ||
        LLVMGetIntTypeWidth(type) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

bool ir_is_remainder(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMSRem || ir_opcode(value) == LLVMURem;
}

bool ir_is_division(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMSDiv || ir_opcode(value) == LLVMUDiv || ir_is_remainder(value);
}

bool ir_is_extremum(LLVMValueRef value)
{
    return ir_calls(value, "llvm.smin.") || ir_calls(value, "llvm.smax.") ||
           ir_calls(value, "llvm.umin.") || ir_calls(value, "llvm.umax.");
}

bool ir_is_used(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) != NULL;
}

LLVMValueRef ir_only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

LLVMValueRef ir_condition(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
    if (!branch || !LLVMIsConditional(branch) ||
        LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1))
        return NULL;
    return LLVMGetCondition(branch);
}

LLVMValueRef ir_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

unsigned ir_instruction_count(LLVMValueRef function)
{
    unsigned count = 0;
    IR_EACH_IN_FUNCTION (instruction, function)
        count++;
    return count;
}

LLVMValueRef ir_accessed_address(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(value, 0);
    case LLVMStore:
        return LLVMGetOperand(value, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef ir_accessed_type(LLVMValueRef access)
{
    if (LLVMIsALoadInst(access))
        return LLVMTypeOf(access);
    return LLVMTypeOf(LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 0 : 1));
}

bool ir_is_plain_access(LLVMValueRef value)
{
    return (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value)) && !LLVMGetVolatile(value) &&
           LLVMGetOrdering(value) == LLVMAtomicOrderingNotAtomic;
}

bool ir_polls(LLVMValueRef value)
{
    if (!ir_accessed_address(value) || ir_is_plain_access(value) || !ir_is_used(value))
        return false;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(value));
    return !LLVMGetMetadata(
        value, LLVMGetMDKindIDInContext(context, IR_NEVER_POLLS_TAG, strlen(IR_NEVER_POLLS_TAG)));
}

bool ir_is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

bool ir_is_scalar(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind:
        return true;
    default:
        return false;
    }
}

uint64_t ir_size(const ir_unit *ir, LLVMTypeRef type)
{
    return LLVMABISizeOfType(ir->layout, type);
}

uint64_t ir_bits(const ir_unit *ir, LLVMTypeRef type)
{
    return LLVMSizeOfTypeInBits(ir->layout, type);
}

LLVMValueRef ir_metadata(const ir_unit *ir, LLVMValueRef instruction, const char *name)
{
    return LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(ir->context, name, strlen(name)));
}

void ir_position_after(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMValueRef next = LLVMIsAInstruction(value) ? LLVMGetNextInstruction(value)
                                                  : ir_first_instruction(LLVMGetParamParent(value));
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(builder, next);
}

LLVMValueRef ir_global_metadata(LLVMValueRef global, const char *name, unsigned index)
{
    LLVMContextRef context = LLVMGetValueContext(global);
    unsigned wanted = LLVMGetMDKindIDInContext(context, name, strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

// In the order of LLVMIntPredicate.
static const struct predicate {
    LLVMIntPredicate swapped, negated;
} predicates[] = {
    {LLVMIntEQ, LLVMIntNE},   {LLVMIntNE, LLVMIntEQ},   {LLVMIntULT, LLVMIntULE},
    {LLVMIntULE, LLVMIntULT}, {LLVMIntUGT, LLVMIntUGE}, {LLVMIntUGE, LLVMIntUGT},
    {LLVMIntSLT, LLVMIntSLE}, {LLVMIntSLE, LLVMIntSLT}, {LLVMIntSGT, LLVMIntSGE},
    {LLVMIntSGE, LLVMIntSGT},
};

LLVMIntPredicate ir_swapped(LLVMIntPredicate holds)
{
    return predicates[holds - LLVMIntEQ].swapped;
}

LLVMIntPredicate ir_negated(LLVMIntPredicate holds)
{
    return predicates[holds - LLVMIntEQ].negated;
}

bool ir_splits(const ir_unit *ir, LLVMValueRef condition, bool result, unsigned sides[2])
{
    bool selects = LLVMIsASelectInst(condition) && LLVMGetOperand(condition, result ? 2 : 1) ==
                                                       LLVMConstInt(ir->i1, !result, false);
    sides[0] = 0;
    sides[1] = selects && !result ? 2 : 1;
    return selects || ir_opcode(condition) == (result ? LLVMAnd : LLVMOr);
}
