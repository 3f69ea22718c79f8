#include "compiler/lower/sites.h"

#include "base/text.h"
#include "compiler/ir/debug_bridge.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
    LONGEST_LINE_SHOWN = 160
};

// Without its indentation. As for Clang, a line ends with LF, CR LF or CR.
static byte_span line_of(byte_span text, unsigned line)
{
    const char *start = text.data, *end = text.data + text.size;
    for (; start < end && line > 1; start++)
        line -= *start == '\n' || (*start == '\r' && start + 1 < end && start[1] != '\n');
    while (start < end && (*start == ' ' || *start == '\t'))
        start++;
    size_t size = 0;
    while (start + size < end && start[size] != '\n' && start[size] != '\r')
        size++;
    return text_prefix((byte_span){start, size}, LONGEST_LINE_SHOWN);
}

static LLVMMetadataRef file_of(LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    return location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
}

const char *site_place(const ir_unit *ir, LLVMValueRef instruction)
{
    LLVMMetadataRef file = file_of(instruction);
    if (!file)
        return NULL;
    unsigned length;
    const char *name = LLVMDIFileGetFilename(file, &length);
    char *place =
        arena_printf(ir->memory, "%.*s:%u", length, name, LLVMGetDebugLocLine(instruction));
    text_clean(place, TEXT_ONE_LINE);
    return place;
}

const char *site_describe(const ir_unit *ir, const program_binary *binary, LLVMValueRef instruction)
{
    const char *place = site_place(ir, instruction);
    if (!place)
        return NULL;
    for (uint32_t i = 0; i < binary->source_count; i++) {
        byte_span text = binary->sources[i].text;
        if (bridge_file_holds(file_of(instruction), text.data, text.size)) {
            text = line_of(text, LLVMGetDebugLocLine(instruction));
            return arena_printf(ir->memory, "%s\n      %.*s", place, (int)text.size, text.data);
        }
    }
    return place;
}

// Clang puts the function's name before it, and LLVM a number after one that is taken: "k.tile.1".
const char *site_name_in_source(const ir_unit *ir, const char *name)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        if (!isdigit((unsigned char)dot[1]))
            name = dot + 1;
    return arena_printf(ir->memory, "%.*s", (int)strcspn(name, "."), name);
}

const char *site_variable_name(const ir_unit *ir, LLVMValueRef global)
{
    return site_name_in_source(ir, ir_name(global));
}
