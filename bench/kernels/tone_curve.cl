__kernel void tone_curve(__global float *out, __global const float *in, float gamma, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float x = in[i];
        out[i] = pow(tanh(x), gamma) + 0.1f * atan2(sin(4.0f * x), 1.0f + x);
    }
}
