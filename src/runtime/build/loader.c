#include "runtime/build/loader.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "base/text.h"
#include "isa/host_cpu.h"
#include "protocol/debug_sources.h"
#include "protocol/message.h"
#include "protocol/record.h"
#include "runtime/build/anonymous.h"
#include "runtime/build/cache.h"
#include "runtime/build/client.h"
#include "runtime/build/process.h"
#include "runtime/build/symbols.h"
#include "runtime/host/clock.h"
#include "runtime/host/library.h"
#include "runtime/host/profile.h"
#include "runtime/host/trace.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// From the cache's file where possible: perf and gdb then find the kernel's symbols unaided.
static void *open_from_cache(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", cache_folder_path(), name);
    if (!name[0] || !cache_folder_path_is_safe())
        return NULL;
    byte_buffer why = {0};
    void *library = library_open(path, RTLD_NOW, &why);
    if (!library)
        log_print(LOG_INFO, "loading from memory instead of the cache: %s", bytes_text(&why));
    bytes_free(&why);
    return library;
}

static import_address find_import(const kernel_import *imports, const char *name, byte_buffer *log)
{
    for (; imports && imports->name; imports++)
        if (strcmp(imports->name, name) == 0)
            return imports->address;
    return symbols_find(name, log);
}

// Several programs may have one file open, so the table may be filled and in use already.
static bool fill_imports(const kernel_code *code, const kernel_import *imports, byte_buffer *log)
{
    _Atomic import_address *slot = loader_symbol(code, IMPORT_TABLE_SYMBOL);
    const char *name = loader_symbol(code, IMPORT_NAMES_SYMBOL);
    if (!slot || !name)
        return true;
    for (; *name; name += strlen(name) + 1, slot++) {
        import_address address = *slot ? *slot : find_import(imports, name, log);
        import_address empty = NULL;
        if (!address)
            return false;
        atomic_compare_exchange_strong(slot, &empty, address);
    }
    return true;
}

static build_status generate(byte_buffer *request, const program_binary *binary,
                             const loader_terms *terms, byte_buffer *output, byte_buffer *log)
{
    if (terms->only_cached)
        return BUILD_DECLINED;
    if (terms->range) {
        record_put(request, REQUEST_TAG_RANGE, SPAN_OF_OBJECT(*terms->range));
        record_put(request, REQUEST_TAG_ARGUMENTS, terms->arguments);
    }
    record_put(request, REQUEST_TAG_INPUT, binary->annexed);
    byte_buffer reply = {0};
    build_status status =
        request->failed ? BUILD_NO_MEMORY : client_ask(bytes_span(request), &reply, log);
    if (status == BUILD_OK)
        status = client_read_reply(&reply, log);
    byte_span contents = record_get(bytes_span(&reply), REPLY_OUTPUT);
    if (status == BUILD_OK && !contents.size)
        status = BUILD_DECLINED;
    if (status == BUILD_OK)
        bytes_append(output, contents.data, contents.size);
    bytes_free(&reply);
    return output->failed ? BUILD_NO_MEMORY : status;
}

void loader_report(const kernel_signature *signature, const kernel_file *file, uint64_t start)
{
    const char *kernel = signature->name;
    bool cached = !file->is_new;
    uint64_t time = clock_nanoseconds() - start;
    profile_add_kernel_build(kernel, time);
    char what[512];
    snprintf(what, sizeof what, "kernel %.*s: %s",
             (int)text_prefix(span_of_string(kernel), 480).size, kernel,
             cached ? "cache hit" : "compiled");
    log_print(LOG_INFO, "%s in %" PRIu64 " us", what, time / 1000);
    if (trace_enabled())
        trace_on_thread(cached ? "cache" : "build", what, start);
}

digest loader_kernel_key(const program_binary *binary, const kernel_signature *kernel)
{
    digest key = digest_extend(cache_root_key(), SPAN_OF_OBJECT(binary->checksum));
    key = digest_extend(key, span_of_string(process_target_cpu()));
    return digest_extend(key, span_of_string(kernel->name));
}

// `request` lacks only the binary, whose checksum stands for it in the key.
static build_status find_or_generate(byte_buffer *request, const program_binary *binary,
                                     const kernel_signature *kernel, const loader_terms *terms,
                                     kernel_file *file, byte_buffer *log)
{
    digest key = loader_kernel_key(binary, kernel);
    cache_entry entry;
    cache_open(&entry, digest_extend(key, bytes_span(request)), "so");
    bool cached = cache_read(&entry, &file->contents);
    if (!cached && !terms->only_cached) {
        cache_claim(&entry);
        cached = cache_read(&entry, &file->contents);
    }
    file->is_new = !cached;
    build_status status =
        cached ? BUILD_OK : generate(request, binary, terms, &file->contents, log);
    if (status == BUILD_OK && (cached || cache_write(&entry, bytes_span(&file->contents))))
        memcpy(file->name, entry.name, sizeof file->name);
    cache_close(&entry);
    return status;
}

static void write_debug_sources(const program_binary *binary)
{
    for (uint32_t i = 0; i < binary->source_count; i++) {
        debug_source source;
        if (!debug_source_of(&binary->sources[i], &source))
            continue;
        cache_entry entry;
        cache_open(&entry, source.key, DEBUG_SOURCE_SUFFIX);
        cache_claim(&entry);
        cache_write_named(&entry, source.name, binary->sources[i].text);
        cache_close(&entry);
    }
}

// Only code for the checkers and for debuggers depends on source text. All other code is shared
// between a program and the binary that was saved from it.
static void request_sources(byte_buffer *request, const program_binary *binary,
                            const variant *facts)
{
    if (!(facts->flags & (VARIANT_CHECKED | VARIANT_REFERENCE)))
        return;
    digest annex = digest_of((byte_span){binary->annexed.data + binary->image.size,
                                         binary->annexed.size - binary->image.size});
    record_put(request, REQUEST_TAG_ANNEX_DIGEST, SPAN_OF_OBJECT(annex));
    if (facts->flags & VARIANT_REFERENCE && binary->flags & OPTION_DEBUG) {
        record_put_string(request, REQUEST_TAG_SOURCE_FOLDER, cache_folder_path());
        write_debug_sources(binary);
    }
}

build_status loader_fetch(const program_binary *binary, const kernel_signature *kernel,
                          const variant *facts, const loader_terms *terms, kernel_file *file,
                          byte_buffer *log)
{
    *file = (kernel_file){0};
    const char *cpu = settings_get()->cpu;
    if (cpu && *cpu && !host_cpu_runs(cpu)) {
        bytes_printf(log, "error: WEFT_CPU is %s, which this CPU cannot run\n", cpu);
        return BUILD_FAILED;
    }
    byte_buffer request = {0};
    record_put_number(&request, REQUEST_TAG_KIND, REQUEST_GENERATE);
    record_put_string(&request, REQUEST_TAG_KERNEL, kernel->name);
    record_put_string(&request, REQUEST_TAG_CPU, process_target_cpu());
    record_put(&request, REQUEST_TAG_VARIANT, SPAN_OF_OBJECT(*facts));
    request_sources(&request, binary, facts);
    build_status status = request.failed
                              ? BUILD_NO_MEMORY
                              : find_or_generate(&request, binary, kernel,
                                                 terms ? terms : &(loader_terms){0}, file, log);
    bytes_free(&request);
    return status;
}

build_status loader_link(const kernel_file *file, const kernel_import *imports, kernel_code *code,
                         byte_buffer *log)
{
    *code = (kernel_code){.library = open_from_cache(file->name)};
    if (!code->library)
        code->library = anonymous_open(bytes_span(&file->contents), log);
    if (code->library && fill_imports(code, imports, log)) {
        code->entry = (weft_entry *)loader_symbol(code, WEFT_ENTRY_SYMBOL);
        code->info = loader_symbol(code, WEFT_INFO_SYMBOL);
        return BUILD_OK;
    }
    loader_close(code);
    return BUILD_COMPILER_LOST;
}

void *loader_symbol(const kernel_code *code, const char *name)
{
    return library_symbol(code->library, name);
}

void loader_close(kernel_code *code)
{
    if (code->library)
        library_close(code->library);
    *code = (kernel_code){0};
}
