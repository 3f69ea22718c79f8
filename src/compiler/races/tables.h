// The tables through which the race checker's reports name lines and variables.
#pragma once

#include "base/map.h"
#include "compiler/ir/ir.h"
#include "protocol/binary.h"

typedef struct site_table {
    ir_unit *ir;
    const program_binary *binary;
    VECTOR(const char *) descriptions;
    map numbers; // by file, a map by line
} site_table;

site_table *tables_open(ir_unit *ir, const program_binary *binary);
// The number of the instruction's line, as a 32-bit constant.
LLVMValueRef tables_site(site_table *table, LLVMValueRef instruction);
// Adds WEFT_SITES_SYMBOL and WEFT_LOCAL_VARIABLES_SYMBOL.
void tables_export(const site_table *table);
