// All use of SPIRV-Tools, whose header defines a variable and so suits only one C file.
#include "compiler/frontend/spirv/reader.h"
#include "protocol/spirv_support.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

enum {
    HEADER_WORDS = 5
};

typedef struct parser {
    spirv_reader *reader;
    VECTOR(uint32_t) words; // what the validator sees
} parser;

static void add_words(parser *state, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(state->reader->memory, &state->words, words[i]);
}

// Nothing here reads it, and what producers write often breaks its rules.
static bool is_debug_information(const spv_parsed_instruction_t *parsed)
{
    return parsed->opcode == SpvOpExtInst &&
           (parsed->ext_inst_type == SPV_EXT_INST_TYPE_DEBUGINFO ||
            parsed->ext_inst_type == SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100 ||
            parsed->ext_inst_type == SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100);
}

static bool is_printf(const spv_parsed_instruction_t *parsed)
{
    enum {
        NUMBER_WORD = 4
    };
    return parsed->opcode == SpvOpExtInst &&
           parsed->ext_inst_type == SPV_EXT_INST_TYPE_OPENCL_STD &&
           parsed->words[NUMBER_WORD] == OpenCLstd_Printf;
}

// Older validators refuse two things that Clang writes: OpConstantNull as the index of a member,
// and an array as printf's format. They see stand-ins, and the rules check the real operands.
static void add_for_validator(parser *state, const spv_parsed_instruction_t *parsed)
{
    LLVMTypeRef type = spirv_entity_of(state->reader, parsed->type_id)->type;
    if (parsed->opcode == SpvOpConstantNull && type == state->reader->i32)
        add_words(state,
                  (uint32_t[]){4 << SpvWordCountShift | SpvOpConstant, parsed->type_id,
                               parsed->result_id, 0},
                  4);
    else if (is_printf(parsed))
        add_words(
            state,
            (uint32_t[]){3 << SpvWordCountShift | SpvOpUndef, parsed->type_id, parsed->result_id},
            3);
    else
        add_words(state, parsed->words, parsed->num_words);
    if (parsed->opcode == SpvOpTypeInt && parsed->words[2] == 32)
        spirv_entity_of(state->reader, parsed->result_id)->type = state->reader->i32;
}

static spv_result_t keep_instruction(void *user_data, const spv_parsed_instruction_t *parsed)
{
    parser *state = user_data;
    spirv_reader *reader = state->reader;
    if (is_debug_information(parsed))
        return SPV_SUCCESS;
    uint32_t skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    uint32_t count = parsed->num_words - skipped;
    uint32_t *operands = ARENA_NEW(reader->memory, uint32_t, count);
    memcpy(operands, parsed->words + skipped, count * sizeof *operands);
    VECTOR_PUSH(
        reader->memory, &reader->instructions,
        (spirv_instruction){parsed->opcode, parsed->type_id, parsed->result_id, operands, count});
    add_for_validator(state, parsed);
    return SPV_SUCCESS;
}

// The OpenCL environments of SPIRV-Tools stop at SPIR-V 1.2, so the capabilities are checked apart.
bool spirv_parse(spirv_reader *reader, byte_span binary)
{
    size_t count = binary.size / sizeof(uint32_t);
    uint32_t *words = ARENA_NEW(reader->memory, uint32_t, count + HEADER_WORDS);
    memcpy(words, binary.data, count * sizeof *words);
    if (words[1] > SPIRV_NEWEST_VERSION) {
        job_error(reader->job, NULL, "SPIR-V: version %u.%u is not supported", words[1] >> 16,
                  words[1] >> 8 & 0xff);
        return false;
    }
    parser state = {.reader = reader};
    add_words(&state, words, HEADER_WORDS);
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    spv_diagnostic diagnostic = NULL;
    bool valid =
        spvBinaryParse(tools, &state, words, count, NULL, keep_instruction, &diagnostic) ==
            SPV_SUCCESS &&
        spvValidateBinary(tools, state.words.items, state.words.count, &diagnostic) == SPV_SUCCESS;
    if (!valid)
        job_error(reader->job, NULL, "SPIR-V: the module is invalid: %s",
                  diagnostic ? diagnostic->error : "it cannot be parsed");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(tools);
    return valid;
}

// SPIRV-Tools gives the name of a capability only by disassembling it.
const char *spirv_capability_name(spirv_reader *reader, uint32_t capability)
{
    const uint32_t words[] = {
        SpvMagicNumber, SPIRV_NEWEST_VERSION, 0, 1, 0, 2 << 16 | SpvOpCapability, capability};
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    spv_text text = NULL;
    spvBinaryToText(tools, words, sizeof words / sizeof *words, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER,
                    &text, NULL);
    const char *start = text ? text->str + strlen("OpCapability ") : "?";
    const char *name = job_copy(reader->job, (byte_span){start, strcspn(start, "\n")});
    spvTextDestroy(text);
    spvContextDestroy(tools);
    return name;
}

const char *spirv_opcode_name(SpvOp opcode)
{
    return spvOpcodeString(opcode);
}
