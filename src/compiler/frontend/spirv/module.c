// Applies the rule of each instruction of a module.
#include "compiler/frontend/spirv/spirv.h"

#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"

#include <string.h>

// As Clang gives them.
#define TRIPLE "spir64-unknown-unknown"
#define DATA_LAYOUT                                                                  \
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:" \
    "1024-G1"

static const spirv_rule *const rule_tables[] = {
    spirv_annotation_rules, spirv_type_rules,
    spirv_constant_rules,   spirv_function_rules,
    spirv_memory_rules,     spirv_arithmetic_rules,
    spirv_conversion_rules, spirv_composite_rules,
    spirv_atomic_rules,     spirv_group_rules,
    spirv_image_rules,      spirv_extended_rules,
    spirv_pipe_rules,       spirv_enqueue_rules,
    spirv_line_rules,       spirv_intel_sub_group_rules,
};

static const void *rule_key(SpvOp opcode)
{
    return (const void *)((uintptr_t)opcode + 1);
}

static void index_rules(spirv_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(rule_tables); i++) {
        const spirv_rule *rule = rule_tables[i];
        do
            map_put(reader->memory, &reader->rules, rule_key(rule->opcode), (void *)rule);
        while (rule++->opcode != SpvOpNop);
    }
}

LLVMValueRef spirv_apply(spirv_reader *reader, const spirv_instruction *instruction)
{
    reader->current = instruction;
    reader->rule = map_get(&reader->rules, rule_key(instruction->opcode));
    spirv_require(reader, reader->rule, "this instruction is not supported");
    LLVMValueRef value = reader->rule->translate ? reader->rule->translate(reader) : NULL;
    if (value && instruction->type)
        spirv_require(reader, LLVMTypeOf(value) == spirv_result_type(reader),
                      "the result type does not suit the operands");
    return value;
}

static bool translate(spirv_reader *reader, byte_span binary)
{
    if (setjmp(reader->failure))
        return false;
    spirv_parse(reader, binary);

    bool declared = false;
    VECTOR_EACH (instruction, &reader->instructions) {
        if (instruction->opcode == SpvOpFunction && !declared) {
            spirv_declare_functions(reader);
            declared = true;
        }
        LLVMValueRef value = spirv_apply(reader, instruction);
        if (value && instruction->id)
            spirv_entity_of(reader, instruction->id)->value = value;
        spirv_note_place(reader);
    }
    return true;
}

bool spirv_is_module(byte_span bytes)
{
    return bytes.size >= sizeof SpvMagicNumber &&
           memcmp(bytes.data, &SpvMagicNumber, sizeof SpvMagicNumber) == 0;
}

LLVMModuleRef spirv_translate(compiler_job *job, byte_span binary, bool uniform_groups)
{
    LLVMContextRef context = job->context;
    spirv_reader reader = {
        .job = job,
        .memory = &job->memory,
        .context = context,
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .uniform_groups = uniform_groups,
        .may_contract = true,
    };
    reader.module = LLVMModuleCreateWithNameInContext("<spir-v>", context);
    LLVMSetTarget(reader.module, TRIPLE);
    LLVMSetDataLayout(reader.module, DATA_LAYOUT);
    reader.layout = LLVMGetModuleDataLayout(reader.module);
    reader.builder = LLVMCreateBuilderInContext(context);
    index_rules(&reader);
    bool translated = translate(&reader, binary) &&
                      job_verify(job, reader.module, "SPIR-V: the module is invalid");
    if (translated) {
        spirv_attach_places(&reader);
        spirv_restore_indices(&reader);
    }
    LLVMDisposeBuilder(reader.builder);
    return translated ? reader.module : NULL;
}
