// Estimates, in cycles for each item, of what a region costs in each way of running it.
//
// They only have to rank the choices: where two are close, the runtime measures both. Operations
// cost what LLVM's model of the CPU says, and accesses what their access_plan does, in the
// cycles of isa/costs.h.
#pragma once

#include "compiler/shape/shape.h"

enum {
    LOOP_WEIGHT = 16 // the trips of a loop whose length is unknown
};

typedef struct vector_cost {
    double cycles;
    double sparse_cycles; // the share of gathers and scatters
    double atomic_cycles; // the share of atomic and volatile accesses, which lanes make in turn
    double call_cycles;   // the share of whatever else they do in turn
    double registers;     // that the operations fill, whole or in part
} vector_cost;

// `known` says which branches depend on the item, and so are hard to predict.
double cost_of_scalar(const ir_unit *ir, const cfg *graph, const shapes *known);
vector_cost cost_of_vector(const shapes *known, unsigned width);
// Whether lanes run the instruction one after another. It must not be an access that widens.
bool cost_takes_turns(const shapes *known, LLVMValueRef instruction);

// How often a block runs for each time that the function does, were every branch to lead to it.
double cost_repeats(const cfg *graph, const cfg_block *block);

// Whether the instruction usually needs no machine instruction of its own.
bool cost_is_free(LLVMValueRef instruction);
// Whether it is a division or a square root.
bool cost_is_slow(LLVMValueRef instruction);
// The registers that `lanes` values of the instruction's widest type fill.
unsigned cost_registers(const ir_unit *ir, LLVMValueRef instruction, unsigned lanes);
