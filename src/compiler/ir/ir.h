// What every pass needs: the module with a builder for it, and short names for common LLVM-C
// chores.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "compiler/ir/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ir_unit {
    arena *memory;
    const target *cpu;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef none, i1, i8, i32, i64, pointer;
    bool flushes_denormals; // the code runs with them flushed to zero
} ir_unit;

typedef VECTOR(LLVMValueRef) ir_values;

// The address spaces of the spir64 triple. They stay in the IR, and mean nothing to the CPU.
enum ir_space {
    IR_PRIVATE,
    IR_GLOBAL,
    IR_CONSTANT,
    IR_LOCAL,
    IR_GENERIC,
};

void ir_open(ir_unit *ir, arena *memory, const target *cpu, LLVMModuleRef module);
void ir_close(ir_unit *ir);

// Loops that declare `name`. The body may erase the current element, but not the next.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator
#define IR_EACH_(type, name, first, next)                                                   \
    for (type name = (first), name##_next = NULL; name && (name##_next = next(name), true); \
         name = name##_next)
// NOLINTEND(bugprone-macro-parentheses)
#define IR_EACH_FUNCTION(name, module) \
    IR_EACH_(LLVMValueRef, name, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define IR_EACH_GLOBAL(name, module) \
    IR_EACH_(LLVMValueRef, name, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define IR_EACH_BLOCK(name, function) \
    IR_EACH_(LLVMBasicBlockRef, name, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define IR_EACH_INSTRUCTION(name, block) \
    IR_EACH_(LLVMValueRef, name, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define IR_EACH_IN_FUNCTION(name, function) \
    IR_EACH_(LLVMValueRef, name, ir_first_instruction(function), ir_next_instruction)
#define IR_EACH_PHI(name, block) \
    IR_EACH_(LLVMValueRef, name, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), ir_next_phi)
#define IR_EACH_USE(name, value) IR_EACH_(LLVMUseRef, name, LLVMGetFirstUse(value), LLVMGetNextUse)

LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
LLVMValueRef ir_next_phi(LLVMValueRef phi);

// Questions about values.

const char *ir_name(LLVMValueRef value);
bool ir_name_starts_with(LLVMValueRef value, const char *prefix);
// Zero for a value that is no instruction.
LLVMOpcode ir_opcode(LLVMValueRef value);
// The function that `value` calls; NULL if it is no direct call.
LLVMValueRef ir_callee(LLVMValueRef value);
// Whether `value` calls a function whose name starts with `prefix`.
bool ir_calls(LLVMValueRef value, const char *prefix);
// The operands of an instruction, less a call's callee.
unsigned ir_input_count(LLVMValueRef instruction);
// Whether `value` is an integer constant of up to 64 bits; if so, stores it sign-extended.
bool ir_is_integer(LLVMValueRef value, int64_t *number);
// An integer quotient or remainder, and only the latter.
bool ir_is_division(LLVMValueRef value);
bool ir_is_remainder(LLVMValueRef value);
// A minimum or a maximum of integers, signed or not.
bool ir_is_extremum(LLVMValueRef value);
// Whether its inputs and its result are all of scalar types.
bool ir_works_on_scalars(LLVMValueRef instruction);
bool ir_is_used(LLVMValueRef value);
// NULL unless the value has exactly one use.
LLVMValueRef ir_only_user(LLVMValueRef value);
LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);
// The condition of a block's two-way branch, or NULL.
LLVMValueRef ir_condition(LLVMBasicBlockRef block);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
unsigned ir_instruction_count(LLVMValueRef function);

// Questions about conditions.

// The predicate that holds with the operands swapped, and the one that holds where this does not.
LLVMIntPredicate ir_swapped(LLVMIntPredicate holds);
LLVMIntPredicate ir_negated(LLVMIntPredicate holds);
// If `condition` is a conjunction (or, with `result` false, a disjunction), gives the numbers of
// the two operands that are its sides.
bool ir_splits(const ir_unit *ir, LLVMValueRef condition, bool result, unsigned sides[2]);

// Questions about memory accesses: loads, stores, atomicrmw and cmpxchg.

// The address operand; NULL for any other value.
LLVMValueRef ir_accessed_address(LLVMValueRef value);
LLVMTypeRef ir_accessed_type(LLVMValueRef access);
// A load or store that is neither volatile nor atomic.
bool ir_is_plain_access(LLVMValueRef value);
// Any other access whose result is used: a loop around it may be waiting for another item. The tag
// is on those for which lower/polling.h has ruled that out.
#define IR_NEVER_POLLS_TAG "weft.never_polls"
bool ir_polls(LLVMValueRef value);

// Questions about types.

bool ir_is_kind(LLVMTypeRef type, LLVMTypeKind kind);
// An integer, a floating-point number or a pointer.
bool ir_is_scalar(LLVMTypeRef type);
// The type of a vector's elements; any other type itself.
LLVMTypeRef ir_element_type(LLVMTypeRef type);
// A vector of as many `element`s as `type` has; `element` itself if `type` is no vector.
LLVMTypeRef ir_with_element(LLVMTypeRef type, LLVMTypeRef element);
uint64_t ir_size(const ir_unit *ir, LLVMTypeRef type);
uint64_t ir_bits(const ir_unit *ir, LLVMTypeRef type);

// Metadata and attributes, by name.

// On a call that finds the block of program-scope variables: the one that it is for. Program
// binaries may hold it.
#define IR_VARIABLE_TAG "weft.variable"
enum ir_variable_fact {
    IR_VARIABLE_NAME,
    IR_VARIABLE_OFFSET,
    IR_VARIABLE_BYTES,
    IR_VARIABLE_FACT_COUNT,
};

LLVMValueRef ir_metadata(const ir_unit *ir, LLVMValueRef instruction, const char *name);
// An operand of a function's or a variable's metadata of that name, or NULL.
LLVMValueRef ir_global_metadata(LLVMValueRef global, const char *name, unsigned index);
void ir_set_metadata(const ir_unit *ir, LLVMValueRef instruction, const char *name,
                     LLVMValueRef node);
// Attaches an empty node.
void ir_tag(const ir_unit *ir, LLVMValueRef instruction, const char *name);
// `index` is LLVMAttributeFunctionIndex or a parameter's number plus one.
bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMAttributeRef ir_attribute(const ir_unit *ir, const char *name, uint64_t value);
void ir_add_attribute(const ir_unit *ir, LLVMValueRef function, LLVMAttributeIndex index,
                      const char *name);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
// Makes the always-inline pass take every call of the function.
void ir_demand_inlining(const ir_unit *ir, LLVMValueRef function);

// Building.

// An integer constant, or a vector of equal ones.
LLVMValueRef ir_integer(LLVMTypeRef type, int64_t number);
// Keeps LLVM from folding what the CPU would flush to zero. ir_begin_function does so itself.
void ir_describe_denormals(const ir_unit *ir, LLVMValueRef function);
// Adds an internal function and leaves the builder in its empty entry block.
LLVMValueRef ir_begin_function(ir_unit *ir, const char *name, LLVMTypeRef result,
                               LLVMTypeRef *parameters, unsigned count);
// Adds a block to the function that the builder is in.
LLVMBasicBlockRef ir_add_block(ir_unit *ir, const char *name);
void ir_position_at_entry(ir_unit *ir, LLVMValueRef function);
// The first place where an instruction or a parameter can be used.
void ir_position_after(LLVMBuilderRef builder, LLVMValueRef value);
// Hides where a value comes from, by an empty piece of assembly with these constraints.
LLVMValueRef ir_opaque_copy(ir_unit *ir, LLVMValueRef value, const char *constraints);
// Builds a phi beside another, whose inputs are what `mirror` makes of the other's. It is put in
// `made` first, so that `mirror` can find it there when it comes round a loop.
LLVMValueRef ir_mirror_phi(ir_unit *ir, LLVMValueRef phi, LLVMTypeRef type, map *made,
                           LLVMValueRef (*mirror)(void *data, LLVMValueRef input), void *data);
// An alloca in the entry block of the builder's function, for mem2reg to turn into SSA values.
LLVMValueRef ir_variable(ir_unit *ir, LLVMTypeRef type);
LLVMValueRef ir_read(ir_unit *ir, LLVMValueRef variable);
void ir_write(ir_unit *ir, LLVMValueRef variable, LLVMValueRef value);
// A variable for what conditional code computes, poison until set. For `void` there is none, and
// these functions take and give NULL.
LLVMValueRef ir_result_variable(ir_unit *ir, LLVMTypeRef type);
void ir_set_result(ir_unit *ir, LLVMValueRef variable, LLVMValueRef value);
LLVMValueRef ir_get_result(ir_unit *ir, LLVMValueRef variable);
// pointer + scale * index, with the index sign-extended. Either may be a vector.
LLVMValueRef ir_scaled_offset(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef index, int64_t scale);
LLVMValueRef ir_byte_offset(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef bytes);
// The address of one component of the vector that `access` loads or stores.
LLVMValueRef ir_component_address(ir_unit *ir, LLVMValueRef access, LLVMValueRef index);
LLVMValueRef ir_load_field(ir_unit *ir, LLVMTypeRef type, LLVMValueRef record, uint64_t offset);
LLVMValueRef ir_call(ir_unit *ir, LLVMValueRef function, LLVMValueRef *arguments);
// Declares the function first, unless the module has it.
LLVMValueRef ir_call_named(ir_unit *ir, const char *name, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count);
// A constant with an address of its own.
LLVMValueRef ir_string(const ir_unit *ir, const char *text);
LLVMValueRef ir_intrinsic(ir_unit *ir, const char *name, LLVMTypeRef *overloads, unsigned count);
// Calls a two-operand intrinsic that is overloaded on their type, such as "llvm.umin".
LLVMValueRef ir_combine(ir_unit *ir, const char *name, LLVMValueRef a, LLVMValueRef b);
// Inserts a copy of an instruction whose inputs are `inputs`.
LLVMValueRef ir_copy(ir_unit *ir, LLVMValueRef instruction, const LLVMValueRef *inputs);
void ir_move_before(LLVMValueRef instruction, LLVMValueRef place);
void ir_replace(LLVMValueRef instruction, LLVMValueRef value);

// Splits the block before `instruction`, and leaves the builder at the open end of the first half.
// Returns the second, to which the caller must branch.
LLVMBasicBlockRef ir_open_gap(ir_unit *ir, LLVMValueRef instruction);

// Structured control flow: ir_if, the code, optionally ir_else and more code, ir_end_if.
typedef struct ir_choice {
    LLVMBasicBlockRef next; // where control goes when the current arm is skipped or done
    LLVMBasicBlockRef first_arm_end;
} ir_choice;
ir_choice ir_if(ir_unit *ir, LLVMValueRef condition);
ir_choice ir_if_rarely(ir_unit *ir, LLVMValueRef condition);
// Says that a two-way branch hardly ever goes to its first side.
void ir_mark_rare(const ir_unit *ir, LLVMValueRef branch);
void ir_else(ir_unit *ir, ir_choice *choice);
void ir_end_if(ir_unit *ir, ir_choice choice);
// Also replaces each of `second`, unless NULL, by the value from whichever arm ran.
void ir_end_if_merging(ir_unit *ir, ir_choice choice, const LLVMValueRef *first,
                       LLVMValueRef *second, unsigned count);

// ir_repeat, then code with calls of ir_leave_unless, then ir_end_repeat.
typedef struct ir_loop {
    LLVMBasicBlockRef top, after;
} ir_loop;
ir_loop ir_repeat(ir_unit *ir);
void ir_leave_unless(ir_unit *ir, ir_loop loop, LLVMValueRef condition);
// Returns the branch back to the top.
LLVMValueRef ir_end_repeat(ir_unit *ir, ir_loop loop);

// A loop whose unsigned `value` goes from `first` to before `end`. It is never unrolled.
typedef struct ir_counter {
    ir_loop loop;
    LLVMValueRef variable, value;
} ir_counter;
ir_counter ir_count(ir_unit *ir, LLVMValueRef first, LLVMValueRef end);
// With a NULL step, the body has advanced the variable itself.
void ir_end_count(ir_unit *ir, const ir_counter *counter, LLVMValueRef step);

// Instructions to LLVM's passes about the loop that `branch` closes.
void ir_forbid_unrolling(ir_unit *ir, LLVMValueRef branch);
void ir_request_unrolling(ir_unit *ir, LLVMValueRef branch, unsigned copies);

// Erases the calls that only inform LLVM, and have no vector form.
void ir_drop_hints(LLVMValueRef function);
// Ends the compiler if the function is not valid IR. LLVM's passes assume that it is, and could
// otherwise turn a bug of ours into a wrong answer.
void ir_verify(LLVMValueRef function);

// Runs LLVM passes, named as for `opt -passes`, on one function or, given NULL, on the module.
void ir_run_passes(ir_unit *ir, LLVMValueRef function, const char *passes);
