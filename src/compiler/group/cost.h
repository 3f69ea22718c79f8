// Estimates, in cycles for each item, of what a region costs in each way of running it.
//
// They only have to rank the choices. A loop of unknown length counts as LOOP_WEIGHT iterations.
#pragma once

#include "compiler/shape/shape.h"

enum {
    LOOP_WEIGHT = 16
};

#define COST_VECTOR_OPERATION 0.6 // for each register

typedef struct vector_cost {
    double cycles;
    double sparse_cycles; // the share of gathers and scatters
    double serial_cycles; // the share of what lanes do in turn
} vector_cost;

// `known` says which branches depend on the item, and so are hard to predict.
double cost_of_scalar(const ir_unit *ir, const cfg *graph, const shapes *known);
vector_cost cost_of_vector(const shapes *known, unsigned width);
// Whether lanes run the instruction one after another. It must not be an access that widens.
bool cost_takes_turns(const shapes *known, LLVMValueRef instruction);

// Whether the instruction usually needs no machine instruction of its own.
bool cost_is_free(LLVMValueRef instruction);
// The registers that `lanes` values of the instruction's widest type fill.
unsigned cost_registers(const ir_unit *ir, LLVMValueRef instruction, unsigned lanes);
