// weft-packer turns kernels/ into the archive that the compiler embeds. Only the build runs it.
#include "base/numbers.h"
#include "compiler/frontend/clang/bridge.h"
#include "compiler/packer/pieces.h"
#include "compiler/packer/tidy.h"

#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: weft-packer compile ARCHIVE SOURCE [CLANG-ARGUMENT...]\n"
                            "       weft-packer merge ARCHIVE PART...\n";

// One library serves every language version, and computes the same on every CPU unless a file
// asks for contraction.
static const char *const library_arguments[] = {
    "-cl-std=CL3.0", "-cl-ext=+all", "-ffp-contract=off",    "-fwrapv",
    "-fno-ident",    "-Wall",        "-discard-value-names",
};

static bool compile(archive *library, const char *source, char **extra, size_t extra_count)
{
    size_t count = COUNT_OF(library_arguments) + extra_count;
    const char **arguments = ARENA_NEW(library->memory, const char *, count);
    memcpy(arguments, library_arguments, sizeof library_arguments);
    memcpy(arguments + COUNT_OF(library_arguments), extra, extra_count * sizeof *extra);

    const char *text = arena_printf(library->memory, "#include \"%s\"\n", source);
    clang_result result = clang_compile(&(clang_job){
        .context = LLVMContextCreate(),
        .arguments = arguments,
        .argument_count = count,
        .source = {"library", text, strlen(text)},
    });
    fputs(result.log, stderr);
    free(result.log);
    if (!result.module)
        return false;

    LLVMContextRef context = LLVMGetModuleContext(result.module);
    tidy_module(result.module);
    pieces_add_module(library, result.module, source);
    LLVMContextDispose(context);
    return true;
}

static bool merge(archive *library, char **parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!archive_add_file(library, parts[i]))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    arena memory = {0};
    archive library = {.memory = &memory};
    bool done = false;
    if (argc >= 4 && strcmp(argv[1], "compile") == 0)
        done = compile(&library, argv[3], argv + 4, argc - 4);
    else if (argc >= 3 && strcmp(argv[1], "merge") == 0)
        done = merge(&library, argv + 3, argc - 3);
    else
        fputs(usage, stderr);
    done = done && archive_write(&library, argv[2]);
    arena_free(&memory);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
