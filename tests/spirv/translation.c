// What a module says beyond its results reaches the back end: source lines, and promises.
#include "modules.h"
#include "support/capture.h"

static void assert_holds(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("'%s' is not in: %s", words, text);
}

#define FILES "%main = OpString \"main.cl\" %header = OpString \"header.h\""

TEST(the_checker_names_file_and_line)
{
    cl_program program = program_of(assemble((module_parts){
        .strings = FILES,
        .globals = "%far = OpConstant %int 1000",
        .functions = "%poke = OpFunction %void None %run_type %p = OpFunctionParameter %global_int "
                     "%top = OpLabel OpLine %main 3 1 %at = OpPtrAccessChain %global_int %p %far "
                     "OpLine %header 42 5 OpStore %at %one OpReturn OpFunctionEnd",
        .body = "OpLine %main 7 1 OpStore %out %two OpNoLine %r = OpFunctionCall %void %poke %out",
    }));
    build(program);
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    cl_mem buffer = fixture_buffer(sizeof(cl_int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    capture_begin(STDERR_FILENO);
    cl_int error =
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    clFinish(fixture.queue);
    const char *report = capture_end();
    assert_cl(error);
    assert_holds(report, "header.h:42");
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

TEST(build_errors_name_file_and_line)
{
    cl_program program = program_of(assemble((module_parts){
        .strings = FILES,
        .decorations = "OpDecorate %absent LinkageAttributes \"absent\" Import",
        .functions = "%absent = OpFunction %void None %run_type "
                     "%p = OpFunctionParameter %global_int OpFunctionEnd",
        .body = "OpLine %main 7 9 %call = OpFunctionCall %void %absent %out",
    }));
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_holds(build_log(program), "main.cl:7:9: error: the function 'absent'");
    assert_cl(clReleaseProgram(program));
}

TEST(faulty_debug_information_is_ignored)
{
    cl_program program = program_of(assemble((module_parts){
        .capabilities = "%debug = OpExtInstImport \"OpenCL.DebugInfo.100\"",
        .globals = "%source = OpExtInst %void %debug DebugSource %one",
        .body = "OpStore %out %two",
    }));
    build(program);
    uint32_t values[RESULTS] = {0};
    run_on(program, values);
    assert_int_equal(values[0], 2);
    assert_cl(clReleaseProgram(program));
}

// Frees the module. The text is to free.
static char *translation_of(module il)
{
    char path[] = "/tmp/weft-test-XXXXXX", command[1024];
    int file = mkstemp(path);
    assert_int_equal(write(file, il.bytes, il.size), il.size);
    close(file);
    free(il.bytes);
    snprintf(command, sizeof command, "'" TEST_BUILD_DIR "/weft-compiler' --emit front-end %s",
             path);
    char *text = output_of(command).bytes;
    unlink(path);
    return text;
}

TEST(promises_and_scopes_are_kept)
{
    char *text = translation_of(assemble((module_parts){
        .capabilities = "OpExtension \"SPV_KHR_no_integer_wrap_decoration\"",
        .decorations = "OpDecorate %out FuncParamAttr NoAlias OpDecorate %sum NoSignedWrap "
                       "OpDecorate %sine FPFastMathMode Fast",
        .globals = "%strongest = OpConstant %int 0x210 %acquire = OpConstant %int 0x202",
        .body = "%a = OpLoad %int %out %sum = OpIAdd %int %a %one %x = OpBitcast %float %sum "
                "%sine = OpExtInst %float %std sin %x OpMemoryBarrier %two %strongest "
                "OpControlBarrier %two %one %acquire",
    }));
    assert_holds(text, "@run(ptr addrspace(1) noalias");
    assert_holds(text, "add nsw");
    assert_holds(text, "call fast spir_func float @_Z3sinf");
    assert_holds(text, "fence syncscope(\"singlethread\") seq_cst");
    assert_holds(text, "fence acquire");
    free(text);
}

int main(void)
{
    setenv("WEFT_CHECK", "1", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checker_names_file_and_line),
        cmocka_unit_test(build_errors_name_file_and_line),
        cmocka_unit_test(faulty_debug_information_is_ignored),
        cmocka_unit_test(promises_and_scopes_are_kept),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
