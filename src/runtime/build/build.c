#include "runtime/build/build.h"

#include "base/log.h"
#include "protocol/message.h"
#include "protocol/record.h"
#include "runtime/build/cache.h"
#include "runtime/build/client.h"
#include "runtime/host/clock.h"
#include "runtime/host/profile.h"
#include "runtime/host/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

static bool file_has_digest(const char *path, off_t size, digest expected)
{
    byte_buffer text = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool same =
        bytes_read_file(&text, file, size) && digest_equals(digest_of(bytes_span(&text)), expected);
    close(file);
    bytes_free(&text);
    return same;
}

// Contents are compared, never times: a header may be rewritten within one tick of the clock.
static bool dependency_holds(byte_span dependency)
{
    const char *path = record_get_string(dependency, DEPENDENCY_PATH);
    struct stat status;
    path_state state = PATH_MISSING;
    if (stat(path, &status) == 0)
        state = S_ISDIR(status.st_mode) ? PATH_FOLDER : PATH_FILE;
    if (state != record_get_number(dependency, DEPENDENCY_STATE))
        return false;
    digest expected;
    return !record_get_object(dependency, DEPENDENCY_DIGEST, &expected, sizeof expected) ||
           (state == PATH_FILE && file_has_digest(path, status.st_size, expected));
}

static bool read_cached_reply(const cache_entry *entry, byte_buffer *reply)
{
    bool valid = cache_read(entry, reply);
    byte_span rest = bytes_span(reply), dependency;
    while (valid && record_next(&rest, REPLY_DEPENDENCY, &dependency))
        valid = dependency_holds(dependency);
    if (!valid)
        bytes_free(reply);
    return valid;
}

static build_status ask_compiler(const cache_entry *entry, byte_buffer *request, byte_buffer *reply,
                                 byte_buffer *log)
{
    uint64_t start = clock_nanoseconds();
    char folder[PATH_MAX];
    record_put_string(request, REQUEST_TAG_FOLDER, getcwd(folder, sizeof folder));
    if (request->failed)
        return BUILD_NO_MEMORY;
    build_status status = client_ask(bytes_span(request), reply, log);
    if (status != BUILD_OK)
        return status;
    bool built = record_get_number(bytes_span(reply), REPLY_STATUS) == BUILD_OK;
    if (built && !record_get_number(bytes_span(reply), REPLY_UNREPEATABLE))
        cache_write(entry, bytes_span(reply));
    log_print(LOG_INFO, "program %.8s: %s in %" PRIu64 " us", entry->name,
              built ? "built" : "rejected", (clock_nanoseconds() - start) / 1000);
    return BUILD_OK;
}

// The host's folder is not part of the key: relative paths are checked from wherever it now is.
static build_status get_reply(byte_buffer *request, byte_buffer *reply, byte_buffer *log)
{
    uint64_t start = clock_nanoseconds();
    cache_entry entry;
    cache_open(&entry, digest_extend(cache_root_key(), bytes_span(request)), "program");
    bool cached = read_cached_reply(&entry, reply);
    if (!cached) {
        cache_claim(&entry);
        cached = read_cached_reply(&entry, reply);
    }
    if (cached)
        log_print(LOG_INFO, "program %.8s: cache hit", entry.name);
    build_status status = cached ? BUILD_OK : ask_compiler(&entry, request, reply, log);
    cache_close(&entry);
    profile_add_program_build(clock_nanoseconds() - start);
    if (trace_enabled())
        trace_on_thread(cached ? "cache" : "build",
                        cached ? "program: cache hit" : "program: build", start);
    return status;
}

static build_status check_options(const char *options, request_kind kind, byte_buffer *log)
{
    build_options parsed;
    build_status status = options_parse(options, request_stage(kind), &parsed, log);
    options_free(&parsed);
    return status;
}

// Completes the request, which it frees, and carries it out.
static build_status run_request(byte_buffer *request, request_kind kind, const char *options,
                                program_binary **binary, byte_buffer *log)
{
    *binary = NULL;
    record_put_number(request, REQUEST_TAG_KIND, kind);
    record_put_string(request, REQUEST_TAG_OPTIONS, options);
    byte_buffer reply = {0};
    build_status status = check_options(options, kind, log);
    if (status == BUILD_OK)
        status = request->failed ? BUILD_NO_MEMORY : get_reply(request, &reply, log);
    if (status == BUILD_OK)
        status = client_read_reply(&reply, log);
    if (status == BUILD_OK)
        status = binary_parse_annexed(record_get(bytes_span(&reply), REPLY_OUTPUT), binary);
    bytes_free(&reply);
    bytes_free(request);
    return status;
}

static build_status run_on_source(request_kind kind, byte_span source, const source_file *headers,
                                  size_t header_count, const char *options, program_binary **binary,
                                  byte_buffer *log)
{
    size_t size = source.size;
    for (size_t i = 0; i < header_count; i++)
        size += headers[i].text.size;
    if (size > BUILD_MAX_SOURCE_BYTES) {
        bytes_printf(log, "error: the source has %zu bytes, more than the limit of %d MiB\n", size,
                     BUILD_MAX_SOURCE_BYTES >> 20);
        *binary = NULL;
        return BUILD_FAILED;
    }
    byte_buffer request = {0};
    record_put(&request, REQUEST_TAG_SOURCE, source);
    for (size_t i = 0; i < header_count; i++)
        source_file_write(&request, REQUEST_TAG_HEADER, &headers[i]);
    return run_request(&request, kind, options, binary, log);
}

build_status build_from_source(byte_span source, const char *options, program_binary **binary,
                               byte_buffer *log)
{
    return run_on_source(REQUEST_BUILD, source, NULL, 0, options, binary, log);
}

build_status build_compile(byte_span source, const source_file *headers, size_t header_count,
                           const char *options, program_binary **binary, byte_buffer *log)
{
    return run_on_source(REQUEST_COMPILE, source, headers, header_count, options, binary, log);
}

build_status build_from_binary(const program_binary *input, const char *options,
                               program_binary **binary, byte_buffer *log)
{
    if (input->kind != BINARY_EXECUTABLE) {
        byte_buffer request = {0};
        record_put(&request, REQUEST_TAG_INPUT, input->annexed);
        return run_request(&request, REQUEST_BUILD, options, binary, log);
    }
    *binary = NULL;
    build_status status = check_options(options, REQUEST_BUILD, log);
    return status == BUILD_OK ? binary_parse_annexed(input->annexed, binary) : status;
}

build_status build_link(const program_binary *const *inputs, size_t input_count,
                        const char *options, program_binary **binary, byte_buffer *log)
{
    byte_buffer request = {0};
    for (size_t i = 0; i < input_count; i++)
        record_put(&request, REQUEST_TAG_INPUT, inputs[i]->annexed);
    return run_request(&request, REQUEST_LINK, options, binary, log);
}
