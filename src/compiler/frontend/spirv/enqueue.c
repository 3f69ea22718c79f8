// Device-side enqueue. As in Clang's modules, a function that is enqueued gets a kernel of its own.
#include "weft/enqueue.h"
#include "base/numbers.h"
#include "compiler/frontend/spirv/built_ins.h"

static LLVMValueRef generic_at(spirv_reader *reader, uint32_t index)
{
    return spirv_to_generic(reader, spirv_operand(reader, index));
}

static LLVMValueRef int_at(spirv_reader *reader, uint32_t index)
{
    return spirv_resize(reader, spirv_operand(reader, index), reader->i32);
}

static LLVMValueRef in_memory(spirv_reader *reader, LLVMValueRef value)
{
    LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(reader->function);
    LLVMPositionBuilder(reader->builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(reader->builder, LLVMTypeOf(value), "");
    LLVMPositionBuilderAtEnd(reader->builder, block);
    LLVMBuildStore(reader->builder, value, slot);
    return slot;
}

// Producers pass an NDRange by value or by pointer.
static LLVMValueRef range_at(spirv_reader *reader, uint32_t index)
{
    LLVMValueRef range = spirv_operand(reader, index);
    if (LLVMGetTypeKind(LLVMTypeOf(range)) == LLVMPointerTypeKind)
        return LLVMBuildPointerCast(reader->builder, range,
                                    LLVMPointerTypeInContext(reader->context, SPACE_PRIVATE), "");
    spirv_require(reader, spirv_size(reader, LLVMTypeOf(range)) == sizeof(weft_ndrange),
                  "the NDRange has the wrong type");
    return in_memory(reader, range);
}

static LLVMValueRef kernel_at(spirv_reader *reader, uint32_t index)
{
    return spirv_to_generic(reader, spirv_block_kernel(reader, spirv_word(reader, index)));
}

static LLVMValueRef enqueue_kernel(spirv_reader *reader)
{
    enum {
        QUEUE,
        FLAGS,
        RANGE,
        WAIT_COUNT,
        WAIT_LIST,
        EVENT,
        INVOKE,
        CAPTURES,
        BYTES,
        ALIGNMENT,
        LOCALS
    };
    unsigned count = reader->current->count - LOCALS;
    LLVMValueRef sizes = LLVMConstNull(LLVMArrayType2(reader->i64, count + 1));
    for (unsigned i = 0; i < count; i++) {
        // Khronos's translator passes the address of each size.
        LLVMValueRef size = spirv_operand(reader, LOCALS + i);
        if (LLVMGetTypeKind(LLVMTypeOf(size)) == LLVMPointerTypeKind)
            size = LLVMBuildLoad2(reader->builder, reader->i64, size, "");
        sizes = LLVMBuildInsertValue(reader->builder, sizes,
                                     spirv_resize(reader, size, reader->i64), i, "");
    }
    LLVMValueRef values[] = {
        spirv_operand(reader, QUEUE),
        int_at(reader, FLAGS),
        range_at(reader, RANGE),
        int_at(reader, WAIT_COUNT),
        generic_at(reader, WAIT_LIST),
        generic_at(reader, EVENT),
        kernel_at(reader, INVOKE),
        generic_at(reader, CAPTURES),
        int_at(reader, BYTES),
        int_at(reader, ALIGNMENT),
        LLVMConstInt(reader->i32, count, false),
        in_memory(reader, sizes),
    };
    return spirv_call_plain(reader, "__enqueue_kernel_sized", values, COUNT_OF(values));
}

static LLVMValueRef enqueue_marker(spirv_reader *reader)
{
    LLVMValueRef values[] = {spirv_operand(reader, 0), int_at(reader, 1), generic_at(reader, 2),
                             generic_at(reader, 3)};
    return spirv_call_plain(reader, "_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_",
                            values, COUNT_OF(values));
}

// `detail` says whether an NDRange comes first.
static LLVMValueRef query_kernel(spirv_reader *reader)
{
    unsigned first = reader->rule->detail;
    LLVMValueRef values[3] = {first ? range_at(reader, 0) : NULL};
    values[first] = kernel_at(reader, first);
    values[first + 1] = generic_at(reader, first + 1);
    return spirv_call_plain(reader, reader->rule->name, values, first + 2);
}

static LLVMValueRef size_for_sub_groups(spirv_reader *reader)
{
    LLVMValueRef values[] = {int_at(reader, 0), kernel_at(reader, 1), generic_at(reader, 2)};
    return spirv_call_plain(reader, "__get_kernel_local_size_for_sub_group_count", values,
                            COUNT_OF(values));
}

// Each operand is a size, or an array of two or three.
static LLVMValueRef build_range(spirv_reader *reader)
{
    static const unsigned operands[] = {2, 0, 1}; // of the offset, global size and local size
    LLVMTypeRef given = LLVMTypeOf(spirv_operand(reader, 0));
    bool is_array = LLVMGetTypeKind(given) == LLVMArrayTypeKind;
    uint64_t dimensions = is_array ? LLVMGetArrayLength2(given) : 1;
    LLVMTypeRef triple = LLVMArrayType2(reader->i64, 3);
    LLVMTypeRef type = LLVMStructTypeInContext(
        reader->context, (LLVMTypeRef[]){reader->i32, triple, triple, triple}, 4, false);
    spirv_require(reader, dimensions <= 3, "there are too many dimensions");
    LLVMValueRef range = LLVMBuildInsertValue(reader->builder, LLVMConstNull(type),
                                              LLVMConstInt(reader->i32, dimensions, false), 0, "");
    for (unsigned field = 0; field < COUNT_OF(operands); field++) {
        LLVMValueRef operand = spirv_operand_of_type(reader, operands[field], given);
        LLVMValueRef sizes = LLVMConstNull(triple);
        for (unsigned d = 0; d < dimensions; d++) {
            LLVMValueRef size =
                is_array ? LLVMBuildExtractValue(reader->builder, operand, d, "") : operand;
            sizes = LLVMBuildInsertValue(reader->builder, sizes,
                                         spirv_resize(reader, size, reader->i64), d, "");
        }
        range = LLVMBuildInsertValue(reader->builder, range, sizes, 1 + field, "");
    }
    return range;
}

const spirv_rule spirv_enqueue_rules[] = {
    {SpvOpEnqueueKernel, .translate = enqueue_kernel},
    {SpvOpEnqueueMarker, .translate = enqueue_marker},
    {SpvOpBuildNDRange, .translate = build_range},
    {SpvOpGetKernelWorkGroupSize, query_kernel, false, "__get_kernel_work_group_size_impl"},
    {SpvOpGetKernelPreferredWorkGroupSizeMultiple, query_kernel, false,
     "__get_kernel_preferred_work_group_size_multiple_impl"},
    {SpvOpGetKernelNDrangeSubGroupCount, query_kernel, true,
     "__get_kernel_sub_group_count_for_ndrange_impl"},
    {SpvOpGetKernelNDrangeMaxSubGroupSize, query_kernel, true,
     "__get_kernel_max_sub_group_size_for_ndrange_impl"},
    {SpvOpGetKernelMaxNumSubgroups, query_kernel, false, "__get_kernel_max_num_sub_groups"},
    {SpvOpGetKernelLocalSizeForSubgroupCount, .translate = size_for_sub_groups},
    {SpvOpGetDefaultQueue, spirv_call_named, .name = "_Z17get_default_queuev"},
    {SpvOpCreateUserEvent, spirv_call_named, .name = "_Z17create_user_eventv"},
    {SpvOpIsValidEvent, spirv_call_named, .name = "_Z14is_valid_event12ocl_clkevent"},
    {SpvOpRetainEvent, spirv_call_named, .name = "_Z12retain_event12ocl_clkevent"},
    {SpvOpReleaseEvent, spirv_call_named, .name = "_Z13release_event12ocl_clkevent"},
    {SpvOpSetUserEventStatus, spirv_call_named, .name = "_Z21set_user_event_status12ocl_clkeventi"},
    {SpvOpCaptureEventProfilingInfo, spirv_call_named,
     .name = "_Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v"},
    {0},
};
