// Splits and checks the option strings of clBuildProgram, clCompileProgram and clLinkProgram.
//
// Only the options in this module's table reach Clang, so none can load a plug-in or write a file.
#pragma once

#include "base/bytes.h"
#include "protocol/status.h"

#include <stdint.h>

typedef enum option_stage {
    STAGE_COMPILE = 1 << 0,
    STAGE_LINK = 1 << 1,
    STAGE_BUILD = 1 << 2,
} option_stage;

// The numbers are stored in program binaries: append only.
enum option_flags {
    OPTION_NO_OPTIMISATION = 1 << 0,
    OPTION_DEBUG = 1 << 1,
    OPTION_ARGUMENT_INFO = 1 << 2,
    OPTION_FLUSH_DENORMALS = 1 << 3, // the runtime may run the kernels with denormals flushed
    OPTION_NO_SIGNED_ZEROS = 1 << 4,
    OPTION_FINITE_MATH = 1 << 5,
    OPTION_UNSAFE_MATH = 1 << 6,
    OPTION_CREATE_LIBRARY = 1 << 7,
    OPTION_ENABLE_LINK_OPTIONS = 1 << 8,
    OPTION_WARNINGS_ARE_ERRORS = 1 << 9,
    // No option sets these two. They come from the program's context.
    OPTION_ZERO_LOCAL = 1 << 10,
    OPTION_ZERO_PRIVATE = 1 << 11,

    OPTION_MATH_FLAGS =
        OPTION_FLUSH_DENORMALS | OPTION_NO_SIGNED_ZEROS | OPTION_FINITE_MATH | OPTION_UNSAFE_MATH,
};

typedef struct build_options {
    uint32_t flags;
    unsigned language_version; // of OpenCL C, such as 120; zero without -cl-std
    bool cxx;                  // C++ for OpenCL, in the version that builds on that one
    byte_buffer arguments;     // for Clang, each ended by a NUL
} build_options;

// `text` may be NULL. Explains BUILD_BAD_OPTIONS in `log`. Call options_free whatever the result.
build_status options_parse(const char *text, option_stage stage, build_options *options,
                           byte_buffer *log);
// Whether Clang gets exactly this argument.
bool options_pass(const build_options *options, const char *argument);
void options_free(build_options *options);
