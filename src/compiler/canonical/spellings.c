// Undoes two of LLVM's own canonical forms, which suit scalar code but hide what lanes need to see.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"

void canonical_clamps(ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (call, function) {
        if (!ir_calls(call, "llvm.usub.sat.") ||
            (LLVMTypeOf(call) != ir->i32 && LLVMTypeOf(call) != ir->i64))
            continue;
        LLVMValueRef value = LLVMGetOperand(call, 0), least = LLVMGetOperand(call, 1);
        LLVMPositionBuilderBefore(ir->builder, call);
        LLVMValueRef difference =
            LLVMBuildNUWSub(ir->builder, ir_combine(ir, "llvm.umax", value, least), least, "");
        LLVMSetNSW(difference, bridge_fits_31_bits(value));
        ir_replace(call, difference);
    }
}

static bool moves_two_words(const ir_unit *ir, LLVMValueRef access)
{
    return ir_is_plain_access(access) && ir_accessed_type(access) == ir->i64 &&
           LLVMGetAlignment(access) == sizeof(uint32_t);
}

static LLVMValueRef in_place_of(const ir_unit *ir, LLVMValueRef whole, LLVMValueRef half)
{
    ir_set_metadata(ir, half, "alias.scope", ir_metadata(ir, whole, "alias.scope"));
    ir_set_metadata(ir, half, "noalias", ir_metadata(ir, whole, "noalias"));
    return half;
}

static void split(ir_unit *ir, LLVMValueRef access)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMPositionBuilderBefore(builder, access);
    LLVMValueRef loaded = ir_integer(ir->i64, 0);
    for (int64_t half = 0; half < 2; half++) {
        LLVMValueRef shift = ir_integer(ir->i64, 32 * half);
        LLVMValueRef place =
            ir_byte_offset(ir, ir_accessed_address(access), ir_integer(ir->i64, 4 * half));
        if (LLVMIsALoadInst(access)) {
            LLVMValueRef word =
                in_place_of(ir, access, LLVMBuildLoad2(builder, ir->i32, place, ""));
            word = LLVMBuildShl(builder, LLVMBuildZExt(builder, word, ir->i64, ""), shift, "");
            loaded = LLVMBuildOr(builder, word, loaded, "");
        } else {
            LLVMValueRef word = LLVMBuildLShr(builder, LLVMGetOperand(access, 0), shift, "");
            in_place_of(ir, access,
                        LLVMBuildStore(builder, LLVMBuildTrunc(builder, word, ir->i32, ""), place));
        }
    }
    if (LLVMIsALoadInst(access))
        LLVMReplaceAllUsesWith(access, loaded);
    LLVMInstructionEraseFromParent(access);
}

bool canonical_fields(item *work)
{
    bool changed = false;
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (moves_two_words(work->ir, access)) {
            split(work->ir, access);
            changed = true;
        }
    }
    if (changed)
        ir_run_passes(work->ir, work->function, "sroa<modify-cfg>");
    return changed;
}
