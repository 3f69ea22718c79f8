#include "compiler/frontend/spirv/built_ins.h"

#include "compiler/lower/library.h"

#include <string.h>

// Itanium's mangling numbers each compound type as it is spelt, and refers to a repeated one by its
// number. Among the parameters of a built-in, only vectors repeat.
typedef struct mangler {
    spirv_reader *reader;
    VECTOR(const char *) seen;
} mangler;

static const char *remember(mangler *state, const char *spelling)
{
    VECTOR_PUSH(state->reader->memory, &state->seen, spelling);
    return spelling;
}

static const char *mangle_number(mangler *state, LLVMTypeRef type, bool is_signed)
{
    static const char *const codes[][4] = {
        {"h", "t", "j", "m"}, {"c", "s", "i", "l"}, {NULL, "Dh", "f", "d"}};
    spirv_reader *reader = state->reader;
    unsigned bits = spirv_bits(reader, type);
    spirv_require(reader, bits == 1 || spirv_is_usual_width(bits),
                  "integers of this width are not supported here");
    const char *code =
        bits == 1 ? "b" : codes[spirv_has_floats(type) ? 2 : is_signed][__builtin_ctz(bits / 8)];
    if (!spirv_lanes(type))
        return code;
    const char *vector = arena_printf(reader->memory, "Dv%u_%s", spirv_lanes(type), code);
    for (unsigned i = 0; i < state->seen.count; i++)
        if (strcmp(state->seen.items[i], vector) == 0)
            return i == 0 ? "S_" : arena_printf(reader->memory, "S%u_", i - 1);
    return remember(state, vector);
}

static const char *mangle(mangler *state, const spirv_argument *argument)
{
    arena *memory = state->reader->memory;
    LLVMTypeRef type = LLVMTypeOf(argument->value);
    if (argument->name)
        return remember(state,
                        arena_printf(memory, "%zu%s", strlen(argument->name), argument->name));
    if (!argument->pointee)
        return mangle_number(state, type, argument->is_signed);
    unsigned space = LLVMGetPointerAddressSpace(type);
    const char *qualified = remember(
        state, arena_printf(memory, "%s%s%s", space ? arena_printf(memory, "U3AS%u", space) : "",
                            argument->is_const ? "K" : "",
                            mangle_number(state, argument->pointee, argument->is_signed)));
    return remember(state, arena_printf(memory, "P%s", qualified));
}

spirv_argument spirv_argument_at(spirv_reader *reader, uint32_t index, bool is_signed)
{
    spirv_argument argument = {.value = spirv_operand(reader, index), .is_signed = is_signed};
    if (spirv_operand_type(reader, index)->opcode == SpvOpTypePointer)
        argument.pointee = spirv_type(reader, spirv_pointee(reader, index));
    return argument;
}

LLVMValueRef spirv_call_symbol(spirv_reader *reader, const char *symbol, LLVMTypeRef type,
                               LLVMValueRef *values, unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(reader->module, symbol);
    if (!function) {
        function = LLVMAddFunction(reader->module, symbol, type);
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    }
    if (LLVMGlobalGetValueType(function) != type)
        spirv_fail(reader, "the module has a function of its own named %s", symbol);
    LLVMValueRef call = LLVMBuildCall2(reader->builder, type, function, values, count, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

LLVMValueRef spirv_call_plain(spirv_reader *reader, const char *symbol, LLVMValueRef *values,
                              unsigned count)
{
    LLVMTypeRef *types = ARENA_NEW(reader->memory, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(values[i]);
    LLVMTypeRef result = reader->current->type ? spirv_result_type(reader) : reader->none;
    return spirv_call_symbol(reader, symbol, LLVMFunctionType(result, types, count, false), values,
                             count);
}

LLVMValueRef spirv_call_with_operands(spirv_reader *reader, const char *symbol, uint32_t first)
{
    unsigned count = reader->current->count - first;
    LLVMValueRef *values = ARENA_NEW(reader->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = spirv_operand(reader, first + i);
    return spirv_call_plain(reader, symbol, values, count);
}

LLVMValueRef spirv_call_named(spirv_reader *reader)
{
    return spirv_call_with_operands(reader, reader->rule->name, 0);
}

LLVMValueRef spirv_call(spirv_reader *reader, LLVMTypeRef result, const char *name,
                        const spirv_argument *arguments, unsigned count)
{
    mangler state = {.reader = reader};
    const char *symbol =
        arena_printf(reader->memory, "_Z%zu%s%s", strlen(name), name, count ? "" : "v");
    LLVMValueRef *values = ARENA_NEW(reader->memory, LLVMValueRef, count);
    LLVMTypeRef *types = ARENA_NEW(reader->memory, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        symbol = arena_printf(reader->memory, "%s%s", symbol, mangle(&state, &arguments[i]));
        values[i] = arguments[i].value;
        types[i] = LLVMTypeOf(values[i]);
    }
    if (!library_defines(symbol))
        spirv_fail(reader, "%s is not supported for operands of these types (%s)", name, symbol);
    return spirv_call_symbol(reader, symbol, LLVMFunctionType(result, types, count, false), values,
                             count);
}

LLVMValueRef spirv_call_on_components(spirv_reader *reader, const char *name,
                                      spirv_argument *arguments, unsigned count)
{
    LLVMValueRef given = arguments[0].value;
    LLVMTypeRef type = LLVMTypeOf(given);
    bool is_boolean = spirv_bits(reader, type) == 1;
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned lane = 0; lane == 0 || lane < spirv_lanes(type); lane++) {
        arguments[0].value = spirv_lane(reader, given, lane);
        if (is_boolean)
            arguments[0] = spirv_signed(spirv_resize(reader, arguments[0].value, reader->i32));
        LLVMValueRef one =
            spirv_call(reader, LLVMTypeOf(arguments[0].value), name, arguments, count);
        result =
            spirv_with_lane(reader, result, lane, is_boolean ? spirv_is_set(reader, one) : one);
    }
    return result;
}

LLVMValueRef spirv_call_intrinsic(spirv_reader *reader, const char *name, LLVMValueRef *values,
                                  unsigned count)
{
    LLVMTypeRef overload = LLVMTypeOf(values[0]);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        reader->module, LLVMLookupIntrinsicID(name, strlen(name)), &overload, 1);
    return LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function), function, values,
                          count, "");
}

LLVMValueRef spirv_is_set(spirv_reader *reader, LLVMValueRef integers)
{
    return LLVMBuildICmp(reader->builder, LLVMIntNE, integers, LLVMConstNull(LLVMTypeOf(integers)),
                         "");
}
