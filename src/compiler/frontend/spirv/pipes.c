// Pipes. Their built-ins take the very operands of these instructions, after any execution scope.
#include "compiler/frontend/spirv/built_ins.h"

static LLVMValueRef for_group(spirv_reader *reader)
{
    bool whole = spirv_in_work_group(reader);
    return spirv_call_with_operands(reader,
                                    arena_printf(reader->memory, "__%s_group_%s_pipe",
                                                 whole ? "work" : "sub", reader->rule->name),
                                    1);
}

static LLVMValueRef is_valid(spirv_reader *reader)
{
    return SPIRV_CALL(reader, reader->i1, "is_valid_reserve_id",
                      spirv_named(spirv_operand(reader, 0), "ocl_reserveid"));
}

const spirv_rule spirv_pipe_rules[] = {
    {SpvOpReadPipe, spirv_call_named, .name = "__read_pipe_2"},
    {SpvOpWritePipe, spirv_call_named, .name = "__write_pipe_2"},
    {SpvOpReservedReadPipe, spirv_call_named, .name = "__read_pipe_4"},
    {SpvOpReservedWritePipe, spirv_call_named, .name = "__write_pipe_4"},
    {SpvOpReserveReadPipePackets, spirv_call_named, .name = "__reserve_read_pipe"},
    {SpvOpReserveWritePipePackets, spirv_call_named, .name = "__reserve_write_pipe"},
    {SpvOpCommitReadPipe, spirv_call_named, .name = "__commit_read_pipe"},
    {SpvOpCommitWritePipe, spirv_call_named, .name = "__commit_write_pipe"},
    {SpvOpGetNumPipePackets, spirv_call_named, .name = "__get_pipe_num_packets_ro"},
    {SpvOpGetMaxPipePackets, spirv_call_named, .name = "__get_pipe_max_packets_ro"},
    {SpvOpGroupReserveReadPipePackets, for_group, .name = "reserve_read"},
    {SpvOpGroupReserveWritePipePackets, for_group, .name = "reserve_write"},
    {SpvOpGroupCommitReadPipe, for_group, .name = "commit_read"},
    {SpvOpGroupCommitWritePipe, for_group, .name = "commit_write"},
    {SpvOpIsValidReserveId, .translate = is_valid},
    {0},
};
