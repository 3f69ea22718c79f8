// SPV_INTEL_subgroups: shuffles, and reads and writes of blocks. The validator checks none of their
// operands.
#include "compiler/frontend/spirv/built_ins.h"

static LLVMValueRef query(spirv_reader *reader, const char *name)
{
    return spirv_call(reader, reader->i32, name, NULL, 0);
}

static LLVMValueRef own_lane(spirv_reader *reader)
{
    return query(reader, "get_sub_group_local_id");
}

static LLVMValueRef width(spirv_reader *reader)
{
    return query(reader, "get_max_sub_group_size");
}

static LLVMValueRef from_lane(spirv_reader *reader, uint32_t operand, LLVMValueRef lane)
{
    LLVMValueRef value = spirv_operand_of_type(reader, operand, spirv_result_type(reader));
    return spirv_call_on_components(reader, "sub_group_shuffle",
                                    (spirv_argument[]){spirv_unsigned(value), spirv_unsigned(lane)},
                                    2);
}

static LLVMValueRef shuffle(spirv_reader *reader)
{
    LLVMValueRef lane = spirv_operand_of_type(reader, 1, reader->i32);
    if (reader->current->opcode == SpvOpSubgroupShuffleXorINTEL)
        lane = LLVMBuildXor(reader->builder, own_lane(reader), lane, "");
    return from_lane(reader, 0, lane);
}

// The lanes of the second value follow those of the first. The library takes a lane modulo the
// width.
static LLVMValueRef shuffle_across(spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMValueRef delta = spirv_operand_of_type(reader, 2, reader->i32);
    if (reader->current->opcode == SpvOpSubgroupShuffleUpINTEL)
        delta = LLVMBuildSub(builder, width(reader), delta, "");
    LLVMValueRef lane = LLVMBuildAdd(builder, own_lane(reader), delta, "");
    LLVMValueRef first = from_lane(reader, 0, lane), second = from_lane(reader, 1, lane);
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, lane, width(reader), ""),
                           first, second, "");
}

// Each component of a block's value is a row, with an element for each lane.
static LLVMValueRef element_in_row(spirv_reader *reader, LLVMTypeRef block, unsigned row)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMTypeRef element = spirv_scalar(block);
    spirv_pointee(reader, 0);
    spirv_require(reader, spirv_is_usual_width(spirv_bits(reader, element)),
                  "a block must be of numbers");
    LLVMValueRef start = LLVMBuildMul(builder, spirv_resize(reader, width(reader), reader->i64),
                                      LLVMConstInt(reader->i64, row, false), "");
    LLVMValueRef index =
        LLVMBuildAdd(builder, start, spirv_resize(reader, own_lane(reader), reader->i64), "");
    return LLVMBuildInBoundsGEP2(builder, element, spirv_operand(reader, 0), &index, 1, "");
}

static LLVMValueRef read_block(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef rows = NULL;
    for (unsigned row = 0; row == 0 || row < spirv_lanes(type); row++) {
        LLVMValueRef element = element_in_row(reader, type, row);
        rows = spirv_with_lane(reader, rows ? rows : LLVMGetPoison(type), row,
                               LLVMBuildLoad2(reader->builder, spirv_scalar(type), element, ""));
    }
    return rows;
}

static LLVMValueRef write_block(spirv_reader *reader)
{
    LLVMValueRef rows = spirv_operand(reader, 1);
    for (unsigned row = 0; row == 0 || row < spirv_lanes(LLVMTypeOf(rows)); row++)
        LLVMBuildStore(reader->builder, spirv_lane(reader, rows, row),
                       element_in_row(reader, LLVMTypeOf(rows), row));
    return NULL;
}

// `rule->name` is the verb, and `rule->detail` says whether there is a value to write.
static LLVMValueRef access_image_block(spirv_reader *reader)
{
    static const char *const suffixes[] = {"uc", "us", "ui", "ul"};
    bool writes = reader->rule->detail;
    const spirv_instruction *image = spirv_operand_type(reader, 0);
    spirv_require(reader, image->opcode == SpvOpTypeImage, "an operand is not an image");
    spirv_argument arguments[3] = {
        spirv_named(spirv_operand(reader, 0), arena_printf(reader->memory, "ocl_%s_rw",
                                                           spirv_image_type_name(reader, image))),
        spirv_signed(spirv_operand(reader, 1)),
        spirv_unsigned(writes ? spirv_operand(reader, 2) : NULL),
    };
    LLVMTypeRef type = writes ? LLVMTypeOf(arguments[2].value) : spirv_result_type(reader);
    unsigned bits = spirv_bits(reader, type);
    spirv_require(reader, spirv_has_integers(type) && spirv_is_usual_width(bits),
                  "a block of an image must be of integers");
    const char *name =
        arena_printf(reader->memory, "intel_sub_group_block_%s_%s%.0u", reader->rule->name,
                     suffixes[__builtin_ctz(bits / 8)], spirv_lanes(type));
    return spirv_call(reader, writes ? reader->none : type, name, arguments, 2 + writes);
}

const spirv_rule spirv_intel_sub_group_rules[] = {
    {SpvOpSubgroupShuffleINTEL, .translate = shuffle},
    {SpvOpSubgroupShuffleXorINTEL, .translate = shuffle},
    {SpvOpSubgroupShuffleDownINTEL, .translate = shuffle_across},
    {SpvOpSubgroupShuffleUpINTEL, .translate = shuffle_across},
    {SpvOpSubgroupBlockReadINTEL, .translate = read_block},
    {SpvOpSubgroupBlockWriteINTEL, .translate = write_block},
    {SpvOpSubgroupImageBlockReadINTEL, access_image_block, false, "read"},
    {SpvOpSubgroupImageBlockWriteINTEL, access_image_block, true, "write"},
    {0},
};
