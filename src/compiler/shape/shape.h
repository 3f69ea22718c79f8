// Shapes: how a value differs between work-items that run together.
//
// Those items form rows of lanes. Along a row a value is strided (uniform when the stride is zero)
// or varying. A shape describes the active lanes only. "Likely" is varying with a guess attached,
// which memory accesses test at run time. A ramp is like a strided value, but its step is only
// known at run time. Both are *linear*, and need no vector.
#pragma once

#include "compiler/ir/affine.h"

typedef enum shape_kind {
    SHAPE_UNDEFINED, // not reached by the analysis yet
    SHAPE_STRIDED,   // lane i holds base + i * stride, wrapping as the type does
    SHAPE_LIKELY,
    SHAPE_VARYING,
} shape_kind;

// A strided integer is exact if it stays strided when it is extended.
enum shape_exactness {
    SHAPE_EXACT_SIGNED = 1,
    SHAPE_EXACT_UNSIGNED = 2,
    SHAPE_EXACT = SHAPE_EXACT_SIGNED | SHAPE_EXACT_UNSIGNED,
};

typedef struct shape {
    shape_kind kind;
    int64_t stride; // in bytes for a pointer
    unsigned exact;
    bool per_row; // rows differ from each other
    bool is_ramp; // never if it is strided
} shape;

static inline shape shape_strided(int64_t stride, bool per_row)
{
    return (shape){SHAPE_STRIDED, stride, SHAPE_EXACT, per_row, false};
}

static inline shape shape_varying(bool per_row)
{
    return (shape){SHAPE_VARYING, 0, 0, per_row, false};
}

static inline bool shape_is_strided(shape value)
{
    return value.kind == SHAPE_STRIDED;
}

static inline bool shape_is_linear(shape value)
{
    return value.kind == SHAPE_STRIDED || value.is_ramp;
}

static inline bool shape_is_uniform_in_row(shape value)
{
    return value.kind == SHAPE_STRIDED && value.stride == 0;
}

static inline bool shape_is_uniform(shape value)
{
    return shape_is_uniform_in_row(value) && !value.per_row;
}

// How items move through one block. At each level of loop nesting an inner loop counts as a single
// node, named by its header, whose successors are its exits.
typedef struct shape_flow {
    bool branch_diverges;
    // Of a header: items may leave in different iterations, or by different exits.
    bool loop_diverges;
    bool joins; // items may arrive by different edges, or in different iterations
    // One more than the index of the last divergent node, of the same level, that sends only some
    // of its items here; zero if there is none.
    unsigned split_by;
    unsigned work_so_far; // the most that lanes may have done since the entry: see ramps.c
} shape_flow;

typedef enum shapes_detail {
    SHAPES_PLAIN,
    SHAPES_WITH_RAMPS,
    // Also assumes that the lanes of a row get one quotient from `id / n`. The code tests that
    // before it has any effect, and otherwise gives up: its items must then be run in another way.
    SHAPES_ASSUMING,
} shapes_detail;

enum {
    SHAPE_MAX_ASSUMED_STEP = 256
};

typedef struct shapes {
    const ir_unit *ir;
    const cfg *graph;
    bool small_objects; // no object is as large as VARIANT_SMALL_LIMIT
    shapes_detail detail;
    bool may_give_up; // it does assume something
    shape_flow *flow; // by block index
    map values;
    // The same function's shapes along the dimension of the rows, if someone has found them.
    const struct shapes *across_rows;
    affine_analysis *addresses;
    map *access_plans; // see simd/access.h
    bool is_quick;     // short code matters more than fast code
} shapes;

// Analyses a function given a shape for each parameter.
shapes *shapes_analyse(const ir_unit *ir, const cfg *graph, const shape *parameters,
                       bool small_objects);
// Likewise for a function with an item's parameters.
shapes *shapes_analyse_items(const ir_unit *ir, const cfg *graph, const shape *parameters,
                             bool small_objects, shapes_detail detail);

// The shapes of the item function, or of a region of it, across a whole group.
shapes *shapes_across_group(const ir_unit *ir, const cfg *graph);
// Likewise, with lanes along dimension 0.
shapes *shapes_along_first_dimension(const ir_unit *ir, const cfg *graph);

shape shape_of(const shapes *known, LLVMValueRef value);
// Whether a value may come from what each lane has loaded, and not just from arithmetic on its ids.
bool shapes_is_looked_up(const shapes *known, LLVMValueRef value);
// Whether all items that entered the function reach the block together, whenever one does.
bool shapes_all_reach(const shapes *known, const cfg_block *block);
bool shapes_have_divergent_loop(const shapes *known);
bool shapes_in_divergent_loop(const shapes *known, const cfg_block *block);

// rules.c

// The shape of an instruction's result, given those of its operands.
shape shape_infer(const shapes *known, LLVMValueRef instruction);
// A shape that covers both, with a guess at the stride if theirs differ.
shape shape_join(shape a, shape b);
// Notes on a region's load the shape, along dimension 0, that the value had when it was stored.
void shape_hint_load(const ir_unit *ir, LLVMValueRef load, shape stored);
bool shape_is_hinted(const ir_unit *ir, LLVMValueRef load);
// The strided 32-bit value that an index of an in-bounds step may be taken to be the sign
// extension of, or NULL. Had it wrapped between lanes, one would be outside every small object.
LLVMValueRef shape_narrow_index(const shapes *known, LLVMValueRef index, bool in_bounds);

// ramps.c

// Improves on what shape_infer has found, as far as the analysis's detail allows.
shape ramps_refine(const shapes *known, LLVMValueRef instruction, shape inferred);
// Keep `work_so_far`, as the analysis passes through a block.
void ramps_begin_block(shapes *known, const cfg_block *block);
void ramps_count_work(shapes *known, const cfg_block *block, LLVMValueRef instruction);
// Leaves only the ramps that lead to an assumption, or to an address whose step may well be small.
void ramps_prune(shapes *known);
// For a division by a constant, a shift or a mask: the length of the aligned runs of dividends in
// which its result stays the same or keeps their step. Zero for anything else.
uint64_t shape_constant_period(LLVMValueRef instruction);
bool shape_keeps_step(LLVMValueRef division);
// Whether it is a division whose shape rests on an assumption.
bool shapes_assume(const shapes *known, LLVMValueRef instruction);

// collectives.c

// For a call of one of a sub-group's collectives, in the item function or a region of it.
shape shape_of_collective(const shapes *known, LLVMValueRef call);

// divergence.c

// Records that the items at `block` may take different sides of its branch.
void shapes_diverge(shapes *known, const cfg_block *block);
