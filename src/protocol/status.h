// How any step between source text and a loaded kernel ends.
#pragma once

typedef enum build_status {
    BUILD_OK,
    BUILD_FAILED,      // the program is at fault, and the log says how
    BUILD_BAD_OPTIONS, // the log names the option
    BUILD_BAD_BINARY,
    BUILD_NO_MEMORY,     // in the host process
    BUILD_COMPILER_LOST, // it did not start, crashed, was killed or passed a limit; see the log
    BUILD_DECLINED,      // the caller set terms, and they were not met
} build_status;
