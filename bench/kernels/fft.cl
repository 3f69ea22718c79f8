#define N 256

// One radix-2 Stockham transform of N points for each group of N / 2 items.
__kernel void fft(__global float2 *out, __global const float2 *in)
{
    __local float2 data[N];
    int lid = get_local_id(0);
    int base = get_group_id(0) * N;
    data[lid] = in[base + lid];
    data[lid + N / 2] = in[base + lid + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < N; span <<= 1) {
        int k = lid & (span - 1);
        float angle = -M_PI_F * k / span;
        float c = cos(angle), s = sin(angle);
        float2 a = data[lid], b = data[lid + N / 2];
        b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        barrier(CLK_LOCAL_MEM_FENCE);
        int j = 2 * (lid - k) + k;
        data[j] = a + b;
        data[j + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + lid] = data[lid];
    out[base + lid + N / 2] = data[lid + N / 2];
}
