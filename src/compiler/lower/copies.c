// A memcpy or memset can only run lane by lane, and hides which elements of a private array it
// touches. Short ones, and all that touch private memory, become ordinary loads and stores.
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/lower/item.h"

enum {
    LARGEST_PIECE = 4, // bytes: the size of a SIMD lane
    MAX_UNROLLED = 32, // pieces
};

static unsigned alignment_of(LLVMValueRef call, unsigned operand)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", sizeof "align" - 1);
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, operand + 1, kind);
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

static bool is_private(const ir_unit *ir, LLVMValueRef operand)
{
    return LLVMIsAAllocaInst(address_of(ir, operand).base);
}

static void move_piece(ir_unit *ir, LLVMValueRef call, unsigned bytes, LLVMValueRef offset)
{
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * bytes);
    LLVMValueRef source = LLVMGetOperand(call, 1), piece;
    if (LLVMIsAMemSetInst(call)) {
        piece = LLVMBuildMul(ir->builder, LLVMBuildZExtOrBitCast(ir->builder, source, type, ""),
                             ir_integer(type, 0x01010101), "");
    } else {
        piece = LLVMBuildLoad2(ir->builder, type, ir_byte_offset(ir, source, offset), "");
    }
    LLVMBuildStore(ir->builder, piece, ir_byte_offset(ir, LLVMGetOperand(call, 0), offset));
}

static void move_in_loop(ir_unit *ir, LLVMValueRef call, unsigned bytes)
{
    LLVMBasicBlockRef after = ir_open_gap(ir, call);

    LLVMValueRef length = LLVMGetOperand(call, 2);
    LLVMValueRef position = ir_variable(ir, LLVMTypeOf(length));
    ir_write(ir, position, ir_integer(LLVMTypeOf(length), 0));
    ir_loop loop = ir_repeat(ir);
    LLVMValueRef offset = ir_read(ir, position);
    ir_leave_unless(ir, loop, LLVMBuildICmp(ir->builder, LLVMIntULT, offset, length, ""));
    move_piece(ir, call, bytes, offset);
    ir_write(ir, position,
             LLVMBuildNUWAdd(ir->builder, offset, ir_integer(LLVMTypeOf(length), bytes), ""));
    ir_end_repeat(ir, loop);
    LLVMBuildBr(ir->builder, after);
}

// Returns whether the call became a loop.
static bool expand(ir_unit *ir, LLVMValueRef call)
{
    bool copies = !LLVMIsAMemSetInst(call);
    int64_t length = 1;
    bool constant = ir_is_integer(LLVMGetOperand(call, 2), &length);
    unsigned bytes =
        min_u64(LARGEST_PIECE,
                min_u64(alignment_of(call, 0), copies ? alignment_of(call, 1) : LARGEST_PIECE));
    while (bytes > 1 && length % bytes)
        bytes /= 2;

    bool unrolled = constant && (uint64_t)length <= (uint64_t)MAX_UNROLLED * bytes;
    if (unrolled) {
        LLVMPositionBuilderBefore(ir->builder, call);
        for (int64_t offset = 0; offset < length; offset += bytes)
            move_piece(ir, call, bytes, ir_integer(ir->i64, offset));
    } else if (is_private(ir, LLVMGetOperand(call, 0)) ||
               (copies && is_private(ir, LLVMGetOperand(call, 1)))) {
        move_in_loop(ir, call, bytes);
    } else {
        return false;
    }
    LLVMInstructionEraseFromParent(call);
    return !unrolled;
}

void lower_block_copies(ir_unit *ir, LLVMValueRef function)
{
    ir_values calls = {0};
    ir_drop_hints(function);
    IR_EACH_IN_FUNCTION (instruction, function)
        if (LLVMIsAMemSetInst(instruction) || LLVMIsAMemCpyInst(instruction))
            VECTOR_PUSH(ir->memory, &calls, instruction);
    bool made_loops = false;
    VECTOR_EACH (call, &calls)
        made_loops |= expand(ir, *call);
    if (made_loops)
        ir_run_passes(ir, function, "mem2reg");
}
