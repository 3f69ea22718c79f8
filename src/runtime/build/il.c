#include "runtime/build/il.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    WORD = sizeof(uint32_t),
    HEADER_WORDS = 5
};

static uint32_t word_at(byte_span module, size_t index)
{
    uint32_t magic, word;
    memcpy(&magic, module.data, WORD);
    memcpy(&word, module.data + index * WORD, WORD);
    return magic == SpvMagicNumber ? word : __builtin_bswap32(word);
}

const char *il_find_fault(byte_span module)
{
    size_t count = module.size / WORD;
    if (count <= HEADER_WORDS || word_at(module, 0) != SpvMagicNumber)
        return "is not SPIR-V";
    if (module.size % WORD)
        return "is not a whole number of words";
    for (size_t at = HEADER_WORDS, length; at < count; at += length) {
        length = word_at(module, at) >> SpvWordCountShift;
        if (length == 0 || length > count - at)
            return "has an instruction that is empty or cut short";
    }
    return NULL;
}

void il_append_native(byte_buffer *native, byte_span module)
{
    uint32_t *words = (uint32_t *)bytes_extend(native, module.size);
    for (size_t i = 0; words && i < module.size / WORD; i++)
        words[i] = word_at(module, i);
}

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

// Returns the first instruction after `previous`, which may be NULL, that has this opcode, at least
// `least_length` words, and `value` as its word `index`.
static uint32_t *find(byte_buffer *module, uint32_t *previous, SpvOp opcode, uint32_t least_length,
                      uint32_t index, uint32_t value)
{
    uint32_t *words = (uint32_t *)module->data, *end = words + module->size / WORD;
    for (uint32_t *at = previous ? previous + length_of(previous) : words + HEADER_WORDS; at < end;
         at += length_of(at))
        if ((*at & SpvOpCodeMask) == opcode && length_of(at) >= least_length && at[index] == value)
            return at;
    return NULL;
}

// The instruction of either opcode that has this result id as its word `index`.
static uint32_t *find_either(byte_buffer *module, SpvOp one, SpvOp other, uint32_t index,
                             uint32_t id)
{
    uint32_t *found = find(module, NULL, one, 3, index, id);
    return found ? found : find(module, NULL, other, 3, index, id);
}

static il_outcome set_constant(byte_buffer *module, uint32_t id, byte_span value)
{
    uint32_t *truth = find_either(module, SpvOpSpecConstantTrue, SpvOpSpecConstantFalse, 2, id);
    if (truth) {
        if (value.size != 1)
            return IL_WRONG_SIZE;
        *truth = (*truth & ~SpvOpCodeMask) |
                 (*value.data ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
        return IL_SPECIALISED;
    }
    uint32_t *number = find(module, NULL, SpvOpSpecConstant, 4, 2, id);
    uint32_t *type =
        number ? find_either(module, SpvOpTypeInt, SpvOpTypeFloat, 1, number[1]) : NULL;
    if (!type)
        return IL_NO_SUCH_CONSTANT;
    size_t room = (length_of(number) - 3) * WORD;
    if (value.size != (type[2] + 7) / 8 || value.size > room)
        return IL_WRONG_SIZE;
    memset(number + 3, 0, room);
    memcpy(number + 3, value.data, value.size);
    return IL_SPECIALISED;
}

// `id` is a constant, or a decoration group whose members are.
static il_outcome set_constants(byte_buffer *module, uint32_t id, byte_span value)
{
    il_outcome outcome = set_constant(module, id, value);
    for (uint32_t *group = NULL; (group = find(module, group, SpvOpGroupDecorate, 3, 1, id));)
        for (uint32_t i = 2; i < length_of(group) && outcome != IL_WRONG_SIZE; i++)
            outcome = set_constant(module, group[i], value);
    return outcome;
}

il_outcome il_specialise(byte_buffer *native, uint32_t spec_id, byte_span value)
{
    il_outcome outcome = IL_NO_SUCH_CONSTANT;
    for (uint32_t *at = NULL; (at = find(native, at, SpvOpDecorate, 4, 3, spec_id));)
        if (at[2] == SpvDecorationSpecId && outcome != IL_WRONG_SIZE)
            outcome = set_constants(native, at[1], value);
    return outcome;
}
