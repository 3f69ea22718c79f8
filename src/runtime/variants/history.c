#include "runtime/variants/history.h"

#include "base/settings.h"
#include "runtime/build/cache.h"
#include "runtime/build/loader.h"

#include <string.h>

enum {
    MAX_RECORDS = 32 // beyond these the oldest is forgotten
};

static void open_entry(cache_entry *entry, const program_binary *binary,
                       const kernel_signature *kernel)
{
    digest key = loader_kernel_key(binary, kernel);
    cache_open(entry, digest_extend(key, SPAN_OF_OBJECT(settings_get()->check)), "history");
}

void history_read(const program_binary *binary, const kernel_signature *kernel,
                  byte_buffer *records)
{
    cache_entry entry;
    open_entry(&entry, binary, kernel);
    cache_read(&entry, records);
    cache_close(&entry);
}

void history_add(const program_binary *binary, const kernel_signature *kernel,
                 const history_record *record)
{
    cache_entry entry;
    byte_buffer earlier = {0}, merged = {0};
    open_entry(&entry, binary, kernel);
    cache_claim(&entry);
    cache_read(&entry, &earlier);

    history_record added = *record;
    const history_record *records = (const history_record *)earlier.data;
    size_t count = earlier.size / sizeof *records;
    for (size_t i = count >= MAX_RECORDS; i < count; i++) {
        if (memcmp(&records[i].facts, &added.facts, sizeof added.facts) == 0)
            added.flags |= records[i].flags;
        else
            bytes_append(&merged, &records[i], sizeof records[i]);
    }
    bytes_append(&merged, &added, sizeof added);
    if (!merged.failed)
        cache_write(&entry, bytes_span(&merged));
    cache_close(&entry);
    bytes_free(&earlier);
    bytes_free(&merged);
}
