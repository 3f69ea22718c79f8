#include "compiler/backend/debugging.h"

#include "base/numbers.h"
#include "compiler/ir/debug_bridge.h"
#include "protocol/debug_sources.h"
#include "weft/launch.h"
#include "weft/reference.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
    DWARF_UNSIGNED = 7
};

void debugging_name_entry(ir_unit *ir, const char *kernel)
{
    // Of two symbols for one address, tools prefer the one that is not weak.
    LLVMValueRef entry = LLVMGetNamedFunction(ir->module, WEFT_ENTRY_SYMBOL);
    const char *name = arena_printf(ir->memory, "kernel.%s", kernel);
    LLVMSetValueName2(entry, name, strlen(name));
    LLVMSetLinkage(
        LLVMAddAlias2(ir->module, LLVMGlobalGetValueType(entry), 0, entry, WEFT_ENTRY_SYMBOL),
        LLVMWeakAnyLinkage);
}

static void add_ids(const ir_unit *ir)
{
    static const char *const names[] = WEFT_ID_SYMBOLS;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "<ids>", strlen("<ids>"), "", 0);
    LLVMMetadataRef unit = LLVMDIBuilderCreateCompileUnit(
        builder, LLVMDWARFSourceLanguageC99, file, "", 0, false, "", 0, 0, "", 0,
        LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    LLVMMetadataRef three = LLVMDIBuilderGetOrCreateSubrange(builder, 0, 3);
    LLVMMetadataRef element = LLVMDIBuilderCreateBasicType(builder, "size_t", strlen("size_t"), 64,
                                                           DWARF_UNSIGNED, LLVMDIFlagZero);
    LLVMMetadataRef type = LLVMDIBuilderCreateArrayType(builder, 3 * 64, 64, element, &three, 1);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        LLVMTypeRef array = LLVMArrayType2(ir->i64, 3);
        LLVMValueRef global = LLVMAddGlobal(ir->module, array, names[i]);
        LLVMSetInitializer(global, LLVMConstNull(array));
        LLVMMetadataRef variable = LLVMDIBuilderCreateGlobalVariableExpression(
            builder, unit, names[i], strlen(names[i]), "", 0, file, 0, type, false,
            LLVMDIBuilderCreateExpression(builder, NULL, 0), NULL, 0);
        LLVMGlobalSetMetadata(global, LLVMGetMDKindIDInContext(ir->context, "dbg", 3), variable);
    }
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

void debugging_prepare(ir_unit *ir, const program_binary *binary, const char *source_folder)
{
    // With version 5 LLVM adds an index of names, and gdb 13 then finds nothing at all.
    bridge_set_dwarf_version(ir->module, 4);
    bridge_flatten_locations(ir->module);
    for (uint32_t i = 0; i < binary->source_count; i++) {
        debug_source source;
        if (!debug_source_of(&binary->sources[i], &source))
            continue;
        byte_buffer path = {0};
        byte_span text = binary->sources[i].text;
        debug_source_path(&source, source_folder ? source_folder : "", &path);
        bridge_move_source(ir->module, text.data, text.size, bytes_text(&path));
        bytes_free(&path);
    }
    add_ids(ir);
}
