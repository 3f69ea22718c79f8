#include "runtime/shadow/footprint.h"

#include "runtime/shadow/unwritten.h"

#include <stdlib.h>
#include <string.h>

// Consecutive words with the same mask. A range takes three runs at most, and so does a regular
// stride.
typedef struct run {
    uintptr_t first, end; // addresses
    uint64_t mask;
} run;

enum {
    NO_KIND = ACCESS_KINDS
};

// An object, which has NO_KIND, or an example.
typedef struct label {
    uintptr_t start;
    size_t bytes, text;
    unsigned kind;
} label;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses
#define END_OF(type, buffer) ((type *)(buffer).data + (buffer).size / sizeof(type))

const char *access_kind_verb(unsigned kind)
{
    static const char *const verbs[] = {"reads", "writes", "atomically reads", "atomically writes"};
    return verbs[kind & ACCESS_KIND_MASK];
}

footprint *footprint_prepend(footprint **list, const char *name, bool is_kernel)
{
    footprint *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->is_kernel = is_kernel;
    bytes_append(&self->text, name, strlen(name) + 1);
    self->next = *list;
    return *list = self;
}

void footprint_free_list(footprint *list)
{
    for (footprint *next; list; list = next) {
        next = list->next;
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
            bytes_free(&list->runs[kind]);
        bytes_free(&list->labels);
        bytes_free(&list->text);
        free(list);
    }
}

size_t footprint_list_bytes(const footprint *list)
{
    size_t bytes = 0;
    for (; list; list = list->next) {
        bytes += list->labels.capacity + list->text.capacity;
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
            bytes += list->runs[kind].capacity;
    }
    return bytes;
}

// Bytes

static run *last_run(const byte_buffer *runs)
{
    return runs->size && !runs->failed ? END_OF(run, *runs) - 1 : NULL;
}

static void add_run(byte_buffer *runs, run added)
{
    run *last = last_run(runs);
    if (last && last->end > added.first) { // two rows share a word
        added.mask |= last->mask;
        last->end = max_u64(added.first, last->first);
        if (last->first == last->end)
            bytes_truncate(runs, runs->size - sizeof *last);
        last = last_run(runs);
    }
    if (last && last->end == added.first && last->mask == added.mask)
        last->end = added.end;
    else
        bytes_append(runs, &added, sizeof added);
}

void footprint_add_word(footprint *self, unsigned kind, uintptr_t address, uint64_t mask)
{
    address -= address % WORD_BYTES;
    add_run(&self->runs[kind], (run){address, address + WORD_BYTES, mask});
}

void footprint_add_range(footprint *self, unsigned kind, const void *start, size_t bytes)
{
    uintptr_t at = (uintptr_t)start, end = at + bytes;
    while (at < end) {
        uint64_t whole = at % WORD_BYTES ? 0 : (end - at) / WORD_BYTES * WORD_BYTES;
        if (whole)
            add_run(&self->runs[kind], (run){at, at + whole, UINT64_MAX});
        else
            footprint_add_word(self, kind, at, word_mask(at, word_share(at, end - at)));
        at += whole ? whole : word_share(at, end - at);
    }
}

// The first run that ends after the address.
static run *run_from(const byte_buffer *runs, uintptr_t address)
{
    run *low = (run *)runs->data, *high = runs->size ? END_OF(run, *runs) : low;
    while (low != high) {
        run *middle = low + (high - low) / 2;
        if (middle->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void footprint_remove(footprint *self, const void *start, size_t bytes)
{
    for (byte_buffer *runs = self->runs; runs < self->runs + ACCESS_KINDS; runs++)
        for (run *each = run_from(runs, (uintptr_t)start);
             each && each < END_OF(run, *runs) && each->first < (uintptr_t)start + bytes; each++)
            each->mask = 0;
}

void footprint_mark_written(const footprint *self)
{
    const byte_buffer *runs = &self->runs[WEFT_ACCESS_WRITES];
    for (const run *each = (const run *)runs->data; each && each < END_OF(run, *runs); each++)
        for (uintptr_t at = each->first; at < each->end; at += WORD_BYTES)
            unwritten_clear_word(at, each->mask);
}

static void intersect(const byte_buffer *left, const byte_buffer *right, footprint_clash *clash)
{
    const run *a = (const run *)left->data, *b = (const run *)right->data;
    while (a && b && a < END_OF(run, *left) && b < END_OF(run, *right)) {
        uintptr_t first = max_u64(a->first, b->first), end = min_u64(a->end, b->end);
        uint64_t both = first < end ? a->mask & b->mask : 0;
        if (both && !clash->bytes)
            clash->first = first + __builtin_ctzll(both);
        clash->bytes += (end - first) / WORD_BYTES * __builtin_popcountll(both);
        if (a->end == end)
            a++;
        else
            b++;
    }
}

bool footprint_find_clash(const footprint *a, const footprint *b, footprint_clash *clash)
{
    for (unsigned i = 0; i < ACCESS_KINDS * ACCESS_KINDS; i++) {
        *clash = (footprint_clash){.kinds = {i / ACCESS_KINDS, i % ACCESS_KINDS}};
        if (access_kinds_conflict(clash->kinds[0], clash->kinds[1]))
            intersect(&a->runs[clash->kinds[0]], &b->runs[clash->kinds[1]], clash);
        if (clash->bytes)
            return true;
    }
    return false;
}

// Labels

static void add_label(footprint *self, const void *start, size_t bytes, unsigned kind,
                      const char *text)
{
    label added = {(uintptr_t)start, bytes, self->text.size, kind};
    bytes_append(&self->text, text, strlen(text) + 1);
    if (!self->text.failed)
        bytes_append(&self->labels, &added, sizeof added);
}

void footprint_name_object(footprint *self, const void *start, size_t bytes, const char *name)
{
    add_label(self, start, bytes, NO_KIND, name);
}

void footprint_add_example(footprint *self, unsigned kind, const void *address, const char *line)
{
    add_label(self, address, 1, kind, line);
}

const char *footprint_find_object(const footprint *self, uintptr_t address, uint64_t *offset)
{
    for (const label *each = (const label *)self->labels.data;
         each && each < END_OF(label, self->labels); each++) {
        *offset = address - each->start;
        if (each->kind == NO_KIND && *offset < each->bytes)
            return self->text.data + each->text;
    }
    return NULL;
}

static bool holds(const byte_buffer *runs, uintptr_t address)
{
    const run *found = run_from(runs, address);
    return found && found < END_OF(run, *runs) && found->first <= address &&
           found->mask & word_mask(address, 1);
}

const char *footprint_find_example(const footprint *self, unsigned kind, const footprint *other,
                                   unsigned other_kind)
{
    for (const label *each = (const label *)self->labels.data;
         each && each < END_OF(label, self->labels); each++)
        if (each->kind == kind && holds(&other->runs[other_kind], each->start))
            return self->text.data + each->text;
    return "";
}
