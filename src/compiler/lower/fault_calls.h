// The calls with which checked code tells the runtime of a failed test (weft/faults.h).
#pragma once

#include "compiler/lower/objects.h"
#include "protocol/binary.h"

typedef struct checker {
    ir_unit *ir;
    const program_binary *binary;
    object_tracker objects;
} checker;

typedef struct fault_call {
    LLVMValueRef instruction; // that is at fault
    enum weft_check check;
    unsigned use;
    uint64_t number;
    LLVMValueRef object, values[3]; // each may be NULL
} fault_call;

// Builds the call, and returns whether an access may go ahead.
LLVMValueRef fault_report(const checker *pass, const fault_call *call);
// Puts it before its instruction, behind a rare branch.
void fault_report_if(const checker *pass, LLVMValueRef condition, const fault_call *call);
bool fault_is_call(LLVMValueRef value);
bool fault_calls_exist(const ir_unit *ir);

const char *fault_line(const checker *pass, LLVMValueRef instruction);
// Builds the address of the weft_launch.
LLVMValueRef fault_launch(ir_unit *ir);
// Returns the address of a constant record.
LLVMValueRef fault_constant(const ir_unit *ir, LLVMValueRef *fields, unsigned count);

// Values of LLVM's `memory` attribute.
enum fault_effects {
    FAULT_NO_MEMORY = 0,
    FAULT_OWN_MEMORY = 3 << 2, // which the kernel cannot reach
};
void fault_limit_effects(const ir_unit *ir, LLVMValueRef function, enum fault_effects memory);
