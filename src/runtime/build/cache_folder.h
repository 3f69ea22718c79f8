// The cache's folder: where it is, whether it can be trusted, and how full it is.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

// The file whose bytes are locked to claim work. Its first eight also estimate the cache's size.
#define CACHE_LEDGER_NAME "ledger"

enum {
    CACHE_KEY_LETTERS = 32 // the hexadecimal digits that begin the name of every entry
};

// The absolute path, or an empty string when the environment names no place for a cache.
const char *cache_folder_path(void);

// Returns a descriptor, or -1 if the folder is missing or another user could write to it.
int cache_folder_open(bool create);

// Whether no other user could swap the folder for another, so that its files may be opened by name.
bool cache_folder_path_is_safe(void);

// Whether this user owns the file or folder, and no other can write to it.
bool cache_is_private(const struct stat *status);

uint64_t cache_folder_capacity(void);

typedef struct cache_usage {
    uint64_t entries, bytes;
} cache_usage;

// Deletes the least recently used entries until at most `bytes` remain, and returns what does.
// Files that the cache did not make are neither counted nor touched.
cache_usage cache_folder_trim(int folder, uint64_t bytes);

// Makes room for an entry that is about to be written. Returns false if it can never fit.
bool cache_folder_reserve(int folder, int ledger, uint64_t bytes);

// Locks or unlocks one byte of the ledger, against threads and processes alike. Locking gives up
// after `milliseconds`, for a holder may have been stopped, and then returns false.
bool cache_ledger_lock(int ledger, off_t byte, unsigned milliseconds);
void cache_ledger_unlock(int ledger, off_t byte);
