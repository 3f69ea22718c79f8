// The host defines SALT anew for each build, so that no cache knows the program.
__kernel void new_math(__global float *out, __global const float *in)
{
    int i = get_global_id(0);
    float x = in[i];
    out[i] = sin(x) * exp(x) + cos(x) * log(x) + pow(x, 1.3f) + atan(x) * sqrt(x) + SALT;
}
