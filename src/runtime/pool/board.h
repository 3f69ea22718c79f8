// Where jobs are posted. A slot is reused and never freed, so anyone may read it at any time.
#pragma once

#include "runtime/pool/job.h"

enum {
    BOARD_SLOTS = 64
};

// Starts a job with a slot, and that slot's storage and next `count` positions.
bool board_take(uint64_t count, job *self);
void board_post(const job *self);
void board_free(unsigned slot);

// Copies the slot's latest job, which may be over. Returns false while another replaces it.
bool board_read(unsigned slot, job *copy);
// Reads the first slot of a set that can be read, and removes it and those before.
bool board_next(uint64_t *slots, job *copy);

head_start *board_head_start(unsigned slot);

// Sets of slots: those in use, and those whose job found too few free workers.
uint64_t board_taken(void);
uint64_t board_hiring(void);
void board_start_hiring(unsigned slot);
