// The test holds throughout the loop for all items but the last few, which leaves a row-wise load.
// RUN(CHECK) --local-size 64 --report
// CHECK-NOT: diverges
// CHECK: becomes a bound
// CHECK-NOT: diverges
// CHECK: a run of 16 elements for each lane
kernel void k(global float *out, global const float *in, int n, int length)
{
    int x = get_global_id(0);
    float sum = 0.0f;
    for (int i = 0; i < length; i++)
        if (x * length + i < n)
            sum += in[x * length + i];
    out[x] = sum;
}
