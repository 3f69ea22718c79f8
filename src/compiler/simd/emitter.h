// The vectoriser's own state and vocabulary, shared by the files of this folder.
//
// A strided value is kept as one scalar base for each row, and a ramp as a struct of that and its
// step; any other as one vector for each part.
// A value that does not differ between rows exists for row 0 only. A struct or vector that varies
// becomes a struct of its widened members.
//
// Inactive lanes may hold poison. Code runs with no active lane at all only if linearise.c found
// that harmless, but one part or one row of a block may be inactive anywhere.
#pragma once

#include "compiler/simd/simd.h"

typedef struct lane_mask {
    LLVMValueRef parts[SIMD_MAX_PARTS];
} lane_mask;

typedef struct emitter {
    simd_unit *unit;
    ir_unit *ir;
    LLVMBuilderRef builder;
    const shapes *known;
    simd_layout layout;
    unsigned part_count;
    const lane_mask *mask; // of the block being emitted; NULL if all lanes are active
    map values;
    LLVMValueRef result;       // a variable, if the function returns a value
    LLVMBasicBlockRef give_up; // where to go if an assumption fails
} emitter;

// Lane i of a row holds base + i * step. The step of a pointer is in bytes.
typedef struct ramp {
    LLVMValueRef base, step;
} ramp;

// values.c

emitter emitter_create(simd_unit *unit, const shapes *known, simd_layout layout);
// How many rows, or how many parts, of a value of this shape exist.
unsigned simd_rows_of(const emitter *out, shape form);
unsigned simd_parts_of(const emitter *out, shape form);
unsigned simd_row_of(const emitter *out, unsigned part);
// `index` is a row for a linear value, and else a part.
void simd_define(emitter *out, LLVMValueRef original, unsigned index, LLVMValueRef value);
// Of a strided value: that of the row's first lane, and that of the part's.
LLVMValueRef simd_base(emitter *out, LLVMValueRef original, unsigned row);
LLVMValueRef simd_first_lane(emitter *out, LLVMValueRef original, unsigned part);
// What the row's last lane holds if the first holds `first`, and the value keeps to its stride.
LLVMValueRef simd_row_end(emitter *out, LLVMValueRef original, LLVMValueRef first);
// Of a linear value: its base and step, and the one scalar or struct in which `like` keeps them.
ramp simd_ramp(emitter *out, LLVMValueRef original, unsigned row);
LLVMValueRef simd_pack_ramp(emitter *out, shape like, ramp value);
// What simd_define takes for this value.
LLVMTypeRef simd_piece_type(const emitter *out, LLVMValueRef original);
// Of any value.
LLVMValueRef simd_vector(emitter *out, LLVMValueRef original, unsigned part);

LLVMTypeRef simd_type(const emitter *out, LLVMTypeRef type);
LLVMValueRef simd_splat(emitter *out, LLVMValueRef scalar);
// The vector 0, step, 2 * step, ...
LLVMValueRef simd_steps(const emitter *out, LLVMTypeRef type, int64_t step);
// One lane of a widened value, as a value of the original `type`.
LLVMValueRef simd_extract(emitter *out, LLVMValueRef wide, LLVMTypeRef type, LLVMValueRef lane);
LLVMValueRef simd_insert(emitter *out, LLVMValueRef wide, LLVMValueRef value, LLVMValueRef lane);
LLVMValueRef simd_blend(emitter *out, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);

// masks.c. A NULL mask has every lane active.

// The lanes that need a part of a value of this shape: those of all rows, if the rows share it.
LLVMValueRef simd_mask_of(emitter *out, shape form, unsigned part);
// Whether any lane of one row, or of the whole block, is active.
LLVMValueRef simd_row_is_active(emitter *out, unsigned row);
LLVMValueRef simd_any_part(emitter *out, const lane_mask *mask);
LLVMValueRef simd_all_parts(emitter *out, const lane_mask *mask);
// The mask as a vector, even if it is NULL.
LLVMValueRef simd_lanes(emitter *out, LLVMValueRef mask);
// The mask as an integer with a bit for each lane.
LLVMValueRef simd_mask_bits(emitter *out, LLVMValueRef mask);
// The number of the last active lane, of which there must be one.
LLVMValueRef simd_last_lane(emitter *out, LLVMValueRef mask);
LLVMValueRef simd_any(emitter *out, LLVMValueRef mask);
LLVMValueRef simd_all(emitter *out, LLVMValueRef mask);
// The lanes of `mask` where `condition` holds. It may be poison in the others.
LLVMValueRef simd_restrict(emitter *out, LLVMValueRef mask, LLVMValueRef condition);

// linearise.c

// Emits the whole function under `out->mask`. Its parameters must be defined.
void simd_emit_body(emitter *out);

// widen.c

// Emits any instruction but a phi or a terminator.
void simd_emit_instruction(emitter *out, LLVMValueRef instruction);

// ramps.c: one row of an instruction whose result is a ramp, and of one that the shapes assume.
ramp simd_compute_ramp(emitter *out, LLVMValueRef instruction, unsigned row);
ramp simd_assume_quotient(emitter *out, LLVMValueRef division, unsigned row);

// Each of these emits one part of an instruction whose result is not linear, and returns that
// result.

// lanes.c
LLVMValueRef simd_lane_by_lane(emitter *out, LLVMValueRef instruction, unsigned part);
// atomics.c
LLVMValueRef simd_atomic(emitter *out, LLVMValueRef update, unsigned part);
// divisions.c
LLVMValueRef simd_division(emitter *out, LLVMValueRef division, unsigned part);
// calls.c
LLVMValueRef simd_call(emitter *out, LLVMValueRef call, unsigned part);
// members.c: for what builds, takes apart or reinterprets a struct or vector. NULL if it is none.
LLVMValueRef simd_members(emitter *out, LLVMValueRef instruction, unsigned part);

// collectives.c: each part is a row, and a sub-group. Returns a base if the call's shape is
// strided.
LLVMValueRef simd_collective(emitter *out, LLVMValueRef call, unsigned part);

// memory.c: emits a plain load or store of a scalar, all parts of it.
void simd_emit_access(emitter *out, LLVMValueRef access);

// What is built between these two runs once for each lane of the mask, in order.
typedef struct lane_turns {
    ir_loop loop;
    LLVMValueRef lane;
} lane_turns;

lane_turns simd_begin_turns(emitter *out, LLVMValueRef mask);
void simd_end_turns(emitter *out, lane_turns turns);
