// Gives each value of a flattened kernel its shadow, and tests those that must be initialised.
//
// Only values that may be unset get any code, so a kernel that sets its variables pays nothing
// until memory is followed too. How that is done, and how a fault is told, is the caller's affair.
#pragma once

#include "compiler/races/rules.h"
#include "weft/races.h"

typedef struct shadow_model shadow_model;

// Each function finds the builder just before the instruction.
struct shadow_model {
    // Whether the instruction is for `access`, and its result may be unset whatever its inputs.
    bool (*follows)(shadow_model *self, LLVMValueRef instruction);
    // Returns the result's shadow. `inputs` has one for each of the instruction's.
    shadow (*access)(shadow_model *self, LLVMValueRef instruction, const shadow *inputs);
    // Instead of that, for a copy that gives a variable no value.
    void (*unset)(shadow_model *self, LLVMValueRef variable, LLVMValueRef bytes,
                  LLVMValueRef origin);
    // Builds what happens when a use finds an origin, in a block of its own.
    void (*report)(shadow_model *self, LLVMValueRef user, enum weft_sink sink, LLVMValueRef origin);

    VECTOR(struct shadow_use) uses; // for shadows_require
};

// Runs after marks_add and lower_checks. A value that is unset becomes zero.
void shadows_compute(ir_unit *ir, LLVMValueRef kernel, shadow_model *model);

// For `access`: has `origin` tested before the instruction. Accepts NULL.
void shadows_require(const ir_unit *ir, shadow_model *model, LLVMValueRef user, enum weft_sink sink,
                     LLVMValueRef origin);
