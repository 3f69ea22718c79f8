#include "compiler/lower/printf.h"

#include "weft/printf.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

enum {
    GLOBAL_ADDRESS_SPACE = 1
};

typedef struct lowering {
    arena *memory;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef byte, pointer;
} lowering;

static weft_printf_type describe(const lowering *pass, LLVMTypeRef type)
{
    unsigned elements = 1;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        elements = LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
    }
    uint64_t bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(pass->module), type);
    if (bytes > sizeof(uint64_t) || elements > UINT8_MAX)
        return (weft_printf_type){WEFT_PRINTF_OTHER, 0, 0};
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
        return (weft_printf_type){WEFT_PRINTF_INTEGER, bytes, elements};
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return (weft_printf_type){WEFT_PRINTF_FLOATING, bytes, elements};
    case LLVMPointerTypeKind:
        return (weft_printf_type){WEFT_PRINTF_POINTER, bytes, elements};
    default:
        return (weft_printf_type){WEFT_PRINTF_OTHER, 0, 0};
    }
}

// A struct arrives as a pointer to a copy, which must not pass for a string.
static bool is_passed_in_memory(LLVMValueRef call, unsigned operand)
{
    static const char name[] = "byval";
    unsigned kind = LLVMGetEnumAttributeKindForName(name, sizeof name - 1);
    return LLVMGetCallSiteEnumAttribute(call, operand + 1, kind) != NULL;
}

static LLVMValueRef add_type_table(const lowering *pass, const weft_printf_type *types,
                                   unsigned count)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(pass->context, (const char *)types, count * sizeof *types, true);
    LLVMValueRef table = LLVMAddGlobal(pass->module, LLVMTypeOf(bytes), "printf.types");
    LLVMSetInitializer(table, bytes);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(table, LLVMGlobalUnnamedAddr);
    return table;
}

static LLVMValueRef add_record(const lowering *pass, LLVMValueRef call, uint64_t bytes)
{
    LLVMBasicBlockRef entry =
        LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)));
    LLVMPositionBuilderBefore(pass->builder, LLVMGetFirstInstruction(entry));
    return LLVMBuildAlloca(pass->builder, LLVMArrayType2(pass->byte, bytes), "printf.record");
}

// Stores the elements of `value` at `offset`, and returns the offset after them.
static uint64_t pack(const lowering *pass, LLVMValueRef record, uint64_t offset, LLVMValueRef value,
                     weft_printf_type type)
{
    LLVMTypeRef index = LLVMInt64TypeInContext(pass->context);
    bool is_vector = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
    for (unsigned i = 0; i < type.elements; i++, offset += type.element_bytes) {
        LLVMValueRef element = value;
        if (is_vector)
            element = LLVMBuildExtractElement(pass->builder, value, LLVMConstInt(index, i, 0), "");
        LLVMValueRef distance = LLVMConstInt(index, offset, false);
        LLVMValueRef address =
            LLVMBuildInBoundsGEP2(pass->builder, pass->byte, record, &distance, 1, "");
        LLVMSetAlignment(LLVMBuildStore(pass->builder, element, address), 1);
    }
    return offset;
}

static LLVMValueRef call_by_name(const lowering *pass, const char *name, LLVMTypeRef type,
                                 LLVMValueRef *arguments)
{
    LLVMValueRef function = LLVMGetNamedFunction(pass->module, name);
    if (!function)
        function = LLVMAddFunction(pass->module, name, type);
    return LLVMBuildCall2(pass->builder, LLVMGlobalGetValueType(function), function, arguments,
                          LLVMCountParamTypes(type), "");
}

static LLVMValueRef call_import(const lowering *pass, LLVMValueRef format, LLVMValueRef types,
                                LLVMValueRef record)
{
    LLVMTypeRef global = LLVMPointerTypeInContext(pass->context, GLOBAL_ADDRESS_SPACE);
    LLVMValueRef launch =
        call_by_name(pass, "__weft_launch", LLVMFunctionType(global, NULL, 0, false), NULL);
    LLVMValueRef arguments[] = {
        LLVMBuildPointerCast(pass->builder, launch, pass->pointer, ""),
        LLVMBuildPointerCast(pass->builder, format, pass->pointer, ""),
        types,
        record,
    };
    LLVMTypeRef parameters[] = {pass->pointer, pass->pointer, pass->pointer, pass->pointer};
    LLVMTypeRef result = LLVMInt32TypeInContext(pass->context);
    return call_by_name(pass, WEFT_PRINTF_SYMBOL, LLVMFunctionType(result, parameters, 4, false),
                        arguments);
}

static void lower_call(const lowering *pass, LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call) - 1;
    weft_printf_type *types = ARENA_NEW(pass->memory, weft_printf_type, count + 1);
    uint64_t bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        types[i] = is_passed_in_memory(call, i + 1)
                       ? (weft_printf_type){WEFT_PRINTF_OTHER, 0, 0}
                       : describe(pass, LLVMTypeOf(LLVMGetOperand(call, i + 1)));
        bytes += types[i].element_bytes * types[i].elements;
    }

    LLVMValueRef record = bytes ? add_record(pass, call, bytes) : LLVMConstNull(pass->pointer);
    LLVMPositionBuilderBefore(pass->builder, call);
    uint64_t offset = 0;
    for (unsigned i = 0; i < count; i++)
        offset = pack(pass, record, offset, LLVMGetOperand(call, i + 1), types[i]);
    LLVMValueRef table = add_type_table(pass, types, count + 1);
    LLVMReplaceAllUsesWith(call, call_import(pass, LLVMGetOperand(call, 0), table, record));
    LLVMInstructionEraseFromParent(call);
}

void lower_printf(arena *memory, LLVMModuleRef module)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return;
    LLVMContextRef context = LLVMGetModuleContext(module);
    lowering pass = {
        .memory = memory,
        .module = module,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .byte = LLVMInt8TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
    // OpenCL C has no function pointers, so every use is a call.
    for (LLVMUseRef use; (use = LLVMGetFirstUse(function));)
        lower_call(&pass, LLVMGetUser(use));
    LLVMDeleteFunction(function);
    LLVMDisposeBuilder(pass.builder);
}
