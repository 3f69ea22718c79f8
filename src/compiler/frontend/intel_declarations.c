// Macros and parameters have reserved names or none, which a program's -D options cannot redefine.
#include "compiler/frontend/declarations.h"

const char intel_declarations[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define __F(name) __attribute__((overloadable)) intel_sub_group_##name\n"

    "#define __SHUFFLES(T) T __F(shuffle)(T, uint); T __F(shuffle_xor)(T, uint);"
    "  T __F(shuffle_down)(T, T, uint); T __F(shuffle_up)(T, T, uint);\n"
    "#define __VECTORS(T) __SHUFFLES(T) __SHUFFLES(T##2) __SHUFFLES(T##3) __SHUFFLES(T##4)"
    "  __SHUFFLES(T##8) __SHUFFLES(T##16)\n"
    "#define __SPANS(T, op) T __F(reduce##op)(T); T __F(scan_inclusive##op)(T);"
    "  T __F(scan_exclusive##op)(T);\n"
    "#define __NARROW(T) __VECTORS(T) T __F(broadcast)(T, uint);"
    "  __SPANS(T, _add) __SPANS(T, _min) __SPANS(T, _max)\n"
    "__NARROW(char) __NARROW(uchar) __NARROW(short) __NARROW(ushort)\n"
    "__VECTORS(int) __VECTORS(uint) __VECTORS(float)\n"
    "__SHUFFLES(long) __SHUFFLES(ulong) __SHUFFLES(half) __SHUFFLES(double)\n"

    "#define __READ(V, s, ...) V __F(block_read##s)(__VA_ARGS__);\n"
    "#define __WRITE(V, s, ...) void __F(block_write##s)(__VA_ARGS__, V);\n"
    "#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)\n"
    "#define __BOTH(V, s) __READ(V, s, __read_write image2d_t, int2)"
    "  __WRITE(V, s, __read_write image2d_t, int2)\n"
    "#else\n"
    "#define __BOTH(V, s)\n"
    "#endif\n"
    "#define __BLOCK(T, n, s) __READ(T##n, s##n, const __global T *) __BOTH(T##n, s##n)"
    "  __WRITE(T##n, s##n, __global T *) __READ(T##n, s##n, __read_only image2d_t, int2)"
    "  __READ(T##n, s##n, const __local T *) __WRITE(T##n, s##n, __local T *)"
    "  __WRITE(T##n, s##n, __write_only image2d_t, int2)\n"
    "#define __BLOCKS(T, s) __BLOCK(T, , s) __BLOCK(T, 2, s) __BLOCK(T, 4, s) __BLOCK(T, 8, s)\n"
    "__BLOCKS(uint, ) __BLOCKS(uchar, _uc) __BLOCKS(ushort, _us) __BLOCKS(uint, _ui)\n"
    "__BLOCKS(ulong, _ul) __BLOCK(uchar, 16, _uc) __BLOCK(ushort, 16, _us)\n"

    "#undef __F\n#undef __SHUFFLES\n#undef __VECTORS\n#undef __SPANS\n#undef __NARROW\n"
    "#undef __READ\n#undef __WRITE\n#undef __BOTH\n#undef __BLOCK\n#undef __BLOCKS\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n";
