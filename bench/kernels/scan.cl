// An inclusive prefix sum within each group (Hillis and Steele).
__kernel void scan(__global uint *out, __global const uint *in, __local uint *sums, int n)
{
    int i = get_global_id(0);
    int lid = get_local_id(0);
    int size = get_local_size(0);
    sums[lid] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 1; offset < size; offset *= 2) {
        uint before = 0;
        if (lid >= offset)
            before = sums[lid - offset];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        out[i] = sums[lid];
}
