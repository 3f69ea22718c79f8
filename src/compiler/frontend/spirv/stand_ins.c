// The module as the validator sees it.
//
// The oldest SPIRV-Tools that Weft is built with knows few of Intel's extensions, and refuses some
// things that compilers write. It is shown a stand-in for each of these, and goes on to check all
// the rest. Whatever a stand-in hides, the rule of the real instruction must check.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

enum {
    MOST_OPERANDS = UINT16_MAX - 3,
    MOST_MEMBERS = 16383, // of a struct, without SPV_INTEL_long_composites
    FIRST_WITH_ALL_VARIABLES = 1 << 16 | 4 << 8,
};

typedef struct view {
    spirv_reader *reader;
    spirv_words words;
    spirv_words variables; // that an entry point may list
    bool has_long_struct;
} view;

static void add_words(view *out, spirv_words *list, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(out->reader->memory, list, words[i]);
}

static void show_as(view *out, const spirv_instruction *real, SpvOp opcode,
                    const uint32_t *operands, uint32_t count)
{
    uint32_t length = 1 + !!real->type + !!real->id + count;
    VECTOR_PUSH(out->reader->memory, &out->words, length << SpvWordCountShift | opcode);
    add_words(out, &out->words, &real->type, !!real->type);
    add_words(out, &out->words, &real->id, !!real->id);
    add_words(out, &out->words, operands, count);
}

static void show(view *out, const spirv_instruction *real)
{
    show_as(out, real, real->opcode, real->operands, real->count);
}

// Only the result remains. The OpNop is refused outside a block, as the real instruction would be.
static void show_result(view *out, const spirv_instruction *real)
{
    show_as(out, real, SpvOpUndef, NULL, 0);
    show(out, &(spirv_instruction){.opcode = SpvOpNop});
}

// An operand, or zero if there is none such. Zero is no id.
static uint32_t operand_of(const spirv_instruction *instruction, uint32_t index)
{
    return instruction && index < instruction->count ? instruction->operands[index] : 0;
}

static const spirv_instruction *definition_of(const view *out, uint32_t id)
{
    return spirv_entity_of(out->reader, id)->definition;
}

// Zero for a type that is no scalar integer.
static uint32_t width_of(const view *out, uint32_t type)
{
    const spirv_instruction *definition = definition_of(out, type);
    return definition && definition->opcode == SpvOpTypeInt ? operand_of(definition, 0) : 0;
}

static bool has_odd_integers(const view *out, uint32_t type)
{
    const spirv_instruction *definition = definition_of(out, type);
    if (definition && definition->opcode == SpvOpTypeVector)
        type = operand_of(definition, 0);
    return width_of(out, type) && !spirv_is_usual_width(width_of(out, type)) &&
           spirv_declares(out->reader, SPIRV_CAPABILITY_ANY_WIDTH);
}

static void show_capability(view *out, const spirv_instruction *real)
{
    static const uint32_t unknown[] = {SPIRV_CAPABILITY_LONG_COMPOSITES, SPIRV_CAPABILITY_BFLOAT16,
                                       SPIRV_CAPABILITY_VARIABLE_DECORATIONS,
                                       SPIRV_CAPABILITY_HOST_ACCESS,
                                       SPIRV_CAPABILITY_CACHE_CONTROLS};
    uint32_t capability = operand_of(real, 0);
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        capability = capability == unknown[i] ? SpvCapabilityKernel : capability;
    if (capability == SPIRV_CAPABILITY_ANY_WIDTH) // one that the stand-ins need, at least
        show_as(out, real, SpvOpCapability, &(uint32_t){SpvCapabilityInt64}, 1);
    show_as(out, real, SpvOpCapability, real->count == 1 ? &capability : real->operands,
            real->count);
}

// Integers of odd widths all become ints and longs, so types may be repeated.
static void allow_repeated_types(view *out)
{
    static const union {
        char text[40];
        uint32_t words[10];
    } name = {"SPV_VALIDATOR_ignore_type_decl_unique"};
    show(out, &(spirv_instruction){SpvOpExtension, .operands = name.words,
                                   .count = COUNT_OF(name.words)});
}

// DPC++ leaves out the variables that a kernel reaches only through a constant.
static void show_entry_point(view *out, const spirv_instruction *real)
{
    spirv_words operands = {0};
    map listed = {0};
    add_words(out, &operands, real->operands, real->count);
    bool past_name = false;
    for (uint32_t i = 2; i < real->count; i++) {
        if (past_name)
            map_put(out->reader->memory, &listed, spirv_entity_of(out->reader, real->operands[i]),
                    out);
        past_name |= real->operands[i] >> 24 == 0;
    }
    VECTOR_EACH (variable, &out->variables)
        if (past_name && operands.count < MOST_OPERANDS &&
            !map_get(&listed, spirv_entity_of(out->reader, *variable)))
            add_words(out, &operands, variable, 1);
    show_as(out, real, real->opcode, operands.items, operands.count);
}

// Leaves out the alias scopes among the memory operands, which start at `first`.
static void show_access(view *out, const spirv_instruction *real, uint32_t first)
{
    enum {
        WITH_OPERAND = SpvMemoryAccessAlignedMask | SpvMemoryAccessMakePointerAvailableMask |
                       SpvMemoryAccessMakePointerVisibleMask,
        MOST_WORDS = 16
    };
    uint32_t kept[MOST_WORDS];
    if (real->count <= first || real->count > MOST_WORDS ||
        !spirv_declares(out->reader, SPIRV_CAPABILITY_ALIAS_SCOPES)) {
        show(out, real);
        return;
    }
    memcpy(kept, real->operands, first * sizeof *kept);
    uint32_t count = first;
    for (uint32_t at = first; at < real->count;) {
        uint32_t mask = real->operands[at++];
        kept[count++] = mask & ~SPIRV_ALIAS_MASKS;
        for (int left = __builtin_popcount(mask & WITH_OPERAND); left && at < real->count; left--)
            kept[count++] = real->operands[at++];
        at += __builtin_popcount(mask & SPIRV_ALIAS_MASKS);
    }
    show_as(out, real, real->opcode, kept, count);
}

static void show_extended(view *out, const spirv_instruction *real)
{
    const char *set = spirv_set_name(out->reader, real);
    if (spirv_is_for_debuggers(set)) // what producers write there often breaks its rules
        return;
    // Clang passes an array as the format.
    if (strcmp(set, SPIRV_INSTRUCTION_SET) == 0 && operand_of(real, 1) == OpenCLstd_Printf)
        show_result(out, real);
    else
        show(out, real);
}

// Returns whether the instruction was one that has to do with integers of odd widths.
static bool show_odd_integers(view *out, const spirv_instruction *real)
{
    const spirv_instruction *source = definition_of(out, operand_of(real, 0));
    bool is_odd = has_odd_integers(out, real->type);
    bool is_cast = real->opcode == SpvOpUConvert || real->opcode == SpvOpSConvert ||
                   real->opcode == SpvOpBitcast;
    if (real->opcode == SpvOpTypeInt && real->count == 2 && has_odd_integers(out, real->id))
        show_as(out, real, real->opcode,
                (uint32_t[]){real->operands[0] < 32 ? 32 : 64, real->operands[1]}, 2);
    else if (is_odd && (real->opcode == SpvOpConstant || real->opcode == SpvOpSpecConstant))
        show_as(out, real, real->opcode, real->operands, min_u64(real->count, 2));
    else if (is_cast && source && (is_odd || has_odd_integers(out, source->type)))
        show_result(out, real);
    else
        return false;
    return true;
}

// Returns whether the instruction was one that has to do with long composites.
static bool show_long_composite(view *out, const spirv_instruction *real)
{
    const spirv_instruction *type = definition_of(out, real->type);
    bool is_long =
        real->count > (type && type->opcode == SpvOpTypeStruct ? MOST_MEMBERS : MOST_OPERANDS);
    switch (real->opcode) {
    case SpvOpTypeStruct:
        out->has_long_struct |= real->count > MOST_MEMBERS;
        show_as(out, real, real->opcode, real->operands, min_u64(real->count, MOST_MEMBERS));
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (is_long)
            show_as(out, real, SpvOpConstantNull, NULL, 0);
        return is_long;
    case SpvOpCompositeConstruct:
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        is_long = out->has_long_struct;
        break;
    default:
        return false;
    }
    if (is_long)
        show_result(out, real);
    return is_long;
}

static void show_any(view *out, const spirv_instruction *real)
{
    spirv_reader *reader = out->reader;
    switch ((uint32_t)real->opcode) {
    case SpvOpCapability:
        show_capability(out, real);
        break;
    case SpvOpEntryPoint:
        show_entry_point(out, real);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        if (!spirv_checks_decoration(operand_of(real, 1)))
            show(out, real);
        break;
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        break;
    case SpvOpLoopControlINTEL: // it comes between the instructions of a loop's header
        show(out, spirv_declares(reader, SPIRV_CAPABILITY_LOOP_CONTROLS)
                      ? &(spirv_instruction){.opcode = SpvOpNop}
                      : real);
        break;
    case SpvOpConstantNull: // Clang uses it as the index of a member
        if (width_of(out, real->type) == 32 && !real->count)
            show_as(out, real, SpvOpConstant, &(uint32_t){0}, 1);
        else
            show(out, real);
        break;
    case SpvOpLoad:
        show_access(out, real, 1);
        break;
    case SpvOpStore:
    case SpvOpCopyMemory:
        show_access(out, real, 2);
        break;
    case SpvOpCopyMemorySized:
        show_access(out, real, 3);
        break;
    case SpvOpExtInst:
        show_extended(out, real);
        break;
    case SPIRV_OP_TO_BFLOAT16:
        show_as(out, real, SpvOpConvertFToU, real->operands, real->count);
        break;
    case SPIRV_OP_FROM_BFLOAT16:
        show_as(out, real, SpvOpConvertUToF, real->operands, real->count);
        break;
    default:
        show(out, real);
    }
}

spirv_words spirv_with_stand_ins(spirv_reader *reader, const uint32_t header[SPIRV_HEADER_WORDS])
{
    view out = {.reader = reader};
    add_words(&out, &out.words, header, SPIRV_HEADER_WORDS);
    VECTOR_EACH (each, &reader->instructions)
        if (each->opcode == SpvOpVariable && operand_of(each, 0) != SpvStorageClassFunction &&
            (header[1] >= FIRST_WITH_ALL_VARIABLES || operand_of(each, 0) == SpvStorageClassInput))
            add_words(&out, &out.variables, &each->id, 1);

    bool has_any_width = spirv_declares(reader, SPIRV_CAPABILITY_ANY_WIDTH);
    bool may_be_long = spirv_declares(reader, SPIRV_CAPABILITY_LONG_COMPOSITES);
    bool in_capabilities = true;
    VECTOR_EACH (each, &reader->instructions) {
        if (has_any_width && in_capabilities && each->opcode != SpvOpCapability)
            allow_repeated_types(&out);
        in_capabilities &= each->opcode == SpvOpCapability;
        if (!(has_any_width && show_odd_integers(&out, each)) &&
            !(may_be_long && show_long_composite(&out, each)))
            show_any(&out, each);
    }
    return out.words;
}
