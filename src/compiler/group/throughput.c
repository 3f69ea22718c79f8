#include "compiler/group/throughput.h"

#include "base/numbers.h"
#include "compiler/group/cost.h"

#include <limits.h>
#include <math.h>

enum {
    WINDOW = 64,           // operations beyond which the CPU does not look for one that is ready
    PASSING_REGISTERS = 2, // hold what one operation loads and uses
    NEVER = UINT_MAX,
};

// A value that vector instructions read.
typedef struct operand {
    VECTOR(unsigned) uses; // positions in the code, in order
    unsigned next;         // among those
    unsigned registers;
    double ready; // the cycle
    bool is_resident, is_in_memory;
} operand;

typedef struct simulator {
    const shapes *known;
    simd_layout layout;
    map operands;
    VECTOR(operand *) resident;
    unsigned used_registers;
    double operations, issue, loads, stores;
    bool spills;
} simulator;

unsigned throughput_latency(const ir_unit *ir, LLVMValueRef instruction)
{
    const cpu_costs *takes = ir->cpu->set->costs;
    LLVMTypeRef type = ir_element_type(LLVMTypeOf(instruction));
    if (cost_is_free(instruction))
        return 0;
    if (cost_is_slow(instruction))
        return takes->slow_latency;
    bool is_real = ir_is_scalar(type) && !ir_is_kind(type, LLVMIntegerTypeKind) &&
                   !LLVMIsASelectInst(instruction);
    return is_real || ir_opcode(instruction) == LLVMMul ? takes->real_latency
                                                        : takes->simple_latency;
}

ir_values throughput_code(const shapes *known, const cfg_loop *loop)
{
    const cfg *graph = known->graph;
    ir_values code = {0};
    for (const cfg_block *block = loop ? loop->header : graph->blocks;
         block < graph->blocks + graph->count; block++)
        if (block->loop == loop && !cfg_is_rare(known->ir, block))
            IR_EACH_INSTRUCTION (instruction, block->llvm)
                if (!LLVMIsATerminatorInst(instruction))
                    VECTOR_PUSH(known->ir->memory, &code, instruction);
    return code;
}

static bool is_vector_work(const simulator *state, LLVMValueRef instruction)
{
    return !shape_is_linear(shape_of(state->known, instruction)) &&
           ir_opcode(instruction) != LLVMGetElementPtr;
}

// A uniform value is spread over one register, which all the columns share.
static unsigned registers_of(const simulator *state, LLVMValueRef value)
{
    shape form = shape_of(state->known, value);
    unsigned rows = form.per_row ? state->layout.rows : 1;
    return shape_is_uniform_in_row(form)
               ? rows
               : rows * state->layout.columns *
                     cost_registers(state->known->ir, value, state->layout.width);
}

// NULL for what needs no vector register: constants, and addresses that are not gathered.
static operand *operand_of(simulator *state, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        return NULL;
    operand *found = map_get(&state->operands, value);
    if (!found) {
        found = ARENA_NEW(state->known->ir->memory, operand, 1);
        *found = (operand){.registers = registers_of(state, value), .is_in_memory = true};
        map_put(state->known->ir->memory, &state->operands, value, found);
    }
    return found;
}

static void note_uses(simulator *state, const ir_values *code)
{
    // A phi takes its inputs at the end, and holds a register from the start.
    for (int takes_phis = 0; takes_phis < 2; takes_phis++) {
        for (unsigned at = 0; at < code->count; at++) {
            LLVMValueRef user = code->items[at];
            if (!is_vector_work(state, user) || (LLVMIsAPHINode(user) != NULL) != takes_phis)
                continue;
            for (unsigned i = 0; i < ir_input_count(user); i++) {
                operand *input = operand_of(state, LLVMGetOperand(user, i));
                if (input)
                    VECTOR_PUSH(state->known->ir->memory, &input->uses,
                                takes_phis ? code->count : at);
            }
        }
    }
}

static unsigned next_use(const operand *value)
{
    return value->next < value->uses.count ? value->uses.items[value->next] : NEVER;
}

static void admit(simulator *state, operand *value)
{
    value->is_resident = true;
    state->used_registers += value->registers;
    VECTOR_PUSH(state->known->ir->memory, &state->resident, value);
}

// Frees what is dead, and then what is needed last, as the best register allocator would.
static void make_room(simulator *state)
{
    unsigned capacity = state->known->ir->cpu->vector_registers - PASSING_REGISTERS;
    while (state->resident.count) {
        operand **last = state->resident.items;
        VECTOR_EACH (each, &state->resident)
            if (next_use(*each) > next_use(*last))
                last = each;
        operand *leaving = *last;
        if (next_use(leaving) != NEVER && state->used_registers <= capacity)
            return;
        if (next_use(leaving) != NEVER && !leaving->is_in_memory) {
            state->stores += leaving->registers;
            state->spills = leaving->is_in_memory = true;
        }
        leaving->is_resident = false;
        state->used_registers -= leaving->registers;
        *last = state->resident.items[--state->resident.count];
    }
}

// Returns the cycle in which all are ready.
static double fetch_inputs(simulator *state, LLVMValueRef instruction)
{
    double ready = 0;
    for (unsigned i = 0; !LLVMIsAPHINode(instruction) && i < ir_input_count(instruction); i++) {
        operand *input = operand_of(state, LLVMGetOperand(instruction, i));
        if (!input)
            continue;
        if (!input->is_resident) {
            state->loads += input->registers;
            admit(state, input);
        }
        input->next++;
        ready = fmax(ready, input->ready);
    }
    return ready;
}

static void count_work(simulator *state, LLVMValueRef instruction)
{
    const cpu_costs *takes = state->known->ir->cpu->set->costs;
    unsigned copies = registers_of(state, instruction);
    if (LLVMIsALoadInst(instruction)) {
        state->loads += copies;
    } else if (LLVMIsAStoreInst(instruction)) {
        state->stores += copies;
    } else if (!cost_is_free(instruction)) {
        bool multiplies = ir_opcode(instruction) == LLVMFMul || ir_calls(instruction, "llvm.fma.");
        state->operations += copies;
        state->issue += copies * (cost_is_slow(instruction) ? takes->slow_operation
                                  : multiplies              ? takes->multiplication
                                                            : takes->other_operation);
    }
}

throughput throughput_of(const shapes *known, const ir_values *code, simd_layout layout)
{
    simulator state = {known, .layout = layout};
    note_uses(&state, code);
    unsigned parts = layout.columns * layout.rows, window = max_u64(WINDOW / parts, 1), count = 0;
    double *retired = ARENA_NEW(known->ir->memory, double, code->count + 1);
    VECTOR_EACH (instruction, code) {
        if (!is_vector_work(&state, *instruction))
            continue;
        double start = fetch_inputs(&state, *instruction);
        start = fmax(start, count >= window ? retired[count + 1 - window] : 0);
        count_work(&state, *instruction);
        double end = start + throughput_latency(known->ir, *instruction);
        retired[count + 1] = fmax(retired[count], start);
        count++;
        operand *result = LLVMIsAStoreInst(*instruction) ? NULL : operand_of(&state, *instruction);
        if (result) {
            result->ready = end;
            result->is_in_memory = false;
            admit(&state, result);
        }
        make_room(&state);
    }
    const cpu_costs *takes = known->ir->cpu->set->costs;
    double ports = fmax(state.issue, fmax(takes->load * state.loads, takes->store * state.stores));
    double dispatch = takes->dispatch * (state.operations + state.loads + state.stores);
    // No bound is ever met, and what comes near one still costs.
    return (throughput){(fmax(ports, retired[count]) + dispatch / 2) / parts, state.spills};
}
