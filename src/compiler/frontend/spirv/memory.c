// Variables, loads, stores, copies and address arithmetic.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"
#include "compiler/frontend/variables.h"
#include "protocol/capabilities.h"

#include <string.h>

typedef struct access {
    bool is_volatile;
    unsigned alignment;
    uint32_t end; // the operand after these
} access;

static unsigned checked_alignment(spirv_reader *reader, uint32_t alignment)
{
    spirv_require(reader, is_power_of_two(alignment), "an alignment is not a power of two");
    return alignment;
}

// Reads the memory operands that start at `index`, if there are any.
static access access_at(spirv_reader *reader, uint32_t index, unsigned natural_alignment)
{
    uint32_t mask = index < reader->current->count ? spirv_word(reader, index++) : 0;
    unsigned alignment = mask & SpvMemoryAccessAlignedMask
                             ? checked_alignment(reader, spirv_word(reader, index++))
                             : natural_alignment;
    for (int lists = __builtin_popcount(mask & SPIRV_ALIAS_MASKS); lists > 0; lists--)
        spirv_check_alias_scopes(reader, spirv_word(reader, index++));
    return (access){mask & SpvMemoryAccessVolatileMask, alignment, index};
}

static LLVMValueRef with_access(spirv_reader *reader, LLVMValueRef instruction, uint32_t index)
{
    access how = access_at(reader, index, LLVMGetAlignment(instruction));
    LLVMSetAlignment(instruction, how.alignment);
    LLVMSetVolatile(instruction, how.is_volatile);
    return instruction;
}

static void align_variable(spirv_reader *reader, LLVMValueRef variable, LLVMTypeRef type)
{
    const spirv_instruction *stated =
        spirv_decoration_of(reader, reader->current->id, SpvDecorationAlignment);
    LLVMSetAlignment(
        variable,
        max_u64(LLVMABIAlignmentOfType(reader->layout, type),
                stated ? checked_alignment(reader, spirv_word_of(reader, stated, 0)) : 1));
}

static bool is_imported(spirv_reader *reader)
{
    const spirv_instruction *linkage =
        spirv_decoration_of(reader, reader->current->id, SpvDecorationLinkageAttributes);
    return linkage && spirv_word_of(reader, linkage, linkage->count - 1) == SpvLinkageTypeImport;
}

// NULL if the host has no access to the variable.
static const char *host_name(spirv_reader *reader)
{
    uint32_t id = reader->current->id;
    const spirv_instruction *stated =
        spirv_decoration_of(reader, id, (SpvDecoration)SPIRV_DECORATION_HOST_ACCESS);
    if (!stated)
        stated = spirv_decoration_of(reader, id, (SpvDecoration)SPIRV_DECORATION_FIRST_HOST_ACCESS);
    return stated ? spirv_string_of(reader, stated, 1) : NULL;
}

static void name_for_host(spirv_reader *reader, LLVMValueRef global, const char *name)
{
    LLVMMetadataRef text = LLVMMDStringInContext2(reader->context, name, strlen(name));
    LLVMGlobalSetMetadata(
        global,
        LLVMGetMDKindIDInContext(reader->context, VARIABLES_HOST_NAME, strlen(VARIABLES_HOST_NAME)),
        LLVMMDNodeInContext2(reader->context, &text, 1));
    LLVMSetGlobalConstant(global, false);
}

static LLVMValueRef global_variable(spirv_reader *reader, LLVMTypeRef type, LLVMValueRef initial)
{
    unsigned space = LLVMGetPointerAddressSpace(spirv_result_type(reader));
    bool constant = space == SPACE_CONSTANT || spirv_result_has(reader, SpvDecorationConstant);
    spirv_require(reader, space != SPACE_PRIVATE, "an Input variable must be a BuiltIn");
    spirv_require(reader, space != SPACE_LOCAL || !initial || LLVMIsUndef(initial),
                  "a Workgroup variable cannot have an initialiser");
    spirv_require(reader,
                  space != SPACE_GLOBAL || constant ||
                      capability_present("__opencl_c_program_scope_global_variables"),
                  "program-scope variables are not supported");
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(reader->module, type, "", space);
    bool defined = !is_imported(reader);
    if (defined)
        LLVMSetInitializer(global, space == SPACE_LOCAL ? LLVMGetUndef(type)
                                   : initial            ? initial
                                                        : LLVMConstNull(type));
    LLVMSetGlobalConstant(global, constant && space != SPACE_LOCAL);
    if (space == SPACE_GLOBAL && host_name(reader))
        name_for_host(reader, global, host_name(reader));
    align_variable(reader, global, type);
    spirv_set_linkage(reader, reader->current->id, global, defined);
    return global;
}

static LLVMValueRef variable(spirv_reader *reader)
{
    if (spirv_result_has(reader, SpvDecorationBuiltIn))
        return NULL;
    const spirv_instruction *pointer = spirv_definition(reader, reader->current->type);
    LLVMTypeRef type = spirv_type(reader, spirv_word_of(reader, pointer, 1));
    spirv_size(reader, type);
    LLVMValueRef initial =
        reader->current->count > 1 ? spirv_operand_of_type(reader, 1, type) : NULL;
    if (!reader->function)
        return global_variable(reader, type, initial);
    LLVMValueRef slot = LLVMBuildAlloca(reader->builder, type, "");
    align_variable(reader, slot, type);
    if (initial)
        LLVMBuildStore(reader->builder, initial, slot);
    return slot;
}

// As in Clang's modules, a boolean is a byte in memory.
static LLVMValueRef load(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    spirv_size(reader, type);
    LLVMValueRef value = LLVMBuildLoad2(reader->builder, type == reader->i1 ? reader->i8 : type,
                                        spirv_operand(reader, 0), "");
    with_access(reader, value, 1);
    return type == reader->i1 ? LLVMBuildTrunc(reader->builder, value, type, "") : value;
}

static LLVMValueRef store(spirv_reader *reader)
{
    LLVMValueRef value = spirv_operand(reader, 1);
    if (LLVMTypeOf(value) == reader->i1)
        value = LLVMBuildZExt(reader->builder, value, reader->i8, "");
    return with_access(reader, LLVMBuildStore(reader->builder, value, spirv_operand(reader, 0)), 2);
}

static LLVMValueRef copy(spirv_reader *reader)
{
    enum {
        VOLATILE_OPERAND = 3
    };
    bool sized = reader->current->opcode == SpvOpCopyMemorySized;
    LLVMValueRef bytes =
        sized
            ? LLVMBuildIntCast2(reader->builder, spirv_operand(reader, 2), reader->i64, false, "")
            : LLVMConstInt(reader->i64,
                           spirv_size(reader, spirv_type(reader, spirv_pointee(reader, 0))), false);
    // A second set of memory operands, if there is one, is the source's.
    access to = access_at(reader, 2 + sized, 1);
    access from = to.end < reader->current->count ? access_at(reader, to.end, 1) : to;
    LLVMValueRef call = LLVMBuildMemCpy(reader->builder, spirv_operand(reader, 0), to.alignment,
                                        spirv_operand(reader, 1), from.alignment, bytes);
    LLVMSetOperand(call, VOLATILE_OPERAND,
                   LLVMConstInt(reader->i1, to.is_volatile || from.is_volatile, false));
    return call;
}

static LLVMValueRef index_at(spirv_reader *reader, uint32_t operand)
{
    LLVMValueRef index = spirv_operand(reader, operand);
    spirv_require(reader, LLVMGetTypeKind(LLVMTypeOf(index)) == LLVMIntegerTypeKind,
                  "an index is not an integer");
    return LLVMBuildIntCast2(reader->builder, index, reader->i64, true, "");
}

enum {
    CHAIN_IN_BOUNDS = 1,
    CHAIN_HAS_ELEMENT = 2
};

static LLVMValueRef access_chain(spirv_reader *reader)
{
    uint32_t type = spirv_pointee(reader, 0), operand = 1;
    LLVMTypeRef outermost = spirv_type(reader, type);
    spirv_size(reader, outermost);
    LLVMValueRef *indices = ARENA_NEW(reader->memory, LLVMValueRef, reader->current->count);
    unsigned count = 0;
    indices[count++] = reader->rule->detail & CHAIN_HAS_ELEMENT ? index_at(reader, operand++)
                                                                : LLVMConstNull(reader->i64);
    for (; operand < reader->current->count; operand++) {
        bool in_struct = spirv_definition(reader, type)->opcode == SpvOpTypeStruct;
        uint64_t member = in_struct ? spirv_number(reader, spirv_word(reader, operand)) : 0;
        type = spirv_member_type(reader, type, member);
        indices[count++] =
            in_struct ? LLVMConstInt(reader->i32, member, false) : index_at(reader, operand);
    }
    return LLVMBuildGEPWithNoWrapFlags(
        reader->builder, outermost, spirv_operand(reader, 0), indices, count, "",
        reader->rule->detail & CHAIN_IN_BOUNDS ? LLVMGEPFlagInBounds : 0);
}

static LLVMValueRef compare_pointers(spirv_reader *reader)
{
    LLVMValueRef first = spirv_operand(reader, 0);
    return LLVMBuildICmp(reader->builder, reader->rule->detail, first,
                         spirv_operand_of_type(reader, 1, LLVMTypeOf(first)), "");
}

static LLVMValueRef subtract_pointers(spirv_reader *reader)
{
    LLVMTypeRef element = spirv_type(reader, spirv_pointee(reader, 0));
    spirv_require(reader, spirv_size(reader, element) > 0, "the pointee has no size");
    LLVMValueRef count = LLVMBuildPtrDiff2(reader->builder, element, spirv_operand(reader, 0),
                                           spirv_operand(reader, 1), "");
    return LLVMBuildIntCast2(reader->builder, count, spirv_result_type(reader), true, "");
}

static LLVMValueRef size_of(spirv_reader *reader)
{
    return spirv_integer(reader, spirv_result_type(reader),
                         spirv_size(reader, spirv_type(reader, spirv_pointee(reader, 0))));
}

const spirv_rule spirv_memory_rules[] = {
    {SpvOpVariable, .translate = variable},
    {SpvOpLoad, .translate = load},
    {SpvOpStore, .translate = store},
    {SpvOpCopyMemory, .translate = copy},
    {SpvOpCopyMemorySized, .translate = copy},
    {SpvOpAccessChain, .translate = access_chain},
    {SpvOpInBoundsAccessChain, access_chain, .detail = CHAIN_IN_BOUNDS},
    {SpvOpPtrAccessChain, access_chain, .detail = CHAIN_HAS_ELEMENT},
    {SpvOpInBoundsPtrAccessChain, access_chain, .detail = CHAIN_IN_BOUNDS | CHAIN_HAS_ELEMENT},
    {SpvOpPtrEqual, compare_pointers, .detail = LLVMIntEQ},
    {SpvOpPtrNotEqual, compare_pointers, .detail = LLVMIntNE},
    {SpvOpPtrDiff, .translate = subtract_pointers},
    {SpvOpSizeOf, .translate = size_of},
    {.opcode = SpvOpLifetimeStart},
    {.opcode = SpvOpLifetimeStop},
    {0},
};
