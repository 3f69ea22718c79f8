// An index that is mirrored at the borders is contiguous between them.
// RUN(CHECK) --cpu avx512
// CHECK: load <16 x float>
kernel void k(global float *out, global const float *in, int n)
{
    int i = get_global_id(0), from = i - 3;
    while (from < 0 || from >= n)
        from = from < 0 ? -from : 2 * n - 2 - from;
    out[i] = in[from];
}
