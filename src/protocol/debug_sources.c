#include "protocol/debug_sources.h"

#include "base/write_guard.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USER_FOLDER "/tmp/weft-sources-%u"

bool debug_source_path(const program_binary *binary, uint32_t index, byte_buffer *path)
{
    const char *name = binary->sources[index].name;
    if (name[0] == '/')
        return false;
    bytes_printf(path, USER_FOLDER "/", geteuid());
    for (size_t i = 0; i < sizeof binary->checksum.bytes; i++)
        bytes_printf(path, "%02x", binary->checksum.bytes[i]);
    // A name such as "<source>" would need quoting in a debugger.
    const char *slash = strrchr(name, '/');
    bytes_printf(path, "-%u/%s", index, name[0] == '<' ? "source.cl" : slash ? slash + 1 : name);
    return true;
}

static bool make_private_folder(const char *path)
{
    struct stat found;
    mkdir(path, S_IRWXU);
    return lstat(path, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
           !(found.st_mode & (S_IRWXG | S_IRWXO));
}

static void write_source(char *path, byte_span text)
{
    char *last_slash = strrchr(path, '/');
    *last_slash = '\0';
    mkdir(path, S_IRWXU);
    *last_slash = '/';
    // Whoever else writes this file writes the same bytes.
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    write_guard guard = write_guard_begin();
    span_write_file(text, file);
    write_guard_end(&guard);
    close(file);
}

void debug_sources_write(const program_binary *binary)
{
    byte_buffer path = {0};
    bytes_printf(&path, USER_FOLDER, geteuid());
    bool usable = !path.failed && make_private_folder(path.data);
    for (uint32_t i = 0; usable && i < binary->source_count; i++) {
        bytes_truncate(&path, 0);
        if (debug_source_path(binary, i, &path) && !path.failed)
            write_source(path.data, binary->sources[i].text);
    }
    bytes_free(&path);
}
