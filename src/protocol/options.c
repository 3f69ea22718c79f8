#include "protocol/options.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

enum {
    COMPILING = STAGE_COMPILE | STAGE_BUILD,
    ANY_STAGE = STAGE_COMPILE | STAGE_BUILD | STAGE_LINK,
    UNSAFE_MATH = OPTION_UNSAFE_MATH | OPTION_NO_SIGNED_ZEROS,
};

// An option without a value. One with neither flags nor an argument is accepted and ignored.
typedef struct switch_option {
    const char *name;
    unsigned stages;
    uint32_t flags;
    bool for_clang;
} switch_option;

static const switch_option switches[] = {
    {"-cl-single-precision-constant", COMPILING, 0, true},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING, 0, true},
    {"-cl-mad-enable", COMPILING, 0, true},
    {"-cl-uniform-work-group-size", COMPILING, 0, true},
    {"-cl-opt-disable", COMPILING, OPTION_NO_OPTIMISATION, false},
    {"-cl-kernel-arg-info", COMPILING, OPTION_ARGUMENT_INFO, false},
    {"-g", COMPILING, OPTION_DEBUG, false},
    {"-w", COMPILING, 0, true},
    {"-Werror", COMPILING, OPTION_WARNINGS_ARE_ERRORS, true},

    {"-cl-denorms-are-zero", ANY_STAGE, OPTION_FLUSH_DENORMALS, false},
    {"-cl-no-signed-zeros", ANY_STAGE, OPTION_NO_SIGNED_ZEROS, true},
    {"-cl-finite-math-only", ANY_STAGE, OPTION_FINITE_MATH, true},
    {"-cl-unsafe-math-optimizations", ANY_STAGE, UNSAFE_MATH, true},
    {"-cl-fast-relaxed-math", ANY_STAGE, UNSAFE_MATH | OPTION_FINITE_MATH, true},
    {"-cl-no-subgroup-ifp", ANY_STAGE, 0, false},

    {"-create-library", STAGE_LINK, OPTION_CREATE_LIBRARY, false},
    {"-enable-link-options", STAGE_LINK, OPTION_ENABLE_LINK_OPTIONS, false},

    // Not in today's specification, but programs pass them.
    {"-cl-no-signed-zeroes", STAGE_LINK, OPTION_NO_SIGNED_ZEROS, false},
    {"-cl-strict-aliasing", COMPILING, 0, false},
    {"-O0", COMPILING, OPTION_NO_OPTIMISATION, false},
    {"-O", COMPILING, 0, false},
    {"-O1", COMPILING, 0, false},
    {"-O2", COMPILING, 0, false},
    {"-O3", COMPILING, 0, false},
    {"-Os", COMPILING, 0, false},
};

static const struct {
    const char *name;
    const char *other_spelling;
    unsigned version;
    bool cxx;
} languages[] = {
    {"CL1.0", "cl1.0", 100, false},        {"CL1.1", "cl1.1", 110, false},
    {"CL1.2", "cl1.2", 120, false},        {"CL2.0", "cl2.0", 200, false},
    {"CL3.0", "cl3.0", 300, false},        {"CL3.1", "cl3.1", 310, false},
    {"CLC++", "clc++", 200, true},         {"CLC++1.0", "clc++1.0", 200, true},
    {"CLC++2021", "clc++2021", 300, true},
};

typedef struct parser {
    const char *next;
    byte_buffer word;
    option_stage stage;
    build_options *options;
    byte_buffer *log;
} parser;

// The functions of <ctype.h> would follow the host's locale.
#define SPACES " \t\n\v\f\r"
#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool refuse(parser *state, const char *problem, const char *option)
{
    bytes_printf(state->log, "error: %s '", problem);
    text_append_name(state->log, option);
    bytes_printf(state->log, "'\n");
    return false;
}

// Single quotes group a whole word or a path. Elsewhere they belong to a character constant.
static bool opens_quotation(const parser *state, char character)
{
    return character == '"' || (character == '\'' && (state->word.size == 0 ||
                                                      strcmp(bytes_text(&state->word), "-I") == 0));
}

// Replaces `word` with the next one, which is empty at the end of the text.
static bool read_word(parser *state)
{
    const char *start = state->next + strspn(state->next, SPACES), *at = start;
    bytes_truncate(&state->word, 0);
    char quote = 0;
    for (; *at && (quote || !is_one_of(*at, SPACES)); at++) {
        if (at[0] == '\\' && is_one_of(at[1], "\" ")) {
            bytes_append(&state->word, ++at, 1);
        } else if (quote ? *at == quote : opens_quotation(state, *at)) {
            quote = quote ? 0 : *at;
        } else if (!quote && at[0] == '\'' && at[1] && at[2] == '\'') {
            bytes_append(&state->word, at, 3);
            at += 2;
        } else {
            bytes_append(&state->word, at, 1);
        }
    }
    state->next = at;
    return !quote || refuse(state, "no closing quote in the option", start);
}

static bool at_end(const parser *state)
{
    return !state->next[strspn(state->next, SPACES)];
}

static void pass_to_clang(parser *state, const char *prefix, const char *value)
{
    bytes_printf(&state->options->arguments, "%s%s%c", prefix, value, '\0');
}

// -D, -U or -I, whose value is joined to it or is the next word. Clang gets them joined, so that no
// value can be taken for an option.
static bool read_preprocessor_option(parser *state)
{
    const char option[] = {'-', state->word.data[1], '\0'};
    const char *value = state->word.data + 2;
    if (!*value) {
        if (at_end(state))
            return refuse(state, "no value after the option", option);
        if (!read_word(state))
            return false;
        value = bytes_text(&state->word);
    }
    if (option[1] == 'I') {
        // To Clang, "-I-" is another option and "=" stands for a system root.
        pass_to_clang(state, is_one_of(*value, "-=") || !*value ? "-I./" : "-I", value);
        return true;
    }
    if (!is_one_of(*value, LETTERS "_$") && (unsigned char)*value < 0x80)
        return refuse(state, "-D and -U need a macro name, not", value);
    pass_to_clang(state, option, value);
    return true;
}

// -cl-std=VERSION, with or without spaces around the sign.
static bool read_language(parser *state)
{
    const char *value = state->word.data + strlen("-cl-std");
    if (!*value) {
        if (!read_word(state))
            return false;
        value = bytes_text(&state->word);
    }
    if (*value++ != '=')
        return refuse(state, "no '=' and version after the option", "-cl-std");
    if (!*value) {
        if (!read_word(state))
            return false;
        value = bytes_text(&state->word);
    }
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (strcmp(value, languages[i].name) == 0 ||
            strcmp(value, languages[i].other_spelling) == 0) {
            state->options->language_version = languages[i].version;
            state->options->cxx = languages[i].cxx;
            return true;
        }
    }
    return refuse(state, "-cl-std names an unsupported language:", value);
}

// Such as -Wall or -Wno-error=unused-variable. A comma would address one of the driver's tools.
static bool is_warning_option(const char *word)
{
    return strncmp(word, "-W", 2) == 0 && word[2] && !word[strspn(word, LETTERS DIGITS "-=#+")];
}

static bool read_option(parser *state)
{
    const char *word = bytes_text(&state->word);
    for (const switch_option *option = switches; option < switches + COUNT_OF(switches); option++) {
        if (strcmp(word, option->name) != 0 || !(option->stages & state->stage))
            continue;
        state->options->flags |= option->flags;
        if (option->for_clang)
            pass_to_clang(state, "", word);
        return true;
    }
    if (state->stage == STAGE_LINK)
        return refuse(state, "unknown link option", word);
    if (word[0] == '-' && is_one_of(word[1], "DUI"))
        return read_preprocessor_option(state);
    if (strcmp(word, "-cl-std") == 0 || strncmp(word, "-cl-std=", strlen("-cl-std=")) == 0)
        return read_language(state);
    if (strcmp(word, "-s") == 0) // Intel's name for the source, of which Weft keeps its own copy
        return at_end(state) ? refuse(state, "no value after the option", "-s") : read_word(state);
    if (!is_warning_option(word))
        return refuse(state, "unknown build option", word);
    pass_to_clang(state, "", word);
    return true;
}

build_status options_parse(const char *text, option_stage stage, build_options *options,
                           byte_buffer *log)
{
    *options = (build_options){0};
    parser state = {.next = text ? text : "", .stage = stage, .options = options, .log = log};
    bool valid = true;
    while (valid && !at_end(&state))
        valid = read_word(&state) && (!state.word.size || read_option(&state));
    if (valid && (options->flags & OPTION_ENABLE_LINK_OPTIONS) &&
        !(options->flags & OPTION_CREATE_LIBRARY))
        valid = refuse(&state, "-create-library must accompany", "-enable-link-options");

    bool out_of_memory = state.word.failed || options->arguments.failed;
    bytes_free(&state.word);
    if (out_of_memory)
        return BUILD_NO_MEMORY;
    return valid ? BUILD_OK : BUILD_BAD_OPTIONS;
}

bool options_pass(const build_options *options, const char *argument)
{
    const byte_buffer *given = &options->arguments;
    for (size_t at = 0; at < given->size; at += strlen(given->data + at) + 1)
        if (strcmp(given->data + at, argument) == 0)
            return true;
    return false;
}

void options_free(build_options *options)
{
    bytes_free(&options->arguments);
}
