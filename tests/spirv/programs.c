// Making, specialising, linking and refusing SPIR-V programs.
#include "modules.h"
#include "support/capture.h"

static const module_parts stores_two = {.body = "OpStore %out %two"};

// Releases the program.
static uint32_t result_of(cl_program program)
{
    uint32_t values[RESULTS] = {0};
    run_on(program, values);
    assert_cl(clReleaseProgram(program));
    return values[0];
}

TEST(every_reported_version_builds)
{
    cl_name_version versions[8];
    size_t bytes;
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_ILS_WITH_VERSION, sizeof versions, versions,
                              &bytes));
    assert_int_equal(bytes, 7 * sizeof *versions);
    for (size_t i = 0; i < bytes / sizeof *versions; i++) {
        char name[16];
        snprintf(name, sizeof name, "1.%u", CL_VERSION_MINOR(versions[i].version));
        cl_program program = program_of(assemble_for(name, stores_two));
        build(program);
        assert_int_equal(result_of(program), 2);
    }
}

TEST(the_other_byte_order_builds_and_is_given_back)
{
    module il = assemble(stores_two);
    uint32_t *words = (uint32_t *)il.bytes;
    for (size_t i = 0; i < il.size / sizeof *words; i++)
        words[i] = __builtin_bswap32(words[i]);
    cl_program program = clCreateProgramWithIL(fixture.context, il.bytes, il.size, NULL);
    char copy[4096];
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof copy, copy, &size));
    assert_int_equal(size, il.size);
    assert_memory_equal(copy, il.bytes, size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof copy, copy, NULL));
    assert_string_equal(copy, "");
    build(program);
    assert_int_equal(result_of(program), 2);
    free(il.bytes);
}

TEST(malformed_modules_are_refused_at_once)
{
    module il = assemble(stores_two);
    const module cases[] = {{NULL, il.size},         {il.bytes, 0},  {il.bytes + 4, il.size - 4},
                            {il.bytes, il.size - 1}, {il.bytes, 20}, {il.bytes, 24}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_int error;
        assert_null(clCreateProgramWithIL(fixture.context, cases[i].bytes, cases[i].size, &error));
        assert_cl_error(error, CL_INVALID_VALUE);
    }
    free(il.bytes);
}

static void expect_build_error(module il, const char *expected)
{
    cl_program program = program_of(il);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    if (!strstr(build_log(program), expected))
        fail_msg("'%s' is not in the log: %s", expected, build_log(program));
    assert_cl(clReleaseProgram(program));
}

TEST(the_log_names_what_is_invalid_or_unsupported)
{
    static const struct {
        const char *expected;
        module_parts parts;
    } cases[] = {
        {"capability ImageMipmap", {.capabilities = "OpCapability ImageMipmap"}},
        {"extension SPV_KHR_multiview", {.capabilities = "OpExtension \"SPV_KHR_multiview\""}},
        {"set GLSL.std.450", {.capabilities = "%glsl = OpExtInstImport \"GLSL.std.450\""}},
        {"OpTypePipeStorage", {.globals = "%storage = OpTypePipeStorage"}},
        {"OpExecutionMode: execution mode", {.modes = "OpExecutionMode %run Finalizer"}},
        {"get_default_queuev has the wrong type",
         {.capabilities = "OpCapability DeviceEnqueue", .body = "%queue = OpGetDefaultQueue %int"}},
        {"OpFAdd", {.body = "%sum = OpFAdd %int %one %two"}},
        {"OpIAdd", {.globals = "%sum = OpSpecConstantOp %long IAdd %one %two"}},
        {"OpTypeArray",
         {.globals = "%n = OpConstant %long 0x4000000000000000 "
                     "%huge = OpTypeArray %int %n"}},
        {"'absent' is declared but never defined",
         {.decorations = "OpDecorate %absent LinkageAttributes \"absent\" Import",
          .functions = "%absent = OpFunction %void None %run_type "
                       "%p = OpFunctionParameter %global_int OpFunctionEnd",
          .body = "%call = OpFunctionCall %void %absent %out"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_build_error(assemble(cases[i].parts), cases[i].expected);
    module future = assemble_for("1.6", stores_two);
    future.bytes[5]++;
    expect_build_error(future, "version 1.7");
}

TEST(specialisation_constants)
{
    cl_program program = program_of(assemble((module_parts){
        .decorations =
            "OpDecorate %small SpecId 1 OpDecorate %big SpecId 2 OpDecorate %flag SpecId 3",
        .globals = "%small = OpSpecConstant %char 7 %big = OpSpecConstant %double 100 "
                   "%flag = OpSpecConstantTrue %bool",
        .body = "%a = OpUConvert %int %small %b = OpConvertFToU %int %big "
                "%r = OpSelect %int %flag %a %b OpStore %out %r",
    }));
    uint32_t values[RESULTS] = {0};
    build(program);
    run_on(program, values);
    assert_int_equal(values[0], 7);

    assert_cl(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){200}));
    build(program);
    run_on(program, values);
    assert_int_equal(values[0], 200);

    assert_cl(clSetProgramSpecializationConstant(program, 2, sizeof(double), &(double){321}));
    assert_cl(clSetProgramSpecializationConstant(program, 3, 1, &(cl_uchar){0}));
    assert_cl_error(clSetProgramSpecializationConstant(program, 4, 1, values), CL_INVALID_SPEC_ID);
    assert_cl_error(clSetProgramSpecializationConstant(program, 1, 4, values), CL_INVALID_VALUE);
    assert_cl_error(clSetProgramSpecializationConstant(program, 3, 4, values), CL_INVALID_VALUE);
    assert_cl_error(clSetProgramSpecializationConstant(program, 1, 1, NULL), CL_INVALID_VALUE);
    build(program);
    assert_int_equal(result_of(program), 321);

    program = fixture_program("", NULL);
    assert_cl_error(clSetProgramSpecializationConstant(program, 1, 1, values), CL_INVALID_PROGRAM);
    assert_cl(clReleaseProgram(program));
}

TEST(a_decoration_group_gives_its_members_one_id)
{
    cl_program program = program_of(assemble((module_parts){
        .decorations = "OpDecorate %group SpecId 8 %group = OpDecorationGroup "
                       "OpGroupDecorate %group %a %b",
        .globals = "%a = OpSpecConstant %int 1 %b = OpSpecConstant %int 2",
        .body = "%r = OpIMul %int %a %b OpStore %out %r",
    }));
    assert_cl_error(clSetProgramSpecializationConstant(program, 8, 1, "x"), CL_INVALID_VALUE);
    assert_cl(clSetProgramSpecializationConstant(program, 8, sizeof(cl_int), &(cl_int){7}));
    build(program);
    assert_int_equal(result_of(program), 49);
}

// As Clang writes it.
TEST(a_format_may_be_an_array)
{
    cl_program program = program_of(assemble((module_parts){
        .globals =
            "%three = OpConstant %int 3 %text = OpTypeArray %char %three "
            "%percent = OpConstant %char 37 %d = OpConstant %char 100 "
            "%end = OpConstantNull %char %letters = OpConstantComposite %text %percent %d %end "
            "%pointer = OpTypePointer UniformConstant %text "
            "%format = OpVariable %pointer UniformConstant %letters",
        .body = "%r = OpExtInst %int %std printf %format %three",
    }));
    build(program);
    capture_begin(STDOUT_FILENO);
    result_of(program);
    assert_string_equal(capture_end(), "3");
}

TEST(an_unreachable_end_returns)
{
    cl_program program = program_of(
        assemble((module_parts){.body = "OpStore %out %two OpUnreachable %never = OpLabel"}));
    assert_cl(clBuildProgram(program, 0, NULL, "-g -cl-opt-disable", NULL, NULL));
    assert_int_equal(result_of(program), 2);
}

TEST(modules_link_with_source)
{
    const char *source = "uint triple(uint); uint twice(uint x) { return 2 * triple(x); }";
    cl_program parts[] = {
        program_of(assemble((module_parts){
            .decorations = "OpDecorate %twice LinkageAttributes \"twice\" Import "
                           "OpDecorate %triple LinkageAttributes \"triple\" Export",
            .globals = "%type = OpTypeFunction %int %int %three = OpConstant %int 3",
            .functions =
                "%twice = OpFunction %int None %type %p = OpFunctionParameter %int OpFunctionEnd "
                "%triple = OpFunction %int None %type %q = OpFunctionParameter %int %top = OpLabel "
                "%product = OpIMul %int %q %three OpReturnValue %product OpFunctionEnd",
            .body = "%r = OpFunctionCall %int %twice %two OpStore %out %r",
        })),
        clCreateProgramWithSource(fixture.context, 1, &source, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_cl(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_int error;
    cl_program program =
        clLinkProgram(fixture.context, 0, NULL, NULL, 2, parts, NULL, NULL, &error);
    assert_string_equal(build_log(program), "");
    assert_cl(error);
    assert_int_equal(result_of(program), 12);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_cl(clReleaseProgram(parts[i]));
}

TEST(execution_modes_are_kernel_attributes)
{
    cl_program program =
        program_of(assemble((module_parts){.modes = "OpExecutionMode %run LocalSize 4 2 1"}));
    build(program);
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    size_t size[3];
    assert_cl(clGetKernelWorkGroupInfo(kernel, fixture.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                       sizeof size, size, NULL));
    assert_memory_equal(size, ((size_t[]){4, 2, 1}), sizeof size);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

// The kernel copies its first value to the second through a pipe, and five children count it up.
TEST(pipes_and_enqueued_functions)
{
    cl_program program = program_of(assemble((module_parts){
        .capabilities = "OpCapability Pipes OpCapability DeviceEnqueue OpCapability GenericPointer",
        .modes = "OpEntryPoint Kernel %relay \"relay\"",
        .globals =
            "%reader = OpTypePipe ReadOnly %writer = OpTypePipe WriteOnly "
            "%queue = OpTypeQueue %event = OpTypeDeviceEvent "
            "%any_int = OpTypePointer Generic %int %any_char = OpTypePointer Generic %char "
            "%any_event = OpTypePointer Generic %event %none = OpConstantNull %any_event "
            "%slot = OpTypePointer Function %global_int "
            "%any_slot = OpTypePointer Generic %global_int "
            "%three = OpConstant %int 3 %four = OpConstant %int 4 %eight = OpConstant %int 8 "
            "%nought = OpConstant %long 0 %five = OpConstant %long 5 "
            "%sizes = OpTypeArray %long %three %range = OpTypeStruct %int %sizes %sizes %sizes "
            "%child_type = OpTypeFunction %void %any_char "
            "%relay_type = OpTypeFunction %void %global_int %writer %reader %queue",
        .functions =
            "%child = OpFunction %void None %child_type %captures = OpFunctionParameter %any_char "
            "%l1 = OpLabel %at = OpBitcast %any_slot %captures %counter = OpLoad %global_int %at "
            "%old = OpAtomicIIncrement %int %counter %one %zero OpReturn OpFunctionEnd "
            "%relay = OpFunction %void None %relay_type %values = OpFunctionParameter %global_int "
            "%to = OpFunctionParameter %writer %from = OpFunctionParameter %reader "
            "%q = OpFunctionParameter %queue %l2 = OpLabel %copy = OpVariable %slot Function "
            "%first = OpPtrCastToGeneric %any_int %values %next = OpPtrAccessChain %any_int %first "
            "%one "
            "%put = OpWritePipe %int %to %first %four %four %got = OpReadPipe %int %from %next "
            "%four %four "
            "OpStore %copy %values %any_copy = OpPtrCastToGeneric %any_slot %copy "
            "%bytes = OpBitcast %any_char %any_copy %items = OpBuildNDRange %range %five %nought "
            "%nought "
            "%sent = OpEnqueueKernel %int %q %zero %items %zero %none %none %child %bytes %eight "
            "%eight "
            "OpReturn OpFunctionEnd",
    }));
    build(program);
    uint32_t values[RESULTS] = {30};
    cl_mem pipe = clCreatePipe(fixture.context, 0, sizeof *values, 1, NULL, NULL);
    cl_mem objects[] = {fixture_buffer(sizeof values, values), pipe, pipe};
    cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(fixture.context, fixture.device, on_device, NULL);
    cl_kernel kernel = clCreateKernel(program, "relay", NULL);
    fixture_set_buffers(kernel, COUNT_OF(objects), objects);
    assert_cl(clSetKernelArg(kernel, 3, sizeof queue, &queue));
    fixture_run(kernel, 1, 1);
    fixture_read(objects[0], sizeof values, values);
    assert_memory_equal(values, ((uint32_t[RESULTS]){35, 30}), sizeof values);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseMemObject(pipe));
    assert_cl(clReleaseMemObject(objects[0]));
    assert_cl(clReleaseProgram(program));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reported_version_builds),
        cmocka_unit_test(the_other_byte_order_builds_and_is_given_back),
        cmocka_unit_test(malformed_modules_are_refused_at_once),
        cmocka_unit_test(the_log_names_what_is_invalid_or_unsupported),
        cmocka_unit_test(specialisation_constants),
        cmocka_unit_test(a_decoration_group_gives_its_members_one_id),
        cmocka_unit_test(a_format_may_be_an_array),
        cmocka_unit_test(an_unreachable_end_returns),
        cmocka_unit_test(modules_link_with_source),
        cmocka_unit_test(pipes_and_enqueued_functions),
        cmocka_unit_test(execution_modes_are_kernel_attributes),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
