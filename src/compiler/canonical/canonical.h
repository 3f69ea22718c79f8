// The canonical form: kernels that do the same work come to look alike before anything is decided.
//
// Each pass takes the optimised item function, barriers included, and changes no result.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/lower/item.h"

// Runs the passes below, in their order.
void canonical_form(item *work);

// `group * size + local id` becomes the global id. A kernel that then names no group gives the
// runtime the choice of tiles. Defined in ids.c, like the next.
bool canonical_global_ids(item *work);

// `id / n` and `id % n`, for a constant n, become the ids of two dimensions.
bool canonical_flat_ids(item *work);
// Whether a flat NDRange of this kernel could be run as rows of that length.
bool canonical_may_fold(const item *work, int64_t row_length);

// Where independent groups all read one table by their local ids, each group becomes a row of the
// NDRange. A block of several rows then loads the table once. Defined in shared_loads.c.
bool canonical_shared_loads(item *work);

// A test or a sum whose varying terms cancel is computed without them, so loops become uniform.
// The second form takes any function with the item's parameters. Defined in differences.c.
bool canonical_differences(item *work);
bool canonical_uniform_loops(ir_unit *ir, LLVMValueRef function);

// A pointer or an index that moves by uniform steps becomes its first value plus a uniform offset.
// Only the offset then has to be carried round a loop or across a barrier. Defined in inductions.c.
bool canonical_inductions(item *work);

// A load of what the iteration before has stored becomes a value that the loop carries. Defined in
// forwarding.c.
bool canonical_forwarding(item *work);

// 64-bit arithmetic whose results fit 31 bits is done in 32. Defined in narrowing.c.
bool canonical_narrowing(item *work);

// Where LLVM copies two fields of a struct as one 64-bit integer, each gets an access of its own,
// so that all the fields can be moved together. Defined in spellings.c, like the next.
bool canonical_fields(item *work);

// LLVM writes `max(x - 1, 0)` as a saturating subtraction, `x >= 8 && x < 16` as a test under a
// mask, and `x >= 0 && y >= 0` as a test of `x | y`. This makes them maxima and comparisons again,
// which can become bounds, until instructions are next combined. It leaves the control flow as it
// is.
void canonical_guards(ir_unit *ir, LLVMValueRef function);

// A flag that branches set, in a kernel with barriers, is computed from their tests. In flags.c.
bool canonical_flags(item *work);

// Arithmetic on short vectors of ids is done on each component. Defined in coordinates.c.
bool canonical_coordinates(item *work);

// Keeps the steps of a binary search free of branches. Defined in searches.c.
#define CANONICAL_SEARCH_TAG "unpredictable" // LLVM's own, on each choice of a step
bool canonical_searches(item *work);

// The passes below suit lanes, but would slow scalar code. This returns the graph of a region
// itself, or that of a copy on which they have run.
const cfg *canonical_for_lanes(ir_unit *ir, const cfg *graph);

// A search works in 32 bits for as long as its indices fit. Defined in searches.c.
bool canonical_narrow_searches(ir_unit *ir, LLVMValueRef function);

// A load whose address each item chooses from two objects becomes a load from each, under a branch.
// Defined in choices.c.
bool canonical_choices(ir_unit *ir, LLVMValueRef function);

// `counts[key] += n`, where each item looks up its key, becomes one update. Defined in counters.c.
bool canonical_counters(ir_unit *ir, LLVMValueRef function);
bool canonical_may_have_counters(LLVMValueRef function);
