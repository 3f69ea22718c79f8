// The parts of ir.h that build branches and loops.
#include "compiler/ir/ir.h"

#include "compiler/ir/bridge.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMBasicBlockRef ir_open_gap(ir_unit *ir, LLVMValueRef instruction)
{
    LLVMBasicBlockRef before = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef after = bridge_split_block(instruction);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(ir->builder, before);
    return after;
}

// Continues in `block`, and moves it so that the function reads in the order it was written.
static void continue_in(ir_unit *ir, LLVMBasicBlockRef block)
{
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(ir->builder));
    LLVMPositionBuilderAtEnd(ir->builder, block);
}

ir_choice ir_if(ir_unit *ir, LLVMValueRef condition)
{
    LLVMBasicBlockRef then = ir_add_block(ir, "then");
    ir_choice choice = {.next = ir_add_block(ir, "next")};
    LLVMBuildCondBr(ir->builder, condition, then, choice.next);
    continue_in(ir, then);
    return choice;
}

void ir_mark_rare(const ir_unit *ir, LLVMValueRef branch)
{
    static const char kind[] = "branch_weights";
    LLVMValueRef fields[] = {LLVMMDStringInContext(ir->context, kind, strlen(kind)),
                             ir_integer(ir->i32, 1), ir_integer(ir->i32, 2000)};
    ir_set_metadata(ir, branch, "prof", LLVMMDNodeInContext(ir->context, fields, 3));
}

ir_choice ir_if_rarely(ir_unit *ir, LLVMValueRef condition)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(ir->builder);
    ir_choice choice = ir_if(ir, condition);
    ir_mark_rare(ir, LLVMGetBasicBlockTerminator(here));
    return choice;
}

void ir_else(ir_unit *ir, ir_choice *choice)
{
    choice->first_arm_end = LLVMGetInsertBlock(ir->builder);
    LLVMBasicBlockRef otherwise = choice->next;
    choice->next = ir_add_block(ir, "next");
    LLVMBuildBr(ir->builder, choice->next);
    continue_in(ir, otherwise);
}

void ir_end_if(ir_unit *ir, ir_choice choice)
{
    LLVMBuildBr(ir->builder, choice.next);
    continue_in(ir, choice.next);
}

void ir_end_if_merging(ir_unit *ir, ir_choice choice, const LLVMValueRef *first,
                       LLVMValueRef *second, unsigned count)
{
    LLVMBasicBlockRef arms[] = {choice.first_arm_end, LLVMGetInsertBlock(ir->builder)};
    ir_end_if(ir, choice);
    for (unsigned i = 0; i < count; i++) {
        if (!second[i])
            continue;
        LLVMValueRef values[] = {first[i], second[i]};
        second[i] = LLVMBuildPhi(ir->builder, LLVMTypeOf(second[i]), "");
        LLVMAddIncoming(second[i], values, arms, 2);
    }
}

ir_loop ir_repeat(ir_unit *ir)
{
    ir_loop loop = {ir_add_block(ir, "loop"), ir_add_block(ir, "after")};
    LLVMBuildBr(ir->builder, loop.top);
    continue_in(ir, loop.top);
    return loop;
}

void ir_leave_unless(ir_unit *ir, ir_loop loop, LLVMValueRef condition)
{
    LLVMBasicBlockRef stay = ir_add_block(ir, "stay");
    LLVMBuildCondBr(ir->builder, condition, stay, loop.after);
    continue_in(ir, stay);
}

LLVMValueRef ir_end_repeat(ir_unit *ir, ir_loop loop)
{
    LLVMValueRef branch = LLVMBuildBr(ir->builder, loop.top);
    continue_in(ir, loop.after);
    return branch;
}

ir_counter ir_count(ir_unit *ir, LLVMValueRef first, LLVMValueRef end)
{
    ir_counter counter = {.variable = ir_variable(ir, LLVMTypeOf(first))};
    ir_write(ir, counter.variable, first);
    counter.loop = ir_repeat(ir);
    counter.value = ir_read(ir, counter.variable);
    ir_leave_unless(ir, counter.loop,
                    LLVMBuildICmp(ir->builder, LLVMIntULT, counter.value, end, ""));
    return counter;
}

void ir_end_count(ir_unit *ir, const ir_counter *counter, LLVMValueRef step)
{
    if (step)
        ir_write(ir, counter->variable, LLVMBuildNUWAdd(ir->builder, counter->value, step, ""));
    ir_forbid_unrolling(ir, ir_end_repeat(ir, counter->loop));
}

static void set_loop_option(ir_unit *ir, LLVMValueRef branch, const char *name, LLVMValueRef value)
{
    LLVMMetadataRef option[] = {LLVMMDStringInContext2(ir->context, name, strlen(name)),
                                value ? LLVMValueAsMetadata(value) : NULL};
    LLVMMetadataRef itself = LLVMTemporaryMDNode(ir->context, NULL, 0);
    LLVMMetadataRef fields[] = {itself, LLVMMDNodeInContext2(ir->context, option, value ? 2 : 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(ir->context, fields, 2);
    LLVMMetadataReplaceAllUsesWith(itself, loop);
    ir_set_metadata(ir, branch, "llvm.loop", LLVMMetadataAsValue(ir->context, loop));
}

void ir_forbid_unrolling(ir_unit *ir, LLVMValueRef branch)
{
    set_loop_option(ir, branch, "llvm.loop.disable_nonforced", NULL);
}

void ir_request_unrolling(ir_unit *ir, LLVMValueRef branch, unsigned copies)
{
    set_loop_option(ir, branch, "llvm.loop.unroll.count", ir_integer(ir->i32, copies));
}
