// Loop distribution: which work of a loop can run in lanes, and which must stay in order.
//
// Each strip of iterations runs in three stages, which pass values on in small arrays:
//
// 1. The *leading* recurrences, which need nothing but themselves, such as the state of a random
//    number generator, are stepped through the strip.
// 2. The *parallel* slice, which is all that depends on no other recurrence, runs in lanes.
// 3. The *serial* slice runs in the original order: sums, counters, atomics, calls with effects,
//    and accesses that may depend on another iteration's.
//
// No operation changes its operands, so the results keep every bit.
#pragma once

#include "compiler/loops/copy.h"
#include "compiler/loops/dependence.h"
#include "compiler/loops/trips.h"

typedef struct induction {
    LLVMValueRef phi;
    affine step; // in bytes for a pointer
    bool exact;  // it never wraps as a signed number
} induction;

typedef struct distribution {
    ir_unit *ir;
    const loop_control *control;
    trip_count trips;

    // Each phi of the header is in one of these.
    VECTOR(induction) inductions;
    ir_values leading, recurrences;

    dependences memory;
    VECTOR(const dependence *) tests; // that must pass before the loop
    bool memory_is_carried;           // some plain access may depend on another iteration's

    map is_serial; // the instructions that must stay in order
    slice parallel, serial;
    ir_values exports;     // parallel values that the serial slice, or what follows the loop, uses
    ir_values last_values; // serial values, of no recurrence, that are used after the loop
    // If not NULL, an iteration that does not reach this block has no serial work.
    const cfg_block *active;
} distribution;

// Returns NULL, or the reason why the loop cannot be distributed. It adds code to the preheader.
const char *distribution_analyse(ir_unit *ir, const loop_control *control, distribution *plan);

// NULL unless `value` is the phi of an induction.
const induction *distribution_induction(const distribution *plan, LLVMValueRef value);
// Builds the induction's value `count` iterations after it was `start`. `step` has 64 bits.
LLVMValueRef induction_advance(ir_unit *ir, LLVMValueRef start, LLVMValueRef step,
                               LLVMValueRef count);

// Whether it is an operation that gives the same result in any order.
bool distribution_reduces_integers(LLVMValueRef operation);

// slices.c

// Given `is_serial`, finds the slices and what passes between them.
void distribution_slice(distribution *plan);
// Whether the serial slice computes a parallel value again from the inductions.
bool distribution_recomputes(const distribution *plan, LLVMValueRef value);
