#include "compiler/frontend/variables.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "protocol/capabilities.h"

#include <string.h>

// Defined in kernels/program_data.cl. Program binaries name it.
#define BLOCK_FUNCTION "__weft_program_data"

typedef struct extraction {
    compiler_job *job;
    ir_unit ir;
    ir_values variables;
    map offsets; // from a variable that moves to its uint64_t offset
    uint64_t bytes, initial_bytes;
    char *initial;
    VECTOR(uint64_t) pointers;
} extraction;

// Choosing the variables.

static void add_variable(extraction *state, LLVMValueRef variable)
{
    if (map_get(&state->offsets, variable) || LLVMIsDeclaration(variable) ||
        ir_name_starts_with(variable, "llvm."))
        return;
    map_put(state->ir.memory, &state->offsets, variable, ARENA_NEW(state->ir.memory, uint64_t, 1));
    VECTOR_PUSH(state->ir.memory, &state->variables, variable);
}

static void add_targets(extraction *state, LLVMValueRef constant)
{
    if (LLVMIsAGlobalVariable(constant))
        add_variable(state, constant);
    else if (!LLVMIsAGlobalValue(constant))
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            add_targets(state, LLVMGetOperand(constant, i));
}

static void add_referrers(extraction *state, LLVMValueRef constant)
{
    IR_EACH_USE (use, constant) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalVariable(user))
            add_variable(state, user);
        else if (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user))
            add_referrers(state, user);
    }
}

static void choose_variables(extraction *state)
{
    IR_EACH_GLOBAL (variable, state->ir.module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == IR_GLOBAL &&
            !LLVMIsGlobalConstant(variable))
            add_variable(state, variable);
    for (unsigned i = 0; i < state->variables.count; i++) {
        add_targets(state, LLVMGetInitializer(state->variables.items[i]));
        add_referrers(state, state->variables.items[i]);
    }
}

// Laying them out.

static uint64_t *offset_of(const extraction *state, LLVMValueRef variable)
{
    return map_get(&state->offsets, variable);
}

static bool is_blank(LLVMValueRef constant)
{
    return LLVMIsNull(constant) || LLVMIsUndef(constant);
}

static void place(extraction *state, LLVMValueRef variable)
{
    uint64_t size = ir_size(&state->ir, LLVMGlobalGetValueType(variable));
    uint64_t alignment = max_u64(LLVMGetAlignment(variable), 1);
    uint64_t offset = round_up(state->bytes, alignment);
    if (size > LIMIT_GLOBAL_VARIABLE_BYTES)
        job_error(state->job, NULL, "the variable '%s' is larger than the limit of %d bytes",
                  ir_name(variable), LIMIT_GLOBAL_VARIABLE_BYTES);
    else if (alignment > VARIABLES_ALIGNMENT)
        job_error(state->job, NULL,
                  "the variable '%s' is aligned to more than the limit of %d bytes",
                  ir_name(variable), VARIABLES_ALIGNMENT);
    else
        state->bytes = offset + max_u64(size, 1);
    *offset_of(state, variable) = offset;
}

// Those that start as zero come last, where they take no room in the program binary.
static void lay_out(extraction *state)
{
    VECTOR_EACH (variable, &state->variables)
        if (!is_blank(LLVMGetInitializer(*variable)))
            place(state, *variable);
    state->initial_bytes = state->bytes;
    VECTOR_EACH (variable, &state->variables)
        if (is_blank(LLVMGetInitializer(*variable)))
            place(state, *variable);
    if (state->bytes > VARIABLES_MAX_BYTES)
        job_error(state->job, NULL, "the program's variables are larger than the limit of %d bytes",
                  VARIABLES_MAX_BYTES);
}

// Writing their first values.

// A number, plus the block's address `blocks` times.
typedef struct word {
    uint64_t number;
    int blocks;
} word;

static bool evaluate(const extraction *state, LLVMValueRef constant, word *result)
{
    *result = (word){0};
    if (is_blank(constant))
        return true;
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(
            constant,
            LLVMIntTypeInContext(state->ir.context, ir_bits(&state->ir, LLVMTypeOf(constant))));
    if (LLVMIsAConstantInt(constant) && ir_bits(&state->ir, LLVMTypeOf(constant)) <= 64) {
        result->number = LLVMConstIntGetZExtValue(constant);
        return true;
    }
    if (offset_of(state, constant)) {
        *result = (word){*offset_of(state, constant), 1};
        return true;
    }
    if (!LLVMIsAConstantExpr(constant) || !evaluate(state, LLVMGetOperand(constant, 0), result))
        return false;

    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr) {
        address step = address_of_step(&state->ir, constant);
        result->number += step.offset;
        return step.terms.count == 0;
    }
    word other;
    if ((opcode == LLVMAdd || opcode == LLVMSub) &&
        evaluate(state, LLVMGetOperand(constant, 1), &other)) {
        int sign = opcode == LLVMAdd ? 1 : -1;
        *result =
            (word){result->number + sign * other.number, result->blocks + sign * other.blocks};
        return true;
    }
    return opcode == LLVMAddrSpaceCast || opcode == LLVMPtrToInt || opcode == LLVMIntToPtr;
}

static bool write_scalar(extraction *state, LLVMValueRef constant, uint64_t offset)
{
    uint64_t size = ir_size(&state->ir, LLVMTypeOf(constant));
    word value;
    if (size > sizeof value.number || !evaluate(state, constant, &value))
        return false;
    memcpy(state->initial + offset, &value.number, size);
    if (value.blocks)
        VECTOR_PUSH(state->ir.memory, &state->pointers, offset);
    return value.blocks == 0 || (value.blocks == 1 && size == sizeof value.number);
}

static bool write_constant(extraction *state, LLVMValueRef constant, uint64_t offset)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (is_blank(constant))
        return true;
    if (ir_is_scalar(type))
        return write_scalar(state, constant, offset);
    if (LLVMIsAConstantExpr(constant))
        return false;

    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++) {
        uint64_t within = ir_is_kind(type, LLVMStructTypeKind)
                              ? LLVMOffsetOfElement(state->ir.layout, type, i)
                              : i * ir_size(&state->ir, LLVMTypeOf(element));
        if (!write_constant(state, element, offset + within))
            return false;
    }
    return true;
}

static void move_initialisers(extraction *state)
{
    state->initial = arena_alloc(state->ir.memory, state->initial_bytes, 1);
    VECTOR_EACH (variable, &state->variables) {
        if (!write_constant(state, LLVMGetInitializer(*variable), *offset_of(state, *variable)))
            job_error(state->job, NULL, "the initial value of '%s' is too complex an expression",
                      ir_name(*variable));
        LLVMSetInitializer(*variable, LLVMGetPoison(LLVMGlobalGetValueType(*variable)));
    }
}

// Naming them for the host.

// Empty for a variable without one.
static byte_span host_name_of(LLVMValueRef variable)
{
    LLVMValueRef name = ir_global_metadata(variable, VARIABLES_HOST_NAME, 0);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    return (byte_span){text, length};
}

static byte_span list_names(extraction *state)
{
    byte_buffer list = {0};
    VECTOR_EACH (variable, &state->variables) {
        byte_span name = host_name_of(*variable);
        if (name.size)
            variables_add_name(
                &list, job_copy(state->job, name),
                (variable_place){*offset_of(state, *variable),
                                 ir_size(&state->ir, LLVMGlobalGetValueType(*variable))});
    }
    if (list.failed)
        job_error(state->job, NULL, "out of memory");
    byte_span copy = {job_copy(state->job, bytes_span(&list)), list.size};
    bytes_free(&list);
    return copy;
}

// Redirecting the code.

static LLVMValueRef build_address(extraction *state, LLVMValueRef function, LLVMValueRef variable)
{
    ir_unit *ir = &state->ir;
    LLVMValueRef find_block = LLVMGetNamedFunction(ir->module, BLOCK_FUNCTION);
    if (!find_block)
        find_block = LLVMAddFunction(
            ir->module, BLOCK_FUNCTION,
            LLVMFunctionType(LLVMPointerTypeInContext(ir->context, IR_GLOBAL), NULL, 0, false));
    ir_position_at_entry(ir, function);
    LLVMValueRef offset = ir_integer(ir->i64, (int64_t)*offset_of(state, variable));
    LLVMValueRef block = ir_call(ir, find_block, NULL);
    LLVMValueRef facts[IR_VARIABLE_FACT_COUNT] = {
        [IR_VARIABLE_NAME] =
            LLVMMDStringInContext(ir->context, ir_name(variable), strlen(ir_name(variable))),
        [IR_VARIABLE_OFFSET] = offset,
        [IR_VARIABLE_BYTES] =
            ir_integer(ir->i64, (int64_t)ir_size(ir, LLVMGlobalGetValueType(variable))),
    };
    ir_set_metadata(ir, block, IR_VARIABLE_TAG,
                    LLVMMDNodeInContext(ir->context, facts, COUNT_OF(facts)));
    LLVMValueRef place = ir_byte_offset(ir, block, offset);
    return LLVMBuildPointerCast(ir->builder, place, LLVMTypeOf(variable), "");
}

static void redirect_uses(extraction *state, LLVMValueRef variable)
{
    bridge_expand_constant_users(variable);
    ir_values users = {0};
    IR_EACH_USE (use, variable)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            VECTOR_PUSH(state->ir.memory, &users, LLVMGetUser(use));

    map addresses = {0}; // by function
    VECTOR_EACH (user, &users) {
        LLVMValueRef function = ir_function_of(*user);
        if (!map_get(&addresses, function))
            map_put(state->ir.memory, &addresses, function,
                    build_address(state, function, variable));
        for (int i = 0; i < LLVMGetNumOperands(*user); i++)
            if (LLVMGetOperand(*user, i) == variable)
                LLVMSetOperand(*user, i, map_get(&addresses, function));
    }
    if (!ir_is_used(variable))
        LLVMDeleteGlobal(variable);
}

variable_block variables_extract(compiler_job *job, LLVMModuleRef module)
{
    extraction state = {.job = job};
    ir_open(&state.ir, &job->memory, NULL, module);
    choose_variables(&state);
    lay_out(&state);
    byte_span names = list_names(&state);
    if (!job->failed) {
        move_initialisers(&state);
        VECTOR_EACH (variable, &state.variables)
            redirect_uses(&state, *variable);
    }
    ir_close(&state.ir);
    return (variable_block){
        .bytes = state.bytes,
        .names = names,
        .initial = {state.initial, state.initial_bytes},
        .pointers = {(const char *)state.pointers.items, state.pointers.count * sizeof(uint64_t)},
    };
}
