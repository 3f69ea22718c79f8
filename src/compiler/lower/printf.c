#include "compiler/lower/printf.h"

#include "base/numbers.h"
#include "weft/printf.h"

static weft_printf_type describe(const ir_unit *ir, LLVMTypeRef type)
{
    unsigned elements = 1;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        elements = LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
    }
    uint64_t bytes = LLVMStoreSizeOfType(ir->layout, type);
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

static LLVMValueRef add_type_table(ir_unit *ir, const weft_printf_type *types, unsigned count)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(ir->context, (const char *)types, count * sizeof *types, true);
    LLVMValueRef table = LLVMAddGlobal(ir->module, LLVMTypeOf(bytes), "printf.types");
    LLVMSetInitializer(table, bytes);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(table, LLVMGlobalUnnamedAddr);
    return table;
}

// Stores the elements of `value` at `offset`, and returns the offset after them.
static uint64_t pack(ir_unit *ir, LLVMValueRef record, uint64_t offset, LLVMValueRef value,
                     weft_printf_type type)
{
    bool is_vector = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
    for (unsigned i = 0; i < type.elements; i++, offset += type.element_bytes) {
        LLVMValueRef element = value;
        if (is_vector)
            element = LLVMBuildExtractElement(ir->builder, value, LLVMConstInt(ir->i64, i, 0), "");
        LLVMValueRef distance = LLVMConstInt(ir->i64, offset, false);
        LLVMValueRef address = LLVMBuildInBoundsGEP2(ir->builder, ir->i8, record, &distance, 1, "");
        LLVMSetAlignment(LLVMBuildStore(ir->builder, element, address), 1);
    }
    return offset;
}

static LLVMValueRef call_import(ir_unit *ir, LLVMValueRef format, LLVMValueRef types,
                                LLVMValueRef record)
{
    LLVMValueRef launch = ir_call_named(ir, "__weft_launch",
                                        LLVMPointerTypeInContext(ir->context, IR_GLOBAL), NULL, 0);
    LLVMValueRef arguments[] = {
        LLVMBuildPointerCast(ir->builder, launch, ir->pointer, ""),
        LLVMBuildPointerCast(ir->builder, format, ir->pointer, ""),
        types,
        record,
    };
    return ir_call_named(ir, WEFT_PRINTF_SYMBOL, ir->i32, arguments, COUNT_OF(arguments));
}

static void lower_call(ir_unit *ir, LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call) - 1;
    weft_printf_type *types = ARENA_NEW(ir->memory, weft_printf_type, count + 1);
    uint64_t bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        types[i] = is_passed_in_memory(call, i + 1)
                       ? (weft_printf_type){WEFT_PRINTF_OTHER, 0, 0}
                       : describe(ir, LLVMTypeOf(LLVMGetOperand(call, i + 1)));
        bytes += types[i].element_bytes * types[i].elements;
    }

    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef record =
        bytes ? ir_variable(ir, LLVMArrayType2(ir->i8, bytes)) : LLVMConstNull(ir->pointer);
    uint64_t offset = 0;
    for (unsigned i = 0; i < count; i++)
        offset = pack(ir, record, offset, LLVMGetOperand(call, i + 1), types[i]);
    LLVMValueRef table = add_type_table(ir, types, count + 1);
    ir_replace(call, call_import(ir, LLVMGetOperand(call, 0), table, record));
}

void lower_printf(ir_unit *ir)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return;
    // OpenCL C has no function pointers, so every use is a call.
    IR_EACH_USE (use, function)
        lower_call(ir, LLVMGetUser(use));
    LLVMDeleteFunction(function);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
