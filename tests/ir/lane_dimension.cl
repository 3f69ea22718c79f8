// Dimension 1 is the contiguous one here, so the lanes lie along it.
// RUN(CHECK)
// CHECK: width 8 along dimension 1
// CHECK: store <8 x float>
kernel void k(global float *out, global const float *in, int n)
{
    int row = get_global_id(0), column = get_global_id(1);
    out[row * n + column] = 2.0f * in[row * n + column];
}
