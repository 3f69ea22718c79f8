__kernel void nbody(__global float4 *acceleration, __global const float4 *bodies,
                    __local float4 *tile, float softening, int n)
{
    int i = get_global_id(0);
    int lid = get_local_id(0);
    int size = get_local_size(0);
    float4 me = i < n ? bodies[i] : (float4)(0.0f);
    float3 sum = (float3)(0.0f);
    for (int first = 0; first < n; first += size) {
        tile[lid] = first + lid < n ? bodies[first + lid] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 d = other.xyz - me.xyz;
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            sum += d * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        acceleration[i] = (float4)(sum, 0.0f);
}
