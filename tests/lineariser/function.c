#include "lineariser/function.h"

typedef struct writer {
    ir_unit *ir;
    const graph *flow;
    scalar_function code;
    LLVMBasicBlockRef blocks[MAX_BLOCKS];
    LLVMValueRef scripts[MAX_BLOCKS];
    LLVMValueRef trace, product, previous, trips[MAX_BLOCKS]; // variables
} writer;

static LLVMValueRef word(const ir_unit *ir, unsigned number)
{
    return ir_integer(ir->i32, number);
}

static LLVMValueRef load_row(const writer *out, unsigned row)
{
    return LLVMBuildLoad2(out->ir->builder, out->ir->i32, LLVMGetParam(out->code.llvm, row), "");
}

static LLVMValueRef variable(ir_unit *ir, LLVMValueRef first)
{
    LLVMValueRef made = ir_variable(ir, ir->i32);
    ir_write(ir, made, first);
    return made;
}

static void declare(writer *out)
{
    ir_unit *ir = out->ir;
    out->trace = variable(ir, load_row(out, ROW_SEED));
    out->product = variable(ir, word(ir, 1));
    out->previous = variable(ir, word(ir, 0));
    for (unsigned b = 0; b < out->flow->count; b++) {
        out->blocks[b] = b ? ir_add_block(ir, arena_printf(ir->memory, "b%u", b))
                           : LLVMGetInsertBlock(ir->builder);
        out->trips[b] = variable(ir, word(ir, 0));
        if (out->flow->blocks[b].successor_count == 2)
            out->scripts[b] = load_row(out, ROW_SCRIPTS + b);
    }
}

static void write_arithmetic(writer *out, unsigned b)
{
    ir_unit *ir = out->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef product = ir_read(ir, out->product);
    LLVMValueRef scaled = LLVMBuildMul(builder, ir_read(ir, out->trace), word(ir, 31), "");
    out->code.traces[b] = LLVMBuildAdd(
        builder, scaled, LLVMBuildXor(builder, product, ir_read(ir, out->previous), ""), "trace");
    ir_write(ir, out->trace, out->code.traces[b]);
    ir_write(ir, out->product, LLVMBuildMul(builder, product, word(ir, 2 * b + 3), "product"));
    ir_write(ir, out->previous, word(ir, b));
}

// Returns the clock, or NULL outside all loops.
static LLVMValueRef count_trips(writer *out, unsigned b)
{
    ir_unit *ir = out->ir;
    LLVMValueRef clock = NULL;
    for (unsigned header = 0; header < out->flow->count; header++) {
        LLVMValueRef trips = word(ir, 0);
        if (set_has(out->flow->blocks[header].loop, b)) {
            trips = ir_read(ir, out->trips[header]);
            if (header == b)
                trips = LLVMBuildAdd(ir->builder, trips, word(ir, 1), "trips");
            clock = clock ? LLVMBuildAdd(ir->builder, clock, trips, "clock") : trips;
        }
        ir_write(ir, out->trips[header], trips);
    }
    return clock;
}

static void write_block(writer *out, unsigned b)
{
    ir_unit *ir = out->ir;
    const graph_block *block = &out->flow->blocks[b];
    LLVMPositionBuilderAtEnd(ir->builder, out->blocks[b]);
    write_arithmetic(out, b);
    LLVMValueRef clock = count_trips(out, b);
    if (block->successor_count == 0) {
        LLVMBuildStore(ir->builder, out->code.traces[b], LLVMGetParam(out->code.llvm, ROW_RESULT));
        LLVMBuildRetVoid(ir->builder);
    } else if (block->successor_count == 1) {
        LLVMBuildBr(ir->builder, out->blocks[block->successors[0]]);
    } else {
        LLVMValueRef script = out->scripts[b];
        if (clock)
            script = LLVMBuildLShr(ir->builder, script, clock, "");
        LLVMBuildCondBr(ir->builder, LLVMBuildTrunc(ir->builder, script, ir->i1, "side"),
                        out->blocks[block->successors[1]], out->blocks[block->successors[0]]);
    }
}

scalar_function function_build(ir_unit *ir, const graph *flow)
{
    LLVMTypeRef parameters[ROW_COUNT];
    for (unsigned row = 0; row < ROW_COUNT; row++)
        parameters[row] = LLVMPointerTypeInContext(ir->context, IR_GLOBAL);
    writer out = {ir, flow,
                  .code.llvm = ir_begin_function(ir, "scalar", ir->none, parameters, ROW_COUNT)};
    declare(&out);
    for (unsigned b = 0; b < flow->count; b++)
        write_block(&out, b);
    ir_run_passes(ir, out.code.llvm, "mem2reg");
    return out.code;
}

void function_set_effects(ir_unit *ir, scalar_function *code, const graph *flow, const mix *kinds)
{
    for (unsigned b = 0; b < flow->count; b++) {
        if (code->stores[b])
            LLVMInstructionEraseFromParent(code->stores[b]);
        code->stores[b] = NULL;
        if (kinds->effects[b] == EFFECT_NONE)
            continue;
        LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(code->traces[b]));
        code->stores[b] = LLVMBuildStore(
            ir->builder, kinds->effects[b] == EFFECT_VARYING_STORE ? code->traces[b] : word(ir, b),
            LLVMGetParam(code->llvm, ROW_MARKS + b));
    }
}
