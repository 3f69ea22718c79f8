#include "compiler/simd/simd.h"

#include "compiler/ir/bridge.h"
#include "compiler/simd/emitter.h"

static bool has_vector_types(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) ||
            (LLVMIsAStoreInst(instruction) &&
             ir_is_kind(ir_accessed_type(instruction), LLVMVectorTypeKind)))
            return true;
    return false;
}

const cfg *simd_scalarise(ir_unit *ir, const cfg *graph)
{
    if (!has_vector_types(graph->function))
        return graph;
    LLVMValueRef copy = bridge_clone_function(graph->function);
    ir_run_passes(ir, copy, "scalarizer<load-store>,early-cse,bdce");
    return cfg_build(ir, copy);
}

LLVMBasicBlockRef simd_emit(simd_unit *unit, const shapes *known, simd_layout layout,
                            LLVMValueRef *const *arguments, LLVMValueRef lane_count)
{
    emitter out = emitter_create(unit, known, layout);
    LLVMValueRef function = known->graph->function;
    for (unsigned p = 0; p < LLVMCountParams(function); p++)
        for (unsigned row = 0; row < layout.rows; row++)
            simd_define(&out, LLVMGetParam(function, p), row, arguments[row][p]);

    lane_mask first_lanes = {0};
    if (lane_count) {
        first_lanes.parts[0] =
            LLVMBuildICmp(out.builder, LLVMIntSLT, simd_steps(&out, out.ir->i32, 1),
                          simd_splat(&out, lane_count), "");
        out.mask = &first_lanes;
    }
    out.give_up = known->may_give_up ? ir_add_block(out.ir, "give.up") : NULL;
    simd_emit_body(&out);
    return out.give_up;
}
