// An edition is one variant of a kernel, from when it is first heard of until its code is loaded.
#pragma once

#include "runtime/variants/history.h"
#include "runtime/variants/trial.h"
#include "runtime/variants/variants.h"

typedef enum edition_state {
    EDITION_WANTED,     // by this process
    EDITION_UNFINISHED, // an earlier process wanted it, and may have ended first
    EDITION_STORED,     // an earlier process left it in the cache
    EDITION_LOADED,
    EDITION_FAILED,
} edition_state;

typedef struct edition {
    struct edition *older;
    variant_set *set;
    specialisation level;
    variant facts;
    _Atomic edition_state state;
    _Atomic uint32_t history_flags;
    _Atomic uint32_t started_in; // one more than the fork generation that is loading it, or zero
    lock load_lock;
    const kernel_file *fetched; // by the thread that is loading it, under `load_lock`
    kernel_code code;           // once loaded
    uint64_t loaded_at;         // the kernel's total run time then
    trial contest;
} edition;

#define EDITION_EACH(name, set) \
    for (edition * (name) = atomic_load(&(set)->newest); (name); (name) = (name)->older)

// Returns the set's edition with these facts, which it adds if need be; NULL if memory runs out.
edition *edition_for(variant_set *set, const specialisation *level, const variant *facts);
// Adds those that the cache remembers, unless that has been done.
void edition_recall_all(variant_set *set);

bool edition_suits(const edition *self, const launch_facts *facts);
// Its level, which is higher than was asked for if the local size turned out not to matter.
specialisation edition_level(const edition *self);
bool edition_is_being_made(const edition *self);

// Loads the code, or shares what another thread is fetching. `terms` may be NULL.
build_status edition_load(edition *self, const loader_terms *terms, byte_buffer *log);
// Has it loaded in the background, unless the set has an order of that urgency already.
void edition_order(edition *self, errand_urgency urgency);
bool edition_is_on_order(const variant_set *set, errand_urgency urgency);
// Tells later processes of it, with these history_flags added.
void edition_record(edition *self, uint32_t flags);
