// Calls: of intrinsics and library functions that have vector forms, and of functions that were
// too large to inline, which get a vector form of their own.
#include "compiler/ir/bridge.h"
#include "compiler/simd/emitter.h"

#include <string.h>

typedef struct vector_form {
    unsigned width;
    bool masked;
    uint64_t uniform_parameters; // a bit for each of the first 64
    LLVMValueRef function;
    struct vector_form *next;
} vector_form;

static bool has_scalar_operands(LLVMValueRef call)
{
    for (unsigned i = 0; i < ir_input_count(call); i++)
        if (!ir_is_scalar(LLVMTypeOf(LLVMGetOperand(call, i))))
            return false;
    return true;
}

bool simd_call_widens(const shapes *known, LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee) || ir_calls(call, SIMD_LANEWISE))
        return callee;
    if (!LLVMIsAIntrinsicInst(call) || !bridge_intrinsic_widens(call) || !has_scalar_operands(call))
        return false;
    for (unsigned i = 0; i < ir_input_count(call); i++)
        if (bridge_operand_stays_scalar(call, i) &&
            !shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(call, i))))
            return false;
    return true;
}

static bool is_uniform(const vector_form *form, unsigned parameter)
{
    return parameter < 64 && (form->uniform_parameters >> parameter & 1);
}

static LLVMTypeRef *parameter_types(emitter *out, LLVMValueRef callee, const vector_form *form)
{
    unsigned count = LLVMCountParams(callee);
    LLVMTypeRef *types = ARENA_NEW(out->ir->memory, LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, i));
        types[i] = is_uniform(form, i) ? type : simd_type(out, type);
    }
    types[count] = simd_type(out, out->ir->i1);
    return types;
}

static LLVMTypeRef result_type(emitter *out, LLVMValueRef callee)
{
    return simd_type(out, LLVMGetReturnType(LLVMGlobalGetValueType(callee)));
}

static void copy_memory_effects(LLVMValueRef to, LLVMValueRef from)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("memory", strlen("memory"));
    LLVMAttributeRef effects = LLVMGetEnumAttributeAtIndex(from, LLVMAttributeFunctionIndex, kind);
    // Only "none" stays true: a vector of pointers does not count as a pointer argument.
    if (effects && LLVMGetEnumAttributeValue(effects) == 0)
        LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, effects);
}

static const char *vector_name(emitter *out, LLVMValueRef callee)
{
    return arena_printf(out->ir->memory, "%s.v%u", ir_name(callee), out->layout.width);
}

static LLVMValueRef declare_lanewise(emitter *out, LLVMValueRef callee)
{
    const char *name = vector_name(out, callee);
    LLVMValueRef function = LLVMGetNamedFunction(out->ir->module, name);
    if (function)
        return function;
    LLVMTypeRef type =
        LLVMFunctionType(result_type(out, callee), parameter_types(out, callee, &(vector_form){0}),
                         LLVMCountParams(callee), false);
    function = LLVMAddFunction(out->ir->module, name, type);
    copy_memory_effects(function, callee);
    ir_add_attribute(out->ir, function, LLVMAttributeFunctionIndex, "nounwind");
    ir_add_attribute(out->ir, function, LLVMAttributeFunctionIndex, "willreturn");
    return function;
}

static void define_vector_form(emitter *caller, LLVMValueRef callee, vector_form *form)
{
    ir_unit *ir = caller->ir;
    unsigned count = LLVMCountParams(callee);
    shape *seeds = ARENA_NEW(ir->memory, shape, count);
    for (unsigned i = 0; i < count; i++)
        seeds[i] = is_uniform(form, i) ? shape_strided(0, false) : shape_varying(false);
    const cfg *graph = simd_scalarise(ir, cfg_build(ir, bridge_clone_function(callee)));
    shapes *known = shapes_analyse(ir, graph, seeds, caller->unit->small_objects);
    known->is_quick = caller->known->is_quick;
    emitter out = emitter_create(caller->unit, known, (simd_layout){form->width, 1, 1});

    form->function = ir_begin_function(ir, vector_name(&out, callee), result_type(&out, callee),
                                       parameter_types(&out, callee, form), count + form->masked);
    ir_add_attribute(ir, form->function, LLVMAttributeFunctionIndex, "noinline");
    copy_memory_effects(form->function, callee);
    for (unsigned i = 0; i < count; i++)
        simd_define(&out, LLVMGetParam(graph->function, i), 0, LLVMGetParam(form->function, i));
    lane_mask mask = {{form->masked ? LLVMGetParam(form->function, count) : NULL}};
    out.mask = form->masked ? &mask : NULL;
    out.result = ir_result_variable(ir, result_type(&out, callee));
    simd_emit_body(&out);
    LLVMBuildRet(ir->builder, ir_get_result(ir, out.result));
    ir_verify(form->function);
}

static const vector_form *find_vector_form(emitter *out, LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    vector_form wanted = {out->layout.width, out->mask,
                          .next = map_get(&out->unit->callees, callee)};
    for (unsigned i = 0; i < ir_input_count(call) && i < 64; i++)
        wanted.uniform_parameters |=
            (uint64_t)shape_is_uniform_in_row(shape_of(out->known, LLVMGetOperand(call, i))) << i;
    for (const vector_form *made = wanted.next; made; made = made->next)
        if (made->width == wanted.width && made->masked >= wanted.masked &&
            made->uniform_parameters == wanted.uniform_parameters)
            return made;

    vector_form *form = ARENA_NEW(out->ir->memory, vector_form, 1);
    *form = wanted;
    map_put(out->ir->memory, &out->unit->callees, callee, form);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(out->builder);
    define_vector_form(out, callee, form);
    LLVMPositionBuilderAtEnd(out->builder, here);
    return form;
}

static LLVMValueRef *widen_arguments(emitter *out, LLVMValueRef call, LLVMValueRef function,
                                     unsigned part)
{
    LLVMValueRef *arguments = ARENA_NEW(out->ir->memory, LLVMValueRef, ir_input_count(call) + 1);
    for (unsigned i = 0; i < ir_input_count(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        bool stays = LLVMTypeOf(LLVMGetParam(function, i)) == LLVMTypeOf(operand);
        arguments[i] = stays ? simd_base(out, operand, simd_row_of(out, part))
                             : simd_vector(out, operand, part);
    }
    return arguments;
}

static LLVMValueRef call_vector_form(emitter *out, LLVMValueRef call, unsigned part)
{
    ir_unit *ir = out->ir;
    LLVMValueRef function = find_vector_form(out, call)->function;
    LLVMValueRef *arguments = widen_arguments(out, call, function, part);
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, call), part);
    arguments[ir_input_count(call)] = simd_lanes(out, mask);

    LLVMValueRef result = ir_result_variable(ir, simd_type(out, LLVMTypeOf(call)));
    ir_choice choice = ir_if(ir, simd_any(out, out->part_count > 1 ? mask : NULL));
    ir_set_result(ir, result, ir_call(ir, function, arguments));
    ir_end_if(ir, choice);
    return ir_get_result(ir, result);
}

LLVMValueRef simd_call(emitter *out, LLVMValueRef call, unsigned part)
{
    if (!simd_call_widens(out->known, call))
        return simd_lane_by_lane(out, call, part);
    LLVMValueRef callee = ir_callee(call);
    if (!LLVMIsDeclaration(callee))
        return call_vector_form(out, call, part);

    LLVMValueRef function = LLVMIsAIntrinsicInst(call)
                                ? bridge_widen_intrinsic(call, out->layout.width)
                                : declare_lanewise(out, callee);
    LLVMValueRef wide = ir_call(out->ir, function, widen_arguments(out, call, function, part));
    bridge_copy_flags(wide, call);
    return wide;
}
