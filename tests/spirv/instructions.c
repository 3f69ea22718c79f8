// Instructions that Clang never emits, each on two inputs that the compiler cannot see.
#include "modules.h"

// The body makes %r from the ints %a and %b, or from the floats %x and %y with the same bits.
typedef struct example {
    const char *body;
    uint32_t a, b, expected;
    module_parts other;
} example;

#define FLOAT_RESULT " %r = OpBitcast %int %f"
#define BOOL_RESULT " %r = OpSelect %int %t %one %zero"
#define PAIR {.globals = "%pair = OpTypeStruct %int %int"}
#define BITS \
    {.capabilities = "OpCapability BitInstructions OpExtension \"SPV_KHR_bit_instructions\""}
#define PACKED_DOT                                                                             \
    {.capabilities = "OpCapability DotProductKHR OpCapability DotProductInput4x8BitPackedKHR " \
                     "OpExtension \"SPV_KHR_integer_dot_product\""}
#define HIGH_HALF " %r = OpCompositeExtract %int %p 1"

enum {
    ONE = 0x3f800000,
    TWO = 0x40000000,
    TWO_AND_A_HALF = 0x40200000,
    SEVEN = 0x40e00000
};
#define MINUS(bits) ((bits) | 0x80000000U)

// clang-format off
static const example examples[] = {
    {"%r = OpSMod %int %a %b", -7, 3, .expected = 2},
    {"%r = OpSMod %int %a %b", 7, -3, .expected = -2},
    {"%r = OpSMod %int %a %b", 6, -3, .expected = 0},
    {"%r = OpSRem %int %a %b", -7, 3, .expected = -1},
    {"%q = OpSDiv %int %a %b %r = OpBitwiseOr %int %q %a", -1, 0, .expected = -1},
    {"%f = OpFMod %float %x %y" FLOAT_RESULT, MINUS(SEVEN), TWO_AND_A_HALF, .expected = 0x3f000000},
    {"%f = OpFRem %float %x %y" FLOAT_RESULT, MINUS(SEVEN), TWO_AND_A_HALF, .expected = MINUS(TWO)},
    {"%p = OpIAddCarry %pair %a %b" HIGH_HALF, -1, 1, 1, PAIR},
    {"%p = OpISubBorrow %pair %a %b" HIGH_HALF, 1, 2, 1, PAIR},
    {"%p = OpUMulExtended %pair %a %b" HIGH_HALF, -1, 4, 3, PAIR},
    {"%p = OpSMulExtended %pair %a %b" HIGH_HALF, -1, 4, -1, PAIR},
    {"%c = OpUConvert %char %b %r = OpShiftRightArithmetic %int %a %c", -64, 3, .expected = -8},
    {"%l = OpSConvert %long %a %r = OpBitCount %int %l", -1, 0, .expected = 64},
    {"%c = OpSatConvertSToU %char %a %r = OpUConvert %int %c", -5, 0, .expected = 0},
    {"%c = OpSatConvertUToS %char %a %r = OpUConvert %int %c", -5, 0, .expected = 127},
    {"%r = OpConvertFToS %int %x", TWO_AND_A_HALF, 0, 3, {.decorations = "OpDecorate %r FPRoundingMode RTP"}},
    {"%r = OpConvertFToU %int %x", MINUS(SEVEN), 0, 0,
     {.decorations = "OpDecorate %g SaturatedConversion %g = OpDecorationGroup OpGroupDecorate %g %r"}},
    {"%t = OpSignBitSet %bool %x" BOOL_RESULT, MINUS(0), 0, .expected = 1},
    {"%t = OpFUnordLessThan %bool %x %y" BOOL_RESULT, 0x7fc00000, ONE, .expected = 1},
    {"%t = OpIEqual %bool %a %b %r = OpFunctionCall %int %keep %t", 5, 5, 1,
     {.globals = "%keep_type = OpTypeFunction %int %bool %slot_type = OpTypePointer Function %bool",
      .functions = "%keep = OpFunction %int None %keep_type %given = OpFunctionParameter %bool %top = OpLabel "
                   "%slot = OpVariable %slot_type Function OpStore %slot %given Volatile %kept = OpLoad %bool %slot Volatile "
                   "%number = OpSelect %int %kept %one %zero OpReturnValue %number OpFunctionEnd"}},
    {"%v = OpCompositeConstruct %int2 %a %b %w = OpCompositeConstruct %int2 %a %a %e = OpIEqual %bool2 %v %w "
     "%any = OpAny %bool %e %all = OpAll %bool %e %t = OpLogicalNotEqual %bool %any %all" BOOL_RESULT, 1, 2, 1,
     {.globals = "%bool2 = OpTypeVector %bool 2"}},
    {"%t = OpULessThan %bool %a %b OpAssumeTrueKHR %t %r = OpExpectKHR %int %a %zero", 3, 4, 3,
     {.capabilities = "OpCapability ExpectAssumeKHR OpExtension \"SPV_KHR_expect_assume\""}},
    {"%r = OpSDotKHR %int %a %b PackedVectorFormat4x8BitKHR", 0x01ff0203, 0x04050607, 4 - 5 + 12 + 21, PACKED_DOT},
    {"%r = OpSUDotKHR %int %a %b PackedVectorFormat4x8BitKHR", 0xff, 0xff, -255, PACKED_DOT},
    {"%r = OpUDotAccSatKHR %int %a %a %b PackedVectorFormat4x8BitKHR", 0xff, -9, -1, PACKED_DOT},
    {"%r = OpBitFieldSExtract %int %a %b %two", 0x20, 4, -2, BITS},
    {"%r = OpBitFieldInsert %int %a %two %b %two", 0xff, 4, 0xef, BITS},
    {"%r = OpBitReverse %int %a", 6, 0, 0x60000000, BITS},
    // Vectors of two lengths, and a lane that is left undefined.
    {"%v = OpCompositeConstruct %int2 %a %b %w = OpCompositeConstruct %int4 %v %two %one "
     "%s = OpVectorShuffle %int2 %v %w 0xffffffff 3 %r = OpCompositeExtract %int %s 1", 8, 9, .expected = 9},
    {"%n = OpCompositeInsert %nest %a %none 1 1 %r = OpCompositeExtract %int %n 1 1", 8, 0, 8,
     {.globals = "%row = OpTypeArray %int %two %nest = OpTypeStruct %char %row %none = OpConstantNull %nest"}},
    // Two cases of a switch share a block with a phi.
    {"OpSwitch %a %other 1 %join 2 %join %other = OpLabel OpBranch %join "
     "%join = OpLabel %r = OpPhi %int %b %entry %zero %other", 2, 6, .expected = 6},
    {"%r = OpCopyObject %int %sum", 0, 0, 5,
     {.globals = "%four = OpSpecConstantOp %int ShiftLeftLogical %one %two %sum = OpSpecConstantOp %int IAdd %four %one"}},
    {"%at = OpInBoundsAccessChain %constant_int %table %a %r = OpLoad %int %at", 1, 0, 2,
     {.globals = "%row = OpTypeArray %int %two %constant_row = OpTypePointer UniformConstant %row "
                 "%constant_int = OpTypePointer UniformConstant %int %items = OpConstantComposite %row %one %two "
                 "%table = OpVariable %constant_row UniformConstant %items"}},
    {"%back = OpPtrAccessChain %global_int %second %a %r = OpLoad %int %back", -1, 0, .expected = -1},
    {"%old = OpAtomicCompareExchange %int %second %one %zero %zero %two %a %r = OpLoad %int %second", 4, 4, .expected = 2},
    {"%old = OpAtomicSMin %int %second %one %zero %a %r = OpAtomicLoad %int %second %one %two", -4, 4, .expected = -4},
    {"%was = OpAtomicFlagTestAndSet %bool %second %one %zero %t = OpAtomicFlagTestAndSet %bool %second %one %zero" BOOL_RESULT, 0, 0, .expected = 1},
};
// clang-format on

TEST(instructions_give_their_results)
{
    for (const example *row = examples; row < examples + COUNT_OF(examples); row++) {
        char body[1024];
        snprintf(body, sizeof body,
                 "%%second = OpPtrAccessChain %%global_int %%out %%one\n"
                 "%%a = OpLoad %%int %%out %%b = OpLoad %%int %%second\n"
                 "%%x = OpBitcast %%float %%a %%y = OpBitcast %%float %%b\n%s OpStore %%out %%r",
                 row->body);
        module_parts parts = row->other;
        parts.body = body;
        cl_program program = program_of(assemble(parts));
        build(program);
        uint32_t values[RESULTS] = {row->a, row->b};
        run_on(program, values);
        if (values[0] != row->expected)
            fail_msg("%s gives %#x, not %#x", row->body, values[0], row->expected);
        assert_cl(clReleaseProgram(program));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_give_their_results)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
