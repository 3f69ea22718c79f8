// Every function that cl_intel_subgroups and its char, short and long extensions define.
#include "kernels.h"

#include <stdio.h>

enum {
    WIDTH = 4,
    ITEMS = 2 * WIDTH,
    STRIDE = 256, // results for each item
};

#define KERNEL "__attribute__((intel_reqd_sub_group_size(4))) kernel void test"
#define PASTING "#define PASTE_(a, b) a##b\n#define PASTE(a, b) PASTE_(a, b)\n"

// Component c of item i is 16 * i + c, and that of the second operand 127 less it.
static const char shuffles[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" PASTING
    "#define KEEP(n, call) y.whole = intel_sub_group_##call;"
    "    for (int c = 0; c < n; c++) *out++ = y.parts[c];\n"
    "#define SHUFFLE(V, n) { union { V whole; T parts[n]; } x, other, y;"
    "    for (int c = 0; c < n; c++) x.parts[c] = 16 * id + c, other.parts[c] = 127 - 16 * id - c;"
    "    KEEP(n, shuffle(x.whole, (lane * 3 + 1) % 4)) KEEP(n, shuffle_xor(x.whole, 1 + lane % 3))"
    "    KEEP(n, shuffle_down(x.whole, other.whole, 1 + lane))"
    "    KEEP(n, shuffle_up(other.whole, x.whole, 4 - lane * lane % 5)) }\n"
    "#define VECTOR(n) SHUFFLE(PASTE(T, n), n)\n" KERNEL "(global int *out) {\n"
    "    uint id = get_global_id(0), lane = get_sub_group_local_id();\n"
    "    out += 256 * id;\n"
    "    SHUFFLE(T, 1)\n"
    "#if VECTORS\n"
    "    VECTOR(2) VECTOR(3) VECTOR(4) VECTOR(8) VECTOR(16)\n"
    "#endif\n"
    "}\n";

static void check_shuffles(const char *type, bool has_vectors)
{
    static const int sizes[] = {1, 2, 3, 4, 8, 16};
    char options[64];
    snprintf(options, sizeof options, "-DT=%s -DVECTORS=%d", type, has_vectors);
    const cl_int *results = run_one_group(shuffles, options, ITEMS);
    for (int item = 0; item < ITEMS; item++) {
        int lane = item % WIDTH;
        int sources[] = {(lane * 3 + 1) % 4, lane ^ (1 + lane % 3), 2 * lane + 1,
                         lane - 4 + lane * lane % 5};
        const cl_int *next = &results[STRIDE * item];
        for (size_t s = 0; s < (has_vectors ? COUNT_OF(sizes) : 1); s++) {
            for (const int *source = sources; source < sources + COUNT_OF(sources); source++) {
                int wrapped = *source & (WIDTH - 1), first = 16 * (item - lane + wrapped);
                for (int c = 0; c < sizes[s]; c++)
                    assert_int_equal(*next++, wrapped == *source ? first + c : 127 - first - c);
            }
        }
    }
}

TEST(shuffles_of_every_type)
{
    static const char *const vectors[] = {"char", "uchar", "short", "ushort",
                                          "int",  "uint",  "float"};
    static const char *const scalars[] = {"long", "ulong", "half", "double"};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        check_shuffles(vectors[i], true);
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        check_shuffles(scalars[i], false);
}

static void check_arithmetic(const char *type, int least, int greatest)
{
    static const char source[] =
        "#define SPANS(op) *out++ = intel_sub_group_scan_exclusive_##op(x);"
        "    *out++ = intel_sub_group_scan_inclusive_##op(x);"
        "    *out++ = intel_sub_group_reduce_##op(x);\n" KERNEL "(global int *out) {\n"
        "    T x = 5 + 20133 * get_global_id(0);\n"
        "    out += 256 * get_global_id(0);\n"
        "    SPANS(add) SPANS(min) SPANS(max)\n"
        "    *out = intel_sub_group_broadcast(x, 2);\n"
        "}\n";
    char options[32];
    snprintf(options, sizeof options, "-DT=%s", type);
    const cl_int *results = run_one_group(source, options, ITEMS);
    int mask = greatest - least;
    for (int first = 0; first < ITEMS; first += WIDTH) {
        int totals[WIDTH + 1][3] = {{0, greatest, least}}, values[WIDTH];
        for (int lane = 0; lane < WIDTH; lane++) {
            int x = values[lane] = ((5 + 20133 * (first + lane) - least) & mask) + least;
            const int *before = totals[lane];
            totals[lane + 1][0] = ((before[0] + x - least) & mask) + least;
            totals[lane + 1][1] = x < before[1] ? x : before[1];
            totals[lane + 1][2] = x > before[2] ? x : before[2];
        }
        for (int lane = 0; lane < WIDTH; lane++) {
            const cl_int *next = &results[STRIDE * (first + lane)];
            for (int operation = 0; operation < 3; operation++) {
                assert_int_equal(*next++, totals[lane][operation]);
                assert_int_equal(*next++, totals[lane + 1][operation]);
                assert_int_equal(*next++, totals[WIDTH][operation]);
            }
            assert_int_equal(*next, values[2]);
        }
    }
}

TEST(narrow_reductions_scans_and_broadcasts)
{
    check_arithmetic("char", CL_SCHAR_MIN, CL_SCHAR_MAX);
    check_arithmetic("uchar", 0, CL_UCHAR_MAX);
    check_arithmetic("short", CL_SHRT_MIN, CL_SHRT_MAX);
    check_arithmetic("ushort", 0, CL_USHRT_MAX);
}

// The extension repeats these from cl_khr_subgroups, for OpenCL C 1.2 as well.
static void check_common_functions(const char *options)
{
    static const char source[] =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#define SPANS(op, identity) *out++ = sub_group_reduce_##op(x);"
        "    *out++ = sub_group_scan_inclusive_##op(x); y = sub_group_scan_exclusive_##op(x);"
        "    *out++ = lane ? (int)y : y == (T)(identity);\n" KERNEL "(global int *out) {\n"
        "    uint lane = get_sub_group_local_id();\n"
        "    T x = (lane * 3 + 2) % 5, y;\n"
        "    out += 256 * get_global_id(0);\n"
        "    *out++ = get_sub_group_id(); *out++ = get_num_sub_groups();\n"
        "    *out++ = get_sub_group_size(); *out++ = get_max_sub_group_size();\n"
        "    SPANS(add, 0) SPANS(min, GREATEST) SPANS(max, LEAST)\n"
        "    *out++ = sub_group_broadcast(x, 2);\n"
        "    *out++ = !!sub_group_all(lane < 4) + 2 * !!sub_group_all(lane) +\n"
        "             4 * !!sub_group_any(lane == 3) + 8 * !!sub_group_any(lane > 3);\n"
        "    out[1] = 10 * lane;\n"
        "    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "    *out = out[lane & 1 ? 1 - 256 : 1 + 256];\n"
        "}\n";
    // The lanes hold 2, 0, 3 and 1.
    static const cl_int expected[WIDTH][15] = {
        {2, 4, 4, 6, 2, 1, 0, 2, 1, 3, 2, 1, 3, 5, 10},
        {2, 4, 4, 6, 2, 2, 0, 0, 2, 3, 2, 2, 3, 5, 0},
        {2, 4, 4, 6, 5, 2, 0, 0, 0, 3, 3, 2, 3, 5, 30},
        {2, 4, 4, 6, 6, 5, 0, 0, 0, 3, 3, 3, 3, 5, 20},
    };
    const cl_int *results = run_one_group(source, options, ITEMS);
    for (int item = 0; item < ITEMS; item++, results += STRIDE) {
        assert_int_equal(results[0], item / WIDTH);
        assert_memory_equal(results + 1, expected[item % WIDTH], sizeof *expected);
    }
}

TEST(functions_shared_with_khronos)
{
    check_common_functions("-DT=int -DLEAST=INT_MIN -DGREATEST=INT_MAX");
    check_common_functions("-DT=uint -DLEAST=0 -DGREATEST=UINT_MAX");
    check_common_functions("-DT=long -DLEAST=LONG_MIN -DGREATEST=LONG_MAX");
    check_common_functions("-DT=ulong -DLEAST=0 -DGREATEST=ULONG_MAX");
    check_common_functions("-DT=half -DLEAST=-INFINITY -DGREATEST=INFINITY");
    check_common_functions("-DT=float -DLEAST=-INFINITY -DGREATEST=INFINITY");
    check_common_functions("-DT=double -DLEAST=-INFINITY -DGREATEST=INFINITY");
}

TEST(each_extension_has_its_macro)
{
    static const char source[] =
        "kernel void test(global int *out) {\n"
        "    *out = cl_intel_subgroups + cl_intel_subgroups_char + cl_intel_subgroups_short +\n"
        "           cl_intel_subgroups_long + cl_intel_required_subgroup_size;\n"
        "}\n";
    assert_int_equal(*run_one_group(source, NULL, 1), 5);
}

TEST(a_call_may_hide_in_a_macro)
{
    static const char source[] =
        KERNEL "(global int *out) { out[get_global_id(0)] = SWAP((int)get_global_id(0), 1); }";
    assert_memory_equal(run_one_group(source, "-Werror -DSWAP=intel_sub_group_shuffle_xor", WIDTH),
                        ((cl_int[]){1, 0, 3, 2}), WIDTH * sizeof(cl_int));
}

// Blocks

enum {
    ROW_BYTES = 64,
    ROWS = 32,
    BYTES = ROW_BYTES * ROWS,
};

static const struct block_type {
    const char *options;
    int bytes, rows; // of an element; of all of its block sizes together
} block_types[] = {
    {"-DT=uint -DS=", 4, 15},     {"-DT=uchar -DS=_uc -DSIXTEEN", 1, 31},
    {"-DT=uint -DS=_ui", 4, 15},  {"-DT=ushort -DS=_us -DSIXTEEN", 2, 31},
    {"-DT=ulong -DS=_ul", 8, 15},
};

// Reads blocks of 1, 2, 4 ... rows, one below the other, and writes each item's values to `seen`.
// Then writes blocks in the same places of `to`, from that item's values in `given`.
static const char blocks[] =
    PASTING "#define CALL(name, n) PASTE(PASTE(intel_sub_group_block_##name, S), n)\n"
            "#ifdef IMAGE\n"
            "#define AT(where, row) where, corner + (int2)(0, row)\n"
            "#define PARAMETERS READ image2d_t from, WRITE image2d_t to, int2 corner\n"
            "#else\n"
            "#define AT(where, row) where + 4 * (row)\n"
            "#define PARAMETERS global const T *from, global T *to\n"
            "#endif\n"
            "#define COPY(n) vstore##n(CALL(read, n)(AT(from, n - 1)), 0, seen + n - 1);"
            "    CALL(write, n)(AT(to, n - 1), vload##n(0, given + n - 1));\n" KERNEL
            "(global T *seen, global const T *given, PARAMETERS) {\n"
            "    seen += 32 * get_global_id(0), given += 32 * get_global_id(0);\n"
            "    *seen = CALL(read, )(AT(from, 0));\n"
            "    CALL(write, )(AT(to, 0), *given);\n"
            "    COPY(2) COPY(4) COPY(8)\n"
            "#ifdef SIXTEEN\n"
            "    COPY(16)\n"
            "#endif\n"
            "}\n";

static unsigned char pattern[BYTES];

static int clamped(int value, int end)
{
    return value < 0 ? 0 : value < end ? value : end - 1;
}

static void check_bytes(const struct block_type *type, const cl_int2 *corner,
                        const unsigned char *seen, const unsigned char *written)
{
    unsigned char expected[BYTES] = {0};
    int pitch = corner ? ROW_BYTES : WIDTH * type->bytes;
    for (int row = 0; row < type->rows; row++) {
        for (int column = 0; column < WIDTH * type->bytes; column++) {
            int x = column + (corner ? corner->x : 0), y = row + (corner ? corner->y : 0);
            int own = (ROWS * (column / type->bytes) + row) * type->bytes + column % type->bytes;
            int edge_x = 4 * clamped(x >> 2, ROW_BYTES / 4) + (x & 3), edge_y = clamped(y, ROWS);
            assert_int_equal(seen[own], pattern[edge_y * pitch + edge_x]);
            if (x == edge_x && y == edge_y)
                expected[y * pitch + x] = pattern[own];
        }
    }
    assert_memory_equal(written, expected, BYTES);
}

static cl_mem image_of(cl_mem buffer, cl_channel_order order)
{
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = ROW_BYTES / (order == CL_R ? 1 : 4),
                                 .image_height = ROWS,
                                 .buffer = buffer};
    cl_int error;
    cl_mem image = clCreateImage(fixture.context, 0, &(cl_image_format){order, CL_UNORM_INT8},
                                 &description, NULL, &error);
    assert_cl(error);
    return image;
}

// With a corner, through images of the given order.
static void check_blocks(cl_kernel kernel, const struct block_type *type, const cl_int2 *corner,
                         cl_channel_order order)
{
    cl_mem seen = fixture_buffer(BYTES, NULL), from = fixture_buffer(BYTES, pattern);
    cl_mem to = fixture_buffer(BYTES, NULL), arguments[] = {seen, from, from, to};
    for (int i = 2; corner && i < 4; i++)
        arguments[i] = image_of(arguments[i], order);
    fixture_set_buffers(kernel, 4, arguments);
    if (corner)
        assert_cl(clSetKernelArg(kernel, 4, sizeof *corner, corner));
    fixture_run(kernel, WIDTH, WIDTH);

    unsigned char seen_bytes[BYTES], written_bytes[BYTES];
    fixture_read(seen, BYTES, seen_bytes);
    fixture_read(to, BYTES, written_bytes);
    check_bytes(type, corner, seen_bytes, written_bytes);
    for (int i = 2; corner && i < 4; i++)
        assert_cl(clReleaseMemObject(arguments[i]));
    assert_cl(clReleaseMemObject(seen));
    assert_cl(clReleaseMemObject(from));
    assert_cl(clReleaseMemObject(to));
}

static cl_kernel block_kernel(const struct block_type *type, const char *more_options)
{
    char options[256];
    snprintf(options, sizeof options, "%s %s", type->options, more_options);
    return fixture_kernel(blocks, options, "test");
}

TEST(blocks_of_buffers)
{
    for (size_t i = 0; i < COUNT_OF(block_types); i++) {
        cl_kernel kernel = block_kernel(&block_types[i], "");
        check_blocks(kernel, &block_types[i], NULL, 0);
        assert_cl(clReleaseKernel(kernel));
    }
}

TEST(blocks_of_local_memory)
{
    cl_kernel kernel = fixture_kernel(
        "__attribute__((intel_reqd_sub_group_size(8))) kernel void run(global uint *out) {\n"
        "    local ushort rows[16];\n"
        "    local uint words[8];\n"
        "    uint i = get_local_id(0);\n"
        "    intel_sub_group_block_write_us2(rows, (ushort2)(i, 100 + i));\n"
        "    words[7 - i] = i << 16;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[i] = rows[2 * i] + intel_sub_group_block_read(words);\n"
        "}\n",
        NULL, "run");
    cl_uint out[8];
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 8, 8);
    fixture_read(buffer, sizeof out, out);
    for (cl_uint i = 0; i < 8; i++)
        assert_int_equal(out[i], ((7 - i) << 16) + (i < 4 ? 2 * i : 92 + 2 * i));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(blocks_of_images_inside_and_at_the_edges)
{
    static const cl_int2 corners[] = {{{8, 1}}, {{3, 0}}, {{-4, -2}}, {{60, 25}}, {{62, 0}}};
    static const char *const accesses[] = {
        "-DIMAGE -DREAD=read_only -DWRITE=write_only",
        "-DIMAGE -DREAD=read_write -DWRITE=read_write -cl-std=CL3.0",
    };
    for (size_t i = 0; i < COUNT_OF(block_types); i++) {
        for (size_t a = 0; a < COUNT_OF(accesses); a++) {
            cl_kernel kernel = block_kernel(&block_types[i], accesses[a]);
            for (size_t c = 0; c < COUNT_OF(corners); c++)
                check_blocks(kernel, &block_types[i], &corners[c], a ? CL_R : CL_RGBA);
            assert_cl(clReleaseKernel(kernel));
        }
    }
}

int main(void)
{
    for (int i = 0; i < BYTES; i++)
        pattern[i] = 1 + i * 7 % 251;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffles_of_every_type),
        cmocka_unit_test(narrow_reductions_scans_and_broadcasts),
        cmocka_unit_test(functions_shared_with_khronos),
        cmocka_unit_test(each_extension_has_its_macro),
        cmocka_unit_test(a_call_may_hide_in_a_macro),
        cmocka_unit_test(blocks_of_buffers),
        cmocka_unit_test(blocks_of_local_memory),
        cmocka_unit_test(blocks_of_images_inside_and_at_the_edges),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
