#include "compiler/races/tables.h"

#include "base/numbers.h"
#include "compiler/lower/sites.h"
#include "weft/races.h"

#include <llvm-c/DebugInfo.h>

site_table *tables_open(ir_unit *ir, const program_binary *binary)
{
    site_table *table = ARENA_NEW(ir->memory, site_table, 1);
    *table = (site_table){.ir = ir, .binary = binary};
    while (table->descriptions.count <= WEFT_UNKNOWN_SITE)
        VECTOR_PUSH(ir->memory, &table->descriptions, "an unknown line");
    return table;
}

LLVMValueRef tables_site(site_table *table, LLVMValueRef instruction)
{
    ir_unit *ir = table->ir;
    LLVMValueRef unknown = ir_integer(ir->i32, WEFT_UNKNOWN_SITE);
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (!file)
        return unknown;
    if (!map_get(&table->numbers, file))
        map_put(ir->memory, &table->numbers, file, ARENA_NEW(ir->memory, map, 1));
    map *lines = map_get(&table->numbers, file);
    const void *line = (const void *)(LLVMDILocationGetLine(location) + UINT64_C(1));
    if (map_get(lines, line))
        return map_get(lines, line);
    if (table->descriptions.count == 1 << WEFT_SITE_BITS)
        return unknown;
    map_put(ir->memory, lines, line, ir_integer(ir->i32, table->descriptions.count));
    VECTOR_PUSH(ir->memory, &table->descriptions, site_describe(ir, table->binary, instruction));
    return map_get(lines, line);
}

static void export_array(const ir_unit *ir, const char *name, LLVMTypeRef type,
                         const ir_values *elements)
{
    LLVMValueRef array = LLVMConstArray2(type, elements->items, elements->count);
    LLVMSetInitializer(LLVMAddGlobal(ir->module, LLVMTypeOf(array), name), array);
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
    export_array(ir, WEFT_LOCAL_VARIABLES_SYMBOL, record, &variables);
}

void tables_export(const site_table *table)
{
    ir_values strings = {0};
    VECTOR_EACH (description, &table->descriptions)
        VECTOR_PUSH(table->ir->memory, &strings, ir_string(table->ir, *description));
    export_array(table->ir, WEFT_SITES_SYMBOL, table->ir->pointer, &strings);
    export_local_variables(table->ir);
}
