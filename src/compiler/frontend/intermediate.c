// From a SPIR-V module to an object.
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/frontend/unit.h"
#include "compiler/ir/ir.h"
#include "compiler/lower/library.h"

static bool is_built_in(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && ir_is_used(function) &&
           library_defines(ir_name(function));
}

// A name does not fix a built-in's result or its opaque operands, and the validator checks few of
// them. So the library is linked to a module that uses each, for their true types.
static bool check_built_in_types(compiler_job *job, LLVMModuleRef module)
{
    LLVMModuleRef library = LLVMModuleCreateWithNameInContext("", job->context);
    IR_EACH_FUNCTION (function, module) {
        if (!is_built_in(function))
            continue;
        LLVMValueRef copy =
            LLVMAddFunction(library, ir_name(function), LLVMGlobalGetValueType(function));
        LLVMSetInitializer(LLVMAddGlobal(library, LLVMTypeOf(copy), ""), copy);
    }
    library_link(library);
    IR_EACH_FUNCTION (function, module)
        if (is_built_in(function) &&
            LLVMGlobalGetValueType(function) !=
                LLVMGlobalGetValueType(LLVMGetNamedFunction(library, ir_name(function))))
            job_error(job, LLVMIsAInstruction(LLVMGetUser(LLVMGetFirstUse(function))),
                      "SPIR-V: an operand or the result of the built-in %s has the wrong type",
                      ir_name(function));
    LLVMDisposeModule(library);
    return !job->failed;
}

bool unit_translate(compiler_job *job, byte_span spirv, const build_options *options,
                    program_unit *unit)
{
    *unit = (program_unit){
        .module = spirv_translate(job, spirv, options_pass(options, "-cl-uniform-work-group-size")),
        .kind = BINARY_OBJECT,
        .flags = options->flags,
    };
    if (!unit->module || !check_built_in_types(job, unit->module))
        return false;
    unit_apply_math_options(unit, options->flags);
    return true;
}
