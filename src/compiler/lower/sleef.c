#include "compiler/lower/sleef.h"

#include "base/numbers.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_LANES = 256,
    MAX_NAME = 64,
    SHORTEST_REGISTER = 16,
    LONGEST_REGISTER = 64,
    CURRENT_ROUNDING = 4,
    // vgetmant: a result in [0.75, 1.5), or NaN for a negative argument.
    MANTISSA_CONTROL = 0xb,
};

typedef struct operation {
    const char *name;
    const char *accuracy;    // as SLEEF's names spell it; NULL for an instruction
    const char *instruction; // the intrinsic's name, up to its type
    unsigned control;        // its immediate operand, unless zero
    bool rounds;             // whether its longest form takes a rounding mode
    // SLEEF reduces angles by a method that suits the register's largest. A spare lane with a huge
    // one keeps each result independent of its neighbours.
    bool needs_spare_lane;
    bool is_rough_rsqrt; // whose intrinsic the instruction set names
} operation;

static const operation operations[] = {
    {"sin", .accuracy = "u35", .needs_spare_lane = true},
    {"cos", .accuracy = "u35", .needs_spare_lane = true},
    {"tan", .accuracy = "u35", .needs_spare_lane = true},
    {"lgamma", .accuracy = "u10"},
    {"tgamma", .accuracy = "u10"},
    {"scale", .instruction = "mask.scalef", .rounds = true},
    {"exponent", .instruction = "mask.getexp", .rounds = true},
    {"mantissa", .instruction = "mask.getmant", .control = MANTISSA_CONTROL, .rounds = true},
    {"rsqrt_estimate", .instruction = "rsqrt14"},
    {"rough_rsqrt", .is_rough_rsqrt = true},
};

typedef struct lowering {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    const target *cpu;
    const operation *operation;
} lowering;

static const operation *find_operation(LLVMValueRef function)
{
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    if (!LLVMIsDeclaration(function) || !strstr(name, "__weft_lanewise_"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        char stem[MAX_NAME];
        int stem_length = snprintf(stem, sizeof stem, "__weft_lanewise_%s_f", operations[i].name);
        if (strncmp(name, stem, stem_length) == 0)
            return &operations[i];
    }
    return NULL;
}

static LLVMValueRef int32(const lowering *pass, unsigned value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(pass->context), value, false);
}

static unsigned lane_count(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static unsigned lane_bytes(LLVMValueRef vector)
{
    return LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(vector))) == LLVMDoubleTypeKind ? 8 : 4;
}

// `count` lanes of a and b side by side, from `first` on. Lanes beyond their end start over.
static LLVMValueRef take_lanes(const lowering *pass, LLVMValueRef a, LLVMValueRef b, unsigned first,
                               unsigned count)
{
    if (first == 0 && count == lane_count(a))
        return a;
    LLVMValueRef indices[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        indices[i] = int32(pass, (first + i) % (2 * lane_count(a)));
    return LLVMBuildShuffleVector(pass->builder, a, b, LLVMConstVector(indices, count), "");
}

// Calls a function that returns its first argument's type.
static LLVMValueRef call_named(const lowering *pass, const char *name, LLVMValueRef *arguments,
                               unsigned count)
{
    LLVMTypeRef parameters[5];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(arguments[0]), parameters, count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(pass->module, name);
    if (!callee)
        callee = LLVMAddFunction(pass->module, name, type);
    return LLVMBuildCall2(pass->builder, type, callee, arguments, count, "");
}

static LLVMValueRef call_sleef(const lowering *pass, LLVMValueRef vector)
{
    if (pass->operation->needs_spare_lane) {
        LLVMValueRef huge = LLVMConstReal(LLVMGetElementType(LLVMTypeOf(vector)), 0x1p100);
        LLVMValueRef last = int32(pass, lane_count(vector) - 1);
        vector = LLVMBuildInsertElement(pass->builder, vector, huge, last, "");
    }
    char name[MAX_NAME];
    snprintf(name, sizeof name, "Sleef_%s%c%u_%s%s", pass->operation->name,
             lane_bytes(vector) == 8 ? 'd' : 'f', lane_count(vector), pass->operation->accuracy,
             pass->cpu->set->sleef_suffix);
    return call_named(pass, name, &vector, 1);
}

// The intrinsics take their operands, a control byte, a value for masked lanes, a mask of at least
// eight bits and a rounding mode. `arguments` has room for those.
static LLVMValueRef call_instruction(const lowering *pass, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef vector = arguments[0];
    unsigned bytes = lane_count(vector) * lane_bytes(vector);
    if (pass->operation->control)
        arguments[count++] = int32(pass, pass->operation->control);
    arguments[count++] = LLVMConstNull(LLVMTypeOf(vector));
    arguments[count++] =
        LLVMConstAllOnes(LLVMIntTypeInContext(pass->context, max_u64(lane_count(vector), 8)));
    if (pass->operation->rounds && bytes == LONGEST_REGISTER)
        arguments[count++] = int32(pass, CURRENT_ROUNDING);

    char name[MAX_NAME];
    snprintf(name, sizeof name, "llvm.x86.avx512.%s.p%c.%u", pass->operation->instruction,
             lane_bytes(vector) == 8 ? 'd' : 's', 8 * bytes);
    return call_named(pass, name, arguments, count);
}

// Applies the operation to `lanes` lanes from `first` on, one register at a time.
static LLVMValueRef apply(const lowering *pass, const LLVMValueRef *operands, unsigned count,
                          unsigned first, unsigned lanes)
{
    unsigned size = lane_bytes(operands[0]);
    unsigned longest = pass->cpu->set->sleef_bytes / size;
    if (lanes + pass->operation->needs_spare_lane > longest) {
        LLVMValueRef low = apply(pass, operands, count, first, lanes / 2);
        LLVMValueRef high = apply(pass, operands, count, first + lanes / 2, lanes / 2);
        return take_lanes(pass, low, high, 0, lanes);
    }

    bool is_instruction = pass->operation->instruction != NULL;
    unsigned padded = is_instruction ? max_u64(lanes, SHORTEST_REGISTER / size) : longest;
    LLVMValueRef arguments[5] = {0};
    for (unsigned i = 0; i < count; i++)
        arguments[i] = take_lanes(pass, operands[i], operands[i], first, padded);
    LLVMValueRef result = pass->operation->is_rough_rsqrt
                              ? call_named(pass, pass->cpu->set->rough_rsqrt, arguments, 1)
                          : is_instruction ? call_instruction(pass, arguments, count)
                                           : call_sleef(pass, arguments[0]);
    return take_lanes(pass, result, result, 0, lanes);
}

static void lower_call(const lowering *pass, LLVMValueRef call)
{
    LLVMPositionBuilderBefore(pass->builder, call);
    LLVMSetCurrentDebugLocation2(pass->builder, LLVMInstructionGetDebugLoc(call));
    LLVMTypeRef type = LLVMTypeOf(call);
    // The library asks for the CPU first, but unoptimised code still has the branch not taken.
    if ((pass->operation->instruction && !pass->cpu->set->has_exponent_instructions) ||
        (pass->operation->is_rough_rsqrt && !pass->cpu->set->rough_rsqrt)) {
        ir_replace(call, LLVMConstNull(type));
        return;
    }
    bool scalar = LLVMGetTypeKind(type) != LLVMVectorTypeKind;

    unsigned count = LLVMGetNumArgOperands(call) == 2 ? 2 : 1;
    LLVMValueRef operands[2];
    for (unsigned i = 0; i < count; i++) {
        operands[i] = LLVMGetOperand(call, i);
        if (scalar)
            operands[i] = LLVMBuildBitCast(pass->builder, operands[i], LLVMVectorType(type, 1), "");
    }
    LLVMValueRef result = apply(pass, operands, count, 0, lane_count(operands[0]));
    LLVMReplaceAllUsesWith(call, LLVMBuildBitCast(pass->builder, result, type, ""));
    LLVMInstructionEraseFromParent(call);
}

void lower_sleef_calls(LLVMModuleRef module, const target *cpu)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    lowering pass = {module, context, LLVMCreateBuilderInContext(context), cpu, NULL};
    for (LLVMValueRef function = LLVMGetFirstFunction(module), next; function; function = next) {
        next = LLVMGetNextFunction(function);
        pass.operation = find_operation(function);
        if (!pass.operation)
            continue;
        while (LLVMGetFirstUse(function))
            lower_call(&pass, LLVMGetUser(LLVMGetFirstUse(function)));
        LLVMDeleteFunction(function);
    }
    LLVMDisposeBuilder(pass.builder);
}
