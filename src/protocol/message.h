// What the driver library and the compiler process say to each other.
//
// The library sends a request. The compiler answers MESSAGE_ACCEPTED at once, and a reply when it
// is done. Requests and replies are lists of records (protocol/record.h), each sent after its size
// as a uint64_t. Both sides come from one build of Weft, so none of this is a stable format.
#pragma once

#include "protocol/options.h"

enum {
    MESSAGE_SOCKET = 3,     // the compiler's descriptor for the conversation
    MESSAGE_ACCEPTED = '!', // one byte
};

typedef enum request_kind {
    REQUEST_COMPILE,  // source and headers to an object
    REQUEST_BUILD,    // source, or one input of any kind, to an executable
    REQUEST_LINK,     // inputs to a library or an executable
    REQUEST_GENERATE, // one kernel of one input to a shared object
} request_kind;

// Which options a request for a program binary takes.
static inline option_stage request_stage(request_kind kind)
{
    if (kind == REQUEST_BUILD)
        return STAGE_BUILD;
    return kind == REQUEST_LINK ? STAGE_LINK : STAGE_COMPILE;
}

enum request_tag {
    REQUEST_TAG_KIND = 1,
    REQUEST_TAG_OPTIONS,
    REQUEST_TAG_SOURCE,      // OpenCL C or SPIR-V
    REQUEST_TAG_SOURCE_PATH, // only from the command line
    REQUEST_TAG_HEADER,      // a source_file; repeats
    REQUEST_TAG_INPUT,       // a program binary and its annex; repeats
    REQUEST_TAG_KERNEL,      // its name
    REQUEST_TAG_VARIANT,
    // With these two the reply has no output if the launch has too much work for quick code.
    REQUEST_TAG_RANGE,         // a variant_range
    REQUEST_TAG_ARGUMENTS,     // the argument block
    REQUEST_TAG_CPU,           // a name for target_open
    REQUEST_TAG_FOLDER,        // where relative paths start
    REQUEST_TAG_SOURCE_FOLDER, // for debug_source_path
    REQUEST_TAG_ANNEX_DIGEST,  // only for the cache's key
};

enum reply_tag {
    REPLY_STATUS = 1, // a build_status
    REPLY_LOG,
    REPLY_OUTPUT,       // a program binary and its annex, or a shared object
    REPLY_DEPENDENCY,   // a list of dependency_tag; repeats
    REPLY_UNREPEATABLE, // non-zero if the output depends on the time of day
};

// A path that the compiler looked up: the reply holds for as long as the path stays as it was.
enum dependency_tag {
    DEPENDENCY_PATH = 1,
    DEPENDENCY_STATE,
    DEPENDENCY_DIGEST, // of a file that was read
};

typedef enum path_state {
    PATH_MISSING,
    PATH_FOLDER,
    PATH_FILE,
} path_state;

// Limits on a build. WEFT_BUILD_SECONDS and WEFT_BUILD_MEMORY replace the last two.
#define BUILD_MAX_SOURCE_BYTES (64 << 20) // for each file
#define BUILD_MAX_NESTING 1024
#define BUILD_MAX_MACRO_TOKENS 30000000
#define BUILD_DEFAULT_SECONDS 600
#define BUILD_DEFAULT_MEMORY_BYTES (8ULL << 30)

// The names under which a kernel's shared object lists the functions that it needs: an array of
// strings, each ended by a NUL and the last one empty, and an array of pointers for the loader to
// fill. An object that needs none has neither.
#define IMPORT_NAMES_SYMBOL "weft_import_names"
#define IMPORT_TABLE_SYMBOL "weft_import_table"
