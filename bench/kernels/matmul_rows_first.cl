// The first dimension counts rows, so memory is contiguous along the second.
__kernel void matmul_rows_first(__global float *c, __global const float *a, __global const float *b,
                                int n)
{
    int i = get_global_id(0);
    int j = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] = 0.0f;
        for (int k = 0; k < n; k++)
            c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}
