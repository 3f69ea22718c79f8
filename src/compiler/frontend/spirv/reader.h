// What the files of the SPIR-V reader share.
//
// Each file has a table of rules, one for each opcode that it translates, and module.c applies them
// in one pass. The validator has run by then. Where it lets a fault through, spirv_fail jumps out
// of the whole translation, which owns nothing but arena memory, a module and a builder.
//
// Operands are numbered from the first word after an instruction's result type and result id.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "compiler/frontend/job.h"
#include "protocol/signature.h"
#include "protocol/spirv_support.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <setjmp.h>
#include <spirv/unified1/spirv.h>

enum {
    SPIRV_GENERIC_SPACE = SPACE_COUNT,
    SPIRV_MAX_LANES = 16,
    SPIRV_HEADER_WORDS = 5,
    SPIRV_ALIAS_MASKS =
        SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask,
};

typedef VECTOR(uint32_t) spirv_words;

typedef struct spirv_instruction {
    SpvOp opcode;
    uint32_t type, id; // zero if it has none
    const uint32_t *operands;
    uint32_t count;
} spirv_instruction;

typedef struct spirv_decoration {
    SpvDecoration kind;
    spirv_instruction rest; // its own operands
} spirv_decoration;

// All that is known of an id.
typedef struct spirv_entity {
    const spirv_instruction *definition;
    const char *name;
    VECTOR(spirv_decoration) decorations;
    LLVMTypeRef type;          // of a type
    LLVMValueRef value;        // of a value or a label
    LLVMValueRef block_kernel; // of a function that is enqueued
} spirv_entity;

typedef struct spirv_reader spirv_reader;
typedef struct spirv_place spirv_place; // in the source, as an OpLine gives it

typedef struct spirv_rule {
    SpvOp opcode;
    // Returns the instruction's value, if it has one. NULL for an instruction without effect.
    LLVMValueRef (*translate)(spirv_reader *reader);
    int detail;       // for `translate`, such as an LLVM opcode
    const char *name; // for `translate`, such as a built-in's
} spirv_rule;

struct spirv_reader {
    compiler_job *job;
    arena *memory;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef i1, i8, i32, i64, none;

    VECTOR(spirv_instruction) instructions;
    map entities, rules, capabilities;
    const spirv_instruction *current;
    const spirv_rule *rule; // of the current instruction
    jmp_buf failure;

    bool uniform_groups;
    bool may_contract;
    LLVMValueRef function;                  // the one being defined
    VECTOR(const spirv_instruction *) phis; // its phis, which get their inputs last

    const spirv_place *place, *first_place; // now in effect, and of the module; or NULL
    map places;                             // from an LLVM instruction
    map source_names;                       // from an LLVM function
};

// Each ends with a rule for OpNop, which is zero.
extern const spirv_rule spirv_annotation_rules[], spirv_type_rules[], spirv_constant_rules[],
    spirv_function_rules[], spirv_memory_rules[], spirv_arithmetic_rules[],
    spirv_conversion_rules[], spirv_composite_rules[], spirv_atomic_rules[], spirv_group_rules[],
    spirv_image_rules[], spirv_extended_rules[], spirv_pipe_rules[], spirv_enqueue_rules[],
    spirv_line_rules[], spirv_intel_sub_group_rules[];

// module.c

// Applies the instruction's rule, and returns its value.
LLVMValueRef spirv_apply(spirv_reader *reader, const spirv_instruction *instruction);

// instructions.c

// Fills `reader->instructions`, which point into the words, and records where each id is defined.
// A composite that is continued becomes one instruction.
void spirv_split(spirv_reader *reader, uint32_t *words, size_t count);
// Whether the module has an OpCapability for it.
bool spirv_declares(const spirv_reader *reader, uint32_t capability);

// stand_ins.c

spirv_words spirv_with_stand_ins(spirv_reader *reader, const uint32_t header[SPIRV_HEADER_WORDS]);

// annotations.c

// Whether the reader checks this decoration, which the validator then does not see.
bool spirv_checks_decoration(uint32_t kind);
void spirv_require_capability(spirv_reader *reader, uint32_t capability);
// Fails unless the id is an OpAliasScopeListDeclINTEL.
void spirv_check_alias_scopes(spirv_reader *reader, uint32_t id);

// extended.c

// The instruction set of an OpExtInst, which may be malformed. Empty if it names none.
const char *spirv_set_name(spirv_reader *reader, const spirv_instruction *instruction);
bool spirv_is_for_debuggers(const char *set);

// intrinsics.c

// LLVM's own declaration for a function that is imported as "llvm.*". Fails if it is not allowed.
LLVMValueRef spirv_import_intrinsic(spirv_reader *reader, const char *name, LLVMValueRef import);

// tools.c

// Fills `reader->instructions`, and fails if the module is invalid.
void spirv_parse(spirv_reader *reader, byte_span binary);
const char *spirv_capability_name(spirv_reader *reader, uint32_t capability);
// Without its "Op".
const char *spirv_opcode_name(SpvOp opcode);

// reader.c: operands and ids.

// Logs what is wrong with the current instruction, and abandons the translation.
_Noreturn void spirv_fail(spirv_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// The same before the validator has accepted the module.
_Noreturn void spirv_refuse(spirv_reader *reader, const char *fault);
void spirv_require(spirv_reader *reader, bool condition, const char *fault);

uint32_t spirv_word_of(spirv_reader *reader, const spirv_instruction *instruction, uint32_t index);
const char *spirv_string_of(spirv_reader *reader, const spirv_instruction *instruction,
                            uint32_t index);
spirv_entity *spirv_entity_of(spirv_reader *reader, uint32_t id);
const spirv_instruction *spirv_definition(spirv_reader *reader, uint32_t id);
LLVMTypeRef spirv_type(spirv_reader *reader, uint32_t id);
LLVMValueRef spirv_value(spirv_reader *reader, uint32_t id);
// The value of an integer constant.
uint64_t spirv_number(spirv_reader *reader, uint32_t id);
// The operands of the id's decoration of this kind, or NULL if it has none.
const spirv_instruction *spirv_decoration_of(spirv_reader *reader, uint32_t id, SpvDecoration kind);

// These are about the current instruction.
uint32_t spirv_word(spirv_reader *reader, uint32_t index);
LLVMValueRef spirv_operand(spirv_reader *reader, uint32_t index);
LLVMValueRef spirv_operand_of_type(spirv_reader *reader, uint32_t index, LLVMTypeRef type);
// The instruction that declares an operand's type.
const spirv_instruction *spirv_operand_type(spirv_reader *reader, uint32_t index);
// The id of the type that a pointer operand points to.
uint32_t spirv_pointee(spirv_reader *reader, uint32_t index);
LLVMTypeRef spirv_result_type(spirv_reader *reader);
bool spirv_result_has(spirv_reader *reader, SpvDecoration kind);

// types.c

// Whether integers of so many bits exist without SPV_INTEL_arbitrary_precision_integers.
bool spirv_is_usual_width(unsigned bits);
// Zero for a type that is no vector.
unsigned spirv_lanes(LLVMTypeRef type);
// A vector's element, or else the type itself.
LLVMTypeRef spirv_scalar(LLVMTypeRef type);
// `scalar`, or a vector of it with as many lanes as `shape`.
LLVMTypeRef spirv_shaped_like(LLVMTypeRef scalar, LLVMTypeRef shape);
bool spirv_has_integers(LLVMTypeRef type);
bool spirv_has_floats(LLVMTypeRef type);
// Of a type's scalar.
unsigned spirv_bits(spirv_reader *reader, LLVMTypeRef type);
// The name in OpenCL C of a number or vector type.
const char *spirv_number_type_name(spirv_reader *reader, LLVMTypeRef type, bool is_signed);
// The id of the type of a composite type's member.
uint32_t spirv_member_type(spirv_reader *reader, uint32_t type, uint64_t index);
// Fails for a type that has no size.
uint64_t spirv_size(spirv_reader *reader, LLVMTypeRef type);

// arithmetic.c

// Gives a floating-point instruction the liberties that the module and the result's id allow.
LLVMValueRef spirv_with_math_flags(spirv_reader *reader, LLVMValueRef result);

// conversions.c

// As in the names of OpenCL C's conversions, such as "_rte".
const char *spirv_rounding_suffix(spirv_reader *reader, uint32_t mode);
// Casts a pointer to the generic address space.
LLVMValueRef spirv_to_generic(spirv_reader *reader, LLVMValueRef pointer);

// composites.c

// A value of `type` with `scalar` in every lane.
LLVMValueRef spirv_splat(spirv_reader *reader, LLVMTypeRef type, LLVMValueRef scalar);
LLVMValueRef spirv_lane(spirv_reader *reader, LLVMValueRef vector, unsigned lane);
// A scalar counts as a vector of one lane, here too.
LLVMValueRef spirv_with_lane(spirv_reader *reader, LLVMValueRef vector, unsigned lane,
                             LLVMValueRef scalar);
// Fails unless the current instruction has an operand for each member of its result.
void spirv_require_all_members(spirv_reader *reader);

// constants.c

// An integer, or a vector of equal ones.
LLVMValueRef spirv_integer(spirv_reader *reader, LLVMTypeRef type, uint64_t number);

// A struct, array or vector of constants, which must suit the type.
LLVMValueRef spirv_constant_composite(LLVMTypeRef type, LLVMValueRef *members, unsigned count);

// Zero-extends or truncates a scalar integer.
LLVMValueRef spirv_resize(spirv_reader *reader, LLVMValueRef value, LLVMTypeRef type);

// functions.c

// Declares every function, since calls may come before their callees.
void spirv_declare_functions(spirv_reader *reader);
// Gives a function or variable the name and linkage that its decorations ask for.
void spirv_set_linkage(spirv_reader *reader, uint32_t id, LLVMValueRef global, bool defined);
// Whether the id has this FuncParamAttr decoration.
bool spirv_parameter_has(spirv_reader *reader, uint32_t id, SpvFunctionParameterAttribute wanted);
// Whether the id is a parameter that aliases no other.
bool spirv_is_restricted(spirv_reader *reader, uint32_t id);
// Marks the parameters that are copies or restricted, for the function that `declaration` begins.
void spirv_describe_parameters(spirv_reader *reader, const spirv_instruction *declaration,
                               LLVMValueRef function);
// The id of one of its parameters.
uint32_t spirv_parameter(spirv_reader *reader, const spirv_instruction *declaration,
                         unsigned index);

// groups.c

// Whether operand 0, an execution scope, is the work-group rather than the sub-group.
bool spirv_in_work_group(spirv_reader *reader);

// kernels.c

// Adds the stub of an OpEntryPoint, whose function has been declared.
void spirv_add_kernel(spirv_reader *reader, const spirv_instruction *entry_point);

// The kernel through which a function is enqueued.
LLVMValueRef spirv_block_kernel(spirv_reader *reader, uint32_t id);

// work_items.c

// The address of the current function's copy of a BuiltIn variable.
LLVMValueRef spirv_built_in_variable(spirv_reader *reader, uint32_t id);

// lines.c

// Takes the lines and the names of functions from an OpExtInst of NonSemantic.Shader.DebugInfo.
void spirv_read_debug_information(spirv_reader *reader);
// Notes the place of what the current instruction has added to its block.
void spirv_note_place(spirv_reader *reader);
// Writes the line tables of the whole module, if it names any line.
void spirv_attach_places(spirv_reader *reader);

// indices.c

// Rewrites the index arithmetic of a valid module into the form that the vectoriser follows best.
void spirv_restore_indices(spirv_reader *reader);

// images.c

// The name in OpenCL C, less its "_t", of an OpTypeImage.
const char *spirv_image_type_name(spirv_reader *reader, const spirv_instruction *type);
