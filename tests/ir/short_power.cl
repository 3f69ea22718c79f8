// An exponent that is a constant only after inlining gives multiplications alone.
// RUN(CHECK)
// CHECK-NOT: llvm.fma
// CHECK: fmul <8 x float>
// CHECK-NOT: llvm.fma
static float raise_to(float x, int n)
{
    return pow(x, n) + pown(x, n + 1);
}

kernel void k(global float *values)
{
    values[get_global_id(0)] = raise_to(values[get_global_id(0)], 3);
}
