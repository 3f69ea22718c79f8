// Pieces of the library are gathered in a module of their own, which is then linked once. LLVM's
// linker scans its destination on every call, which is slow for a large program; and this way a
// program's own function never stands in for a built-in that another built-in calls.
#include "compiler/lower/library.h"

#include "base/vector.h"
#include "compiler/lower/library_archive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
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

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

// The library's definition of a function or variable that is only declared, or else NULL.
static const library_symbol *missing_definition(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) ? find_symbol(name_of(global)) : NULL;
}

static const library_symbol *first_missing_definition(LLVMModuleRef module)
{
    const library_symbol *symbol = NULL;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function && !symbol;
         function = LLVMGetNextFunction(function))
        symbol = missing_definition(function);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable && !symbol;
         variable = LLVMGetNextGlobal(variable))
        symbol = missing_definition(variable);
    return symbol;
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
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable;
         variable = LLVMGetNextGlobal(variable))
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
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        const library_symbol *symbol = missing_definition(function);
        if (symbol && LLVMGetFirstUse(function)) {
            LLVMAddFunction(gathered, name_of(function), LLVMGlobalGetValueType(function));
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
