#include "compiler/lower/races.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/lower/sites.h"
#include "weft/races.h"

#include <llvm-c/DebugInfo.h>

typedef struct instrumenter {
    ir_unit *ir;
    const program_binary *binary;
    ir_values sites;  // weft_site records
    map site_numbers; // by file, a map by line
} instrumenter;

static void export_records(const ir_unit *ir, const char *name, const ir_values *records)
{
    LLVMValueRef array =
        LLVMConstArray2(LLVMTypeOf(records->items[0]), records->items, records->count);
    LLVMSetInitializer(LLVMAddGlobal(ir->module, LLVMTypeOf(array), name), array);
}

static void add_site(instrumenter *pass, const char *description)
{
    const ir_unit *ir = pass->ir;
    LLVMValueRef fields[] = {ir_string(ir, description), ir_integer(ir->i64, 0)};
    VECTOR_PUSH(ir->memory, &pass->sites, LLVMConstStructInContext(ir->context, fields, 2, false));
}

static LLVMValueRef site_of(instrumenter *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (!file)
        return ir_integer(ir->i32, 0);
    if (!map_get(&pass->site_numbers, file))
        map_put(ir->memory, &pass->site_numbers, file, ARENA_NEW(ir->memory, map, 1));
    map *lines = map_get(&pass->site_numbers, file);
    const void *line = (const void *)(LLVMDILocationGetLine(location) + UINT64_C(1));
    if (!map_get(lines, line)) {
        bool has_room = pass->sites.count < 1 << WEFT_SITE_BITS;
        map_put(ir->memory, lines, line, ir_integer(ir->i32, has_room ? pass->sites.count : 0));
        add_site(pass, site_describe(ir, pass->binary, instruction));
    }
    return map_get(lines, line);
}

static bool is_shared(LLVMValueRef address)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(address));
    return space == IR_GLOBAL || space == IR_LOCAL || space == IR_GENERIC;
}

// `stored` may be NULL.
static void report_access(instrumenter *pass, LLVMValueRef instruction, LLVMValueRef address,
                          LLVMValueRef bytes, unsigned access, LLVMValueRef stored)
{
    ir_unit *ir = pass->ir;
    if (!is_shared(address))
        return;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(address));
    LLVMValueRef is_local = space == IR_GENERIC
                                ? ir_call_named(ir, "__weft_is_local", ir->i1, &address, 1)
                                : ir_integer(ir->i1, space == IR_LOCAL);
    LLVMValueRef arguments[] = {
        LLVMBuildPointerCast(ir->builder, address, ir->pointer, ""),
        LLVMBuildZExtOrBitCast(ir->builder, bytes, ir->i64, ""),
        LLVMBuildSelect(ir->builder, is_local, ir_integer(ir->i32, access | WEFT_ACCESS_LOCAL),
                        ir_integer(ir->i32, access), ""),
        site_of(pass, instruction),
        stored ? LLVMBuildPointerCast(ir->builder, stored, ir->pointer, "")
               : LLVMConstNull(ir->pointer),
    };
    ir_call_named(ir, "weft_race_access", ir->none, arguments, COUNT_OF(arguments));
}

// Clang reads `v.x`, `v.xy` or `v[i]` by loading all of the vector. Returns the indices of the
// components, or none if the load is not of this kind.
static ir_values components_read(const ir_unit *ir, LLVMValueRef load)
{
    ir_values indices = {0};
    LLVMValueRef user = ir_only_user(load);
    if (!user || !ir_is_kind(LLVMTypeOf(load), LLVMVectorTypeKind) ||
        LLVMGetOperand(user, 0) != load)
        return indices;
    if (LLVMIsAExtractElementInst(user))
        VECTOR_PUSH(ir->memory, &indices, LLVMGetOperand(user, 1));
    for (unsigned i = 0; LLVMIsAShuffleVectorInst(user) && i < LLVMGetNumMaskElements(user); i++) {
        int source = LLVMGetMaskValue(user, i);
        if (source >= 0 && source < (int)LLVMGetVectorSize(LLVMTypeOf(load)))
            VECTOR_PUSH(ir->memory, &indices, ir_integer(ir->i32, source));
    }
    return indices;
}

static unsigned classify(LLVMValueRef instruction)
{
    unsigned access = LLVMIsALoadInst(instruction) ? 0 : WEFT_ACCESS_WRITES;
    if (!LLVMIsAtomic(instruction))
        return access;
    LLVMAtomicOrdering order = LLVMIsAAtomicCmpXchgInst(instruction)
                                   ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                   : LLVMGetOrdering(instruction);
    bool releases = access && order >= LLVMAtomicOrderingRelease;
    if (LLVMIsAAtomicCmpXchgInst(instruction) ||
        (LLVMIsAAtomicRMWInst(instruction) &&
         LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpXchg))
        access |= WEFT_ACCESS_UPDATES;
    return access | WEFT_ACCESS_ATOMIC | (releases ? WEFT_ACCESS_RELEASES : 0);
}

static void instrument_access(instrumenter *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef address = ir_accessed_address(instruction), stored = NULL;
    LLVMTypeRef type = ir_accessed_type(instruction);
    ir_values indices =
        LLVMIsALoadInst(instruction) ? components_read(ir, instruction) : (ir_values){0};
    if (indices.count) // a subscript is computed after the load
        LLVMPositionBuilderBefore(ir->builder, ir_only_user(instruction));
    VECTOR_EACH (index, &indices)
        report_access(pass, instruction, ir_component_address(ir, instruction, *index),
                      ir_integer(ir->i64, (int64_t)ir_size(ir, LLVMGetElementType(type))), 0, NULL);
    if (indices.count)
        return;
    if (LLVMIsAStoreInst(instruction)) {
        stored = ir_variable(ir, type);
        LLVMPositionBuilderBefore(ir->builder, instruction);
        ir_write(ir, stored, LLVMGetOperand(instruction, 0));
    }
    LLVMValueRef bytes = ir_integer(ir->i64, (int64_t)LLVMStoreSizeOfType(ir->layout, type));
    report_access(pass, instruction, address, bytes, classify(instruction), stored);
}

static void instrument(instrumenter *pass, LLVMValueRef instruction)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef address = ir_accessed_address(instruction), callee = ir_callee(instruction);
    LLVMPositionBuilderBefore(ir->builder, instruction);
    if (address && is_shared(address)) {
        instrument_access(pass, instruction);
    } else if (LLVMIsAMemIntrinsic(instruction)) {
        LLVMValueRef from = LLVMIsAMemSetInst(instruction) ? NULL : LLVMGetOperand(instruction, 1);
        LLVMValueRef bytes = LLVMGetOperand(instruction, 2);
        if (from)
            report_access(pass, instruction, from, bytes, 0, NULL);
        report_access(pass, instruction, LLVMGetOperand(instruction, 0), bytes, WEFT_ACCESS_WRITES,
                      from);
    } else if (ir_opcode(instruction) == LLVMFence) {
        ir_call_named(ir, "weft_race_fence", ir->none, NULL, 0);
    } else if (callee && !LLVMGetIntrinsicID(callee) && LLVMInstructionGetDebugLoc(instruction)) {
        ir_call_named(ir, "weft_race_call", ir->none, &(LLVMValueRef){site_of(pass, instruction)},
                      1);
    }
}

static void export_local_variables(const ir_unit *ir)
{
    LLVMTypeRef fields[] = {ir->pointer, LLVMPointerTypeInContext(ir->context, IR_LOCAL), ir->i64};
    LLVMTypeRef record = LLVMStructTypeInContext(ir->context, fields, COUNT_OF(fields), false);
    ir_values variables = {0};
    IR_EACH_GLOBAL (global, ir->module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != IR_LOCAL)
            continue;
        LLVMValueRef values[] = {
            ir_string(ir, site_variable_name(ir, global)),
            global,
            ir_integer(ir->i64, (int64_t)ir_size(ir, LLVMGlobalGetValueType(global))),
        };
        VECTOR_PUSH(ir->memory, &variables, LLVMConstNamedStruct(record, values, COUNT_OF(values)));
    }
    VECTOR_PUSH(ir->memory, &variables, LLVMConstNull(record));
    export_records(ir, WEFT_LOCAL_VARIABLES_SYMBOL, &variables);
}

void lower_race_checks(ir_unit *ir, const program_binary *binary)
{
    instrumenter pass = {.ir = ir, .binary = binary};
    add_site(&pass, "an unknown line");
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            instrument(&pass, instruction);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    export_records(ir, WEFT_SITES_SYMBOL, &pass.sites);
    export_local_variables(ir);
}
