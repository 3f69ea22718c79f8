// All use of SPIRV-Tools, whose header defines a variable and so suits only one C file.
#include "compiler/frontend/spirv/reader.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

// The OpenCL environments of SPIRV-Tools stop at SPIR-V 1.2, so the capabilities are checked apart.
static void validate(spirv_reader *reader, spirv_words words)
{
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetFriendlyNames(options, false); // they take a pass over every valid module
    spv_diagnostic diagnostic = NULL;
    const char *fault = NULL;
    if (spvValidateWithOptions(tools, options, &(spv_const_binary_t){words.items, words.count},
                               &diagnostic) != SPV_SUCCESS)
        fault = arena_printf(reader->memory, "%s",
                             diagnostic ? diagnostic->error : "it cannot be parsed");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(tools);
    if (fault)
        spirv_refuse(reader, fault);
}

void spirv_parse(spirv_reader *reader, byte_span binary)
{
    size_t count = binary.size / sizeof(uint32_t);
    uint32_t *words = ARENA_NEW(reader->memory, uint32_t, count + SPIRV_HEADER_WORDS);
    memcpy(words, binary.data, count * sizeof *words);
    if (words[1] > SPIRV_NEWEST_VERSION) {
        job_error(reader->job, NULL, "SPIR-V: version %u.%u is not supported", words[1] >> 16,
                  words[1] >> 8 & 0xff);
        longjmp(reader->failure, 1);
    }
    spirv_split(reader, words, count);
    validate(reader, spirv_with_stand_ins(reader, words));
}

// SPIRV-Tools gives the name of a capability only by disassembling it.
const char *spirv_capability_name(spirv_reader *reader, uint32_t capability)
{
    const uint32_t words[] = {
        SpvMagicNumber, SPIRV_NEWEST_VERSION, 0, 1, 0, 2 << 16 | SpvOpCapability, capability};
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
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
    if ((uint32_t)opcode == SPIRV_OP_TO_BFLOAT16)
        return "ConvertFToBF16INTEL";
    if ((uint32_t)opcode == SPIRV_OP_FROM_BFLOAT16)
        return "ConvertBF16ToFINTEL";
    return spvOpcodeString(opcode);
}
