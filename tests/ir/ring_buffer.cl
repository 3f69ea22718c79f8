// Two scalar remainders show that a whole row of vectors does not wrap.
// RUN(CHECK) --local-size 64
// CHECK: urem i32
// CHECK: urem i32
// CHECK: load <8 x float>
// CHECK-NOT: br
// CHECK: load <8 x float>
kernel void k(global float *out, global const float *ring, uint length, int taps)
{
    uint i = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < taps; j++)
        sum += ring[(i + j) % length];
    out[i] = sum;
}
