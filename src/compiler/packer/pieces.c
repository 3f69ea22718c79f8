#include "compiler/packer/pieces.h"

#include "compiler/ir/ir.h"
#include "compiler/packer/tidy.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

// Loading a piece costs a little for each function in it, and storing it about 2 KB.
#define MOST_FUNCTIONS_IN_PIECE 12

// The variables that the module defines, and then the functions.
static ir_values list_definitions(arena *memory, LLVMModuleRef module)
{
    ir_values definitions = {0};
    IR_EACH_GLOBAL (variable, module)
        if (!LLVMIsDeclaration(variable))
            VECTOR_PUSH(memory, &definitions, variable);
    IR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            VECTOR_PUSH(memory, &definitions, function);
    return definitions;
}

static void export_statics(arena *memory, LLVMModuleRef module, const char *file_name)
{
    ir_values definitions = list_definitions(memory, module);
    VECTOR_EACH (definition, &definitions) {
        if (tidy_is_static(*definition)) {
            const char *name = arena_printf(memory, "%s.%s", ir_name(*definition), file_name);
            LLVMSetValueName2(*definition, name, strlen(name));
        }
        LLVMSetLinkage(*definition, LLVMExternalLinkage);
    }
}

static void add_piece(archive *library, LLVMModuleRef module, const ir_values *definitions)
{
    VECTOR_EACH (definition, definitions)
        LLVMSetLinkage(*definition, LLVMLinkOnceODRLinkage);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    archive_add_piece(library, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    VECTOR_EACH (definition, definitions)
        archive_add_symbol(library, ir_name(*definition));
}

// Turns the definitions [first, end) into declarations.
static void drop_definitions(arena *memory, LLVMModuleRef module, unsigned first, unsigned end)
{
    ir_values definitions = list_definitions(memory, module);
    for (unsigned i = first; i < end && i < definitions.count; i++)
        LLVMSetLinkage(definitions.items[i], LLVMAvailableExternallyLinkage);
    tidy_run_passes(module, "elim-avail-extern,strip-dead-prototypes");
}

// LLVM-C can copy only whole modules, so halving is what keeps this from being quadratic. A table
// gets a piece to itself because, unlike a function's body, it is read whenever its piece is.
static void split(archive *library, LLVMModuleRef module)
{
    ir_values definitions = list_definitions(library->memory, module);
    unsigned count = definitions.count;
    bool has_table = count > 0 && LLVMIsAGlobalVariable(definitions.items[0]);
    if (count <= (has_table ? 1 : MOST_FUNCTIONS_IN_PIECE)) {
        add_piece(library, module, &definitions);
        LLVMDisposeModule(module);
        return;
    }

    LLVMModuleRef second_half = LLVMCloneModule(module);
    drop_definitions(library->memory, module, count / 2, count);
    drop_definitions(library->memory, second_half, 0, count / 2);
    split(library, module);
    split(library, second_half);
}

void pieces_add_module(archive *library, LLVMModuleRef module, const char *file_name)
{
    LLVMSetSourceFileName(module, file_name, strlen(file_name));
    export_statics(library->memory, module, file_name);
    split(library, module);
}
