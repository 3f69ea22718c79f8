#include "compiler/group/walks.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"
#include "compiler/simd/access.h"

enum {
    MAX_UNROLLED_INSTRUCTIONS = 512,
    MIN_COPIES = 4,
};

// Adds to `bytes` how far `value` moves an address in each iteration. False if that is unknown.
static bool add_step(const shapes *known, const cfg_block *body, LLVMValueRef value, int64_t scale,
                     int64_t *bytes)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != body->llvm)
        return true;
    if (!LLVMIsAPHINode(value))
        return false;
    LLVMValueRef next = ir_incoming(value, body->llvm);
    address sum = {.base = value};
    if (ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        sum = address_of(known->ir, next);
    else if (ir_opcode(next) != LLVMAdd || LLVMGetOperand(next, 0) != value ||
             !ir_is_integer(LLVMGetOperand(next, 1), &sum.offset))
        return false;
    *bytes += (int64_t)((uint64_t)sum.offset * (uint64_t)scale);
    return sum.base == value && !sum.terms.count;
}

// Rows whose ends are computed from the ids are long and alike. Those whose ends are looked up,
// as in a sparse matrix, are neither, and would spend their time in the loop's remainder.
static bool has_ragged_rows(const shapes *known, const cfg_block *body)
{
    return shapes_is_looked_up(known, ir_condition(body->llvm));
}

static bool is_whole_loop(const cfg_block *body)
{
    return body->successors.count == 2 &&
           (body->successors.items[0] == body || body->successors.items[1] == body);
}

static bool moves_by_one_element(const shapes *known, const cfg_block *body, LLVMValueRef access)
{
    address place = address_flatten(known->ir, ir_accessed_address(access), known->small_objects);
    int64_t bytes = 0;
    bool steady = add_step(known, body, place.base, 1, &bytes);
    VECTOR_EACH (term, &place.terms)
        steady = steady && add_step(known, body, term->index, term->scale, &bytes);
    return steady && bytes == (int64_t)ir_size(known->ir, ir_accessed_type(access));
}

bool walks_suit_one_item(const shapes *known, const cfg_block *body)
{
    if (!is_whole_loop(body))
        return false;
    IR_EACH_INSTRUCTION (instruction, body->llvm) {
        int64_t ignored = 0;
        if (LLVMIsAPHINode(instruction) ? !add_step(known, body, instruction, 1, &ignored)
            : ir_accessed_address(instruction)
                ? !ir_is_plain_access(instruction) ||
                      !moves_by_one_element(known, body, instruction)
                : LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction))
            return false;
    }
    return true;
}

// How often to unroll the load's loop, so that a lane reads up to a cache line at once.
static unsigned copies_for(const shapes *known, LLVMValueRef load)
{
    const ir_unit *ir = known->ir;
    const cfg_block *body = cfg_block_of(known->graph, load);
    if (!is_whole_loop(body) || !LLVMIsALoadInst(load) || !access_widens(ir, load) ||
        has_ragged_rows(known, body))
        return 1;
    int64_t size = (int64_t)ir_size(ir, LLVMTypeOf(load));
    shape lanes = access_form_of(known, LLVMGetOperand(load, 0)).lanes;
    if ((lanes.kind != SHAPE_VARYING && lanes.stride <= MIN_COPIES * size) ||
        !moves_by_one_element(known, body, load))
        return 1;

    unsigned copies = min_u64(CACHE_LINE / size, MAX_FIELDS), length = 0;
    IR_EACH_INSTRUCTION (instruction, body->llvm)
        length++;
    while (copies * length > MAX_UNROLLED_INSTRUCTIONS)
        copies /= 2;
    return copies < MIN_COPIES ? 1 : copies;
}

bool walks_includes(const shapes *known, LLVMValueRef load)
{
    return copies_for(known, load) > 1;
}

const cfg *walks_unroll(ir_unit *ir, const shapes *known)
{
    LLVMValueRef function = known->graph->function, copy = NULL;
    unsigned position = 0;
    IR_EACH_BLOCK (block, function) {
        unsigned copies = 1;
        IR_EACH_INSTRUCTION (instruction, block)
            copies = max_u64(copies, copies_for(known, instruction));
        if (copies > 1) {
            copy = copy ? copy : bridge_clone_function(function);
            LLVMBasicBlockRef twin = LLVMGetFirstBasicBlock(copy);
            for (unsigned i = 0; i < position; i++)
                twin = LLVMGetNextBasicBlock(twin);
            ir_request_unrolling(ir, LLVMGetBasicBlockTerminator(twin), copies);
        }
        position++;
    }
    if (!copy)
        return NULL;
    ir_run_passes(ir, copy,
                  "loop-unroll<O1;no-partial;no-runtime;no-peeling>,instsimplify,simplifycfg");
    ir_drop_hints(copy); // unrolling adds assumptions, which lanes would take turns at
    return cfg_build(ir, copy);
}
