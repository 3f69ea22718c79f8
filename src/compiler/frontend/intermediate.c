// From a SPIR-V module to an object.
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/frontend/unit.h"

#include <string.h>

static bool has_argument(const build_options *options, const char *wanted)
{
    const byte_buffer *given = &options->arguments;
    for (size_t at = 0; at < given->size; at += strlen(given->data + at) + 1)
        if (strcmp(given->data + at, wanted) == 0)
            return true;
    return false;
}

bool unit_translate(compiler_job *job, byte_span spirv, const build_options *options,
                    program_unit *unit)
{
    *unit = (program_unit){
        .module = spirv_translate(job, spirv, has_argument(options, "-cl-uniform-work-group-size")),
        .kind = BINARY_OBJECT,
        .flags = options->flags,
    };
    if (unit->module)
        unit_apply_math_options(unit, options->flags);
    return unit->module != NULL;
}
