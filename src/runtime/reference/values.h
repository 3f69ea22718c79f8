// Which bits of memory are unset, for the race checker, and the faults of storing them.
//
// Private and local memory keep every bit, and an origin for every four bytes. Global memory keeps
// only which bytes are unwritten, in shadow/unwritten.h, since that outlasts the launch.
//
// Unset bytes may be copied into global memory as padding or idle lanes, and are then unwritten
// there. It is a fault if scalar arithmetic has used them, or if the store holds nothing else.
#pragma once

#include "runtime/reference/shadow.h"

static inline bool values_are_global(weft_access access)
{
    return access.space == WEFT_SPACE_GLOBAL || access.space == WEFT_SPACE_IMAGE;
}

// For global memory: a mask of the piece's word.
static inline uint64_t values_unwritten(const shadow_piece *piece)
{
    _Atomic uint64_t *masks = piece->page->unwritten;
    return masks ? atomic_load_explicit(&masks[piece->offset / WORD_BYTES], memory_order_relaxed) &
                       shadow_piece_mask(piece)
                 : 0;
}

// These take the unset bits of the piece alone. The first leaves them alone if it returns zero.
weft_origin values_load(const shadow_piece *piece, weft_access access, uint8_t *unset);
// `unset` is not read if the origin is zero.
void values_store(const shadow_piece *piece, weft_access access, weft_origin origin,
                  const uint8_t *unset);

// These enclose the stores that make up one whole. They may nest, and the outermost counts.
void values_begin_block(void);
// `is_whole` is false for a part of a struct, which may well be all padding.
void values_end_block(bool is_whole);
