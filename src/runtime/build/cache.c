#include "runtime/build/cache.h"

#include "base/log.h"
#include "runtime/build/process.h"
#include "runtime/host/clock.h"
#include "runtime/host/fork.h"
#include "runtime/host/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CLAIM_MILLISECONDS = 30 * 1000,
    FRESH_SECONDS = 60, // an entry's time of last use is this coarse, so that most hits only read
};

static digest root_key;

// The entries whose ledger is open.
static struct {
    lock guard;
    cache_entry *first;
} claims;

// A claim lasts until every copy of its descriptor is closed. A child's copy would keep others
// waiting for a parent that has ended.
static void drop_claims_in_child(void)
{
    for (; claims.first; claims.first = claims.first->next_claim)
        close(claims.first->ledger);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, drop_claims_in_child);
}

static void open_ledger(cache_entry *entry)
{
    lock_acquire(&claims.guard);
    fork_defer();
    entry->ledger = openat(entry->folder, CACHE_LEDGER_NAME,
                           O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (entry->ledger >= 0) {
        entry->next_claim = claims.first;
        claims.first = entry;
    }
    fork_allow();
    lock_release(&claims.guard);
}

static void close_ledger(cache_entry *entry)
{
    lock_acquire(&claims.guard);
    fork_defer();
    cache_entry **link = &claims.first;
    while (*link && *link != entry)
        link = &(*link)->next_claim;
    if (*link) {
        *link = entry->next_claim;
        close(entry->ledger);
    }
    fork_allow();
    lock_release(&claims.guard);
}

// The compiler's file stands for the whole build: it holds the built-in library, and it changes
// whenever anything that the runtime shares with kernels does.
static void find_root_key(void)
{
    struct stat file = {0};
    stat(process_compiler_path(), &file);
    int64_t facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    root_key = digest_of(span_of_string(WEFT_VERSION));
    root_key = digest_extend(root_key, span_of_string(process_compiler_path()));
    root_key = digest_extend(root_key, SPAN_OF_OBJECT(facts));
}

digest cache_root_key(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_root_key);
    return root_key;
}

void cache_open(cache_entry *entry, digest key, const char *suffix)
{
    *entry = (cache_entry){.key = key, .folder = cache_folder_open(true), .ledger = -1};
    for (size_t i = 0; i < sizeof key.bytes; i++)
        snprintf(entry->name + 2 * i, 3, "%02x", key.bytes[i]);
    snprintf(entry->name + CACHE_KEY_LETTERS, sizeof entry->name - CACHE_KEY_LETTERS, ".weft.%s",
             suffix);
}

// Byte 0 is the lock on the cache's size.
static off_t claim_byte(const cache_entry *entry)
{
    uint32_t bits;
    memcpy(&bits, entry->key.bytes, sizeof bits);
    return 1 + bits / 4;
}

void cache_close(cache_entry *entry)
{
    if (entry->ledger >= 0) {
        // Closing would not unlock it while a child that is just starting has the descriptor too.
        cache_ledger_unlock(entry->ledger, claim_byte(entry));
        close_ledger(entry);
    }
    if (entry->folder >= 0)
        close(entry->folder);
}

// The checksum covers the key, so a whole entry under the wrong name fails it too.
static bool strip_checksum(const cache_entry *entry, byte_buffer *contents)
{
    digest stored;
    if (contents->size < sizeof stored)
        return false;
    memcpy(&stored, contents->data + contents->size - sizeof stored, sizeof stored);
    bytes_truncate(contents, contents->size - sizeof stored);
    return digest_equals(stored, digest_extend(entry->key, bytes_span(contents)));
}

bool cache_read(const cache_entry *entry, byte_buffer *contents)
{
    bytes_free(contents);
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = entry->folder < 0 ? -1 : openat(entry->folder, entry->name, flags);
    if (file < 0)
        return false;
    struct stat status;
    bool sound = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                 cache_is_private(&status) && bytes_read_file(contents, file, status.st_size) &&
                 strip_checksum(entry, contents);
    if (sound && time(NULL) - status.st_mtime > FRESH_SECONDS)
        futimens(file, NULL);
    close(file);
    if (!sound) {
        log_print(LOG_INFO, "ignoring the damaged cache entry %s", entry->name);
        bytes_free(contents);
    }
    return sound;
}

void cache_claim(cache_entry *entry)
{
    if (entry->folder < 0)
        return;
    open_ledger(entry);
    if (entry->ledger >= 0)
        cache_ledger_lock(entry->ledger, claim_byte(entry), CLAIM_MILLISECONDS);
}

bool cache_may_write_bytes(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

// There is no fsync: after a power cut, the checksum tells what did not reach the disk.
bool cache_write(const cache_entry *entry, byte_span contents)
{
    digest checksum = digest_extend(entry->key, contents);
    size_t size = contents.size + sizeof checksum;
    if (entry->ledger < 0 || !cache_may_write_bytes(size) ||
        !cache_folder_reserve(entry->folder, entry->ledger, size))
        return false;

    char draft[sizeof entry->name + 16];
    snprintf(draft, sizeof draft, "%s.%08x", entry->name, (unsigned)clock_nanoseconds());
    int file =
        openat(entry->folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    bool written =
        span_write_file(contents, file) && span_write_file(SPAN_OF_OBJECT(checksum), file);
    written = close(file) == 0 && written &&
              renameat(entry->folder, draft, entry->folder, entry->name) == 0;
    if (!written) {
        log_print(LOG_INFO, "cannot write to the cache: %s", strerror(errno));
        unlinkat(entry->folder, draft, 0);
    }
    return written;
}

void cache_write_named(const cache_entry *entry, const char *name, byte_span contents)
{
    char path[sizeof entry->name + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", entry->name, name);
    struct stat status;
    if (entry->ledger < 0)
        return;
    if (fstatat(entry->folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (size_t)status.st_size == contents.size) {
        utimensat(entry->folder, entry->name, NULL, AT_SYMLINK_NOFOLLOW);
        return;
    }
    if (!cache_may_write_bytes(contents.size) ||
        !cache_folder_reserve(entry->folder, entry->ledger, contents.size))
        return;
    mkdirat(entry->folder, entry->name, S_IRWXU);
    int file = openat(entry->folder, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW,
                      S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    span_write_file(contents, file);
    close(file);
}
