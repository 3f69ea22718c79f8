// The parts of ir.h that make or change IR, but for control flow.
#include "compiler/ir/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

void ir_open(ir_unit *ir, arena *memory, const target *cpu, LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    *ir = (ir_unit){
        .memory = memory,
        .cpu = cpu,
        .context = context,
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateBuilderInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, IR_PRIVATE),
    };
}

void ir_close(ir_unit *ir)
{
    LLVMDisposeBuilder(ir->builder);
}

void ir_set_metadata(const ir_unit *ir, LLVMValueRef instruction, const char *name,
                     LLVMValueRef node)
{
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(ir->context, name, strlen(name)), node);
}

void ir_tag(const ir_unit *ir, LLVMValueRef instruction, const char *name)
{
    LLVMMetadataRef empty = LLVMMDNodeInContext2(ir->context, NULL, 0);
    ir_set_metadata(ir, instruction, name, LLVMMetadataAsValue(ir->context, empty));
}

LLVMAttributeRef ir_attribute(const ir_unit *ir, const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(ir->context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                   value);
}

void ir_add_attribute(const ir_unit *ir, LLVMValueRef function, LLVMAttributeIndex index,
                      const char *name)
{
    LLVMAddAttributeAtIndex(function, index, ir_attribute(ir, name, 0));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (LLVMIsACallInst(function))
        LLVMRemoveCallSiteEnumAttribute(function, index, kind);
    else
        LLVMRemoveEnumAttributeAtIndex(function, index, kind);
}

void ir_demand_inlining(const ir_unit *ir, LLVMValueRef function)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "alwaysinline");
    IR_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            ir_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noinline");
}

LLVMValueRef ir_integer(LLVMTypeRef type, int64_t number)
{
    if (ir_is_kind(type, LLVMVectorTypeKind)) {
        unsigned count = LLVMGetVectorSize(type);
        LLVMValueRef elements[count];
        for (unsigned i = 0; i < count; i++)
            elements[i] = ir_integer(LLVMGetElementType(type), number);
        return LLVMConstVector(elements, count);
    }
    unsigned bits = LLVMGetIntTypeWidth(type);
    uint64_t kept = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    return LLVMConstInt(type, (uint64_t)number & kept, bits > 64);
}

bool ir_works_on_scalars(LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        if (!ir_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return false;
    return ir_is_scalar(LLVMTypeOf(instruction));
}

LLVMTypeRef ir_element_type(LLVMTypeRef type)
{
    return ir_is_kind(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef ir_with_element(LLVMTypeRef type, LLVMTypeRef element)
{
    return ir_is_kind(type, LLVMVectorTypeKind) ? LLVMVectorType(element, LLVMGetVectorSize(type))
                                                : element;
}

void ir_describe_denormals(const ir_unit *ir, LLVMValueRef function)
{
    static const char name[] = "denormal-fp-math", narrow[] = "denormal-fp-math-f32";
    static const char mode[] = "dynamic,dynamic";
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, narrow, strlen(narrow));
    if (ir->flushes_denormals)
        LLVMAddAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            LLVMCreateStringAttribute(ir->context, name, strlen(name), mode, strlen(mode)));
}

LLVMValueRef ir_begin_function(ir_unit *ir, const char *name, LLVMTypeRef result,
                               LLVMTypeRef *parameters, unsigned count)
{
    LLVMValueRef function =
        LLVMAddFunction(ir->module, name, LLVMFunctionType(result, parameters, count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "nounwind");
    target_adopt_function(ir->cpu, function);
    ir_describe_denormals(ir, function);
    LLVMPositionBuilderAtEnd(ir->builder,
                             LLVMAppendBasicBlockInContext(ir->context, function, "entry"));
    return function;
}

static LLVMValueRef current_function(const ir_unit *ir)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder));
}

LLVMBasicBlockRef ir_add_block(ir_unit *ir, const char *name)
{
    return LLVMAppendBasicBlockInContext(ir->context, current_function(ir), name);
}

void ir_position_at_entry(ir_unit *ir, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(ir->builder, ir_first_instruction(function));
}

LLVMValueRef ir_mirror_phi(ir_unit *ir, LLVMValueRef phi, LLVMTypeRef type, map *made,
                           LLVMValueRef (*mirror)(void *data, LLVMValueRef input), void *data)
{
    LLVMPositionBuilderBefore(ir->builder, phi);
    LLVMValueRef twin = LLVMBuildPhi(ir->builder, type, "");
    map_put(ir->memory, made, phi, twin);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef input = mirror(data, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(twin, &input, &from, 1);
    }
    return twin;
}

LLVMValueRef ir_variable(ir_unit *ir, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function(ir));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef ir_read(ir_unit *ir, LLVMValueRef variable)
{
    return LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(variable), variable, "");
}

void ir_write(ir_unit *ir, LLVMValueRef variable, LLVMValueRef value)
{
    LLVMBuildStore(ir->builder, value, variable);
}

LLVMValueRef ir_result_variable(ir_unit *ir, LLVMTypeRef type)
{
    if (type == ir->none)
        return NULL;
    LLVMValueRef variable = ir_variable(ir, type);
    ir_write(ir, variable, LLVMGetPoison(type));
    return variable;
}

void ir_set_result(ir_unit *ir, LLVMValueRef variable, LLVMValueRef value)
{
    if (variable)
        ir_write(ir, variable, value);
}

LLVMValueRef ir_get_result(ir_unit *ir, LLVMValueRef variable)
{
    return variable ? ir_read(ir, variable) : NULL;
}

LLVMValueRef ir_scaled_offset(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef index, int64_t scale)
{
    LLVMTypeRef element = scale == 1 ? ir->i8 : LLVMArrayType2(ir->i8, (uint64_t)scale);
    return LLVMBuildGEP2(ir->builder, element, pointer, &index, 1, "");
}

LLVMValueRef ir_byte_offset(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMIsNull(bytes) && ir_is_scalar(LLVMTypeOf(bytes))
               ? pointer
               : LLVMBuildGEP2(ir->builder, ir->i8, pointer, &bytes, 1, "");
}

LLVMValueRef ir_component_address(ir_unit *ir, LLVMValueRef access, LLVMValueRef index)
{
    return LLVMBuildGEP2(ir->builder, LLVMGetElementType(ir_accessed_type(access)),
                         ir_accessed_address(access), &index, 1, "");
}

LLVMValueRef ir_load_field(ir_unit *ir, LLVMTypeRef type, LLVMValueRef record, uint64_t offset)
{
    LLVMValueRef address = ir_byte_offset(ir, record, ir_integer(ir->i64, (int64_t)offset));
    return LLVMBuildLoad2(ir->builder, type, address, "");
}

LLVMValueRef ir_call(ir_unit *ir, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMValueRef call = LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(function), function,
                                       arguments, LLVMCountParams(function), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef ir_call_named(ir_unit *ir, const char *name, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (!function) {
        LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        function = LLVMAddFunction(ir->module, name, LLVMFunctionType(result, types, count, false));
    }
    return ir_call(ir, function, arguments);
}

LLVMValueRef ir_string(const ir_unit *ir, const char *text)
{
    LLVMValueRef bytes = LLVMConstStringInContext2(ir->context, text, strlen(text), false);
    LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(bytes), "text");
    LLVMSetInitializer(global, bytes);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(global, true);
    return global;
}

LLVMValueRef ir_intrinsic(ir_unit *ir, const char *name, LLVMTypeRef *overloads, unsigned count)
{
    return LLVMGetIntrinsicDeclaration(ir->module, LLVMLookupIntrinsicID(name, strlen(name)),
                                       overloads, count);
}

LLVMValueRef ir_combine(ir_unit *ir, const char *name, LLVMValueRef a, LLVMValueRef b)
{
    LLVMTypeRef type = LLVMTypeOf(a);
    return ir_call(ir, ir_intrinsic(ir, name, &type, 1), (LLVMValueRef[]){a, b});
}

LLVMValueRef ir_copy(ir_unit *ir, LLVMValueRef instruction, const LLVMValueRef *inputs)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        LLVMSetOperand(copy, i, inputs[i]);
    LLVMInsertIntoBuilder(ir->builder, copy);
    LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(instruction));
    return copy;
}

void ir_move_before(LLVMValueRef instruction, LLVMValueRef place)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(place)));
    LLVMPositionBuilderBefore(builder, place);
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(builder, instruction);
    LLVMDisposeBuilder(builder);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

void ir_verify(LLVMValueRef function)
{
    LLVMVerifyFunction(function, LLVMAbortProcessAction);
}

void ir_run_passes(ir_unit *ir, LLVMValueRef function, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
#ifdef WEFT_VERIFY_EVERY_PASS
    if (function)
        ir_verify(function);
    else
        LLVMVerifyModule(ir->module, LLVMAbortProcessAction, NULL);
    LLVMPassBuilderOptionsSetVerifyEach(options, true);
#endif
    LLVMTargetMachineRef machine = ir->cpu->machine;
    LLVMCantFail(function ? LLVMRunPassesOnFunction(function, passes, machine, options)
                          : LLVMRunPasses(ir->module, passes, machine, options));
    LLVMDisposePassBuilderOptions(options);
}

void ir_drop_hints(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_calls(instruction, "llvm.lifetime.") || ir_calls(instruction, "llvm.assume") ||
            ir_calls(instruction, "llvm.experimental.noalias.scope.decl") ||
            ir_calls(instruction, "llvm.prefetch"))
            LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef ir_opaque_copy(ir_unit *ir, LLVMValueRef value, const char *constraints)
{
    LLVMTypeRef copied = LLVMTypeOf(value), type = LLVMFunctionType(copied, &copied, 1, false);
    LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false,
                                            false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(ir->builder, type, nothing, &value, 1, "");
}
