// What the items of a work-group or a sub-group do together. Operand 0 is always the scope.
#include "compiler/frontend/spirv/built_ins.h"

enum {
    SIGNED = 1,
    NON_UNIFORM = 2,
    // For sub-groups, the library has only the non-uniform function, which gives the same.
    RARER = 4,
};

bool spirv_in_work_group(spirv_reader *reader)
{
    uint64_t scope = spirv_number(reader, spirv_word(reader, 0));
    spirv_require(reader, scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
                  "the execution scope must be Workgroup or Subgroup");
    return scope == SpvScopeWorkgroup;
}

// OpenCL C passes booleans as ints.
static spirv_argument value_at(spirv_reader *reader, uint32_t index)
{
    LLVMValueRef value = spirv_operand(reader, index);
    if (LLVMTypeOf(value) == reader->i1)
        return spirv_signed(spirv_resize(reader, value, reader->i32));
    return spirv_argument_at(reader, index, reader->rule->detail & SIGNED);
}

static spirv_argument lane_at(spirv_reader *reader, uint32_t index)
{
    return spirv_unsigned(spirv_resize(reader, spirv_operand(reader, index), reader->i32));
}

static const char *function_for(spirv_reader *reader, const char *operation)
{
    return arena_printf(reader->memory, "%s_group_%s", spirv_in_work_group(reader) ? "work" : "sub",
                        operation);
}

// For an operation on operand `index` whose result has the same type.
static LLVMValueRef call_on_value(spirv_reader *reader, const char *operation, uint32_t index,
                                  spirv_argument *arguments, unsigned count)
{
    arguments[0] =
        (spirv_argument){.value = spirv_operand_of_type(reader, index, spirv_result_type(reader)),
                         .is_signed = reader->rule->detail & SIGNED};
    return spirv_call_on_components(reader, function_for(reader, operation), arguments, count);
}

static LLVMValueRef call(spirv_reader *reader, const char *operation,
                         const spirv_argument *arguments, unsigned count)
{
    const char *name = function_for(reader, operation);
    LLVMTypeRef type = spirv_result_type(reader);
    if (type == reader->i1)
        return spirv_is_set(reader, spirv_call(reader, reader->i32, name, arguments, count));
    return spirv_call(reader, type, name, arguments, count);
}

// The operands are a value and then lane numbers, as far as there are any.
static LLVMValueRef exchange(spirv_reader *reader)
{
    spirv_argument arguments[2];
    unsigned count = reader->current->count - 1;
    for (unsigned i = 0; i < count && i < 2; i++)
        arguments[i] = i == 0 ? value_at(reader, 1) : lane_at(reader, 2);
    return call(reader, reader->rule->name, arguments, count < 2 ? count : 2);
}

static LLVMValueRef shuffle(spirv_reader *reader)
{
    spirv_argument arguments[2] = {[1] = lane_at(reader, 2)};
    return call_on_value(reader, reader->rule->name, 1, arguments, 2);
}

static LLVMValueRef broadcast(spirv_reader *reader)
{
    if (!spirv_in_work_group(reader))
        return shuffle(reader);
    LLVMValueRef id = spirv_operand(reader, 2);
    unsigned dimensions = spirv_lanes(LLVMTypeOf(id)) ? spirv_lanes(LLVMTypeOf(id)) : 1;
    spirv_require(reader, dimensions <= 3, "the local id has too many dimensions");
    spirv_argument arguments[4];
    for (unsigned i = 0; i < dimensions; i++)
        arguments[1 + i] =
            spirv_unsigned(spirv_resize(reader, spirv_lane(reader, id, i), reader->i64));
    return call_on_value(reader, "broadcast", 1, arguments, 1 + dimensions);
}

static LLVMValueRef rotate(spirv_reader *reader)
{
    bool clustered = reader->current->count > 3;
    spirv_argument arguments[3] = {[1] = spirv_signed(lane_at(reader, 2).value)};
    if (clustered)
        arguments[2] = lane_at(reader, 3);
    return call_on_value(reader, clustered ? "clustered_rotate" : "rotate", 1, arguments,
                         2 + clustered);
}

// `forms` has a name for each of the first GroupOperations.
static const char *operation_name(spirv_reader *reader, const char *const *forms, uint32_t count)
{
    spirv_require(reader, spirv_word(reader, 1) < count, "this group operation is not supported");
    return forms[spirv_word(reader, 1)];
}

static LLVMValueRef combine(spirv_reader *reader)
{
    static const char *const forms[] = {"reduce", "scan_inclusive", "scan_exclusive",
                                        "clustered_reduce"};
    bool clustered = spirv_word(reader, 1) == SpvGroupOperationClusteredReduce;
    bool non_uniform = reader->rule->detail & NON_UNIFORM ||
                       (reader->rule->detail & RARER && !spirv_in_work_group(reader));
    const char *name =
        arena_printf(reader->memory, "%s%s_%s", non_uniform && !clustered ? "non_uniform_" : "",
                     operation_name(reader, forms, 4), reader->rule->name);
    spirv_argument arguments[2];
    if (clustered)
        arguments[1] = lane_at(reader, 3);
    return call_on_value(reader, name, 2, arguments, 1 + clustered);
}

static LLVMValueRef count_ballot(spirv_reader *reader)
{
    static const char *const forms[] = {"ballot_bit_count", "ballot_inclusive_scan",
                                        "ballot_exclusive_scan"};
    spirv_argument ballot = value_at(reader, 2);
    return call(reader, operation_name(reader, forms, 3), &ballot, 1);
}

static LLVMValueRef copy_asynchronously(spirv_reader *reader)
{
    enum {
        TO = 1,
        FROM,
        COUNT,
        STRIDE,
        EVENT
    };
    spirv_require(reader, spirv_in_work_group(reader), "the execution scope must be Workgroup");
    spirv_argument from = spirv_argument_at(reader, FROM, false);
    from.is_const = true;
    return SPIRV_CALL(
        reader, spirv_result_type(reader), "async_work_group_strided_copy",
        spirv_argument_at(reader, TO, false), from,
        spirv_unsigned(spirv_resize(reader, spirv_operand(reader, COUNT), reader->i64)),
        spirv_unsigned(spirv_resize(reader, spirv_operand(reader, STRIDE), reader->i64)),
        spirv_named(spirv_operand(reader, EVENT), "ocl_event"));
}

static LLVMValueRef wait_for_events(spirv_reader *reader)
{
    LLVMValueRef values[] = {
        lane_at(reader, 1).value,
        spirv_to_generic(reader, spirv_operand(reader, 2)),
    };
    return spirv_call_plain(reader, "_Z17wait_group_eventsiPU3AS49ocl_event", values, 2);
}

const spirv_rule spirv_group_rules[] = {
    {SpvOpGroupAsyncCopy, .translate = copy_asynchronously},
    {SpvOpGroupWaitEvents, .translate = wait_for_events},

    {SpvOpGroupAll, exchange, .name = "all"},
    {SpvOpGroupAny, exchange, .name = "any"},
    {SpvOpGroupBroadcast, broadcast, .name = "broadcast"},
    {SpvOpGroupIAdd, combine, .name = "add"},
    {SpvOpGroupFAdd, combine, .name = "add"},
    {SpvOpGroupFMin, combine, .name = "min"},
    {SpvOpGroupUMin, combine, .name = "min"},
    {SpvOpGroupSMin, combine, SIGNED, "min"},
    {SpvOpGroupFMax, combine, .name = "max"},
    {SpvOpGroupUMax, combine, .name = "max"},
    {SpvOpGroupSMax, combine, SIGNED, "max"},
    {SpvOpGroupIMulKHR, combine, RARER, "mul"},
    {SpvOpGroupFMulKHR, combine, RARER, "mul"},
    {SpvOpGroupBitwiseAndKHR, combine, RARER, "and"},
    {SpvOpGroupBitwiseOrKHR, combine, RARER, "or"},
    {SpvOpGroupBitwiseXorKHR, combine, RARER, "xor"},
    {SpvOpGroupLogicalAndKHR, combine, RARER, "logical_and"},
    {SpvOpGroupLogicalOrKHR, combine, RARER, "logical_or"},
    {SpvOpGroupLogicalXorKHR, combine, RARER, "logical_xor"},

    {SpvOpGroupNonUniformElect, exchange, .name = "elect"},
    {SpvOpGroupNonUniformAll, exchange, .name = "non_uniform_all"},
    {SpvOpGroupNonUniformAny, exchange, .name = "non_uniform_any"},
    {SpvOpGroupNonUniformAllEqual, exchange, .name = "non_uniform_all_equal"},
    {SpvOpGroupNonUniformBroadcast, exchange, .name = "non_uniform_broadcast"},
    {SpvOpGroupNonUniformBroadcastFirst, exchange, .name = "broadcast_first"},
    {SpvOpGroupNonUniformBallot, exchange, .name = "ballot"},
    {SpvOpGroupNonUniformInverseBallot, exchange, .name = "inverse_ballot"},
    {SpvOpGroupNonUniformBallotBitExtract, exchange, .name = "ballot_bit_extract"},
    {SpvOpGroupNonUniformBallotBitCount, .translate = count_ballot},
    {SpvOpGroupNonUniformBallotFindLSB, exchange, .name = "ballot_find_lsb"},
    {SpvOpGroupNonUniformBallotFindMSB, exchange, .name = "ballot_find_msb"},
    {SpvOpGroupNonUniformShuffle, shuffle, .name = "shuffle"},
    {SpvOpGroupNonUniformShuffleXor, shuffle, .name = "shuffle_xor"},
    {SpvOpGroupNonUniformShuffleUp, shuffle, .name = "shuffle_up"},
    {SpvOpGroupNonUniformShuffleDown, shuffle, .name = "shuffle_down"},
    {SpvOpGroupNonUniformRotateKHR, .translate = rotate},
    {SpvOpGroupNonUniformIAdd, combine, NON_UNIFORM, "add"},
    {SpvOpGroupNonUniformFAdd, combine, NON_UNIFORM, "add"},
    {SpvOpGroupNonUniformIMul, combine, NON_UNIFORM, "mul"},
    {SpvOpGroupNonUniformFMul, combine, NON_UNIFORM, "mul"},
    {SpvOpGroupNonUniformFMin, combine, NON_UNIFORM, "min"},
    {SpvOpGroupNonUniformUMin, combine, NON_UNIFORM, "min"},
    {SpvOpGroupNonUniformSMin, combine, NON_UNIFORM | SIGNED, "min"},
    {SpvOpGroupNonUniformFMax, combine, NON_UNIFORM, "max"},
    {SpvOpGroupNonUniformUMax, combine, NON_UNIFORM, "max"},
    {SpvOpGroupNonUniformSMax, combine, NON_UNIFORM | SIGNED, "max"},
    {SpvOpGroupNonUniformBitwiseAnd, combine, NON_UNIFORM, "and"},
    {SpvOpGroupNonUniformBitwiseOr, combine, NON_UNIFORM, "or"},
    {SpvOpGroupNonUniformBitwiseXor, combine, NON_UNIFORM, "xor"},
    {SpvOpGroupNonUniformLogicalAnd, combine, NON_UNIFORM, "logical_and"},
    {SpvOpGroupNonUniformLogicalOr, combine, NON_UNIFORM, "logical_or"},
    {SpvOpGroupNonUniformLogicalXor, combine, NON_UNIFORM, "logical_xor"},
    {0},
};
