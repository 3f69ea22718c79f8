// Each lane reads a cache line of its own row at once.
// RUN(CHECK) --cpu avx512
// CHECK-COUNT-16: load <16 x float>
kernel void k(global float *sums, global const float *rows, int n)
{
    int i = get_global_id(0);
    float sum = 0.0f;
    for (int j = 0; j < n; j++)
        sum += rows[i * n + j];
    sums[i] = sum;
}
