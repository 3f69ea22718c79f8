#include "compiler/lower/sites.h"

#include "base/numbers.h"
#include "compiler/ir/debug_bridge.h"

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
    return (byte_span){start, min_u64(size, LONGEST_LINE_SHOWN)};
}

const char *site_describe(const ir_unit *ir, const program_binary *binary, LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (!file)
        return NULL;
    unsigned length, line = LLVMDILocationGetLine(location);
    const char *name = LLVMDIFileGetFilename(file, &length);
    const char *place = arena_printf(ir->memory, "%.*s:%u", length, name, line);
    for (uint32_t i = 0; i < binary->source_count; i++) {
        byte_span text = binary->sources[i].text;
        if (bridge_file_holds(file, text.data, text.size)) {
            text = line_of(text, line);
            return arena_printf(ir->memory, "%s\n      %.*s", place, (int)text.size, text.data);
        }
    }
    return place;
}
