// Pieces of the library are gathered in a module of their own, which is then linked once. LLVM's
// linker scans its destination on every call, which is slow for a large program; and this way a
// program's own function never stands in for a built-in that another built-in calls.
#include "compiler/lower/library.h"

#include "compiler/ir/ir.h"
#include "compiler/lower/library_archive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const library_archive weft_library;

static int compare_name_to_symbol(const void *name, const void *symbol)
{
    return strcmp(name, library_archive_at(&weft_library, ((const library_symbol *)symbol)->name));
}

static const library_symbol *find_symbol(const char *name)
{
    return bsearch(name, weft_library.symbols, weft_library.symbol_count, sizeof(library_symbol),
                   compare_name_to_symbol);
}

bool library_defines(const char *name)
{
    return find_symbol(name) != NULL;
}

// The library's definition of a function or variable that is only declared, or else NULL.
static const library_symbol *missing_definition(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) ? find_symbol(ir_name(global)) : NULL;
}

static const library_symbol *first_missing_definition(LLVMModuleRef module)
{
    IR_EACH_FUNCTION (function, module)
        if (missing_definition(function))
            return missing_definition(function);
    IR_EACH_GLOBAL (variable, module)
        if (missing_definition(variable))
            return missing_definition(variable);
    return NULL;
}

// The library is part of this executable, so no input can make it fail to load or link.
static void require_success(LLVMBool failed)
{
    if (failed) {
        fputs("the built-in library is damaged\n", stderr);
        abort();
    }
}

static void copy_target(LLVMModuleRef to, LLVMModuleRef from)
{
    LLVMSetTarget(to, LLVMGetTarget(from));
    LLVMSetModuleDataLayout(to, LLVMGetModuleDataLayout(from));
}

static void link_piece(LLVMModuleRef gathered, const library_symbol *symbol)
{
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        library_archive_at(&weft_library, symbol->piece), symbol->piece_bytes, "built-ins", false);
    LLVMModuleRef piece;
    require_success(
        LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(gathered), bitcode, &piece));
    copy_target(piece, gathered);
    require_success(LLVMLinkModules2(gathered, piece));
}

static void make_definitions_internal(LLVMModuleRef module)
{
    IR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    IR_EACH_GLOBAL (variable, module)
        if (!LLVMIsDeclaration(variable))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
}

void library_link(LLVMModuleRef module)
{
    LLVMModuleRef gathered =
        LLVMModuleCreateWithNameInContext("built-ins", LLVMGetModuleContext(module));
    copy_target(gathered, module);

    arena memory = {0};
    VECTOR(const char *) wanted = {0};
    IR_EACH_FUNCTION (function, module) {
        const library_symbol *symbol = missing_definition(function);
        if (symbol && ir_is_used(function)) {
            LLVMAddFunction(gathered, ir_name(function), LLVMGlobalGetValueType(function));
            VECTOR_PUSH(&memory, &wanted, library_archive_at(&weft_library, symbol->name));
        }
    }

    for (const library_symbol *symbol; (symbol = first_missing_definition(gathered));)
        link_piece(gathered, symbol);

    make_definitions_internal(gathered);
    VECTOR_EACH (name, &wanted)
        LLVMSetLinkage(LLVMGetNamedFunction(gathered, *name), LLVMExternalLinkage);
    require_success(LLVMLinkModules2(module, gathered));
    VECTOR_EACH (name, &wanted)
        LLVMSetLinkage(LLVMGetNamedFunction(module, *name), LLVMInternalLinkage);
    arena_free(&memory);
}
