// Program binaries: saved ones load, and damaged ones are refused.
#include "support/programs.h"

#include "protocol/binary.h"

#include <stdlib.h>
#include <string.h>

static unsigned char *save_and_release(cl_program program, size_t *size)
{
    unsigned char *image = programs_save(program, size);
    assert_cl(clReleaseProgram(program));
    return image;
}

static cl_program load_and_build(const void *image, size_t size)
{
    cl_int error;
    cl_program program = programs_load(image, size, &error);
    assert_cl(error);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

TEST(saved_executables_and_objects_run)
{
    cl_program programs[] = {fixture_program(WRITES("8"), NULL),
                             programs_compile(WRITES("8"), NULL)};
    for (size_t i = 0; i < 2; i++) {
        size_t size;
        unsigned char *image = save_and_release(programs[i], &size);
        assert_int_equal(programs_run(load_and_build(image, size)), 8);
        free(image);
    }
}

static void expect_refusal(const void *image, size_t size)
{
    cl_int error;
    assert_null(programs_load(image, size, &error));
    assert_cl_error(error, CL_INVALID_BINARY);
}

TEST(refuses_every_truncation_and_flipped_bit)
{
    size_t size;
    unsigned char *image = save_and_release(fixture_program(WRITES("8"), NULL), &size);
    for (size_t length = 1; length < size; length++)
        expect_refusal(image, length);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        image[bit / 8] ^= 1 << bit % 8;
        expect_refusal(image, size);
        image[bit / 8] ^= 1 << bit % 8;
    }
    free(image);
}

TEST(allows_padding_but_no_other_tail)
{
    size_t size;
    unsigned char *image = save_and_release(programs_compile(WRITES("8"), NULL), &size);
    unsigned char *padded = calloc(size + 1, 1);
    memcpy(padded, image, size);
    assert_int_equal(programs_run(load_and_build(padded, size + 1)), 8);
    padded[size] = 1;
    expect_refusal(padded, size + 1);
    free(padded);
    free(image);
}

#define SECRETS "// SECRET remark\n#if 0\nSECRET draft\n#endif\n"

static bool holds(cl_program program, const char *word)
{
    size_t size;
    unsigned char *image = programs_save(program, &size);
    bool found = memmem(image, size, word, strlen(word));
    free(image);
    return found;
}

static cl_program compile_with_header(const char *options)
{
    cl_program header = programs_create(SECRETS "int f(void) { return 8; }", 0);
    cl_program object = programs_create(SECRETS "#include \"f.h\"\n" WRITES("f()"), 0);
    assert_cl(
        clCompileProgram(object, 0, NULL, options, 1, &header, &(const char *){"f.h"}, NULL, NULL));
    assert_cl(clReleaseProgram(header));
    return object;
}

TEST(only_debug_builds_hold_source_text_and_options)
{
    for (int debug = 0; debug < 2; debug++) {
        const char *options = debug ? "-g -DUNUSED=PASSWORD" : "-DUNUSED=PASSWORD";
        cl_program built = fixture_program(SECRETS WRITES("8"), options);
        assert_int_equal(holds(built, "SECRET"), debug);
        assert_int_equal(holds(built, "PASSWORD"), debug);
        assert_int_equal(programs_run(built), 8);

        cl_program stage = compile_with_header(options);
        assert_int_equal(holds(stage, "SECRET"), debug);
        assert_int_equal(holds(stage, "PASSWORD"), debug);
        stage = programs_link(&stage, 1, "-create-library", CL_SUCCESS);
        assert_int_equal(holds(stage, "SECRET"), debug);
        stage = programs_link(&stage, 1, NULL, CL_SUCCESS);
        assert_int_equal(holds(stage, "SECRET"), debug);
        assert_int_equal(programs_run(stage), 8);
    }
}

TEST(a_debug_object_does_not_expose_those_it_is_linked_with)
{
    cl_program parts[] = {compile_with_header(NULL), programs_compile("// PUBLIC", "-g")};
    cl_program program = programs_link(parts, 2, NULL, CL_SUCCESS);
    assert_true(holds(program, "PUBLIC"));
    assert_false(holds(program, "SECRET"));
    assert_int_equal(programs_run(program), 8);
}

// Only the compiler process ever reads bitcode.
TEST(bad_bitcode_under_a_good_checksum_fails_the_build)
{
    byte_buffer image = {0};
    binary_write(&image, &(program_binary){.kind = BINARY_OBJECT,
                                           .bitcode = span_of_string("BC\xc0\xde and no more")});
    cl_int error;
    cl_program program = programs_load(image.data, image.size, &error);
    assert_cl(error);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_contains(programs_log(program), "error: ");
    assert_cl(clReleaseProgram(program));
    bytes_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_executables_and_objects_run),
        cmocka_unit_test(refuses_every_truncation_and_flipped_bit),
        cmocka_unit_test(allows_padding_but_no_other_tail),
        cmocka_unit_test(only_debug_builds_hold_source_text_and_options),
        cmocka_unit_test(a_debug_object_does_not_expose_those_it_is_linked_with),
        cmocka_unit_test(bad_bitcode_under_a_good_checksum_fails_the_build),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
