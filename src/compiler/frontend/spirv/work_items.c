// BuiltIn variables. A function that uses one gets a private copy, filled by the work-item
// functions, which the optimiser then dissolves.
#include "base/numbers.h"
#include "compiler/frontend/spirv/built_ins.h"

static const struct built_in {
    SpvBuiltIn kind;
    const char *function;
    unsigned bits;
    enum {
        SCALAR,
        PER_DIMENSION,
        MASK
    } form;
} built_ins[] = {
    {SpvBuiltInGlobalInvocationId, "get_global_id", 64, PER_DIMENSION},
    {SpvBuiltInLocalInvocationId, "get_local_id", 64, PER_DIMENSION},
    {SpvBuiltInWorkgroupId, "get_group_id", 64, PER_DIMENSION},
    {SpvBuiltInGlobalSize, "get_global_size", 64, PER_DIMENSION},
    {SpvBuiltInWorkgroupSize, "get_local_size", 64, PER_DIMENSION},
    {SpvBuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", 64, PER_DIMENSION},
    {SpvBuiltInNumWorkgroups, "get_num_groups", 64, PER_DIMENSION},
    {SpvBuiltInGlobalOffset, "get_global_offset", 64, PER_DIMENSION},
    {SpvBuiltInGlobalLinearId, "get_global_linear_id", 64, SCALAR},
    {SpvBuiltInLocalInvocationIndex, "get_local_linear_id", 64, SCALAR},
    {SpvBuiltInWorkDim, "get_work_dim", 32, SCALAR},
    {SpvBuiltInSubgroupSize, "get_sub_group_size", 32, SCALAR},
    {SpvBuiltInSubgroupMaxSize, "get_max_sub_group_size", 32, SCALAR},
    {SpvBuiltInNumSubgroups, "get_num_sub_groups", 32, SCALAR},
    {SpvBuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", 32, SCALAR},
    {SpvBuiltInSubgroupId, "get_sub_group_id", 32, SCALAR},
    {SpvBuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", 32, SCALAR},
    {SpvBuiltInSubgroupEqMask, "get_sub_group_eq_mask", 32, MASK},
    {SpvBuiltInSubgroupGeMask, "get_sub_group_ge_mask", 32, MASK},
    {SpvBuiltInSubgroupGtMask, "get_sub_group_gt_mask", 32, MASK},
    {SpvBuiltInSubgroupLeMask, "get_sub_group_le_mask", 32, MASK},
    {SpvBuiltInSubgroupLtMask, "get_sub_group_lt_mask", 32, MASK},
};

static LLVMValueRef query(spirv_reader *reader, const struct built_in *row)
{
    LLVMTypeRef scalar = LLVMIntTypeInContext(reader->context, row->bits);
    if (row->form != PER_DIMENSION)
        return spirv_call(reader, row->form == MASK ? LLVMVectorType(scalar, 4) : scalar,
                          row->function, NULL, 0);
    LLVMValueRef all = LLVMGetPoison(LLVMVectorType(scalar, 3));
    for (unsigned i = 0; i < 3; i++) {
        LLVMValueRef dimension = LLVMConstInt(reader->i32, i, false);
        LLVMValueRef one = SPIRV_CALL(reader, scalar, row->function, spirv_unsigned(dimension));
        all = LLVMBuildInsertElement(reader->builder, all, one, dimension, "");
    }
    return all;
}

static LLVMValueRef make_copy(spirv_reader *reader, uint32_t id)
{
    uint32_t kind = spirv_word_of(reader, spirv_decoration_of(reader, id, SpvDecorationBuiltIn), 0);
    const struct built_in *row = built_ins;
    while (row->kind != kind)
        if (++row == built_ins + COUNT_OF(built_ins))
            spirv_fail(reader, "BuiltIn %u is not supported", kind);

    const spirv_instruction *pointer = spirv_definition(reader, spirv_definition(reader, id)->type);
    LLVMTypeRef type = spirv_type(reader, spirv_word_of(reader, pointer, 1));
    LLVMValueRef value = query(reader, row);
    spirv_require(reader,
                  spirv_has_integers(type) && spirv_lanes(type) == spirv_lanes(LLVMTypeOf(value)),
                  "a BuiltIn variable has the wrong type");
    LLVMValueRef copy = LLVMBuildAlloca(reader->builder, type, "");
    LLVMBuildStore(reader->builder, LLVMBuildIntCast2(reader->builder, value, type, false, ""),
                   copy);
    return LLVMBuildPointerCast(reader->builder, copy, spirv_type(reader, pointer->id), "");
}

LLVMValueRef spirv_built_in_variable(spirv_reader *reader, uint32_t id)
{
    spirv_require(reader, reader->function && spirv_definition(reader, id)->opcode == SpvOpVariable,
                  "a BuiltIn must be a variable, used inside a function");
    spirv_entity *variable = spirv_entity_of(reader, id);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(reader->function);
    if (!variable->value || LLVMGetInstructionParent(variable->value) != entry) {
        LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
        LLVMPositionBuilder(reader->builder, entry, LLVMGetFirstInstruction(entry));
        variable->value = make_copy(reader, id);
        LLVMPositionBuilderAtEnd(reader->builder, block);
    }
    return variable->value;
}
