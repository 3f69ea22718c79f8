// Cuts a module's words into instructions. Nothing has been validated yet.
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/frontend/spirv/reader.h"

#include <string.h>

// The header defines it only for inlining.
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

static spirv_instruction instruction_at(spirv_reader *reader, const uint32_t *words, size_t left)
{
    uint32_t opcode = *words & SpvOpCodeMask, length = *words >> SpvWordCountShift;
    bool has_id, has_type;
    SpvHasResultAndType(opcode, &has_id, &has_type);
    if (opcode == SPIRV_OP_TO_BFLOAT16 || opcode == SPIRV_OP_FROM_BFLOAT16)
        has_id = has_type = true;
    if (opcode == SPIRV_OP_CONSTRUCT_CONTINUED)
        has_id = has_type = false;
    uint32_t skipped = 1 + has_type + has_id;
    if (length < skipped || length > left || (has_type && !words[1]) ||
        (has_id && !words[skipped - 1]))
        spirv_refuse(reader, "an instruction is cut short, or has an id of zero");
    return (spirv_instruction){opcode, has_type ? words[1] : 0, has_id ? words[skipped - 1] : 0,
                               words + skipped, length - skipped};
}

// The opcode that an instruction of SPV_INTEL_long_composites adds operands to, or zero.
static SpvOp continued_by(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpTypeStructContinuedINTEL:
        return SpvOpTypeStruct;
    case SpvOpConstantCompositeContinuedINTEL:
        return SpvOpConstantComposite;
    case SpvOpSpecConstantCompositeContinuedINTEL:
        return SpvOpSpecConstantComposite;
    case SPIRV_OP_CONSTRUCT_CONTINUED:
        return SpvOpCompositeConstruct;
    default:
        return SpvOpNop;
    }
}

// The new operands move down, over the words between them and the old ones.
static void continue_last(spirv_reader *reader, const spirv_instruction *rest)
{
    if (!spirv_declares(reader, SPIRV_CAPABILITY_LONG_COMPOSITES))
        spirv_refuse(reader, "a composite is continued without the capability for that");
    spirv_instruction *last = &reader->instructions.items[reader->instructions.count - 1];
    if (last->opcode != continued_by(rest->opcode))
        spirv_refuse(reader, "a composite is continued where none of its kind has begun");
    memmove((uint32_t *)last->operands + last->count, rest->operands,
            rest->count * sizeof *rest->operands);
    last->count += rest->count;
}

bool spirv_declares(const spirv_reader *reader, uint32_t capability)
{
    return map_get(&reader->capabilities, (const void *)((uintptr_t)capability + 1));
}

void spirv_split(spirv_reader *reader, uint32_t *words, size_t count)
{
    enum {
        BOUND_WORD = 3
    };
    for (size_t at = SPIRV_HEADER_WORDS; at < count;) {
        spirv_instruction next = instruction_at(reader, words + at, count - at);
        at += words[at] >> SpvWordCountShift;
        if (next.opcode == SpvOpCapability && next.count)
            map_put(reader->memory, &reader->capabilities,
                    (const void *)((uintptr_t)next.operands[0] + 1), reader);
        if (continued_by(next.opcode))
            continue_last(reader, &next);
        else
            VECTOR_PUSH(reader->memory, &reader->instructions, next);
    }
    VECTOR_EACH (instruction, &reader->instructions) {
        if (!instruction->id)
            continue;
        spirv_entity *entity = spirv_entity_of(reader, instruction->id);
        if (entity->definition || instruction->id >= words[BOUND_WORD])
            spirv_refuse(reader, arena_printf(reader->memory,
                                              "%%%u is defined twice, or is beyond the bound",
                                              instruction->id));
        entity->definition = instruction;
    }
}
