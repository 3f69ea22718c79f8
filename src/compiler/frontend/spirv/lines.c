// OpLine and DebugLine become LLVM's line tables, so that errors, reports and debuggers can name a
// place.
//
// Places are noted during the translation and attached after it. The builder then never carries one
// from a function into another.
#include "compiler/frontend/spirv/reader.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

struct spirv_place {
    const char *file;
    unsigned line, column;
};

static const spirv_place nowhere = {"", 0, 0};

static void move_to(spirv_reader *reader, spirv_place given)
{
    spirv_place *place = ARENA_NEW(reader->memory, spirv_place, 1);
    *place = given;
    reader->place = place;
    if (!reader->first_place)
        reader->first_place = place;
}

static LLVMValueRef begin_line(spirv_reader *reader)
{
    const char *file = spirv_string_of(reader, spirv_definition(reader, spirv_word(reader, 0)), 0);
    move_to(reader, (spirv_place){file, spirv_word(reader, 1), spirv_word(reader, 2)});
    return NULL;
}

// Debug information is not validated and cannot fail a build: what is faulty in it is skipped. The
// next three count operands from the one after the instruction's number, and accept NULL.

static const spirv_instruction *debug_operand(spirv_reader *reader,
                                              const spirv_instruction *instruction, uint32_t index)
{
    enum {
        FIRST = 2
    };
    if (!instruction || instruction->opcode != SpvOpExtInst || FIRST + index >= instruction->count)
        return NULL;
    return spirv_entity_of(reader, instruction->operands[FIRST + index])->definition;
}

static unsigned debug_number(spirv_reader *reader, const spirv_instruction *instruction,
                             uint32_t index)
{
    const spirv_instruction *number = debug_operand(reader, instruction, index);
    return number && number->opcode == SpvOpConstant ? number->operands[0] : 0;
}

static const char *debug_string(spirv_reader *reader, const spirv_instruction *instruction,
                                uint32_t index)
{
    const spirv_instruction *text = debug_operand(reader, instruction, index);
    return text && text->opcode == SpvOpString ? spirv_string_of(reader, text, 0) : NULL;
}

static void begin_debug_line(spirv_reader *reader)
{
    enum {
        SOURCE = 0,
        LINE = 1,
        COLUMN = 3
    };
    const spirv_instruction *at = reader->current;
    // The source should be a DebugSource, but Khronos's translator gives that one's string.
    const char *file = debug_string(reader, at, SOURCE);
    file = file ? file : debug_string(reader, debug_operand(reader, at, SOURCE), 0);
    reader->place = NULL;
    if (file && debug_number(reader, at, LINE))
        move_to(reader, (spirv_place){file, debug_number(reader, at, LINE),
                                      debug_number(reader, at, COLUMN)});
}

void spirv_read_debug_information(spirv_reader *reader)
{
    const spirv_instruction *at = reader->current;
    if (!reader->function || at->count < 2)
        return;
    switch (at->operands[1]) {
    case NonSemanticShaderDebugInfo100DebugLine:
        begin_debug_line(reader);
        break;
    case NonSemanticShaderDebugInfo100DebugNoLine:
        reader->place = NULL;
        break;
    case NonSemanticShaderDebugInfo100DebugFunctionDefinition:
        map_put(reader->memory, &reader->source_names, reader->function,
                (void *)debug_string(reader, debug_operand(reader, at, 0), 0));
        break;
    default:
        break;
    }
}

static LLVMValueRef end_line(spirv_reader *reader)
{
    reader->place = NULL;
    return NULL;
}

void spirv_note_place(spirv_reader *reader)
{
    LLVMBasicBlockRef block = reader->function ? LLVMGetInsertBlock(reader->builder) : NULL;
    for (LLVMValueRef made = block ? LLVMGetLastInstruction(block) : NULL;
         made && !map_get(&reader->places, made); made = LLVMGetPreviousInstruction(made)) {
        map_put(reader->memory, &reader->places, made,
                (void *)(reader->place ? reader->place : &nowhere));
    }
    // An OpLine lasts to the end of its block.
    if (block && LLVMGetBasicBlockTerminator(block)) {
        reader->place = NULL;
        LLVMClearInsertionPosition(reader->builder);
    }
}

// NULL for an instruction without one.
static const spirv_place *place_of(spirv_reader *reader, LLVMValueRef instruction)
{
    const spirv_place *place = map_get(&reader->places, instruction);
    return place == &nowhere ? NULL : place;
}

static const spirv_place *first_place_in(spirv_reader *reader, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (place_of(reader, instruction))
            return place_of(reader, instruction);
    return reader->first_place;
}

static LLVMMetadataRef file_of(LLVMDIBuilderRef tables, const spirv_place *place)
{
    return LLVMDIBuilderCreateFile(tables, place->file, strlen(place->file), "", 0);
}

static void attach_in_function(spirv_reader *reader, LLVMDIBuilderRef tables, LLVMValueRef function)
{
    const spirv_place *start = first_place_in(reader, function);
    LLVMMetadataRef file = file_of(tables, start);
    const char *name = map_get(&reader->source_names, function);
    name = name ? name : ir_name(function);
    LLVMMetadataRef whole = LLVMDIBuilderCreateFunction(
        tables, file, name, strlen(name), "", 0, file, start->line,
        LLVMDIBuilderCreateSubroutineType(tables, file, NULL, 0, LLVMDIFlagZero), false, true,
        start->line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, whole);
    IR_EACH_IN_FUNCTION (instruction, function) {
        const spirv_place *place = place_of(reader, instruction);
        if (!place && !LLVMIsACallInst(instruction)) // LLVM inlines only calls that have a place
            continue;
        LLVMMetadataRef scope =
            place && place->file != start->file
                ? LLVMDIBuilderCreateLexicalBlockFile(tables, whole, file_of(tables, place), 0)
                : whole;
        place = place ? place : &nowhere;
        LLVMInstructionSetDebugLoc(instruction,
                                   LLVMDIBuilderCreateDebugLocation(reader->context, place->line,
                                                                    place->column, scope, NULL));
    }
}

void spirv_attach_places(spirv_reader *reader)
{
    static const char version[] = "Debug Info Version";
    if (!reader->first_place)
        return;
    LLVMAddModuleFlag(
        reader->module, LLVMModuleFlagBehaviorWarning, version, strlen(version),
        LLVMValueAsMetadata(LLVMConstInt(reader->i32, LLVMDebugMetadataVersion(), false)));
    LLVMDIBuilderRef tables = LLVMCreateDIBuilder(reader->module);
    LLVMDIBuilderCreateCompileUnit(tables, LLVMDWARFSourceLanguageOpenCL,
                                   file_of(tables, reader->first_place), "", 0, true, "", 0, 0, "",
                                   0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    IR_EACH_FUNCTION (function, reader->module)
        if (!LLVMIsDeclaration(function))
            attach_in_function(reader, tables, function);
    LLVMDIBuilderFinalize(tables);
    LLVMDisposeDIBuilder(tables);
}

const spirv_rule spirv_line_rules[] = {
    {SpvOpLine, .translate = begin_line},
    {SpvOpNoLine, .translate = end_line},
    {0},
};
