#include "compiler/races/shadows.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/races/marks.h"

#include <llvm-c/DebugInfo.h>

typedef struct shadow_use {
    LLVMValueRef user, origin;
    enum weft_sink sink;
} shadow_use;

typedef struct suspect {
    uint64_t lanes; // that may be unset
    shadow own;
} suspect;

typedef struct tracker {
    ir_unit *ir;
    shadow_model *model;
    ir_values instructions; // each after those that it uses, but for phis
    map suspects;           // by instruction
} tracker;

void shadows_require(const ir_unit *ir, shadow_model *model, LLVMValueRef user, enum weft_sink sink,
                     LLVMValueRef origin)
{
    if (origin && !LLVMIsNull(origin))
        VECTOR_PUSH(ir->memory, &model->uses, {user, origin, sink});
}

// Order

typedef struct visit {
    LLVMBasicBlockRef block;
    unsigned successor;
} visit;

// In reverse post-order. The loops may have several entries, so this is no job for cfg.h.
static ir_values list_instructions(const ir_unit *ir, LLVMValueRef function)
{
    VECTOR(visit) path = {0};
    VECTOR(LLVMBasicBlockRef) finished = {0};
    map seen = {0};
    VECTOR_PUSH(ir->memory, &path, {LLVMGetEntryBasicBlock(function), 0});
    while (path.count) {
        visit *top = &path.items[path.count - 1];
        LLVMValueRef end = LLVMGetBasicBlockTerminator(top->block);
        if (top->successor == LLVMGetNumSuccessors(end)) {
            VECTOR_PUSH(ir->memory, &finished, path.items[--path.count].block);
            continue;
        }
        LLVMBasicBlockRef next = LLVMGetSuccessor(end, top->successor++);
        if (!map_get(&seen, next)) {
            map_put(ir->memory, &seen, next, next);
            VECTOR_PUSH(ir->memory, &path, {next, 0});
        }
    }
    ir_values instructions = {0};
    for (unsigned i = finished.count; i-- > 0;)
        IR_EACH_INSTRUCTION (instruction, finished.items[i])
            VECTOR_PUSH(ir->memory, &instructions, instruction);
    return instructions;
}

// Which values may be unset

// If the instruction loads or copies from MARK_UNSET, the variable's origin.
static LLVMValueRef origin_of_mark(const ir_unit *ir, LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAMemCpyInst(instruction))
        return NULL;
    LLVMValueRef source = LLVMGetOperand(instruction, LLVMIsALoadInst(instruction) ? 0 : 1);
    LLVMValueRef base = address_of(ir, source).base;
    return ir_calls(base, MARK_UNSET) ? LLVMConstPtrToInt(LLVMGetOperand(base, 0), ir->i64) : NULL;
}

static shadow shadow_of(const tracker *pass, LLVMValueRef value)
{
    if (LLVMIsAConstant(value))
        return shadow_of_constant(pass->ir, value);
    const suspect *found = map_get(&pass->suspects, value);
    return found ? found->own : (shadow){0};
}

static uint64_t suspect_lanes(const tracker *pass, LLVMValueRef value)
{
    const suspect *found = map_get(&pass->suspects, value);
    return found ? found->lanes : shadow_lanes_of_constant(pass->ir, value);
}

// Returns whether it has found more of the instruction's lanes suspect.
static bool examine(tracker *pass, LLVMValueRef instruction, uint64_t *inputs)
{
    ir_unit *ir = pass->ir;
    if (LLVMTypeOf(instruction) == ir->none)
        return false;
    uint64_t lanes = 0;
    if (origin_of_mark(ir, instruction) || pass->model->follows(pass->model, instruction)) {
        lanes = shadow_all_lanes(instruction);
    } else if (!ir_accessed_address(instruction)) {
        for (unsigned i = 0; i < ir_input_count(instruction); i++)
            inputs[i] = suspect_lanes(pass, LLVMGetOperand(instruction, i));
        lanes = shadow_lanes_of_result(instruction, inputs);
    }
    lanes |= suspect_lanes(pass, instruction);
    if (lanes == suspect_lanes(pass, instruction))
        return false;
    if (!map_get(&pass->suspects, instruction))
        map_put(ir->memory, &pass->suspects, instruction, ARENA_NEW(ir->memory, suspect, 1));
    ((suspect *)map_get(&pass->suspects, instruction))->lanes = lanes;
    return true;
}

// Every vector is built up from an undefined one. Were lanes not told apart here, most loops over
// vectors would get shadows, which LLVM could not prove to be zero.
static void find_suspects(tracker *pass)
{
    unsigned most_inputs = 0;
    VECTOR_EACH (instruction, &pass->instructions)
        most_inputs = max_u64(most_inputs, ir_input_count(*instruction));
    uint64_t *inputs = ARENA_NEW(pass->ir->memory, uint64_t, most_inputs);
    for (bool changed = true; changed;) {
        changed = false;
        VECTOR_EACH (instruction, &pass->instructions)
            changed |= examine(pass, *instruction, inputs);
    }
}

// Shadows

static shadow compute(tracker *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    shadow_model *model = pass->model;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool is_suspect = map_get(&pass->suspects, instruction) != NULL;
    LLVMPositionBuilderBefore(ir->builder, instruction);
    if (LLVMIsAPHINode(instruction))
        return is_suspect ? (shadow){LLVMBuildPhi(ir->builder, shadow_type(ir, type), ""),
                                     LLVMBuildPhi(ir->builder, ir->i64, ""), false}
                          : (shadow){0};
    LLVMValueRef origin = origin_of_mark(ir, instruction);
    if (origin && LLVMIsALoadInst(instruction))
        return (shadow){shadow_of_constant(ir, LLVMGetUndef(type)).bits, origin, false};
    if (origin) {
        model->unset(model, LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 2), origin);
        return (shadow){0};
    }

    shadow *inputs = ARENA_NEW(ir->memory, shadow, ir_input_count(instruction));
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        inputs[i] = shadow_of(pass, LLVMGetOperand(instruction, i));
        bool is_address = LLVMIsAMemIntrinsic(instruction)
                              ? i != 1 || !LLVMIsAMemSetInst(instruction)
                              : LLVMGetOperand(instruction, i) == ir_accessed_address(instruction);
        if (is_address && !ir_metadata(ir, instruction, "invariant.load")) // as lower_checks adds
            shadows_require(ir, model, instruction, WEFT_SINK_ADDRESS, inputs[i].origin);
    }
    if (ir_calls(instruction, MARK_USE))
        shadows_require(ir, model, instruction,
                        LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)), inputs[0].origin);
    if (model->follows(model, instruction))
        return model->access(model, instruction, inputs);
    return is_suspect ? shadow_of_result(ir, instruction, inputs) : (shadow){0};
}

static void complete_phi(const tracker *pass, LLVMValueRef phi, shadow own)
{
    ir_unit *ir = pass->ir;
    map by_block = {0}; // a block that comes twice must bring the same values
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        shadow *incoming = map_get(&by_block, from);
        if (!incoming) {
            incoming = ARENA_NEW(ir->memory, shadow, 1);
            LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(from));
            *incoming =
                shadow_settled(ir, LLVMTypeOf(phi), shadow_of(pass, LLVMGetIncomingValue(phi, i)));
            map_put(ir->memory, &by_block, from, incoming);
        }
        LLVMAddIncoming(own.bits, &incoming->bits, &from, 1);
        LLVMAddIncoming(own.origin, &incoming->origin, &from, 1);
    }
}

static void test_use(const tracker *pass, const shadow_use *use)
{
    ir_unit *ir = pass->ir;
    LLVMPositionBuilderBefore(ir->builder, use->user);
    LLVMBasicBlockRef after = ir_open_gap(ir, use->user);
    ir_choice choice = ir_if_rarely(ir, LLVMBuildIsNotNull(ir->builder, use->origin, ""));
    pass->model->report(pass->model, use->user, use->sink, use->origin);
    ir_end_if(ir, choice);
    LLVMBuildBr(ir->builder, after);
}

// Users come first, so that each address is still whole when it is looked at.
static void remove_marks(const tracker *pass)
{
    ir_unit *ir = pass->ir;
    for (unsigned i = pass->instructions.count; i-- > 0;) {
        LLVMValueRef instruction = pass->instructions.items[i];
        if (!ir_calls(instruction, MARK_USE) && !ir_calls(instruction, MARK_UNSET) &&
            !origin_of_mark(ir, instruction))
            continue;
        if (ir_is_used(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
}

void shadows_compute(ir_unit *ir, LLVMValueRef kernel, shadow_model *model)
{
    ir_run_passes(ir, kernel, "unreachableblockelim");
    tracker pass = {ir, model, .instructions = list_instructions(ir, kernel)};
    find_suspects(&pass);
    VECTOR_EACH (instruction, &pass.instructions) {
        shadow result = compute(&pass, *instruction);
        suspect *found = map_get(&pass.suspects, *instruction);
        if (found)
            found->own = result;
    }
    VECTOR_EACH (instruction, &pass.instructions)
        if (LLVMIsAPHINode(*instruction) && map_get(&pass.suspects, *instruction))
            complete_phi(&pass, *instruction, shadow_of(&pass, *instruction));
    // Backwards, each split of a block has little to move.
    while (model->uses.count)
        test_use(&pass, &model->uses.items[--model->uses.count]);
    remove_marks(&pass);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
