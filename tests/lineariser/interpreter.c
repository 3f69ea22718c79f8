#include "lineariser/interpreter.h"

#include <err.h>

enum {
    MAX_JUMPS = 10000,
    FROZEN = 0x5a5a5a5b, // what poison turns into
};

typedef uint32_t lanes __attribute__((vector_size(ITEM_COUNT * sizeof(uint32_t))));

// A scalar is the same in all lanes. Lanes past a short vector's end mean nothing.
typedef struct value {
    lanes bits, poison; // poison is all ones or zero
} value;

typedef enum operation {
    COPY, // also cuts to the result's width
    ADD,
    MULTIPLY,
    AND,
    OR,
    XOR,
    SHIFT_RIGHT,
    EQUAL,
    UNEQUAL,
    LESS,
    SELECT,
    FREEZE,
    PACK, // a vector of bits into an integer
    INSERT,
    SPLAT,
    LOAD,  // address, mask, value of the other lanes
    STORE, // address, mask, value
    BRANCH,
    RETURN,
} operation;

typedef struct step {
    operation kind;
    unsigned lane_count; // of the result, or of what is stored or packed
    uint32_t result_bits;
    value *result;
    const value *inputs[3];
    const struct step *const *targets[2]; // for a true and a false condition
} step;

struct program {
    arena *memory;
    map values, starts; // an alloca's value is the variable itself
    step *steps;
};

static const value all_true = {{1, 1, 1, 1}, {0}};

static __attribute__((noreturn)) void reject(LLVMValueRef unknown)
{
    errx(2, "the interpreter does not know %s", LLVMPrintValueToString(unknown));
}

static unsigned lane_count_of(LLVMTypeRef type)
{
    return ir_is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 1;
}

static uint32_t bits_of(LLVMTypeRef type)
{
    if (ir_is_kind(type, LLVMVectorTypeKind))
        type = LLVMGetElementType(type);
    unsigned width = ir_is_kind(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : 32;
    return width < 32 ? (1u << width) - 1 : UINT32_MAX;
}

static void read_constant(LLVMValueRef constant, value *into)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    for (unsigned i = 0; i < ITEM_COUNT; i++) {
        LLVMValueRef element = ir_is_kind(type, LLVMVectorTypeKind)
                                   ? LLVMGetAggregateElement(constant, i % lane_count_of(type))
                                   : constant;
        if (LLVMIsUndef(element)) // or poison
            into->poison[i] = UINT32_MAX;
        else if (LLVMIsAConstantInt(element))
            into->bits[i] = LLVMConstIntGetZExtValue(element);
        else
            reject(constant);
    }
}

static value *value_of(program *code, LLVMValueRef llvm)
{
    value *found = map_get(&code->values, llvm);
    if (!found) {
        found = ARENA_NEW(code->memory, value, 1);
        map_put(code->memory, &code->values, llvm, found);
        if (LLVMIsAConstant(llvm))
            read_constant(llvm, found);
    }
    return found;
}

static const step **start_of(program *code, LLVMBasicBlockRef block)
{
    const step **found = map_get(&code->starts, block);
    if (!found) {
        found = ARENA_NEW(code->memory, const step *, 1);
        map_put(code->memory, &code->starts, block, found);
    }
    return found;
}

static operation operation_of(LLVMValueRef instruction)
{
    static const struct {
        LLVMOpcode opcode;
        operation kind;
    } plain[] = {
        {LLVMAdd, ADD},       {LLVMMul, MULTIPLY}, {LLVMAnd, AND},
        {LLVMOr, OR},         {LLVMXor, XOR},      {LLVMLShr, SHIFT_RIGHT},
        {LLVMTrunc, COPY},    {LLVMZExt, COPY},    {LLVMSelect, SELECT},
        {LLVMFreeze, FREEZE}, {LLVMRet, RETURN},   {LLVMInsertElement, INSERT},
    };
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (plain[i].opcode == opcode)
            return plain[i].kind;
    if (opcode == LLVMGetElementPtr && bits_of(LLVMGetGEPSourceElementType(instruction)) == 0xff)
        return ADD;
    if (opcode == LLVMBitCast &&
        LLVMTypeOf(LLVMGetOperand(instruction, 0)) == LLVMTypeOf(instruction))
        return COPY;
    if (opcode == LLVMBitCast && bits_of(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == 1)
        return PACK;
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) == LLVMIntEQ)
        return EQUAL;
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) == LLVMIntNE)
        return UNEQUAL;
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) == LLVMIntSLT)
        return LESS;
    reject(instruction);
}

static step translate_access(program *code, LLVMValueRef access, step made)
{
    bool is_call = LLVMIsACallInst(access),
         stores = ir_is_kind(LLVMTypeOf(access), LLVMVoidTypeKind);
    const value *address = made.inputs[stores], *data = made.inputs[stores ? 0 : 2];
    const value *mask = is_call ? made.inputs[1 + stores] : &all_true;
    if (LLVMIsAAllocaInst(LLVMGetOperand(access, stores)))
        return (step){COPY, .result_bits = UINT32_MAX,
                      .result = stores ? value_of(code, LLVMGetOperand(access, 1)) : made.result,
                      .inputs = {made.inputs[0], &all_true, &all_true}};
    return (step){stores ? STORE : LOAD,
                  lane_count_of(LLVMTypeOf(stores ? LLVMGetOperand(access, 0) : access)),
                  UINT32_MAX, made.result, .inputs = {address, mask, data}};
}

static operation shuffle_operation(LLVMValueRef shuffle)
{
    bool splats = true, copies = true;
    for (int i = 0; i < (int)LLVMGetNumMaskElements(shuffle); i++) {
        splats &= LLVMGetMaskValue(shuffle, i) == 0;
        copies &= LLVMGetMaskValue(shuffle, i) == i;
    }
    if (!splats && !copies)
        reject(shuffle);
    return splats ? SPLAT : COPY;
}

static step translate(program *code, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    step made = {.inputs = {&all_true, &all_true, &all_true}};
    if (opcode == LLVMBr) {
        made.kind = BRANCH;
        if (LLVMIsConditional(instruction))
            made.inputs[0] = value_of(code, LLVMGetCondition(instruction));
        for (unsigned side = 0; side < LLVMGetNumSuccessors(instruction); side++)
            made.targets[side] = start_of(code, LLVMGetSuccessor(instruction, side));
        return made;
    }
    made.result = value_of(code, instruction);
    made.result_bits = bits_of(LLVMTypeOf(instruction));
    made.lane_count = lane_count_of(
        LLVMTypeOf(opcode == LLVMBitCast ? LLVMGetOperand(instruction, 0) : instruction));
    for (unsigned i = 0, count = ir_input_count(instruction); i < count && i < 3; i++)
        made.inputs[i] = value_of(code, LLVMGetOperand(instruction, i));

    if (opcode == LLVMLoad || opcode == LLVMStore || ir_calls(instruction, "llvm.masked.load") ||
        ir_calls(instruction, "llvm.masked.store"))
        return translate_access(code, instruction, made);
    if (opcode == LLVMAlloca) {
        static const value unwritten = {{0}, {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
        made.inputs[0] = &unwritten;
        return made;
    }
    made.kind =
        opcode == LLVMShuffleVector ? shuffle_operation(instruction) : operation_of(instruction);
    return made;
}

program *interpreter_load(const ir_unit *ir, LLVMValueRef function, const uint32_t *arguments)
{
    program *code = ARENA_NEW(ir->memory, program, 1);
    code->memory = ir->memory;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        value_of(code, LLVMGetParam(function, i))->bits += arguments[i];
    step *next = code->steps = ARENA_NEW(ir->memory, step, ir_instruction_count(function));
    IR_EACH_BLOCK (block, function) {
        *start_of(code, block) = next;
        IR_EACH_INSTRUCTION (instruction, block)
            *next++ = translate(code, instruction);
    }
    return code;
}

static value splat(uint32_t bits, uint32_t poison)
{
    return (value){(lanes){0} + bits, (lanes){0} + poison};
}

static lanes blend(lanes where, lanes yes, lanes no)
{
    return (where & yes) | (~where & no);
}

static lanes union_of(lanes all)
{
    all |= __builtin_shufflevector(all, all, 2, 3, 0, 1);
    return all | __builtin_shufflevector(all, all, 1, 0, 3, 2);
}

static value compute(const step *now)
{
    static const lanes numbers = {0, 1, 2, 3}, weights = {1, 2, 4, 8};
    const value a = *now->inputs[0], b = *now->inputs[1], c = *now->inputs[2];
    lanes either = a.poison | b.poison;
    switch (now->kind) {
    case ADD:
        return (value){a.bits + b.bits, either};
    case MULTIPLY:
        return (value){a.bits * b.bits, either};
    case AND:
        return (value){a.bits & b.bits, either};
    case OR:
        return (value){a.bits | b.bits, either};
    case XOR:
        return (value){a.bits ^ b.bits, either};
    case SHIFT_RIGHT:
        return (value){a.bits >> (b.bits & 31), either | (lanes)(b.bits > 31)};
    case EQUAL:
        return (value){(lanes)(a.bits == b.bits), either};
    case UNEQUAL:
        return (value){(lanes)(a.bits != b.bits), either};
    case LESS:
        return (value){(lanes)((a.bits ^ 1u << 31) < (b.bits ^ 1u << 31)), either};
    case SELECT:
        return (value){blend(-a.bits, b.bits, c.bits),
                       a.poison | blend(-a.bits, b.poison, c.poison)};
    case FREEZE:
        return (value){blend(a.poison, splat(FROZEN, 0).bits, a.bits), {0}};
    case PACK: {
        lanes exists = (lanes)(numbers < now->lane_count);
        return (value){union_of(-a.bits & weights & exists), union_of(a.poison & exists)};
    }
    case INSERT: {
        lanes chosen = (lanes)(numbers == c.bits);
        return (value){blend(chosen, b.bits, a.bits), blend(chosen, b.poison, a.poison)};
    }
    case SPLAT:
        return splat(a.bits[0], a.poison[0]);
    default:
        return a;
    }
}

static const char *access_memory(const step *now, memory_image *memory)
{
    const value *address = now->inputs[0], *mask = now->inputs[1];
    value data = *now->inputs[2];
    for (unsigned i = 0; i < now->lane_count; i++) {
        if (mask->poison[i])
            return "an access has a poison mask";
        if (!mask->bits[i])
            continue;
        uint32_t index = address->bits[0] / sizeof(uint32_t) + i;
        if (address->poison[0] || index >= ROW_COUNT * ITEM_COUNT)
            return "an access has a wild address";
        uint32_t *word = &memory->rows[index / ITEM_COUNT][index % ITEM_COUNT];
        if (now->kind == LOAD) {
            data.bits[i] = *word;
            data.poison[i] = 0;
        } else if (data.poison[i]) {
            return "poison is stored";
        } else {
            *word = data.bits[i];
        }
    }
    *now->result = now->lane_count == 1 ? splat(data.bits[0], data.poison[0]) : data;
    return NULL;
}

const char *interpreter_run(const program *code, memory_image *memory)
{
    unsigned jumps = 0;
    for (const step *next = code->steps; next->kind != RETURN;) {
        const step *now = next++;
        if (now->kind == BRANCH) {
            if (now->inputs[0]->poison[0])
                return "a branch tests poison";
            if (++jumps > MAX_JUMPS)
                return "it does not end";
            next = *now->targets[!now->inputs[0]->bits[0]];
        } else if (now->kind == LOAD || now->kind == STORE) {
            const char *fault = access_memory(now, memory);
            if (fault)
                return fault;
        } else {
            value made = compute(now);
            *now->result = (value){made.bits & now->result_bits, made.poison};
        }
    }
    return NULL;
}
