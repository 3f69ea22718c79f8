// The vectoriser: emits a scalar function's work for a block of items at once.
#pragma once

#include "compiler/shape/shape.h"

enum {
    SIMD_MAX_WIDTH = 64,
    SIMD_MAX_PARTS = 16,
};

// Declared functions whose names start so have vector forms: see kernels/primitives.h.
#define SIMD_LANEWISE "__weft_lanewise_"

// A block is `rows` rows of `columns` vectors, its parts. Several parts hide each other's
// latency, and rows share what does not depend on the row. With a width of one the parts are plain
// copies of the code, which may keep its own vector types.
typedef struct simd_layout {
    unsigned width, columns, rows;
} simd_layout;

// What the vectoriser remembers between regions of one module.
typedef struct simd_unit {
    ir_unit *ir;
    bool small_objects;
    bool quick;          // prefer short code to fast code
    uint64_t row_items;  // that run one after another along the lanes
    bool has_short_rows; // a group is a tile of several such rows, each a few cache lines long
    bool exceeds_caches; // the launch's buffers do
    bool streams;        // some store bypasses the caches, so the entry point must end with a fence
    map callees;         // function -> the vector forms made of it
} simd_unit;

// Emits the function that `known` describes at the builder's position. `arguments[r]` are the
// arguments of the first item of row r. If `lane_count` is not NULL, the block is a single part
// of which only that many lanes, at least one, run. If the shapes may give up, this returns the
// empty block to which the code then goes, and otherwise NULL.
LLVMBasicBlockRef simd_emit(simd_unit *unit, const shapes *known, simd_layout layout,
                            LLVMValueRef *const *arguments, LLVMValueRef lane_count);

// Whether a call has a vector form, and whether lanes share one atomic; else lanes take turns.
bool simd_call_widens(const shapes *known, LLVMValueRef call);
bool simd_atomic_is_shared(const shapes *known, LLVMValueRef update);

// Returns the same graph, or that of a copy in which the vector types are split into scalars.
const cfg *simd_scalarise(ir_unit *ir, const cfg *graph);

// Rewrites the finished module's masks for a CPU that has no mask registers.
void simd_widen_masks(ir_unit *ir);
