#include "runtime/reference/watch.h"

#include "base/text.h"
#include "runtime/output/findings.h"
#include "runtime/reference/races.h"
#include "runtime/reference/values.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_EXAMPLES = 128,
    MOVE_BYTES = 4, // that share an origin
};

typedef struct example {
    const char *address; // NULL if there is none
    fault_party party;
} example;

// The reference executor's lock guards this.
static struct watch {
    watched_launch launch;
    uint64_t unchanging; // a bit for each argument whose memory the launch cannot write to
    // The first and the last time that each access touched global memory. Where two commands
    // overlap at all, they nearly always do at one of those.
    example examples[MOST_EXAMPLES][2];

    // During an image function.
    weft_access image;
    weft_origin image_origin;
    bool has_written_texel;
} watch;

bool watch_suits(const kernel_code *code)
{
    return loader_symbol(code, WEFT_SITES_SYMBOL) != NULL;
}

static bool overlap(const weft_object *a, const weft_object *b)
{
    return a->start - b->start < b->bytes || b->start - a->start < a->bytes;
}

// Reads of these need no records, which saves most of the time and memory.
static uint64_t find_unchanging(const watched_launch *launch)
{
    uint64_t written =
        *(const uint64_t *)loader_symbol(launch->code, WEFT_WRITTEN_ARGUMENTS_SYMBOL);
    uint32_t count = min_u64(launch->kernel->argument_count, WEFT_ANY_ARGUMENT);
    uint64_t unchanging = ~written & ((UINT64_C(1) << count) - 1);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t other = 0; written >> i & 1 && other < count; other++)
            if (overlap(watched_argument(launch, i), watched_argument(launch, other)))
                unchanging &= ~(UINT64_C(1) << other);
    return unchanging;
}

bool watch_begin(const watched_launch *launch)
{
    if (!shadow_open())
        return false;
    watch = (struct watch){*launch, .unchanging = find_unchanging(launch)};
    race_report_open(launch);
    races_open(launch->kernel->sub_group_size);
    return true;
}

// Accesses

static inline void add_to_footprint(const shadow_piece *piece, weft_access access)
{
    uint64_t **touched = &piece->page->touched[access.flags & ACCESS_KIND_MASK];
    if (!*touched)
        *touched = shadow_allocate(PAGE_WORDS * sizeof **touched);
    if (!*touched)
        return;
    (*touched)[piece->offset / WORD_BYTES] |= shadow_piece_mask(piece);
    example *pair = watch.examples[access.number % MOST_EXAMPLES];
    pair[pair[0].address != NULL] =
        (example){piece->address, races_party(access.site, access.flags)};
}

static inline void touch(const shadow_piece *piece, weft_access access, const void *value)
{
    if (access.space == WEFT_SPACE_PRIVATE || access.flags & WEFT_ACCESS_UPDATES)
        return;
    if (access.space != WEFT_SPACE_LOCAL)
        add_to_footprint(piece, access);
    if (!(watch.unchanging >> access.argument & 1))
        races_inspect(piece, access, value);
}

static inline weft_origin load_piece(const shadow_piece *piece, weft_access access, uint8_t *unset)
{
    if (!piece->page)
        return 0;
    touch(piece, access, NULL);
    return values_are_global(access) && !values_unwritten(piece)
               ? 0
               : values_load(piece, access, unset);
}

__attribute__((noinline)) static weft_origin load_pieces(const char *address, uint64_t bytes,
                                                         weft_access access, uint8_t *unset)
{
    weft_origin origin = 0;
    memset(unset, 0, bytes);
    for (uint64_t done = 0; done < bytes;) {
        shadow_piece piece = shadow_first_piece(address + done, bytes - done);
        origin = max_u64(origin, load_piece(&piece, access, unset + done));
        done += piece.bytes;
    }
    return origin;
}

weft_origin weft_watch_load(const void *address, uint64_t bytes, weft_access access, void *unset)
{
    if (!bytes || word_share((uintptr_t)address, bytes) < bytes)
        return load_pieces(address, bytes, access, unset);
    shadow_piece piece = shadow_first_piece(address, bytes);
    return load_piece(&piece, access, unset);
}

void weft_watch_store(const void *address, uint64_t bytes, weft_access access, weft_origin origin,
                      const void *unset, const void *value)
{
    if (origin)
        values_begin_block();
    for (uint64_t done = 0; done < bytes;) {
        shadow_piece piece = shadow_first_piece((const char *)address + done, bytes - done);
        if (piece.page) {
            touch(&piece, access, value ? (const char *)value + done : NULL);
            values_store(&piece, access, origin, origin ? (const uint8_t *)unset + done : NULL);
        }
        done += piece.bytes;
    }
    if (origin)
        values_end_block(access.flags & WEFT_ACCESS_WHOLE);
    if (access.flags & WEFT_ACCESS_ATOMIC)
        races_end_atomic_write(access);
}

void weft_watch_fill(const void *address, uint64_t bytes, weft_access access, weft_origin origin)
{
    uint8_t unset[WORD_BYTES];
    memset(unset, UINT8_MAX, sizeof unset);
    values_begin_block();
    for (uint64_t done = 0, share; done < bytes; done += share) {
        share = word_share((uintptr_t)address + done, bytes - done);
        weft_watch_store((const char *)address + done, share, access, origin, unset, NULL);
    }
    values_end_block(access.flags & WEFT_ACCESS_WHOLE);
}

static shadow_piece part_of(shadow_piece piece, unsigned skipped, unsigned bytes)
{
    return (shadow_piece){piece.page, piece.address + skipped, piece.offset + skipped, bytes};
}

// Each member of a struct keeps its own origin.
static void move_unset(shadow_piece to, shadow_piece from, weft_access write, weft_access read)
{
    uint8_t unset[MOVE_BYTES];
    for (unsigned done = 0; done < to.bytes; done += MOVE_BYTES) {
        unsigned bytes = min_u64(MOVE_BYTES, to.bytes - done);
        shadow_piece source = part_of(from, done, bytes), target = part_of(to, done, bytes);
        values_store(&target, write, values_load(&source, read, unset), unset);
    }
}

void weft_watch_move(const void *to, const void *from, uint64_t bytes, weft_access write,
                     weft_access read)
{
    uint8_t unset[WORD_BYTES];
    values_begin_block();
    for (uint64_t done = 0, share; done < bytes; done += share) {
        share = word_share((uintptr_t)from + done, word_share((uintptr_t)to + done, bytes - done));
        shadow_piece source = shadow_first_piece((const char *)from + done, share);
        shadow_piece target = shadow_first_piece((const char *)to + done, share);
        if (!source.page || !target.page)
            break;
        weft_origin origin = load_piece(&source, read, unset);
        touch(&target, write, source.address);
        if (origin)
            move_unset(target, source, write, read);
        else
            values_store(&target, write, 0, NULL);
    }
    values_end_block(write.flags & WEFT_ACCESS_WHOLE);
}

void weft_watch_use(weft_origin origin, uint32_t sink, uint32_t site)
{
    race_report_add(&(fault){FAULT_UNSET, races_party(site, 0), .sink = sink, .origin = origin});
}

// Images

void weft_watch_image(weft_access access)
{
    watch.image = access;
    watch.image_origin = 0;
    watch.has_written_texel = false;
}

void weft_watch_texel(const void *address, uint64_t bytes, uint32_t flags, const void *value)
{
    weft_access access = watch.image;
    access.flags = flags;
    if (flags & WEFT_ACCESS_WRITES) {
        weft_watch_store(address, bytes, access, 0, NULL, value);
        return;
    }
    uint8_t unset[WORD_BYTES];
    weft_origin origin = weft_watch_load(address, min_u64(bytes, sizeof unset), access, unset);
    watch.image_origin = max_u64(watch.image_origin, origin);
    watch.has_written_texel |= !origin;
}

weft_origin weft_watch_image_end(void)
{
    return watch.has_written_texel ? 0 : watch.image_origin;
}

// The end

static void name_object(footprint *touched, const weft_object *record)
{
    if (!record->start || footprint_find_object(touched, record->start, &(uint64_t){0}))
        return;
    byte_buffer text = {0};
    text_append_name(&text, record->name);
    bytes_printf(&text, " of kernel ");
    text_append_name(&text, watch.launch.kernel->name);
    footprint_name_object(touched, (const void *)record->start, record->bytes, bytes_text(&text));
    bytes_free(&text);
}

static void label_footprint(footprint *touched)
{
    const kernel_signature *kernel = watch.launch.kernel;
    byte_buffer text = {0};
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        name_object(touched, watched_argument(&watch.launch, i));
    for (unsigned i = 0; i < 2 * MOST_EXAMPLES; i++) {
        const example *each = &watch.examples[i % MOST_EXAMPLES][i / MOST_EXAMPLES];
        if (!each->address)
            continue;
        name_object(touched, weft_find_object(watch.launch.record, (uintptr_t)each->address));
        race_report_print_access(&text, &each->party);
        footprint_add_example(touched, each->party.flags & ACCESS_KIND_MASK, each->address,
                              bytes_text(&text));
        bytes_truncate(&text, 0);
    }
    bytes_free(&text);
}

static void leave_footprint(footprint **list)
{
    shadow_page **pages = shadow_sorted_pages();
    footprint *touched = pages ? footprint_prepend(list, watch.launch.kernel->name, true) : NULL;
    for (size_t i = 0; touched && i < shadow.count; i++)
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
            for (size_t word = 0; pages[i]->touched[kind] && word < PAGE_WORDS; word++)
                if (pages[i]->touched[kind][word])
                    footprint_add_word(touched, kind, pages[i]->start + word * WORD_BYTES,
                                       pages[i]->touched[kind][word]);
    if (touched)
        label_footprint(touched);
    free(pages);
}

const char *watch_end(footprint **list)
{
    leave_footprint(list);
    bool is_complete = races_close() && !shadow.exhausted;
    shadow_close();
    if (race_report_close())
        return FINDINGS_FAILURE;
    return is_complete ? NULL : "the launch is too large for WEFT_CHECK=race";
}
