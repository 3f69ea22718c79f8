// A pointer that advances between barriers still reads whole vectors.
// RUN(CHECK) --cpu avx512 --local-size 16
// CHECK: load <16 x float>, ptr addrspace(1)
kernel void k(global float *out, global const float *in, int n)
{
    local float tile[16];
    int lid = get_local_id(0);
    in += get_global_id(0);
    float sum = 0.0f;
    for (int t = 0; t < n; t++, in += n) {
        tile[lid] = *in;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[0] * tile[15];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
