#include "compiler/frontend/unit.h"

#include "compiler/frontend/assembly.h"
#include "compiler/frontend/blocks.h"
#include "compiler/frontend/calls.h"
#include "compiler/frontend/constructors.h"
#include "compiler/frontend/dead_ends.h"
#include "compiler/frontend/describe.h"
#include "compiler/frontend/operations.h"
#include "compiler/frontend/recursion.h"
#include "compiler/frontend/variables.h"
#include "compiler/ir/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

static bool is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) &&
           LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

static LLVMMemoryBufferRef borrow(byte_span bitcode)
{
    return LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "program", false);
}

LLVMModuleRef unit_parse_bitcode(compiler_job *job, byte_span bitcode)
{
    LLVMMemoryBufferRef buffer = borrow(bitcode);
    LLVMModuleRef module;
    bool damaged = LLVMParseBitcodeInContext2(job->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return damaged ? NULL : module;
}

// The linker reads a function's body, and copies anything internal, only when something refers to
// it.
LLVMModuleRef unit_parse_kernel(compiler_job *job, byte_span bitcode, const char *name)
{
    LLVMModuleRef program;
    if (LLVMGetBitcodeModuleInContext2(job->context, borrow(bitcode), &program))
        return NULL;
    LLVMValueRef kernel = LLVMGetNamedFunction(program, name);
    IR_EACH_FUNCTION (function, program)
        if (function != kernel && is_kernel(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, job->context);
    return LLVMLinkModules2(module, program) ? NULL : module;
}

bool unit_read(compiler_job *job, const program_binary *binary, program_unit *unit)
{
    *unit = (program_unit){.module = unit_parse_bitcode(job, binary->bitcode),
                           .kind = binary->kind,
                           .flags = binary->flags};
    for (uint32_t i = 0; i < binary->source_count; i++) {
        const source_file *file = &binary->sources[i];
        VECTOR_PUSH(&job->memory, &unit->sources,
                    (source_file){job_copy(job, span_of_string(file->name)),
                                  {job_copy(job, file->text), file->text.size},
                                  file->is_annexed || !(binary->flags & OPTION_DEBUG)});
    }
    return unit->module != NULL;
}

void unit_write(const program_unit *unit, const char *options, byte_buffer *output)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(unit->module);
    binary_write(output, &(program_binary){
                             .kind = unit->kind,
                             .flags = unit->flags,
                             .options = unit->flags & OPTION_DEBUG ? options : "",
                             .bitcode = {LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)},
                             .kernels = unit->kernels,
                             .kernel_count = unit->kernel_count,
                             .variables = unit->variables,
                             .sources = unit->sources.items,
                             .source_count = unit->sources.count,
                         });
    LLVMDisposeMemoryBuffer(bitcode);
}

static LLVMFastMathFlags fast_math_of(uint32_t flags)
{
    LLVMFastMathFlags allowed = LLVMFastMathNone;
    if (flags & OPTION_NO_SIGNED_ZEROS)
        allowed |= LLVMFastMathNoSignedZeros;
    if (flags & OPTION_FINITE_MATH)
        allowed |= LLVMFastMathNoNaNs | LLVMFastMathNoInfs;
    if (flags & OPTION_UNSAFE_MATH)
        allowed |= LLVMFastMathAllowReassoc | LLVMFastMathAllowReciprocal |
                   LLVMFastMathAllowContract | LLVMFastMathApproxFunc;
    return allowed;
}

void unit_apply_math_options(program_unit *input, uint32_t flags)
{
    if (input->kind == BINARY_LIBRARY && !(input->flags & OPTION_ENABLE_LINK_OPTIONS))
        return;
    input->flags |= flags & OPTION_MATH_FLAGS;
    LLVMFastMathFlags allowed = fast_math_of(flags);
    if (allowed == LLVMFastMathNone)
        return;
    IR_EACH_FUNCTION (function, input->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (LLVMCanValueUseFastMathFlags(instruction))
                LLVMSetFastMathFlags(instruction, LLVMGetFastMathFlags(instruction) | allowed);
}

bool unit_link(compiler_job *job, program_unit *inputs, size_t count, uint32_t flags,
               program_unit *unit)
{
    *unit = (program_unit){.module = inputs[0].module, .kind = BINARY_LIBRARY};
    uint32_t of_all = OPTION_MATH_FLAGS, of_any = flags & ~OPTION_MATH_FLAGS;
    for (program_unit *input = inputs; input < inputs + count; input++) {
        unit_apply_math_options(input, flags);
        of_all &= input->flags;
        of_any |= input->flags & (OPTION_NO_OPTIMISATION | OPTION_DEBUG | OPTION_ARGUMENT_INFO);
        VECTOR_EACH (file, &input->sources)
            VECTOR_PUSH(&job->memory, &unit->sources, *file);
        if (input != inputs && LLVMLinkModules2(unit->module, input->module))
            return false;
    }
    unit->flags = of_all | of_any;
    return true;
}

// Nothing more will be linked in, so only the kernels need their names.
static void hide_all_but_kernels(LLVMModuleRef module)
{
    IR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function) && !is_kernel(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    IR_EACH_GLOBAL (variable, module)
        if (!LLVMIsDeclaration(variable) && LLVMGetLinkage(variable) == LLVMExternalLinkage)
            LLVMSetLinkage(variable, LLVMInternalLinkage);
}

// Large programs include whole libraries and use little of them, so the rest goes first.
static void finish_code(compiler_job *job, LLVMModuleRef module)
{
    job_run_passes(module, "globaldce");
    IR_EACH_GLOBAL (variable, module)
        if (LLVMIsDeclaration(variable))
            job_error(job, NULL, "the variable '%s' is declared but never defined",
                      ir_name(variable));
    job_verify(job, module, "a Clang builtin is used with types that do not suit it in OpenCL");
}

bool unit_make_executable(compiler_job *job, program_unit *unit)
{
    VECTOR(kernel_signature) kernels = {0};
    operations_check_module(job, unit->module);
    if (job->failed)
        return false;
    assembly_remove_empty(job, unit->module);
    dead_ends_remove(job, unit->module);
    unit->module = recursion_remove(job, unit->module);
    LLVMValueRef constructor = constructors_gather(job, unit->module);
    call_graph *calls = calls_open(job, unit->module);
    IR_EACH_FUNCTION (function, unit->module) {
        // A literal holds its block's function, which nothing calls through it.
        blocks_replace_address(function, is_kernel(function) ? kernels.count : 0);
        if (!is_kernel(function))
            continue;
        LLVMSetLinkage(function, LLVMExternalLinkage);
        kernel_signature signature = describe_kernel(job, function);
        calls_follow(calls, function, &signature);
        VECTOR_PUSH(&job->memory, &kernels, signature);
    }
    if (constructor) {
        calls_follow(calls, constructor, &(kernel_signature){0});
        LLVMSetFunctionCallConv(constructor, LLVMSPIRKERNELCallConv);
    }
    hide_all_but_kernels(unit->module);
    unit->variables = variables_extract(job, unit->module);
    unit->variables.has_constructor = constructor != NULL;
    if (!job->failed)
        finish_code(job, unit->module);
    unit->kind = BINARY_EXECUTABLE;
    unit->kernels = kernels.items;
    unit->kernel_count = kernels.count;
    return !job->failed;
}
