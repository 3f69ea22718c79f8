__kernel void grid_stride(__global float *out, __global const float *in, float slope, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] > 0.0f ? in[i] : slope * in[i];
}
