#include "base/settings.h"

#include "base/finding_kinds.h"
#include "base/numbers.h"
#include "base/write_guard.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct setting {
    const char *name;
    bool (*parse)(const struct setting *row, const char *text);
    void *field;
    const char *expected; // for a choice, its words in the order of their values
} setting;

static settings values;

// Returns the position of `text` among the comma-separated words, or -1.
static int find_word(const char *words, const char *text)
{
    for (int position = 0; *words; position++) {
        size_t length = strcspn(words, ",");
        if (length == strlen(text) && strncasecmp(words, text, length) == 0)
            return position;
        words += length + strspn(words + length, ", ");
    }
    return -1;
}

static bool parse_choice(const setting *row, const char *text)
{
    int position = find_word(row->expected, text);
    if (position >= 0)
        *(uint64_t *)row->field = position;
    return position >= 0;
}

// Reads a positive number, and returns what follows it or NULL.
static const char *read_number(const char *text, uint64_t *number)
{
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return isdigit((unsigned char)*text) && errno == 0 && *number > 0 ? rest : NULL;
}

static bool parse_count(const setting *row, const char *text)
{
    uint64_t count;
    const char *rest = read_number(text, &count);
    if (!rest || *rest)
        return false;
    *(uint64_t *)row->field = count;
    return true;
}

static bool parse_listed_count(const setting *row, const char *text)
{
    return find_word(row->expected, text) >= 0 && parse_count(row, text);
}

static bool parse_bytes(const setting *row, const char *text)
{
    uint64_t count;
    const char *unit = read_number(text, &count);
    if (!unit)
        return false;
    int shift = 10 * (find_word("K, M, G, T", unit) + 1);
    if ((*unit && !shift) || count > UINT64_MAX >> shift)
        return false;
    *(uint64_t *)row->field = count << shift;
    return true;
}

static bool parse_text(const setting *row, const char *text)
{
    // The host may change its environment later. Without memory for a copy, hope that it does not.
    const char *copy = strdup(text);
    *(const char **)row->field = copy ? copy : text;
    return true;
}

static bool parse_listed_text(const setting *row, const char *text)
{
    char *word = find_word(row->expected, text) >= 0 ? strdup(text) : NULL;
    for (char *letter = word; letter && *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    *(const char **)row->field = word;
    return word != NULL;
}

// The file is opened later, when the host may have changed its folder.
static bool parse_file(const setting *row, const char *text)
{
    char folder[PATH_MAX], *path;
    if (text[0] == '/' || !getcwd(folder, sizeof folder) ||
        asprintf(&path, "%s/%s", folder, text) < 0)
        return parse_text(row, text);
    *(const char **)row->field = path;
    return true;
}

// Says itself what is wrong.
static bool parse_findings(const setting *row, const char *text)
{
    byte_buffer problem = {0};
    if (finding_list_is_valid(text, &problem))
        parse_text(row, text);
    else
        write_guard_print("weft: ignoring %s=%s (%s)\n", row->name, text, bytes_text(&problem));
    bytes_free(&problem);
    return true;
}

static const setting table[] = {
    {"WEFT_BUILD_MEMORY", parse_bytes, &values.build_memory, "a size such as 500M or 2G"},
    {"WEFT_BUILD_SECONDS", parse_count, &values.build_seconds, "a positive number"},
    {"WEFT_CACHE_DIR", parse_text, &values.cache_dir, "a folder"},
    {"WEFT_CACHE_SIZE", parse_bytes, &values.cache_bytes, "a size such as 500M or 2G"},
    {"WEFT_CHECK", parse_choice, &values.check, "0, 1, race"},
    {"WEFT_CHECK_IGNORE", parse_findings, &values.check_ignore, "kinds of report"},
    {"WEFT_CHECK_LOG", parse_file, &values.check_log, "a file"},
    {"WEFT_CODE", parse_choice, &values.code, "adaptive, quick, full"},
    {"WEFT_CPU", parse_listed_text, &values.cpu,
     "sse2, avx, avx2, avx512, aarch64, sve128, sve256, sve512"},
    {"WEFT_DEVICE_TYPE", parse_choice, &values.device_type, "cpu, gpu, accelerator"},
    {"WEFT_EXECUTOR", parse_choice, &values.executor, "compiled, reference"},
    {"WEFT_LOG", parse_choice, &values.log, "off, error, info, debug"},
    {"WEFT_PROFILE", parse_choice, &values.profile, "0, 1"},
    {"WEFT_SCHEDULE", parse_listed_count, &values.schedule, "1, 2, 3"},
    {"WEFT_THREADS", parse_count, &values.threads, "a positive number"},
    {"WEFT_TRACE", parse_file, &values.trace, "a file"},
    {"WEFT_WIDTH", parse_listed_count, &values.width, "1, 2, 4, 8, 16, 32, 64"},
};

static bool is_setting(const char *name, size_t length)
{
    for (const setting *row = table; row < table + COUNT_OF(table); row++)
        if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
            return true;
    return false;
}

static void warn_of_unknown_names(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if (strncmp(*entry, "WEFT_", strlen("WEFT_")) == 0 && !is_setting(*entry, length))
            write_guard_print("weft: ignoring %.*s (there is no such setting)\n", (int)length,
                              *entry);
    }
}

static void read_environment(void)
{
    if (getauxval(AT_SECURE))
        return;
    warn_of_unknown_names();
    for (const setting *row = table; row < table + COUNT_OF(table); row++) {
        const char *text = getenv(row->name);
        if (text && *text && !row->parse(row, text))
            write_guard_print("weft: ignoring %s=%s (expected: %s)\n", row->name, text,
                              row->expected);
    }
}

const settings *settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &values;
}

bool settings_force_code(void)
{
    return settings_get()->code || settings_get()->width || settings_get()->schedule;
}
