// The disk cache: one checksummed file for each key, shared by all of a user's processes.
//
// Nothing here can fail a build: whatever goes wrong is a miss, or an entry that is not stored.
#pragma once

#include "protocol/digest.h"
#include "runtime/build/cache_folder.h"

typedef struct cache_entry {
    digest key;
    char name[CACHE_KEY_LETTERS + 16];
    int folder, ledger; // -1 when not open
    struct cache_entry *next_claim;
} cache_entry;

// The key that covers this build of Weft. Every other extends it.
digest cache_root_key(void);

// `suffix` says what the entry holds, in at most eight letters.
void cache_open(cache_entry *entry, digest key, const char *suffix);
// Gives up the claim, if any.
void cache_close(cache_entry *entry);

// Replaces `contents`. Returns false, leaving it empty, for an entry that is absent or damaged.
bool cache_read(const cache_entry *entry, byte_buffer *contents);

// Waits until no other thread or process is making this entry, and keeps others waiting in turn.
// Read again afterwards.
void cache_claim(cache_entry *entry);

// Needs the claim. Readers see the whole entry or none of it. Its file begins with `contents`.
bool cache_write(const cache_entry *entry, byte_span contents);

// Needs the claim. Makes the entry a folder with one plain file, for other programs to read.
void cache_write_named(const cache_entry *entry, const char *name, byte_span contents);

// Whether the host's RLIMIT_FSIZE allows such a file. Writing past it would raise SIGXFSZ.
bool cache_may_write_bytes(size_t size);
