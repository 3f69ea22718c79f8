// Instructions and execution modes for sub-groups.
#include "modules.h"

// The body makes %r from %lane, in one sub-group of four items.
static const struct example {
    const char *body;
    uint32_t expected[RESULTS];
} examples[] = {
#define FROM_BOOL " %r = OpSelect %int %t %one %zero"
#define ODD_LANES "%b = OpGroupNonUniformBallot %int4 %scope %odd "
    // clang-format off
    {"%r = OpGroupIAdd %int %scope InclusiveScan %lane", {0, 1, 3, 6}},
    {"%r = OpGroupSMin %int %scope ExclusiveScan %lane", {INT32_MAX, 0, 0, 0}},
    {"%r = OpGroupBroadcast %int %scope %lane %two", {2, 2, 2, 2}},
    {"%t = OpGroupAny %bool %scope %odd" FROM_BOOL, {1, 1, 1, 1}},
    {"%t = OpGroupNonUniformElect %bool %scope" FROM_BOOL, {1, 0, 0, 0}},
    {"%t = OpGroupNonUniformAllEqual %bool %scope %odd" FROM_BOOL, {0, 0, 0, 0}},
    {"%t = OpGroupNonUniformLogicalXor %bool %scope InclusiveScan %odd" FROM_BOOL, {0, 1, 1, 0}},
    {"%r = OpGroupNonUniformUMax %int %scope ClusteredReduce %lane %two", {1, 1, 3, 3}},
    {"%r = OpGroupNonUniformShuffleXor %int %scope %lane %one", {1, 0, 3, 2}},
    {"%r = OpGroupNonUniformRotateKHR %int %scope %lane %one", {1, 2, 3, 0}},
    {ODD_LANES "%r = OpGroupNonUniformBallotBitCount %int %scope ExclusiveScan %b", {0, 0, 1, 1}},
    {ODD_LANES "%r = OpGroupNonUniformBallotFindMSB %int %scope %b", {3, 3, 3, 3}},
    {ODD_LANES "%t = OpGroupNonUniformInverseBallot %bool %scope %b" FROM_BOOL, {0, 1, 0, 1}},
    {"OpControlBarrier %scope %scope %zero %r = OpCopyObject %int %lane", {0, 1, 2, 3}},
    // clang-format on
};

static cl_kernel kernel_with(const char *instructions)
{
    char body[1024];
    snprintf(body, sizeof body,
             "%%lane = OpLoad %%int %%lane_id %%low = OpBitwiseAnd %%int %%lane %%one\n"
             "%%odd = OpIEqual %%bool %%low %%one %s\n"
             "%%own = OpPtrAccessChain %%global_int %%out %%lane OpStore %%own %%r",
             instructions);
    cl_program program = program_of(assemble((module_parts){
        .capabilities =
            "OpCapability Groups OpCapability SubgroupDispatch "
            "OpCapability GroupNonUniformVote OpCapability GroupNonUniformBallot "
            "OpCapability GroupNonUniformArithmetic OpCapability GroupNonUniformShuffle "
            "OpCapability GroupNonUniformClustered OpCapability GroupNonUniformRotateKHR "
            "OpExtension \"SPV_KHR_subgroup_rotate\"",
        .modes = "%lane_id OpExecutionMode %run SubgroupSize 4 "
                 "OpExecutionMode %run SubgroupsPerWorkgroup 1",
        .decorations = "OpDecorate %lane_id BuiltIn SubgroupLocalInvocationId",
        .globals = "%scope = OpConstant %int 3 %input = OpTypePointer Input %int "
                   "%lane_id = OpVariable %input Input",
        .body = body,
    }));
    build(program);
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    assert_cl(clReleaseProgram(program));
    return kernel;
}

TEST(instructions_give_their_results)
{
    uint32_t values[RESULTS];
    cl_mem buffer = fixture_buffer(sizeof values, NULL);
    for (const struct example *row = examples; row < examples + COUNT_OF(examples); row++) {
        cl_kernel kernel = kernel_with(row->body);
        fixture_set_buffers(kernel, 1, &buffer);
        fixture_run(kernel, RESULTS, 0);
        fixture_read(buffer, sizeof values, values);
        if (memcmp(values, row->expected, sizeof values) != 0)
            fail_msg("%s gives %u %u %u %u", row->body, values[0], values[1], values[2], values[3]);
        assert_cl(clReleaseKernel(kernel));
    }
    assert_cl(clReleaseMemObject(buffer));
}

TEST(a_required_count_binds_the_local_size)
{
    cl_kernel kernel = kernel_with(examples[0].body);
    size_t count, too_many = 5;
    assert_cl(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL,
                                      sizeof count, &count, NULL));
    assert_int_equal(count, 1);
    fixture_set_buffers(kernel, 1, &(cl_mem){NULL});
    assert_cl_error(
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &too_many, &too_many, 0, NULL, NULL),
        CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_give_their_results),
        cmocka_unit_test(a_required_count_binds_the_local_size),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
