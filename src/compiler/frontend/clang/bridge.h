// Runs Clang on one OpenCL C source, for users' programs and for the built-in library alike.
//
// The module is for spir64 and has not been optimised, but is ready to be: it has lifetime markers
// and neither optnone nor type-based alias information. Images, samplers and events are plain
// pointers. Clang's OpenCL declarations are built in, so no file of LLVM's is needed at run time.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clang_file {
    const char *name; // as diagnostics, line tables and #include lines spell it
    const char *text;
    size_t size;
} clang_file;

typedef enum clang_path_state {
    CLANG_PATH_MISSING,
    CLANG_PATH_FOLDER,
    CLANG_PATH_FILE,
} clang_path_state;

typedef struct clang_job {
    LLVMContextRef context;
    // For `clang -cc1`, such as -cl-std=CL3.0, -cl-ext=+all, -D and -I. The bridge adds the triple,
    // the optimisation level and the default header.
    const char *const *arguments;
    size_t argument_count;
    clang_file source;
    const clang_file *headers; // found before anything on disk
    size_t header_count;
    size_t file_limit;   // on the bytes of each file on disk; zero for none
    size_t token_limit;  // on all that macros expand to, or zero; passing it ends the process
    bool keep_overloads; // a built-in's overloads stay visible beside the source's own

    // Optional. Hears of each path that Clang looks up on disk. `file->text` is NULL unless it was
    // read.
    void (*saw_path)(void *observer, const clang_file *file, clang_path_state state);
    void *observer;
} clang_job;

typedef struct clang_result {
    LLVMModuleRef module; // NULL after an error
    char *log;            // the diagnostics, to free; empty for a clean source
    bool used_clock;      // the source expanded __DATE__, __TIME__ or __TIMESTAMP__
} clang_result;

clang_result clang_compile(const clang_job *job);

#ifdef __cplusplus
}
#endif
