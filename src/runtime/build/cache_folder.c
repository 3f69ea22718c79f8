#include "runtime/build/cache_folder.h"

#include "base/bytes.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "runtime/host/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_CAPACITY = 1 << 30,
    BLOCK_BYTES = 4096,
    SIZE_LOCK_MILLISECONDS = 1000,
};

static char folder_path[PATH_MAX];

static void find_folder(void)
{
    const char *chosen = settings_get()->cache_dir;
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    char current[PATH_MAX];
    int length = 0;
    if (chosen && chosen[0] == '/')
        length = snprintf(folder_path, sizeof folder_path, "%s", chosen);
    else if (chosen && getcwd(current, sizeof current))
        length = snprintf(folder_path, sizeof folder_path, "%s/%s", current, chosen);
    else if (!chosen && base && base[0] == '/')
        length = snprintf(folder_path, sizeof folder_path, "%s/weft", base);
    else if (!chosen && home && home[0] == '/')
        length = snprintf(folder_path, sizeof folder_path, "%s/.cache/weft", home);
    if (length > PATH_MAX - NAME_MAX)
        folder_path[0] = '\0';
}

const char *cache_folder_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folder);
    return folder_path;
}

bool cache_is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

// Calls `visit` with each folder from the root to the cache's, for as long as it returns true.
static bool walk_path(bool (*visit)(const char *path))
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", cache_folder_path());
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!visit(path))
            return false;
        *slash = '/';
    }
    return visit(path);
}

static bool make_folder(const char *path)
{
    return mkdir(path, S_IRWXU) == 0 || access(path, F_OK) == 0;
}

int cache_folder_open(bool create)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    if (!cache_folder_path()[0])
        return -1;
    int folder = open(folder_path, flags);
    if (folder < 0 && errno == ENOENT && create && walk_path(make_folder))
        folder = open(folder_path, flags);
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && cache_is_private(&status)))
        return folder;
    log_print(LOG_INFO, "not using the cache %s: other users can write to it", folder_path);
    close(folder);
    return -1;
}

// In a sticky folder such as /tmp, others cannot rename what they do not own. A symbolic link would
// lead through folders that were not examined.
static bool is_guarded(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == 0 || status.st_uid == geteuid()) &&
           (!(status.st_mode & (S_IWGRP | S_IWOTH)) || (status.st_mode & S_ISVTX));
}

bool cache_folder_path_is_safe(void)
{
    // dlopen would expand $ORIGIN and its kin.
    return cache_folder_path()[0] && !strchr(folder_path, '$') && walk_path(is_guarded);
}

uint64_t cache_folder_capacity(void)
{
    return settings_get()->cache_bytes ? settings_get()->cache_bytes : DEFAULT_CAPACITY;
}

typedef struct listed_entry {
    uint64_t used, bytes;
    char name[CACHE_KEY_LETTERS + 32];
} listed_entry;

static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == CACHE_KEY_LETTERS &&
           strncmp(name + CACHE_KEY_LETTERS, ".weft", strlen(".weft")) == 0 &&
           strlen(name) < sizeof((listed_entry){0}.name);
}

static DIR *open_listing(int folder, const char *name)
{
    int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    DIR *stream = inner < 0 ? NULL : fdopendir(inner);
    if (!stream && inner >= 0)
        close(inner);
    return stream;
}

// Returns the size of the files in an entry that is a folder, and deletes them if asked to.
static uint64_t sweep_entry(int folder, const char *name, bool deletes)
{
    DIR *stream = open_listing(folder, name);
    if (!stream)
        return 0;
    uint64_t bytes = 0;
    int inner = dirfd(stream);
    for (const struct dirent *file; inner >= 0 && (file = readdir(stream));) {
        struct stat status;
        if (fstatat(inner, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        bytes += status.st_size;
        if (deletes)
            unlinkat(inner, file->d_name, 0);
    }
    closedir(stream);
    return bytes;
}

static bool delete_entry(int folder, const char *name)
{
    if (unlinkat(folder, name, 0) == 0 || errno == ENOENT)
        return true;
    sweep_entry(folder, name, true);
    return unlinkat(folder, name, AT_REMOVEDIR) == 0;
}

// Half-written files that a killed process left are listed too, and so are evicted in their turn.
static void list_entries(int folder, byte_buffer *list)
{
    DIR *stream = open_listing(folder, ".");
    if (!stream)
        return;
    for (const struct dirent *file; (file = readdir(stream));) {
        struct stat status;
        if (!is_entry_name(file->d_name) ||
            fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        uint64_t bytes = S_ISDIR(status.st_mode) ? sweep_entry(folder, file->d_name, false)
                                                 : (uint64_t)status.st_size;
        listed_entry entry = {
            .used = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec,
            .bytes = round_up(bytes, BLOCK_BYTES),
        };
        memcpy(entry.name, file->d_name, strlen(file->d_name) + 1);
        bytes_append(list, &entry, sizeof entry);
    }
    closedir(stream);
}

static int compare_use(const void *left, const void *right)
{
    const listed_entry *first = left, *second = right;
    return (first->used > second->used) - (first->used < second->used);
}

cache_usage cache_folder_trim(int folder, uint64_t bytes)
{
    byte_buffer list = {0};
    list_entries(folder, &list);
    listed_entry *entries = (listed_entry *)list.data;
    size_t count = list.size / sizeof *entries;
    cache_usage usage = {.entries = count};
    for (size_t i = 0; i < count; i++)
        usage.bytes += entries[i].bytes;
    if (count)
        qsort(entries, count, sizeof *entries, compare_use);
    for (size_t i = 0; i < count && (usage.bytes > bytes || !bytes); i++)
        if (delete_entry(folder, entries[i].name))
            usage = (cache_usage){usage.entries - 1, usage.bytes - entries[i].bytes};
    bytes_free(&list);
    return usage;
}

// The ledger spares each write a scan of the folder. It only ever errs upwards, and a scan corrects
// it. Trimming to three quarters makes scans rare.
bool cache_folder_reserve(int folder, int ledger, uint64_t bytes)
{
    uint64_t capacity = cache_folder_capacity(), total;
    bytes = round_up(bytes, BLOCK_BYTES);
    if (bytes > capacity || !cache_ledger_lock(ledger, 0, SIZE_LOCK_MILLISECONDS))
        return false;
    if (pread(ledger, &total, sizeof total, 0) != sizeof total)
        total = cache_folder_trim(folder, UINT64_MAX).bytes;
    if (total > capacity - bytes)
        total = cache_folder_trim(folder, (capacity - bytes) / 4 * 3).bytes;
    total += bytes;
    bool recorded = pwrite(ledger, &total, sizeof total, 0) == sizeof total;
    cache_ledger_unlock(ledger, 0);
    return recorded;
}

static int set_lock(int ledger, off_t byte, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(ledger, F_OFD_SETLK, &range);
}

bool cache_ledger_lock(int ledger, off_t byte, unsigned milliseconds)
{
    uint64_t start = clock_nanoseconds();
    // A file system without locks fails otherwise, and the work then goes ahead unguarded.
    while (set_lock(ledger, byte, F_WRLCK) != 0 && (errno == EAGAIN || errno == EACCES)) {
        uint64_t waited = (clock_nanoseconds() - start) / 1000;
        if (waited > milliseconds * UINT64_C(1000))
            return false;
        usleep(min_u64(100 + waited / 8, 50000));
    }
    return true;
}

void cache_ledger_unlock(int ledger, off_t byte)
{
    set_lock(ledger, byte, F_UNLCK);
}
