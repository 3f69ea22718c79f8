// From OpenCL C text to an object: Clang's arguments, and a record of the files that it looked at.
#include "compiler/frontend/unit.h"

#include "base/numbers.h"
#include "compiler/frontend/clang/bridge.h"
#include "compiler/frontend/declarations.h"
#include "compiler/ir/ir.h"
#include "protocol/capabilities.h"
#include "protocol/message.h"
#include "protocol/record.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_NAME "<source>"
#define DECLARATIONS_NAME "/<declarations>"

typedef struct compilation {
    compiler_job *job;
    program_unit *unit;
    const build_options *options;
    clang_file source;
    clang_file *headers; // with room for the declarations after them
    size_t header_count;
    VECTOR(const char *) arguments;
} compilation;

static const char *const common_arguments[] = {
    "-cl-kernel-arg-info",
    "-ffp-contract=on",
    "-mlong-double-64",
    "-dwarf-version=5",
    "-ferror-limit",
    "50",
    "-disable-llvm-verifier",
    // Passing a variable that was never set must stay harmless.
    "-no-enable-noundef-analysis",
    // Clang would make poison of `(uint)-1.0f`. lower/floating_point.c gives the result.
    "-fno-strict-float-cast-overflow",
    // Strings given to clCreateProgramWithSource often count their NULs.
    "-Wno-null-character",
    // Clang takes its stack for 8 MiB, and the size of its frames depends on who built it.
    "-Wno-stack-exhausted",
    // Programs that see these take the device for one that reads SPIR.
    "-U__SPIR__",
    "-U__SPIR",
    "-U__SPIR64__",
    "-U__SPIR64",
    "-D__OPENCL_VERSION__=310",
    "-DCL_VERSION_3_1=310",
    "-D__WEFT__",
    "-D__builtin_debugtrap=__builtin_trap",
    ("-include" DECLARATIONS_NAME),
};

// Errors in today's Clang, but real programs date from when they were warnings.
static const char *const lenient_arguments[] = {
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=return-mismatch",
};

static void add_argument(compilation *state, const char *argument)
{
    VECTOR_PUSH(&state->job->memory, &state->arguments, argument);
}

// Clang declares these extensions' functions by their feature macros, under every language version.
static bool is_part_of_extension(const char *feature)
{
    return strstr(feature, "_integer_dot_product_") || strstr(feature, "_kernel_clock_");
}

static void add_capabilities(compilation *state, unsigned version)
{
    arena *memory = &state->job->memory;
    add_argument(state, "-cl-ext=-all");
    for (const capability *row = capabilities; row < capabilities + capability_count; row++) {
        if (row->kind == CAPABILITY_API_EXTENSION || row->kind == CAPABILITY_UNLISTED)
            continue;
        add_argument(state, arena_printf(memory, "-cl-ext=+%s", row->name));
        // Clang defines only the macros that it knows.
        if (row->kind != CAPABILITY_FEATURE || version >= 300 || is_part_of_extension(row->name))
            add_argument(state, arena_printf(memory, "-D%s", row->name));
    }
    if (capability_present("__opencl_c_images"))
        add_argument(state, "-D__IMAGE_SUPPORT__");
}

static void add_language(compilation *state, unsigned version, bool cxx)
{
    arena *memory = &state->job->memory;
    if (cxx) {
        add_argument(state, version == 200 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021");
        add_argument(state, "-fc++-static-destructors=none");
        return;
    }
    unsigned known = min_u64(version, 300); // 3.1 only makes some extensions part of the core
    add_argument(state, arena_printf(memory, "-cl-std=CL%u.%u", known / 100, known / 10 % 10));
    if (known != version) {
        add_argument(state, "-U__OPENCL_C_VERSION__");
        add_argument(state, arena_printf(memory, "-D__OPENCL_C_VERSION__=%u", version));
    }
    // Programs expect a plain `inline` function to be defined. See share_inline_functions.
    add_argument(state, "-fgnu89-inline");
}

static void choose_arguments(compilation *state, unsigned version)
{
    arena *memory = &state->job->memory;
    const build_options *options = state->options;
    state->arguments.count = 0;
    add_language(state, version, options->cxx);
    add_argument(state, "-fbracket-depth");
    add_argument(state, arena_printf(memory, "%d", BUILD_MAX_NESTING));
    add_argument(state, options->flags & OPTION_DEBUG ? "-debug-info-kind=standalone"
                                                      : "-debug-info-kind=line-tables-only");
    if (LLVMContextShouldDiscardValueNames(state->job->context))
        add_argument(state, "-discard-value-names");
    for (size_t i = 0; i < COUNT_OF(common_arguments); i++)
        add_argument(state, common_arguments[i]);
    if (!(options->flags & OPTION_WARNINGS_ARE_ERRORS))
        for (size_t i = 0; i < COUNT_OF(lenient_arguments); i++)
            add_argument(state, lenient_arguments[i]);
    // A stray word would pass for a program-scope variable, and excuse a broken source as 3.0.
    if (!options->language_version && version >= 200)
        add_argument(state, "-Werror=implicit-int");
    if (options->flags & OPTION_FINITE_MATH) {
        add_argument(state, "-menable-no-infs");
        add_argument(state, "-menable-no-nans");
    }
    if (options->flags & OPTION_UNSAFE_MATH)
        add_argument(state, "-ffp-contract=fast-honor-pragmas");
    add_capabilities(state, version);

    const byte_buffer *given = &options->arguments;
    for (size_t at = 0; at < given->size; at += strlen(given->data + at) + 1)
        add_argument(state, given->data + at);
    add_argument(state, "-I.");
    const char *name = state->source.name, *slash = strrchr(name, '/');
    if (slash) // Clang is given a copy in memory, and would not look beside the original
        add_argument(state, arena_printf(memory, "-iquote%.*s", (int)(slash + 1 - name), name));
}

static void keep_source(compilation *state, const char *name, byte_span text)
{
    VECTOR_PUSH(&state->job->memory, &state->unit->sources,
                (source_file){name, text, .is_annexed = !(state->options->flags & OPTION_DEBUG)});
}

static void record_path(void *observer, const clang_file *file, clang_path_state found)
{
    static const path_state states[] = {
        [CLANG_PATH_MISSING] = PATH_MISSING,
        [CLANG_PATH_FOLDER] = PATH_FOLDER,
        [CLANG_PATH_FILE] = PATH_FILE,
    };
    compilation *state = observer;
    compiler_job *job = state->job;
    size_t begun = record_begin(&job->dependencies, REPLY_DEPENDENCY);
    record_put_string(&job->dependencies, DEPENDENCY_PATH, file->name);
    record_put_number(&job->dependencies, DEPENDENCY_STATE, states[found]);
    if (file->text) {
        byte_span text = {job_copy(job, (byte_span){file->text, file->size}), file->size};
        digest contents = digest_of(text);
        record_put(&job->dependencies, DEPENDENCY_DIGEST, SPAN_OF_OBJECT(contents));
        keep_source(state, job_copy(job, span_of_string(file->name)), text);
    }
    record_end(&job->dependencies, begun);
}

// Drops what comes of reading files into strings and joining them: a byte order mark where a file
// may have begun, and NULs or an end-of-file character at the end.
static clang_file add_source(compilation *state, source_file file)
{
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    const char *next = file.text.data, *end = next + file.text.size;
    while (end > next && (end[-1] == '\0' || end[-1] == '\x1a'))
        end--;
    char *text = ARENA_NEW(&state->job->memory, char, end - next);
    size_t size = 0;
    while (next < end) {
        bool may_begin_file = size == 0 || strchr("\n;}", text[size - 1]);
        if (may_begin_file && end - next >= 3 && memcmp(next, mark, sizeof mark) == 0)
            next += sizeof mark;
        else
            text[size++] = *next++;
    }
    keep_source(state, file.name, (byte_span){text, size});
    return (clang_file){file.name, text, size};
}

// Several objects may define one inline function, and each definition must be usable.
static void share_inline_functions(LLVMModuleRef module)
{
    unsigned hint = LLVMGetEnumAttributeKindForName("inlinehint", strlen("inlinehint"));
    unsigned always = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    IR_EACH_FUNCTION (function, module) {
        LLVMLinkage linkage = LLVMGetLinkage(function);
        bool is_inline = LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, hint) ||
                         LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, always);
        if (linkage == LLVMAvailableExternallyLinkage ||
            (linkage == LLVMExternalLinkage && is_inline && !LLVMIsDeclaration(function) &&
             LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv))
            LLVMSetLinkage(function, LLVMWeakODRLinkage);
    }
}

typedef struct attempt {
    LLVMModuleRef module; // NULL after an error
    const char *log;
    unsigned supplements;
} attempt;

static attempt run_clang(compilation *state, unsigned supplements)
{
    compiler_job *job = state->job;
    const char *declarations = declarations_text(&job->memory, supplements);
    size_t source_count = state->unit->sources.count;
    state->headers[state->header_count] =
        (clang_file){DECLARATIONS_NAME, declarations, strlen(declarations)};
    clang_result result = clang_compile(&(clang_job){
        .context = job->context,
        .arguments = state->arguments.items,
        .argument_count = state->arguments.count,
        .source = state->source,
        .headers = state->headers,
        .header_count = state->header_count + 1,
        .file_limit = BUILD_MAX_SOURCE_BYTES,
        .token_limit = BUILD_MAX_MACRO_TOKENS,
        .keep_overloads = true,
        .saw_path = record_path,
        .observer = state,
    });
    if (!result.module)
        state->unit->sources.count = source_count;
    job->used_clock |= result.used_clock;
    const char *log = job_copy(job, span_of_string(result.log));
    free(result.log);
    return (attempt){result.module, log, supplements};
}

static bool mentions(const compilation *state, const char *word)
{
    return memmem(state->source.text, state->source.size, word, strlen(word));
}

// A call of atomic_add on a `long` would otherwise build, and update half of it.
static bool may_call_atomics(const compilation *state)
{
    const byte_buffer *given = &state->options->arguments;
    return mentions(state, "atomic_") || mentions(state, "include") ||
           memmem(bytes_text(given), given->size, "atomic_", strlen("atomic_"));
}

// The program may have its own function or macro under one of their names.
static bool clashes_with_atomics(const attempt *result)
{
    return !result->module && result->supplements & SUPPLEMENT_LONG_ATOMICS &&
           ((strstr(result->log, "'atomic_") && strstr(result->log, "note: previous")) ||
            strstr(result->log, "In file included from <built-in>"));
}

static attempt compile_as(compilation *state, unsigned version)
{
    choose_arguments(state, version);
    attempt last = run_clang(state, (mentions(state, INTEL_PREFIX) ? SUPPLEMENT_INTEL : 0) |
                                        (may_call_atomics(state) ? SUPPLEMENT_LONG_ATOMICS : 0));
    if (clashes_with_atomics(&last))
        last = run_clang(state, last.supplements & ~SUPPLEMENT_LONG_ATOMICS);
    while (!last.module && declarations_missed(last.log) & ~last.supplements)
        last = run_clang(state, last.supplements | declarations_missed(last.log));
    return last;
}

static unsigned occurrences(const char *text, const char *words)
{
    unsigned count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

// Warnings that an option made errors do not count: they leave the source valid.
static bool has_errors(const attempt *result)
{
    return occurrences(result->log, "error: ") > occurrences(result->log, " [-Werror");
}

static bool defines_functions(const attempt *result)
{
    if (result->module)
        IR_EACH_FUNCTION (function, result->module)
            if (!LLVMIsDeclaration(function))
                return true;
    return false;
}

static void warn(const compilation *state, const char *text)
{
    if (!options_pass(state->options, "-w"))
        bytes_printf(&state->job->log, "%s: warning: %s\n", state->source.name, text);
}

// The specification's default is 1.2, but many programs were written for a driver whose default
// is 3.0. They fail as 1.2, or hide all of their code from it.
static attempt compile_without_version(compilation *state)
{
    attempt old = compile_as(state, 120);
    bool is_hidden = old.module && !defines_functions(&old) &&
                     (mentions(state, "__OPENCL_C_VERSION__") || mentions(state, "__opencl_c_"));
    if (old.module ? !is_hidden : !has_errors(&old))
        return old;
    attempt recent = compile_as(state, 300);
    if (is_hidden ? defines_functions(&recent) : recent.module != NULL) {
        warn(state, "built as OpenCL C 3.0, since it does not work as 1.2, the default; "
                    "add -cl-std=CL3.0 to the build options");
        return recent;
    }
    if (is_hidden || occurrences(recent.log, "error: ") >= occurrences(old.log, "error: "))
        return old;
    recent.log = arena_printf(&state->job->memory,
                              "%snote: these are the errors with -cl-std=CL3.0; there are more in "
                              "OpenCL C 1.2, the default\n",
                              recent.log);
    return recent;
}

bool unit_compile(compiler_job *job, source_file source, const source_file *headers,
                  size_t header_count, const build_options *options, program_unit *unit)
{
    *unit = (program_unit){.kind = BINARY_OBJECT, .flags = options->flags};
    compilation state = {.job = job, .unit = unit, .options = options};
    if (!source.name[0])
        source.name = SOURCE_NAME;
    state.source = add_source(&state, source);
    state.headers = ARENA_NEW(&job->memory, clang_file, header_count + 1);
    for (; state.header_count < header_count; state.header_count++)
        state.headers[state.header_count] = add_source(&state, headers[state.header_count]);

    attempt result = options->language_version ? compile_as(&state, options->language_version)
                                               : compile_without_version(&state);
    if (result.module && result.supplements & SUPPLEMENT_HALF)
        warn(&state, "arithmetic on 'half' needs '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'");
    bytes_printf(&job->log, "%s", result.log);
    unit->module = result.module;
    if (unit->module)
        share_inline_functions(unit->module);
    return unit->module != NULL;
}
