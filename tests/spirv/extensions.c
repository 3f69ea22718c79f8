// What SYCL compilers write. The assembler takes "!N" for a word that it has no name for, and after
// one of those, nothing but ids, numbers and strings up to the next instruction.
#include "modules.h"

#define USES(capability, extension) "OpCapability " capability " OpExtension \"" extension "\""

#define ALIASES USES("MemoryAccessAliasingINTEL", "SPV_INTEL_memory_access_aliasing")
#define SCOPES                                                                 \
    "%domain = OpAliasDomainDeclINTEL %scope = OpAliasScopeDeclINTEL %domain " \
    "%list = OpAliasScopeListDeclINTEL %scope "
#define ANY_WIDTH USES("!5844", "SPV_INTEL_arbitrary_precision_integers")
#define ODD                                                                                    \
    {.capabilities = ANY_WIDTH,                                                                \
     .globals = "%i3 = OpTypeInt 3 0 %i24 = OpTypeInt 24 0 "                                   \
                "%i40 = OpTypeInt 40 0 %i128 = OpTypeInt 128 0 %bytes = OpTypeVector %char 3 " \
                "!0x7002b %i128 %huge 0 0 0 1 %i24_pointer = OpTypePointer CrossWorkgroup %i24"}
#define BFLOAT16 {.capabilities = USES("!6115", "SPV_INTEL_bfloat16_conversion")}
#define LONG USES("!6089", "SPV_INTEL_long_composites")
#define GROUPS                                                                             \
    {.capabilities =                                                                       \
         "OpCapability Groups " USES("GroupUniformArithmeticKHR", "SPV_KHR_uniform_group_" \
                                                                  "instructions")}
#define INTEL                                                                           \
    {.capabilities =                                                                    \
         "OpCapability SubgroupDispatch OpCapability SubgroupBufferBlockIOINTEL " USES( \
             "SubgroupShuffleINTEL", "SPV_INTEL_subgroups"),                            \
     .modes = "OpExecutionMode %run SubgroupSize 4"}
#define IMPORT(name, result)                                                                       \
    {.decorations = "OpDecorate %import LinkageAttributes \"" name "\" Import",                    \
     .globals =                                                                                    \
         "%flagged = OpTypeStruct %int %bool %binary = OpTypeFunction " result " %int %int",       \
     .functions = "%import = OpFunction " result " None %binary %p = OpFunctionParameter %int %q " \
                  "= OpFunctionParameter %int OpFunctionEnd"}
#define BLOCK                                                                                      \
    {.capabilities =                                                                               \
         "OpCapability SubgroupDispatch OpCapability DeviceEnqueue OpCapability GenericPointer",   \
     .globals = "%generic = OpTypePointer Generic %char %nothing = OpConstantNull %generic "       \
                "%invoke = OpTypeFunction %void %generic",                                         \
     .functions = "%block = OpFunction %void None %invoke %p = OpFunctionParameter %generic %top " \
                  "= OpLabel OpReturn OpFunctionEnd"}
#define VARIABLE(decoration)                                                 \
    {.capabilities = USES("!6146", "SPV_INTEL_global_variable_decorations"), \
     .decorations = (decoration),                                            \
     .globals = "%counter = OpVariable %global_int CrossWorkgroup %two"}
#define COPY "%r = OpCopyObject %int %a"

// The body makes %r from %a, which is 1, 2, 3 and 4 in a group of four items and is at %own.
typedef struct example {
    const char *body;
    module_parts other;
    uint32_t expected[RESULTS];
    const char *error; // in the log, if the build must fail
} example;

// clang-format off
static const example examples[] = {
    {"OpStore %own %two Aligned|AliasScopeINTELMask|NoAliasINTELMask 4 %list %list "
     "%r = OpLoad %int %own NoAliasINTELMask %list",
     {.capabilities = ALIASES, .decorations = SCOPES "OpDecorateId %r NoAliasINTEL %list"}, .expected = {2, 2, 2, 2}},
    {"%r = OpLoad %int %own NoAliasINTELMask %scope", {.capabilities = ALIASES, .decorations = SCOPES},
     .error = "is not an OpAliasScopeListDeclINTEL"},
    {COPY, {.decorations = SCOPES}, .error = "does not declare capability 5910"},
    {"%x = OpConvertUToF %float %a %y = OpFMul %float %x %x %r = OpConvertFToU %int %y",
     {.capabilities = USES("!5837", "SPV_INTEL_fp_fast_math_mode"), .decorations = "OpDecorate %y FPFastMathMode !0x30004"},
     .expected = {1, 4, 9, 16}},
    {"%r = OpFunctionCall %int %slow", {.capabilities = USES("!6094", "SPV_INTEL_optnone"), .globals = "%none = OpTypeFunction %int",
      .functions = "%slow = OpFunction %int !0x10002 %none %top = OpLabel OpReturnValue %two OpFunctionEnd"},
     .expected = {2, 2, 2, 2}},
    {"OpBranch %head %head = OpLabel %n = OpPhi %int %zero %entry %r %head %r = OpIAdd %int %n %two "
     "%more = OpULessThan %bool %r %a OpLoopControlINTEL 1 OpBranchConditional %more %head %end %end = OpLabel",
     {.capabilities = USES("!5886", "SPV_INTEL_unstructured_loop_controls")}, .expected = {2, 2, 4, 4}},

    {"%n = OpUConvert %i3 %a %m = OpIMul %i3 %n %n %r = OpSConvert %int %m", ODD, .expected = {1, -4, 1, 0}},
    {"%n = OpUConvert %i24 %a %k = OpIMul %int %a %a %m = OpShiftLeftLogical %i24 %n %k %r = OpUConvert %int %m",
     ODD, .expected = {2, 32, 1536, 262144}},
    {"%n = OpUConvert %i40 %a %m = OpExtInst %i40 %std clz %n %r = OpUConvert %int %m", ODD, .expected = {39, 38, 38, 37}},
    {"%n = OpUConvert %i24 %a %m = OpSNegate %i24 %n %v = OpBitcast %bytes %m %c = OpCompositeExtract %char %v 2 "
     "%r = OpUConvert %int %c", ODD, .expected = {255, 255, 255, 255}},
    {"%n = OpUConvert %i128 %a %m = OpUDiv %i128 %huge %n %r = OpUConvert %int %m", ODD, .expected = {0, 0, 0x55555555, 0}},
    {"%n = OpUConvert %i24 %a %r = OpIAdd %int %n %a", ODD, .error = "has the wrong type"},
    {"%n = OpUConvert %i24 %a %r = OpBitcast %int %n", ODD, .error = "differ in size"},
    {"%p = OpBitcast %i24_pointer %own %n = OpAtomicLoad %i24 %p %one %zero " COPY, ODD, .error = "cannot be atomic"},
    {COPY, {.globals = "%i24 = OpTypeInt 24 0"}, .error = "Invalid number of bits"},

    // From 256 to 512 a bfloat16 has only even numbers.
    {"%n = OpIAdd %int %a %big %x = OpConvertUToF %float %n !0x417e4 %short %s %x OpNop !0x417e5 %float %y %s "
     "%r = OpConvertFToU %int %y", {.capabilities = USES("!6115", "SPV_INTEL_bfloat16_conversion"), .globals = "%big = OpConstant %int 256"},
     .expected = {256, 258, 260, 260}},
    {"%n = OpBitwiseOr %int %a %big %x = OpBitcast %float %n !0x417e4 %short %s %x %r = OpUConvert %int %s",
     {.capabilities = USES("!6115", "SPV_INTEL_bfloat16_conversion"), .globals = "%big = OpConstant %int 0x7f800000"},
     .expected = {0x7fc0, 0x7fc0, 0x7fc0, 0x7fc0}},
    {"%x = OpBitcast %float %a !0x417e4 %int %r %x", BFLOAT16, .error = "the wrong width"},

    {"OpNop !0x40050 %triple %s %one !0x317d0 %a %two %m = OpCompositeExtract %int %s 1 "
     "%k = OpCompositeExtract %int %fixed 2 %r = OpIAdd %int %m %k",
     {.capabilities = LONG, .globals = "%triple = OpTypeStruct %int OpTypeStructContinuedINTEL %int %int "
                       "%fixed = OpConstantComposite %triple %zero %one OpConstantCompositeContinuedINTEL %two"},
     .expected = {3, 4, 5, 6}},
    {COPY, {.capabilities = LONG, .globals = "OpTypeStructContinuedINTEL %int"}, .error = "none of its kind has begun"},

    {"%r = OpGroupIMulKHR %int %two InclusiveScan %a", GROUPS, .expected = {1, 2, 6, 24}},
    {"%r = OpGroupIMulKHR %int %three ExclusiveScan %a", GROUPS, .expected = {1, 1, 2, 6}},
    {"%r = OpGroupBitwiseAndKHR %int %two ExclusiveScan %a", GROUPS, .expected = {-1, 1, 0, 0}},
    {"%v = OpCompositeConstruct %int2 %one %a %w = OpGroupBitwiseOrKHR %int2 %two Reduce %v "
     "%r = OpCompositeExtract %int %w 1", GROUPS, .expected = {7, 7, 7, 7}},
    {"%c = OpUConvert %char %a %m = OpGroupSMin %char %two ExclusiveScan %c %r = OpUConvert %int %m", GROUPS, .expected = {127, 1, 1, 1}},
    {"%b = OpINotEqual %bool %a %two %t = OpGroupLogicalAndKHR %bool %two ExclusiveScan %b %r = OpSelect %int %t %one %zero",
     GROUPS, .expected = {1, 1, 0, 0}},
    {"%r = OpGroupFMulKHR %int %two Reduce %own", GROUPS, .error = "has the wrong type"},

    {"%r = OpSubgroupShuffleINTEL %int %a %two", INTEL, .expected = {3, 3, 3, 3}},
    {"%r = OpSubgroupShuffleXorINTEL %int %a %one", INTEL, .expected = {2, 1, 4, 3}},
    {"%n = OpSNegate %int %a %r = OpSubgroupShuffleDownINTEL %int %a %n %one", INTEL, .expected = {2, 3, 4, -1}},
    {"%n = OpSNegate %int %a %r = OpSubgroupShuffleUpINTEL %int %n %a %one", INTEL, .expected = {-4, 1, 2, 3}},
    {"%n = OpIMul %int %a %a OpSubgroupBlockWriteINTEL %out %n %r = OpSubgroupBlockReadINTEL %int %out", INTEL, .expected = {1, 4, 9, 16}},
    {"%r = OpSubgroupBlockReadINTEL %int %a", INTEL, .error = "not a pointer"},

    {"%r = OpFunctionCall %int %import %a %two", IMPORT("llvm.usub.sat.i32", "%int"), .expected = {0, 0, 1, 2}},
    {"%s = OpFunctionCall %flagged %import %two %a %t = OpCompositeExtract %bool %s 1 %r = OpSelect %int %t %one %zero",
     IMPORT("llvm.usub.with.overflow.i32", "%flagged"), .expected = {0, 0, 1, 1}},
    {COPY, IMPORT("llvm.bswap.i32", "%int"), .error = "imported with the wrong type"},
    {COPY, IMPORT("llvm.usub.sat.i64", "%int"), .error = "imported with the wrong type"},
    {COPY, IMPORT("llvm.x86.bmi.pdep.32", "%int"), .error = "is reserved"},

    {"%r = OpGetKernelLocalSizeForSubgroupCount %int %a %block %nothing %zero %one", BLOCK, .expected = {16, 32, 48, 64}},
    {"%r = OpGetKernelMaxNumSubgroups %int %block %nothing %zero %one", BLOCK, .expected = {256, 256, 256, 256}},

    // No entry point here lists the variable.
    {"%r = OpLoad %int %counter", VARIABLE("OpDecorate %counter !6148 1"), .expected = {2, 2, 2, 2}},
    {COPY, VARIABLE("OpDecorate %one !6147 3 \"one\""), .error = "not a variable of the module"},
};
// clang-format on

static cl_program program_with(const char *version, const char *instructions, module_parts parts)
{
    char body[2048], *globals, *decorations;
    snprintf(body, sizeof body,
             "%%lane = OpLoad %%long %%item %%own = OpPtrAccessChain %%global_int %%out %%lane\n"
             "%%a = OpLoad %%int %%own %s OpStore %%own %%r",
             instructions);
    if (asprintf(&globals,
                 "%%three = OpConstant %%int 3 %%input = OpTypePointer Input %%long "
                 "%%item = OpVariable %%input Input %s",
                 or_nothing(parts.globals)) < 0 ||
        asprintf(&decorations, "%s OpDecorate %%item BuiltIn GlobalLinearId",
                 or_nothing(parts.decorations)) < 0)
        abort();
    parts.body = body;
    parts.globals = globals;
    parts.decorations = decorations;
    cl_program program = program_of(assemble_for(version, parts));
    free(globals);
    free(decorations);
    return program;
}

// Returns the status of the launch.
static cl_int run_four(cl_program program, uint32_t values[RESULTS])
{
    size_t items = RESULTS;
    cl_event done;
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    cl_mem buffer = fixture_buffer(RESULTS * sizeof *values, (uint32_t[]){1, 2, 3, 4});
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &items, &items, 0, NULL, &done));
    while (fixture_status(done) >
           CL_COMPLETE) // a call that waited would report an error of its own
        usleep(100);
    cl_int status = fixture_status(done);
    if (status == CL_COMPLETE)
        fixture_read(buffer, RESULTS * sizeof *values, values);
    assert_cl(clReleaseEvent(done));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return status;
}

static void check(const char *version, const example *row)
{
    cl_program program = program_with(version, row->body, row->other);
    cl_int error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    if (row->error ? error != CL_BUILD_PROGRAM_FAILURE || !strstr(build_log(program), row->error)
                   : error)
        fail_msg("%s builds with %d: %s", row->body, error, build_log(program));
    uint32_t values[RESULTS] = {0};
    if (!row->error)
        assert_int_equal(run_four(program, values), CL_COMPLETE);
    if (memcmp(values, row->expected, sizeof values) != 0)
        fail_msg("%s gives %d %d %d %d", row->body, values[0], values[1], values[2], values[3]);
    assert_cl(clReleaseProgram(program));
}

TEST(modules_give_their_results_or_their_errors)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        check("1.4", &examples[i]);
}

TEST(the_newest_versions_need_no_extension_for_what_they_took_in)
{
    check("1.5",
          &(example){"%id = OpGroupUMin %int %three Reduce %a %r = "
                     "OpGroupNonUniformBroadcast %int %three %a %id",
                     {.capabilities = "OpCapability Groups OpCapability GroupNonUniformBallot"},
                     .expected = {2, 2, 2, 2}});
    check("1.6",
          &(example){
              "%r = OpUDot %int %a %a PackedVectorFormat4x8Bit",
              {.capabilities = "OpCapability DotProduct OpCapability DotProductInput4x8BitPacked"},
              .expected = {1, 4, 9, 16}});
}

// The first instruction has 40,000 operands, and the one that continues it as many.
static void write_long(FILE *text, const char *first, const char *next, const char *usual,
                       const char *last)
{
    for (int i = 0; i < 80000; i++)
        fprintf(text, "%s %s ", i == 0 ? first : i == 40000 ? next : "", i == 79999 ? last : usual);
}

TEST(composites_may_be_longer_than_an_instruction)
{
    char *globals;
    FILE *text = open_memstream(&globals, &(size_t){0});
    write_long(text, "%all = OpTypeStruct", "OpTypeStructContinuedINTEL", "%int", "%int");
    write_long(text, "%items = OpConstantComposite %all", "OpConstantCompositeContinuedINTEL",
               "%one", "%three");
    fputs("%last = OpConstant %int 79999 %pointer = OpTypePointer CrossWorkgroup %all "
          "%table = OpVariable %pointer CrossWorkgroup %items",
          text);
    fclose(text);
    check("1.4", &(example){"%at = OpAccessChain %global_int %table %last %r = OpLoad %int %at",
                            {.capabilities = LONG, .globals = globals},
                            .expected = {3, 3, 3, 3}});
    free(globals);
}

typedef cl_int variable_access(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t,
                               void *, cl_uint, const cl_event *, cl_event *);

static cl_int access_variable(const char *function, cl_program program, const char *name,
                              size_t offset, uint32_t *value)
{
    variable_access *call =
        (variable_access *)clGetExtensionFunctionAddressForPlatform(fixture.platform, function);
    return call(fixture.queue, program, name, CL_TRUE, sizeof *value, offset, value, 0, NULL, NULL);
}

TEST(the_host_reads_and_writes_variables_by_name)
{
    static const char read[] = "clEnqueueReadGlobalVariableINTEL",
                      write[] = "clEnqueueWriteGlobalVariableINTEL";
    cl_program program =
        program_with("1.4", "%r = OpAtomicIAdd %int %counter %one %zero %a",
                     (module_parts)VARIABLE("OpDecorate %counter !6147 3 \"total\""));
    uint32_t value, values[RESULTS];
    assert_cl_error(access_variable(read, program, "total", 0, &value),
                    CL_INVALID_PROGRAM_EXECUTABLE);
    build(program);
    assert_cl(access_variable(read, program, "total", 0, &value));
    assert_int_equal(value, 2);
    assert_cl(access_variable(write, program, "total", 0, &(uint32_t){100}));
    assert_int_equal(run_four(program, values), CL_COMPLETE);
    assert_cl(access_variable(read, program, "total", 0, &value));
    assert_int_equal(value, 110);
    assert_cl_error(access_variable(write, program, "total", 1, &value), CL_INVALID_VALUE);
    assert_cl_error(access_variable(read, program, "other", 0, &value), CL_INVALID_ARG_VALUE);
    assert_cl(clReleaseProgram(program));
}

// DPC++ either imports the function, or defines one of that name which returns.
TEST(a_failed_assertion_fails_the_launch_with_its_message)
{
    for (int defined = 0; defined < 2; defined++) {
        char functions[1024] = "%fail = OpFunction %void None %fail_type";
        for (int i = 0; i < 10; i++)
            sprintf(strchr(functions, 0), " %%p%d = OpFunctionParameter %s", i,
                    i == 2  ? "%int"
                    : i < 4 ? "%string"
                            : "%long");
        sprintf(strchr(functions, 0), " %s OpFunctionEnd",
                defined ? "%top = OpLabel OpReturn" : "");
        cl_program program = program_with(
            "1.4",
            "%s = OpPtrCastToGeneric %any_text %text %t = OpBitcast %string %s %bad = OpIEqual "
            "%bool %a %three "
            "OpBranchConditional %bad %stop %go %stop = OpLabel "
            "%v = OpFunctionCall %void %fail %t %t %two %t %lane %lane %lane %lane %lane %lane "
            "OpBranch %go %go = OpLabel " COPY,
            (module_parts){
                "OpCapability GenericPointer",
                .decorations =
                    defined
                        ? "OpName %fail \"__devicelib_assert_fail\""
                        : "OpDecorate %fail LinkageAttributes \"__devicelib_assert_fail\" Import",
                .globals =
                    "%string = OpTypePointer Generic %char %any_text = OpTypePointer Generic %int "
                    "%letters = OpConstant %int 0x6f6e %text = OpVariable %global_int "
                    "CrossWorkgroup %letters "
                    "%fail_type = OpTypeFunction %void %string %string %int %string %long %long "
                    "%long %long %long %long",
                .functions = functions});
        build(program);
        assert_int_equal(run_four(program, (uint32_t[RESULTS]){0}), CL_OUT_OF_RESOURCES);
        assert_non_null(
            strstr(fixture_last_error(), "work-item 2 at no:2: no: Assertion `no` failed."));
        assert_cl_error(clFinish(fixture.queue), CL_OUT_OF_RESOURCES);
        assert_cl(clReleaseProgram(program));
    }
}

// The specification asks for a DebugSource, and DPC++ gives its string.
TEST(debug_information_names_the_line_of_an_error)
{
    static const char *const sources[] = {"%source", "%file"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char body[256];
        snprintf(body, sizeof body,
                 "%%here = OpExtInst %%void %%debug 103 %s %%three %%three %%one %%one "
                 "%%r = OpFunctionCall %%int %%import %%a %%a",
                 sources[i]);
        example row = {body, IMPORT("missing", "%int"), .error = "main.cpp:3"};
        row.other.capabilities = "OpExtension \"SPV_KHR_non_semantic_info\" %debug = "
                                 "OpExtInstImport \"NonSemantic.Shader.DebugInfo.200\"";
        row.other.strings = "%file = OpString \"main.cpp\"";
        row.other.globals =
            "%binary = OpTypeFunction %int %int %int %source = OpExtInst %void %debug 35 %file";
        check("1.4", &row);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modules_give_their_results_or_their_errors),
        cmocka_unit_test(the_newest_versions_need_no_extension_for_what_they_took_in),
        cmocka_unit_test(composites_may_be_longer_than_an_instruction),
        cmocka_unit_test(the_host_reads_and_writes_variables_by_name),
        cmocka_unit_test(a_failed_assertion_fails_the_launch_with_its_message),
        cmocka_unit_test(debug_information_names_the_line_of_an_error),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
