// Which bits of memory are unset, for the race checker, and the faults of storing them.
//
// Private and local memory keep every bit, and an origin for every four bytes. Global memory keeps
// only which bytes are unwritten, in shadow/unwritten.h, since that outlasts the launch.
//
// Unset bytes may be copied into global memory as padding or idle lanes, and are then unwritten
// there. It is a fault if scalar arithmetic has used them, or if the store holds nothing else.
#pragma once

#include "runtime/reference/shadow.h"

// Each takes the unset bits of the piece alone.

// Leaves `unset` alone if it returns zero.
weft_origin values_load(const shadow_piece *piece, weft_access access, uint8_t *unset);
// `unset` is not read if the origin is zero.
void values_store(const shadow_piece *piece, weft_access access, weft_origin origin,
                  const uint8_t *unset);

// These enclose the stores that make up one whole. They may nest, and the outermost counts.
void values_begin_block(void);
// `is_whole` is false for a part of a struct, which may well be all padding.
void values_end_block(bool is_whole);
