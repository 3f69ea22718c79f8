#include "protocol/debug_sources.h"

#include <string.h>

bool debug_source_of(const source_file *file, debug_source *source)
{
    // A name such as "<source>" would need quoting in a debugger.
    const char *slash = strrchr(file->name, '/');
    source->name = file->name[0] == '<' ? "source.cl" : slash ? slash + 1 : file->name;
    source->key = digest_extend(digest_of(file->text), span_of_string(source->name));
    return file->name[0] != '/';
}

void debug_source_path(const debug_source *source, const char *cache_folder, byte_buffer *path)
{
    bytes_printf(path, "%s/", cache_folder);
    for (size_t i = 0; i < sizeof source->key.bytes; i++)
        bytes_printf(path, "%02x", source->key.bytes[i]);
    bytes_printf(path, ".weft." DEBUG_SOURCE_SUFFIX "/%s", source->name);
}
