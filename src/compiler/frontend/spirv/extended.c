// The extended instruction set OpenCL.std, whose instructions are the library's built-ins.
#include "base/numbers.h"
#include "compiler/frontend/spirv/built_ins.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

// The operands of OpExtInst.
enum {
    SET,
    NUMBER,
    FIRST
};

typedef enum form {
    SIGNED,
    UNSIGNED,
    FIRST_SIGNED,
    LOAD,
    STORE,
    PRINT,
    HINT
} form;

static const struct extended {
    const char *name;
    form form;
} instructions[] = {
    [OpenCLstd_Acos] = {"acos", SIGNED},
    [OpenCLstd_Acosh] = {"acosh", SIGNED},
    [OpenCLstd_Acospi] = {"acospi", SIGNED},
    [OpenCLstd_Asin] = {"asin", SIGNED},
    [OpenCLstd_Asinh] = {"asinh", SIGNED},
    [OpenCLstd_Asinpi] = {"asinpi", SIGNED},
    [OpenCLstd_Atan] = {"atan", SIGNED},
    [OpenCLstd_Atan2] = {"atan2", SIGNED},
    [OpenCLstd_Atanh] = {"atanh", SIGNED},
    [OpenCLstd_Atanpi] = {"atanpi", SIGNED},
    [OpenCLstd_Atan2pi] = {"atan2pi", SIGNED},
    [OpenCLstd_Cbrt] = {"cbrt", SIGNED},
    [OpenCLstd_Ceil] = {"ceil", SIGNED},
    [OpenCLstd_Copysign] = {"copysign", SIGNED},
    [OpenCLstd_Cos] = {"cos", SIGNED},
    [OpenCLstd_Cosh] = {"cosh", SIGNED},
    [OpenCLstd_Cospi] = {"cospi", SIGNED},
    [OpenCLstd_Erfc] = {"erfc", SIGNED},
    [OpenCLstd_Erf] = {"erf", SIGNED},
    [OpenCLstd_Exp] = {"exp", SIGNED},
    [OpenCLstd_Exp2] = {"exp2", SIGNED},
    [OpenCLstd_Exp10] = {"exp10", SIGNED},
    [OpenCLstd_Expm1] = {"expm1", SIGNED},
    [OpenCLstd_Fabs] = {"fabs", SIGNED},
    [OpenCLstd_Fdim] = {"fdim", SIGNED},
    [OpenCLstd_Floor] = {"floor", SIGNED},
    [OpenCLstd_Fma] = {"fma", SIGNED},
    [OpenCLstd_Fmax] = {"fmax", SIGNED},
    [OpenCLstd_Fmin] = {"fmin", SIGNED},
    [OpenCLstd_Fmod] = {"fmod", SIGNED},
    [OpenCLstd_Fract] = {"fract", SIGNED},
    [OpenCLstd_Frexp] = {"frexp", SIGNED},
    [OpenCLstd_Hypot] = {"hypot", SIGNED},
    [OpenCLstd_Ilogb] = {"ilogb", SIGNED},
    [OpenCLstd_Ldexp] = {"ldexp", SIGNED},
    [OpenCLstd_Lgamma] = {"lgamma", SIGNED},
    [OpenCLstd_Lgamma_r] = {"lgamma_r", SIGNED},
    [OpenCLstd_Log] = {"log", SIGNED},
    [OpenCLstd_Log2] = {"log2", SIGNED},
    [OpenCLstd_Log10] = {"log10", SIGNED},
    [OpenCLstd_Log1p] = {"log1p", SIGNED},
    [OpenCLstd_Logb] = {"logb", SIGNED},
    [OpenCLstd_Mad] = {"mad", SIGNED},
    [OpenCLstd_Maxmag] = {"maxmag", SIGNED},
    [OpenCLstd_Minmag] = {"minmag", SIGNED},
    [OpenCLstd_Modf] = {"modf", SIGNED},
    [OpenCLstd_Nan] = {"nan", UNSIGNED},
    [OpenCLstd_Nextafter] = {"nextafter", SIGNED},
    [OpenCLstd_Pow] = {"pow", SIGNED},
    [OpenCLstd_Pown] = {"pown", SIGNED},
    [OpenCLstd_Powr] = {"powr", SIGNED},
    [OpenCLstd_Remainder] = {"remainder", SIGNED},
    [OpenCLstd_Remquo] = {"remquo", SIGNED},
    [OpenCLstd_Rint] = {"rint", SIGNED},
    [OpenCLstd_Rootn] = {"rootn", SIGNED},
    [OpenCLstd_Round] = {"round", SIGNED},
    [OpenCLstd_Rsqrt] = {"rsqrt", SIGNED},
    [OpenCLstd_Sin] = {"sin", SIGNED},
    [OpenCLstd_Sincos] = {"sincos", SIGNED},
    [OpenCLstd_Sinh] = {"sinh", SIGNED},
    [OpenCLstd_Sinpi] = {"sinpi", SIGNED},
    [OpenCLstd_Sqrt] = {"sqrt", SIGNED},
    [OpenCLstd_Tan] = {"tan", SIGNED},
    [OpenCLstd_Tanh] = {"tanh", SIGNED},
    [OpenCLstd_Tanpi] = {"tanpi", SIGNED},
    [OpenCLstd_Tgamma] = {"tgamma", SIGNED},
    [OpenCLstd_Trunc] = {"trunc", SIGNED},
    [OpenCLstd_Half_cos] = {"half_cos", SIGNED},
    [OpenCLstd_Half_divide] = {"half_divide", SIGNED},
    [OpenCLstd_Half_exp] = {"half_exp", SIGNED},
    [OpenCLstd_Half_exp2] = {"half_exp2", SIGNED},
    [OpenCLstd_Half_exp10] = {"half_exp10", SIGNED},
    [OpenCLstd_Half_log] = {"half_log", SIGNED},
    [OpenCLstd_Half_log2] = {"half_log2", SIGNED},
    [OpenCLstd_Half_log10] = {"half_log10", SIGNED},
    [OpenCLstd_Half_powr] = {"half_powr", SIGNED},
    [OpenCLstd_Half_recip] = {"half_recip", SIGNED},
    [OpenCLstd_Half_rsqrt] = {"half_rsqrt", SIGNED},
    [OpenCLstd_Half_sin] = {"half_sin", SIGNED},
    [OpenCLstd_Half_sqrt] = {"half_sqrt", SIGNED},
    [OpenCLstd_Half_tan] = {"half_tan", SIGNED},
    [OpenCLstd_Native_cos] = {"native_cos", SIGNED},
    [OpenCLstd_Native_divide] = {"native_divide", SIGNED},
    [OpenCLstd_Native_exp] = {"native_exp", SIGNED},
    [OpenCLstd_Native_exp2] = {"native_exp2", SIGNED},
    [OpenCLstd_Native_exp10] = {"native_exp10", SIGNED},
    [OpenCLstd_Native_log] = {"native_log", SIGNED},
    [OpenCLstd_Native_log2] = {"native_log2", SIGNED},
    [OpenCLstd_Native_log10] = {"native_log10", SIGNED},
    [OpenCLstd_Native_powr] = {"native_powr", SIGNED},
    [OpenCLstd_Native_recip] = {"native_recip", SIGNED},
    [OpenCLstd_Native_rsqrt] = {"native_rsqrt", SIGNED},
    [OpenCLstd_Native_sin] = {"native_sin", SIGNED},
    [OpenCLstd_Native_sqrt] = {"native_sqrt", SIGNED},
    [OpenCLstd_Native_tan] = {"native_tan", SIGNED},
    [OpenCLstd_Degrees] = {"degrees", SIGNED},
    [OpenCLstd_Mix] = {"mix", SIGNED},
    [OpenCLstd_Radians] = {"radians", SIGNED},
    [OpenCLstd_Step] = {"step", SIGNED},
    [OpenCLstd_Smoothstep] = {"smoothstep", SIGNED},
    [OpenCLstd_Sign] = {"sign", SIGNED},
    [OpenCLstd_Cross] = {"cross", SIGNED},
    [OpenCLstd_Distance] = {"distance", SIGNED},
    [OpenCLstd_Length] = {"length", SIGNED},
    [OpenCLstd_Normalize] = {"normalize", SIGNED},
    [OpenCLstd_Fast_distance] = {"fast_distance", SIGNED},
    [OpenCLstd_Fast_length] = {"fast_length", SIGNED},
    [OpenCLstd_Fast_normalize] = {"fast_normalize", SIGNED},
    [OpenCLstd_Bitselect] = {"bitselect", SIGNED},
    [OpenCLstd_Select] = {"select", SIGNED},
    [OpenCLstd_Clz] = {"clz", SIGNED},
    [OpenCLstd_Ctz] = {"ctz", SIGNED},
    [OpenCLstd_Rotate] = {"rotate", SIGNED},
    [OpenCLstd_Popcount] = {"popcount", SIGNED},
    [OpenCLstd_FClamp] = {"clamp", SIGNED},
    [OpenCLstd_FMax_common] = {"max", SIGNED},
    [OpenCLstd_FMin_common] = {"min", SIGNED},
    [OpenCLstd_SAbs] = {"abs", SIGNED},
    [OpenCLstd_UAbs] = {"abs", UNSIGNED},
    [OpenCLstd_SAbs_diff] = {"abs_diff", SIGNED},
    [OpenCLstd_UAbs_diff] = {"abs_diff", UNSIGNED},
    [OpenCLstd_SAdd_sat] = {"add_sat", SIGNED},
    [OpenCLstd_UAdd_sat] = {"add_sat", UNSIGNED},
    [OpenCLstd_SHadd] = {"hadd", SIGNED},
    [OpenCLstd_UHadd] = {"hadd", UNSIGNED},
    [OpenCLstd_SRhadd] = {"rhadd", SIGNED},
    [OpenCLstd_URhadd] = {"rhadd", UNSIGNED},
    [OpenCLstd_SClamp] = {"clamp", SIGNED},
    [OpenCLstd_UClamp] = {"clamp", UNSIGNED},
    [OpenCLstd_SMad_hi] = {"mad_hi", SIGNED},
    [OpenCLstd_UMad_hi] = {"mad_hi", UNSIGNED},
    [OpenCLstd_SMad_sat] = {"mad_sat", SIGNED},
    [OpenCLstd_UMad_sat] = {"mad_sat", UNSIGNED},
    [OpenCLstd_SMax] = {"max", SIGNED},
    [OpenCLstd_UMax] = {"max", UNSIGNED},
    [OpenCLstd_SMin] = {"min", SIGNED},
    [OpenCLstd_UMin] = {"min", UNSIGNED},
    [OpenCLstd_SMul_hi] = {"mul_hi", SIGNED},
    [OpenCLstd_UMul_hi] = {"mul_hi", UNSIGNED},
    [OpenCLstd_SSub_sat] = {"sub_sat", SIGNED},
    [OpenCLstd_USub_sat] = {"sub_sat", UNSIGNED},
    [OpenCLstd_SMad24] = {"mad24", SIGNED},
    [OpenCLstd_UMad24] = {"mad24", UNSIGNED},
    [OpenCLstd_SMul24] = {"mul24", SIGNED},
    [OpenCLstd_UMul24] = {"mul24", UNSIGNED},
    [OpenCLstd_S_Upsample] = {"upsample", FIRST_SIGNED},
    [OpenCLstd_U_Upsample] = {"upsample", UNSIGNED},
    [OpenCLstd_Shuffle] = {"shuffle", UNSIGNED},
    [OpenCLstd_Shuffle2] = {"shuffle2", UNSIGNED},
    [OpenCLstd_Vloadn] = {"vload", LOAD},
    [OpenCLstd_Vload_half] = {"vload_half", LOAD},
    [OpenCLstd_Vload_halfn] = {"vload_half", LOAD},
    [OpenCLstd_Vloada_halfn] = {"vloada_half", LOAD},
    [OpenCLstd_Vstoren] = {"vstore", STORE},
    [OpenCLstd_Vstore_half] = {"vstore_half", STORE},
    [OpenCLstd_Vstore_half_r] = {"vstore_half", STORE},
    [OpenCLstd_Vstore_halfn] = {"vstore_half", STORE},
    [OpenCLstd_Vstore_halfn_r] = {"vstore_half", STORE},
    [OpenCLstd_Vstorea_halfn] = {"vstorea_half", STORE},
    [OpenCLstd_Vstorea_halfn_r] = {"vstorea_half", STORE},
    [OpenCLstd_Printf] = {"printf", PRINT},
    [OpenCLstd_Prefetch] = {"prefetch", HINT},
};

static LLVMValueRef plain_call(spirv_reader *reader, const struct extended *row)
{
    spirv_argument arguments[3];
    unsigned count = min_u64(reader->current->count - FIRST, COUNT_OF(arguments));
    for (unsigned i = 0; i < count; i++)
        arguments[i] = spirv_argument_at(
            reader, FIRST + i, row->form == SIGNED || (row->form == FIRST_SIGNED && i == 0));
    return spirv_with_math_flags(
        reader, spirv_call(reader, spirv_result_type(reader), row->name, arguments, count));
}

static bool has_odd_width(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    return spirv_has_integers(type) && !spirv_is_usual_width(spirv_bits(reader, type));
}

// The library has nothing for such integers. These are what LLVM's optimiser makes for them.
static LLVMValueRef call_for_odd_width(spirv_reader *reader, uint32_t number)
{
    static const struct {
        uint32_t number;
        const char *intrinsic;
        unsigned operands;
        bool has_poison_flag;
    } forms[] = {
        {OpenCLstd_SMax, "llvm.smax", 2, false},
        {OpenCLstd_UMax, "llvm.umax", 2, false},
        {OpenCLstd_SMin, "llvm.smin", 2, false},
        {OpenCLstd_UMin, "llvm.umin", 2, false},
        {OpenCLstd_SAdd_sat, "llvm.sadd.sat", 2, false},
        {OpenCLstd_UAdd_sat, "llvm.uadd.sat", 2, false},
        {OpenCLstd_SSub_sat, "llvm.ssub.sat", 2, false},
        {OpenCLstd_USub_sat, "llvm.usub.sat", 2, false},
        {OpenCLstd_Popcount, "llvm.ctpop", 1, false},
        {OpenCLstd_SAbs, "llvm.abs", 1, true},
        {OpenCLstd_Clz, "llvm.ctlz", 1, true},
        {OpenCLstd_Ctz, "llvm.cttz", 1, true},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].number != number)
            continue;
        LLVMValueRef values[] = {NULL, LLVMConstNull(reader->i1)};
        for (unsigned n = 0; n < forms[i].operands; n++)
            values[n] = spirv_operand_of_type(reader, FIRST + n, spirv_result_type(reader));
        return spirv_call_intrinsic(reader, forms[i].intrinsic, values,
                                    forms[i].operands + forms[i].has_poison_flag);
    }
    spirv_fail(reader, "integers of this width are not supported here");
}

static const char *with_size(spirv_reader *reader, const char *name, LLVMTypeRef type)
{
    return spirv_lanes(type) ? arena_printf(reader->memory, "%s%u", name, spirv_lanes(type)) : name;
}

static LLVMValueRef load_vector(spirv_reader *reader, const char *name)
{
    LLVMTypeRef type = spirv_result_type(reader);
    spirv_argument pointer = spirv_argument_at(reader, FIRST + 1, false);
    pointer.is_const = true;
    return SPIRV_CALL(reader, type, with_size(reader, name, type),
                      spirv_argument_at(reader, FIRST, false), pointer);
}

static LLVMValueRef store_vector(spirv_reader *reader, const char *name)
{
    enum {
        ROUNDING = FIRST + 3
    };
    spirv_argument data = spirv_argument_at(reader, FIRST, false);
    name = with_size(reader, name, LLVMTypeOf(data.value));
    if (reader->current->count > ROUNDING)
        name = arena_printf(reader->memory, "%s%s", name,
                            spirv_rounding_suffix(reader, spirv_word(reader, ROUNDING)));
    return SPIRV_CALL(reader, reader->none, name, data, spirv_argument_at(reader, FIRST + 1, false),
                      spirv_argument_at(reader, FIRST + 2, false));
}

static LLVMValueRef print(spirv_reader *reader)
{
    unsigned count = reader->current->count - FIRST;
    LLVMValueRef *values = ARENA_NEW(reader->memory, LLVMValueRef, count + 1);
    LLVMTypeRef format = LLVMPointerTypeInContext(reader->context, SPACE_CONSTANT);
    values[0] = spirv_operand_of_type(reader, FIRST, format);
    for (unsigned i = 1; i < count; i++)
        values[i] = spirv_operand(reader, FIRST + i);
    return spirv_call_symbol(reader, "printf", LLVMFunctionType(reader->i32, &format, 1, true),
                             values, count);
}

const char *spirv_set_name(spirv_reader *reader, const spirv_instruction *instruction)
{
    const spirv_instruction *set =
        instruction->count ? spirv_entity_of(reader, instruction->operands[SET])->definition : NULL;
    bool has_name = set && set->opcode == SpvOpExtInstImport &&
                    memchr(set->operands, '\0', set->count * sizeof(uint32_t));
    return has_name ? (const char *)set->operands : "";
}

bool spirv_is_for_debuggers(const char *set)
{
    return strcmp(set, "OpenCL.DebugInfo.100") == 0 || strcmp(set, "DebugInfo") == 0 ||
           strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0;
}

static LLVMValueRef import_set(spirv_reader *reader)
{
    const char *set = spirv_string_of(reader, reader->current, 0);
    if (strcmp(set, SPIRV_INSTRUCTION_SET) != 0 && !spirv_is_for_debuggers(set))
        spirv_fail(reader, "the instruction set %s is not supported", set);
    return NULL;
}

static LLVMValueRef extended_instruction(spirv_reader *reader)
{
    static const char shader_debug_info[] = "NonSemantic.Shader.DebugInfo.";
    const char *set = spirv_set_name(reader, reader->current);
    if (strncmp(set, shader_debug_info, strlen(shader_debug_info)) == 0)
        spirv_read_debug_information(reader);
    if (spirv_is_for_debuggers(set))
        return NULL;
    uint32_t number = spirv_word(reader, NUMBER);
    if (number >= COUNT_OF(instructions) || !instructions[number].name)
        spirv_fail(reader, "instruction %u of " SPIRV_INSTRUCTION_SET " is not supported", number);
    const struct extended *row = &instructions[number];
    switch (row->form) {
    case LOAD:
        return load_vector(reader, row->name);
    case STORE:
        return store_vector(reader, row->name);
    case PRINT:
        return print(reader);
    case HINT:
        return NULL;
    default:
        return has_odd_width(reader) ? call_for_odd_width(reader, number) : plain_call(reader, row);
    }
}

const spirv_rule spirv_extended_rules[] = {
    {SpvOpExtInstImport, .translate = import_set},
    {SpvOpExtInst, .translate = extended_instruction},
    {0},
};
