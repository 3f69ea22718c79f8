__kernel void blend_bytes(__global uchar4 *out, __global const uchar4 *top,
                          __global const uchar4 *bottom, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float4 a = convert_float4(top[i]);
        float4 b = convert_float4(bottom[i]);
        out[i] = convert_uchar4_sat(mix(b, a, a.w / 255.0f));
    }
}
