// The parallel slice of a distributed loop, as a function of one iteration that the vectoriser can
// emit for several.
#pragma once

#include "compiler/loops/promotion.h"
#include "compiler/simd/simd.h"

// Its parameters are the iteration's place in the strip and its number, the array of those that
// reach the active block, and then in turn: for each induction its value and its step; an array for
// each leading recurrence; one for each export; and the inputs. An induction that lanes do not
// follow is passed as it is at the start of the strip.
typedef struct lane_body {
    const shapes *known;
    ir_values inputs;
    promotion promoted;
    simd_layout layout;
} lane_body;

// Leaves the layout open.
lane_body lanes_outline(const distribution *plan, promotion promoted, bool small_objects);

// Whether the induction is a strided parameter.
bool lanes_follow(const ir_unit *ir, const induction *counter);

// The arrays have an element for each iteration of a strip. A truth value is kept as a mask.
LLVMTypeRef lanes_element_type(const ir_unit *ir, LLVMTypeRef type);
LLVMValueRef lanes_load(ir_unit *ir, LLVMValueRef array, LLVMValueRef place, LLVMTypeRef type);
void lanes_store(ir_unit *ir, LLVMValueRef array, LLVMValueRef place, LLVMValueRef value);

// strips.c

// Replaces the outlined loop by strips. Its function declines if the loop has fewer iterations than
// `least_trips`, or if a test of its dependences fails.
void lanes_build_strips(simd_unit *unit, const distribution *plan, const lane_body *body,
                        unsigned least_trips);
